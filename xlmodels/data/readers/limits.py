"""The limits on how much of a sheet is read."""

from xlmodels.errors import InputError
from xlmodels.xlsx.addresses import letters

MOST_CELLS = 50_000_000


def is_sparse(rows: int, columns: int, filled: int) -> bool:
    return rows * columns > max(MOST_CELLS // 10, 20 * filled)


def check_extent(what: str, rows: int, columns: int, filled: int) -> None:
    """Refuse a block that is too large to hold. Empty cells take as much memory as `filled` ones."""
    if is_sparse(rows, columns, filled):
        last = letters(columns - 1)
        raise InputError(
            f"{what} has only {filled:,} filled cells, but they reach row {rows:,} and column "
            f"{last}. Clear the stray cells out there (Ctrl+End goes to {last}{rows}), and save."
        )
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{what} reaches row {rows:,} and column {letters(columns - 1)}. "
            f"At most {MOST_CELLS:,} cells are read: split it, or delete columns."
        )
