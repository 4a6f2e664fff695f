"""Where in a sheet there may be tables: side by side, and one under another."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlmodels.arrays import Bools, Ints
from xlmodels.cells.coding import Kinds
from xlmodels.cells.text import Kind
from xlmodels.data.layout.header_rows import MOST_HEADER_ROWS
from xlmodels.data.layout.profile import Profile

MOST_TRIED = 5  # in each direction, since each candidate costs a pass over its cells
CELLS_PER_NUMBER = 10  # test results are numbers, so it takes this many other cells to weigh as one
FULL_WIDTH = 4  # a narrower run of columns is more likely a list, and weighs less
LEAST_CELLS_IN_ROW = 2  # a title or a footnote has one

# Columns past an empty one belong to the table if they fill its rows, and end about where it does.
MOST_ROWS_BEYOND = 5  # totals and footnotes
MOST_SHARE_BEYOND = 0.1
LEAST_SHARE_FILLED = 0.8
SCATTERED = 1.2  # rows spanned for each one filled: a sparse column has gaps, a parked list none

# So many different words in columns of numbers are a header, and not a row of failed tests.
LEAST_NAMES_AFTER_GAP = 2
LEAST_NAMES_AMONG_DATA = 3


class _Columns(NamedTuple):
    """Columns that may be one table, and which of the sheet's rows it has."""

    places: list[int]
    has_row: Bools


def side_by_side(kinds: Kinds) -> list[list[int]]:
    """Sets of columns that may be a table, the likeliest first."""
    tables: list[_Columns] = []
    for run in _runs_by_weight(kinds):
        filled = np.count_nonzero(kinds[:, run[0] : run[-1] + 1], axis=1)
        for table in tables[:MOST_TRIED]:
            if _belongs(filled > 0, table.has_row):
                table.places.extend(run.tolist())
                break
        else:
            has_row = filled >= min(LEAST_CELLS_IN_ROW, filled.max())
            tables.append(_Columns(run.tolist(), has_row))
    return [sorted(table.places) for table in tables]


def one_under_another(profile: Profile) -> list[range]:
    """The rows of each table in the profile's columns, the one with most numbers first."""
    starts = [int(np.argmax(profile.filled > 0))]
    is_wordy = (profile.words >= profile.is_numeric.sum() / 2) & ~profile.is_record
    for row in np.flatnonzero(is_wordy).tolist():
        if _starts_table(profile, row, previous_start=starts[-1]):
            starts.append(row)
    spans = [range(top, end) for top, end in pairwise([*starts, profile.height])]
    return sorted(spans, key=lambda span: -profile.numbers[span.start : span.stop].sum())


def _runs_by_weight(kinds: Kinds) -> list[Ints]:
    """The runs of used columns between empty ones. Those with most numbers come first."""
    used = np.flatnonzero(kinds.any(axis=0))
    runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    numbers = (kinds >= Kind.NUMBER).sum(axis=0)
    weights = numbers + np.count_nonzero(kinds, axis=0) / CELLS_PER_NUMBER
    return sorted(runs, key=lambda run: -weights[run].sum() * min(len(run), FULL_WIDTH))


def _belongs(run_has_row: Bools, table_has_row: Bools) -> bool:
    """Whether a run of columns is part of a table. What is parked beside one has other rows."""
    shared = np.flatnonzero(run_has_row[table_has_row])
    if len(shared) <= 1:
        return False
    table_end = np.flatnonzero(table_has_row)[-1] + 1
    if run_has_row[table_end:].sum() > MOST_ROWS_BEYOND + MOST_SHARE_BEYOND * len(shared):
        return False
    is_scattered = shared[-1] - shared[0] >= SCATTERED * len(shared)
    is_filled = len(shared) >= LEAST_SHARE_FILLED * table_has_row.sum() - 1  # it may lack a header
    return bool(is_scattered or is_filled)


def _starts_table(profile: Profile, row: int, previous_start: int) -> bool:
    """Whether `row` is a row of names after a table's data, and no repeat of its header."""
    first = profile.first_record(previous_start, row)
    if first is None or not profile.names_columns(row):
        return False
    if profile.repeats(row, range(max(0, first - MOST_HEADER_ROWS), first)):
        return False
    if profile.filled[row] > profile.filled[previous_start:row].max():
        return True
    if profile.numbers[row]:
        return False

    names = {profile.grid.text(row, place) for place in profile.numeric_places} - {""}
    follows_gap = not profile.is_record[row - 1]
    if follows_gap and len(names) >= LEAST_NAMES_AFTER_GAP:
        return True
    are_all_different = len(names) == profile.words[row]
    return are_all_different and len(names) >= LEAST_NAMES_AMONG_DATA
