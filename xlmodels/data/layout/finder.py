"""Finding the table in a sheet: its columns, and the rows of its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from xlmodels.arrays import Bools, Ints
from xlmodels.cells.coding import Kinds
from xlmodels.cells.headings import Heading
from xlmodels.cells.text import Kind
from xlmodels.data.grid import Grid
from xlmodels.data.layout.body import data_rows
from xlmodels.data.layout.header import headings, is_unit_row
from xlmodels.data.layout.profile import Profile
from xlmodels.names import find
from xlmodels.xlsx.addresses import Area

MOST_TRIED = 5  # tables side by side, and one under another
MOST_HEADER_ROWS = 6


@dataclass(frozen=True, eq=False)
class Layout:
    """Rows are counted from 0. `skipped` says why each other row under the header is not data."""

    headings: dict[int, Heading]  # by the column's place in the sheet
    rows: Ints
    header_row: int | None = None
    skipped: dict[int, str] = field(default_factory=dict)
    beside: list[int] = field(default_factory=list)  # columns with something else in them
    others: list[Area] = field(default_factory=list)  # tables above or below

    def holds(self, wanted: Sequence[str]) -> int:
        """How many of the `wanted` names the table has."""
        names = [
            name for heading in self.headings.values() for name in (heading.name, *heading.aliases)
        ]
        return sum(bool(find(name, names)) for name in wanted)


def find_layout(grid: Grid, wanted: Sequence[str] = ()) -> Layout | None:
    """The table with most of the `wanted` columns, and then the largest. None if the sheet is empty."""
    if not grid.kinds.any():
        return None
    layouts = [
        _best(Profile(grid, places), wanted)
        for places in _blocks(grid.kinds)[: MOST_TRIED if wanted else 1]
    ]
    return max(layouts, key=lambda layout: layout.holds(wanted))


def _blocks(kinds: Kinds) -> list[list[int]]:
    """Sets of columns that may be a table. The first has most numbers, though a long thin list counts for less."""
    used = np.flatnonzero(kinds.any(axis=0))
    runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    weights = (kinds >= Kind.NUMBER).sum(axis=0) + np.count_nonzero(kinds, axis=0) / 10
    blocks: list[tuple[Bools, list[int]]] = []
    for run in sorted(runs, key=lambda run: -weights[run].sum() * min(len(run), 4)):
        filled = np.count_nonzero(kinds[:, run[0] : run[-1] + 1], axis=1)
        if block := next(
            (places for main, places in blocks[:MOST_TRIED] if _belongs(filled > 0, main)), None
        ):
            block += run.tolist()
        else:  # the rows of a block leave out its titles and footnotes
            blocks.append((filled >= min(2, filled.max()), run.tolist()))
    return [sorted(places) for _, places in blocks]


def _belongs(rows: Bools, main: Bools) -> bool:
    """Whether an empty column is a mere spacer. What is parked beside a table runs past it, or soon stops."""
    shared = np.flatnonzero(rows[main])
    beyond = rows[np.flatnonzero(main)[-1] + 1 :].sum()
    if len(shared) < 2 or beyond > 5 + 0.1 * len(shared):
        return False
    scattered = shared[-1] - shared[0] >= 1.2 * len(shared)
    return scattered or len(shared) >= 0.8 * main.sum() - 1


def _best(profile: Profile, wanted: Sequence[str]) -> Layout:
    """The best of the tables that lie one under another."""
    spans = list(pairwise([*_starts(profile), len(profile.filled)]))
    spans.sort(key=lambda span: -profile.numbers[slice(*span)].sum())
    tables = {span: _table(profile, *span) for span in spans[: MOST_TRIED if wanted else 1]}
    best = max(tables, key=lambda span: tables[span].holds(wanted))
    for top, end in spans:
        rows = top + np.flatnonzero(profile.numbers[top:end] > 1)
        if (top, end) != best and len(rows) > 1:
            tables[best].others.append(
                Area(top, profile.places[0], rows[-1] + 1, profile.places[-1] + 1)
            )
    return tables[best]


def _starts(profile: Profile) -> list[int]:
    """The first row of each table: after the first, a row of names that is no repeat of the header before it."""
    starts = [int(np.argmax(profile.filled > 0))]
    for row in np.flatnonzero(
        (2 * profile.words >= profile.numeric.sum()) & ~profile.records
    ).tolist():
        top = starts[-1]
        if not profile.records[top:row].any() or not profile.names_columns(row):
            continue
        first = top + int(np.argmax(profile.records[top:row]))
        if profile.repeats(row, list(range(max(0, first - MOST_HEADER_ROWS), first))):
            continue
        names = len(set(np.array(profile.line(row))[profile.numeric]) - {""})
        wider = profile.filled[row] > profile.filled[top:row].max()
        apart = not profile.records[row - 1] and names >= 2
        if wider or (not profile.numbers[row] and (apart or names == profile.words[row] >= 3)):
            starts.append(row)
    return starts


def _table(profile: Profile, top: int, end: int) -> Layout:
    header = _header(profile, top, end)
    start = header[-1] + 1 if header else top
    found, header_row = headings(profile.grid, header, profile.places.tolist())
    # A column with no header counts only if it is filled like the others, and a title cut at its spaces names none.
    counts = np.count_nonzero(profile.kinds[start:end], axis=0)
    usual = np.median(counts[[each.named for each in found.values()]]) if header else 0
    reach = profile.grid.lengths[header_row] if header_row is not None else 0
    found = {
        place: each
        for (place, each), count in zip(found.items(), counts, strict=True)
        if count > 0.8 * usual or (each.named and (count or place < reach))
    }
    places = list(found)
    rows, skipped = data_rows(profile, start, end, header, np.isin(profile.places, places))
    beside = set(np.flatnonzero(profile.grid.kinds[start:end].any(axis=0)).tolist()) - set(places)
    return Layout(found, rows, header_row, skipped, sorted(beside))


def _header(profile: Profile, top: int, end: int) -> list[int]:
    """The rows of group headings, names and units that stand over the data, if any do."""
    if not profile.records[top:end].any():
        main = top + int(np.argmax(profile.filled[top:end] > 0.6 * profile.filled[top:end].max()))
        return (
            [main, main + 1] if main + 1 < end and _has_units(profile, main + 1, main) else [main]
        )
    first = top + int(np.argmax(profile.records[top:end]))
    names = [
        row
        for row in range(top, first)
        if profile.names_columns(row) and not _is_note(profile, row)
    ]
    rows = [max(names, key=lambda row: profile.words[row])] if names else []
    for row in range(min(rows, default=first) + 1, first):
        if _continues(profile, row, rows[-1]):
            rows.append(row)
        elif profile.filled[row]:
            break
    if _is_numeric_header(profile, first):
        rows.append(first)
    while rows and rows[0] and len(rows) < MOST_HEADER_ROWS and _groups(profile, rows[0] - 1):
        rows.insert(0, rows[0] - 1)
    return rows


def _is_note(profile: Profile, row: int) -> bool:
    """Whether `row` is of the kind "Tested by: Lee", or a comment, with more words before the data begin."""
    text, below = profile.first_text(row), slice(row + 1, None)
    words = profile.words[below][: np.argmax(profile.records[below])]
    return (text.endswith(":") or text.startswith("# ")) and bool(words.any())


def _has_units(profile: Profile, row: int, above: int) -> bool:
    return bool(profile.filled[row]) and is_unit_row(
        profile.line(row), [profile.line(above)], strictly=True
    )


def _continues(profile: Profile, row: int, above: int) -> bool:
    """Whether `row` belongs to the header above it, and is not a section's heading or a row of data gone wrong."""
    if _has_units(profile, row, above):
        return True
    if not profile.words[row] or (profile.numbers[row] and not _is_numeric_header(profile, row)):
        return False
    codes = profile.grid.codes[
        row:, profile.places[~profile.numeric & (profile.kinds[row] == Kind.WORD)]
    ]
    category = (codes[1:] == codes[0]).sum(axis=0).max(initial=0) > 0.05 * len(codes)
    shape, next_shape = (re.sub(r"\d+", "0", profile.line(each)[0]) for each in (row, row + 1))
    specimen = "0" in shape and shape == next_shape
    section = profile.filled[row] == 1 and profile.kinds[row, 0] and len(profile.places) > 1
    return not (category or specimen or section)


def _groups(profile: Profile, row: int) -> bool:
    """Whether `row` holds group headings, or names that reach down, rather than a title or a note."""
    if not profile.filled[row] or profile.records[row] or _is_note(profile, row):
        return False
    return bool(profile.filled[row] > 1 or not profile.kinds[row, 0])


def _is_numeric_header(profile: Profile, row: int) -> bool:
    """Whether a row with numbers names columns all the same: the ages 7 and 28 under "Strength", or 1, 2, 3, 4."""
    cells = profile.grid.numbers[row : row + 50, profile.places]
    given = ~np.isnan(cells[0])
    numbers = cells[0, given]
    if (
        len(numbers) < 2
        or (numbers % 1).any()
        or numbers[1] <= numbers[0]
        or not profile.records[row + 1 :].any()
    ):
        return False
    if row and _groups(profile, row - 1):
        # The numbers stand under headings that span them, and nothing stands under the other names.
        blank = profile.kinds[row - 1] == Kind.BLANK
        spanned = (blank | np.append(blank[1:], False)) & np.logical_or.accumulate(~blank)
        vacant = not profile.kinds[row, ~blank & ~spanned].any() and (
            blank[0] or not profile.kinds[row, 0]
        )
        return bool(spanned[given].all() and vacant and not is_unit_row(profile.line(row - 1), []))
    if profile.words[:row].max(initial=0) > len(numbers) / 2 or (np.diff(numbers) <= 0).any():
        return False
    counting = (
        len(numbers) > 2 and given.all() and numbers[0] <= 1 and (np.diff(numbers) == 1).all()
    )
    measured = (np.nan_to_num(cells[1:, given]) % 1 > 0).mean() > 0.7 and not given[0]
    return bool(counting or profile.words[row] or measured)
