"""Refusing a text file in which a delimiter too many or too few has moved a row's numbers."""

import numpy as np

from xlmodels.arrays import Bools
from xlmodels.cells.text import Kind
from xlmodels.data.grid import Grid
from xlmodels.data.layout.finder import Layout
from xlmodels.data.readers.dialect import SPACES
from xlmodels.errors import InputError


def check_aligned(grid: Grid, layout: Layout, delimiter: str, file_name: str) -> None:
    if not len(layout.rows):
        return
    lengths = grid.lengths[layout.rows]
    if layout.header_row is None:
        expected = int(np.bincount(lengths).argmax())
    else:
        expected = int(grid.lengths[layout.header_row])

    if delimiter == SPACES:  # a blank leaves no trace
        is_misaligned = lengths != expected
    else:
        last_column = max(layout.headings)
        is_long = lengths > max(expected, last_column + 1)
        is_misaligned = is_long & _has_number_too_far(grid, layout, last_column)

    if is_misaligned.any():
        first = is_misaligned.argmax()
        raise InputError(
            f"Row {layout.rows[first] + 1} of {file_name} has {lengths[first]} values for "
            f"{expected} columns, so it is not clear which is which. "
            "Put quotation marks round any name or value that holds the delimiter."
        )


def _has_number_too_far(grid: Grid, layout: Layout, last_column: int) -> Bools:
    """For each row. A note after the last value is harmless, but a number was pushed there."""
    is_number = grid.kinds[layout.rows, last_column:] == Kind.NUMBER
    in_last_column = is_number[:, 0]
    if in_last_column.sum() > len(in_last_column) / 2:
        return is_number[:, 1:].any(axis=1)
    return in_last_column
