"""Blocks of cells, and their addresses. Rows and columns are counted from 0 here.

Reading any file needs column letters, and importing openpyxl takes longer than reading a small
file. So openpyxl is imported only to parse an address.
"""

from string import ascii_uppercase
from typing import NamedTuple

ROWS = 1_048_576
COLUMNS = 16_384


class Area(NamedTuple):
    """A block of cells, without the `bottom` row and the `right` column. By default, a sheet."""

    top: int = 0
    left: int = 0
    bottom: int = ROWS
    right: int = COLUMNS

    @classmethod
    def at(cls, address: str) -> "Area":
        """The area of B2, B2:F40, B:F or 2:40. Raises ValueError for any other text."""
        from openpyxl.utils import range_boundaries

        first_column, first_row, last_column, last_row = range_boundaries(address)
        if ":" not in address and not (first_column and first_row):
            raise ValueError(f"{address} is no cell")
        top, bottom = sorted([first_row or 1, last_row or ROWS])
        left, right = sorted([first_column or 1, last_column or COLUMNS])
        return cls(top - 1, left - 1, bottom, right)

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top + 1}:{letters(self.right - 1)}{self.bottom}"

    def meets(self, other: "Area") -> bool:
        shares_columns = self.left < other.right and other.left < self.right
        return shares_columns and self.top < other.bottom and other.top < self.bottom


def letters(column: int) -> str:
    rounds, place = divmod(column, len(ascii_uppercase))
    start = letters(rounds - 1) if rounds else ""
    return start + ascii_uppercase[place]


def column_of(text: str) -> int:
    number = 0
    for letter in text.upper():
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number - 1


def area_of(text: str) -> Area | None:
    """The area of a range that a user typed, such as B2:F40 or B:F, or None for any other text."""
    try:
        return Area.at(text.strip()) if ":" in text else None
    except ValueError:
        return None


def on_sheet(sheet: str, address: str) -> str:
    """A reference such as 'My data'!A1:B2."""
    escaped = sheet.replace("'", "''")
    return f"'{escaped}'!{address}"


def sheet_in(reference: str) -> str:
    """The sheet that a reference such as 'My data'!A1:B2 names, or ""."""
    sheet = reference.removeprefix("=").rpartition("!")[0]
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
