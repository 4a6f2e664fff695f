"""Cell addresses, and the limits on how much of a sheet is read."""

import re
from typing import NamedTuple

from xlmodels.errors import InputError

MOST_CELLS = 50_000_000
ROWS, COLUMNS = 1_048_576, 16_384


class Area(NamedTuple):
    """A block of cells, counted from 0, without the `bottom` row and the `right` column."""

    top: int = 0
    left: int = 0
    bottom: int = ROWS
    right: int = COLUMNS

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top + 1}:{letters(self.right - 1)}{self.bottom}"


def letters(column: int) -> str:
    """The letters of a column counted from 0."""
    return "" if column < 0 else letters(column // 26 - 1) + chr(ord("A") + column % 26)


def column_of(text: str) -> int:
    return (
        sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(text)))
        - 1
    )


def area_of(text: str) -> Area | None:
    """The area of B2:F40 or B:F, or None for any other text."""
    found = re.fullmatch(
        r"([A-Z]{1,3})([1-9]\d*)?:([A-Z]{1,3})([1-9]\d*)?", text.replace("$", "").strip().upper()
    )
    if not found:
        return None
    top, bottom = sorted([int(found[2] or 1), int(found[4] or ROWS)])
    left, right = sorted([column_of(found[1]), column_of(found[3])])
    return Area(top - 1, left, bottom, right + 1)


def is_sparse(rows: int, columns: int, filled: int) -> bool:
    return rows * columns > max(MOST_CELLS // 10, 20 * filled)


def check_extent(what: str, rows: int, columns: int, filled: int) -> None:
    """Refuse a block that is too large to hold. Its empty cells take as much memory as the `filled` ones."""
    corner = f"row {rows:,} and column {letters(columns - 1)}"
    if is_sparse(rows, columns, filled):
        raise InputError(
            f"{what} has only {filled:,} filled cells, but they reach {corner}. "
            f"Clear the stray cells out there (Ctrl+End goes to {letters(columns - 1)}{rows}), and save."
        )
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{what} reaches {corner}. At most {MOST_CELLS:,} cells are read: split it, or delete columns."
        )
