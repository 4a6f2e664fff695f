"""Finding the table in a sheet: its columns, its header, and the rows that are data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from xlmodels.data.grid import Grid, Kind
from xlmodels.data.header import Heading, headings
from xlmodels.data.places import letters
from xlmodels.model.arrays import Bools, Floats, Ints
from xlmodels.names import find

_TOTAL = r"(grand |sub-? ?)?totals?|sum|summe|gesamt|合计|总计"
_SPREAD = (
    r"(st(an)?d(ard)?|st)[. ]*(dev\w*|error)?|s\.?d|c\.?o\.?v|cv|coefficient of variation|variance|skewness|kurtosis"
)
_MIDDLE = r"mean|average|avg|ave|median|min(imum)?|max(imum)?|count|range|mittelwert|moyenne|平均值?"
_SUMMARY = re.compile(rf"(overall )?({_TOTAL}|{_SPREAD}|{_MIDDLE})( values?| \(.*\)| (of|for) .*| %)?[.:]*", re.I)
_NOTE = re.compile(r"[*†#]\D|(notes?|sources?|references?)\b|.*:$|(\S+ ){3}", re.I)


@dataclass(frozen=True, eq=False)
class Layout:
    """Rows are counted from 0. `skipped` says why each other row under the header is not data."""

    headings: list[Heading]
    rows: Ints
    header_row: int | None = None
    skipped: dict[int, str] = field(default_factory=dict)
    beside: list[int] = field(default_factory=list)  # columns with something else in them
    others: list[str] = field(default_factory=list)  # where other tables lie, above or below

    def holds(self, wanted: Sequence[str]) -> int:
        """How many of the `wanted` names the table has."""
        names = [name for heading in self.headings for name in (heading.name, *heading.aliases)]
        return sum(bool(find(name, names)) for name in wanted)


def find_layout(grid: Grid, wanted: Sequence[str] = ()) -> Layout | None:
    """The table with most of the `wanted` columns, and then the largest. None if the sheet is empty."""
    filled = grid.kinds > Kind.BLANK
    if not filled.any():
        return None
    layouts = [_Finder(grid, places).layout(wanted) for places in _blocks(filled)[: 5 if wanted else 1]]
    return max(layouts, key=lambda layout: layout.holds(wanted))


def _blocks(filled: Bools) -> list[list[int]]:
    """Sets of columns that may be a table, largest first. An empty column is a spacer if both sides share their rows."""
    used = np.flatnonzero(filled.any(axis=0))
    runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    counts = filled.sum(axis=0)
    blocks: list[tuple[Bools, list[int]]] = []
    for run in sorted(runs, key=lambda run: -counts[run].sum()):
        rows = filled[:, run[0] : run[-1] + 1].any(axis=1)
        block = next((places for main, places in blocks[:5] if _belongs(rows, main)), None)
        if block is None:
            blocks.append((rows, run.tolist()))
        else:
            block += run.tolist()
    return [sorted(places) for _, places in blocks]


def _belongs(rows: Bools, main: Bools) -> bool:
    """What is parked beside a table runs on past it, or stops short after an unbroken run of rows."""
    shared = np.flatnonzero(rows[main])
    if len(shared) < max(2, 0.9 * rows.sum() - 3):
        return False
    unbroken = shared[-1] - shared[0] < 1.2 * len(shared)
    return len(shared) >= 0.8 * main.sum() - 3 or not unbroken


class _Finder:
    """Tells the rows of some columns apart by what they hold in the columns of numbers."""

    def __init__(self, grid: Grid, places: list[int]) -> None:
        self.grid, self.places = grid, np.array(places)
        self.kinds = grid.kinds[:, places]
        numeric, words = self.kinds >= Kind.NUMBER, self.kinds == Kind.WORD
        counts = numeric.sum(axis=0)
        later_words = (words & np.logical_or.accumulate(numeric)).sum(axis=0)
        self.numeric = (counts >= max(1, counts.max() / 4)) & (2 * counts >= later_words)
        self.numbers, self.words = numeric[:, self.numeric].sum(axis=1), words[:, self.numeric].sum(axis=1)
        self.filled = (self.kinds > Kind.BLANK).sum(axis=1)
        self.records = self.numbers > self.words

    def layout(self, wanted: Sequence[str]) -> Layout:
        starts = self._starts()
        spans = list(pairwise([*starts, len(self.filled)]))
        sizes = {span: int(self.numbers[slice(*span)].sum()) for span in spans}
        tables = {
            span: self._table(*span) for span in sorted(spans, key=lambda span: -sizes[span])[: 5 if wanted else 1]
        }
        best = max(tables, key=lambda span: tables[span].holds(wanted))
        for top, end in spans:
            found = top + np.flatnonzero(self.numbers[top:end] > 1)
            if (top, end) != best and len(found) > 2:
                tables[best].others.append(
                    f"{letters(self.places[0])}{top + 1}:{letters(self.places[-1])}{found[-1] + 1}"
                )
        return tables[best]

    def _starts(self) -> list[int]:
        """Where each table begins: at a row of names over numbers, unless it repeats the header before it."""
        first = int(np.argmax(self.filled > 0))
        if not self.records.any():
            return [int(np.argmax(self.filled > 0.6 * self.filled.max()))]
        starts, last = [], len(self.records) - int(np.argmax(self.records[::-1]))
        for row in np.flatnonzero((2 * self.words[:last] >= self.numeric.sum()) & ~self.records[:last]).tolist():
            if not self._names_columns(row):
                continue
            if not starts:
                starts.append(row)
            elif self.records[starts[-1] : row].any() and not self._repeats(row, starts[-1]):
                apart = not self.records[row - 1] and self.filled[row] > max(1, self.filled[starts[-1]] / 3)
                if apart or len(set(self._line(row)[self.numeric])) == self.words[row] > 2:
                    starts.append(row)
        return starts if starts and not self.records[: starts[0]].any() else [first, *starts]

    def _names_columns(self, row: int) -> bool:
        """A title or a note leaves most columns empty, unlike a header."""
        below = self.filled[row + 1 : row + 50][self.records[row + 1 : row + 50]]
        return bool(len(below)) and self.filled[row] > np.median(below) / 2

    def _repeats(self, row: int, top: int) -> bool:
        """Whether `row` says the same as a row of the header that starts at `top`."""
        end = top + max(1, int(np.argmax(self.records[top:])))
        return any(
            (self._line(row) == self._line(upper)).mean() > 0.8
            for upper in range(max(0, top - 2), end)
            if self.filled[upper]
        )

    def _line(self, row: int) -> Ints:
        return np.array([self.grid.text(row, place).lower() for place in self.places])

    def _table(self, top: int, end: int) -> Layout:
        header = self._header(top, end)
        start = header[-1] + 1 if header else top
        found, header_row = headings(self.grid, header, self.places.tolist())
        if header:  # a column with no header is part of the table only if it is filled like one
            share = (self.kinds[start:end][self.filled[start:end] > 1] > Kind.BLANK).sum(axis=0)
            found = [each for each, count in zip(found, share, strict=True) if each.named or count > 0.8 * share.max()]
        places = [each.place for each in found]
        rows, skipped = self._body(start, end, header, np.isin(self.places, places))
        beside = np.flatnonzero(self.grid.kinds[start:end].any(axis=0))
        return Layout(found, rows, header_row, skipped, sorted(set(beside.tolist()) - set(places)))

    def _header(self, top: int, end: int) -> list[int]:
        """The rows of names, group headings and units that stand over the data, if any do."""
        if not self.records[top:end].any():
            return [top]
        solid = self.records[top:end] & (
            2 * self.filled[top:end] >= np.median(self.filled[top:end][self.records[top:end]])
        )
        first = top + int(
            np.argmax(
                self.records[top:end]
                if self.words[top] and not self.records[top] and self._names_columns(top)
                else solid
            )
        )
        rows = [row for row in range(top, first) if self.filled[row]]
        names = [row for row in rows if self._names_columns(row) and self.words[row]]
        if self._is_numeric_header(first, bool(names)):
            names, rows = [*names, first], [*rows, first]
        if not names:
            return []
        # Under the names, a lone word in the first column heads a section, and labels with no numbers are data.
        rows = [row for row in rows if row >= names[0] and (row in names or self._qualifies(row))]
        while rows[0] and len(rows) < 5 and self._heads(rows[0] - 1, rows[0]):
            rows.insert(0, rows[0] - 1)
        return rows

    def _qualifies(self, row: int) -> bool:
        return bool(self.words[row]) and (self.filled[row] > 1 or not self.kinds[row, 0])

    def _heads(self, row: int, below: int) -> bool:
        """Whether `row` holds group headings, or names that reach down, rather than a title or a note."""
        if not self.filled[row] or self.records[row]:
            return False
        first = self.grid.text(row, self.places[np.argmax(self.kinds[row] > Kind.BLANK)])
        return not first.endswith(":") and (self.filled[row] > 1 or not self.kinds[row, 0])

    def _is_numeric_header(self, row: int, named: bool) -> bool:
        """Whether the first row of numbers is a header too: the ages 7 and 28 under "Strength", or 1, 2, 3, 4."""
        values = self.grid.numbers[row, self.places]
        numbers = values[~np.isnan(values)]
        if len(numbers) < 2 or (numbers % 1).any() or not self.records[row + 1 :].any():
            return False
        if not named and len(numbers) == len(values):
            return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
        blank = self.kinds[row] == Kind.BLANK
        merged = any(area.top < row < area.bottom for area in self.grid.merged)
        if named:  # the names above span these numbers, and nothing stands under the other names
            spanned = (self.kinds[row - 1] == Kind.BLANK) & ~blank
            return merged or bool(
                spanned.any()
                and blank[0]
                and blank.sum() + self.words[row] + len(numbers) == len(values)
                and (self.kinds[row + 1] > Kind.BLANK).all()
            )
        return bool(self.words[row]) and self.kinds[row, 0] == Kind.WORD and len(set(numbers)) == len(numbers)

    def _body(self, start: int, end: int, header: list[int], inside: Bools) -> tuple[Ints, dict[int, str]]:
        filled = (self.kinds[:, inside] > Kind.BLANK).sum(axis=1)
        for area in self.grid.merged:
            if area.top >= start and area.right - area.left == 1 and area.left in self.places[inside]:
                filled[area.top + 1 : area.bottom] += filled[area.top + 1 : area.bottom] > 0
        rows = start + np.flatnonzero(filled[start:end])
        if not len(rows):
            return rows, {}
        numbers, width = self.numbers[rows], int(inside.sum())
        usual = np.median(numbers[numbers > 0]) if numbers.any() else 0
        full = rows[2 * numbers > usual] if usual else rows[2 * filled[rows] > width]
        last = int(full[-1]) if len(full) else end
        gap = next((row for row in range(last, end) if not filled[row]), end)
        skipped = dict.fromkeys(self._summaries(rows), "a total or a statistic")
        for row in rows[(2 * numbers <= usual) | ~self.records[rows]].tolist():
            first = self.grid.text(row, self.places[np.argmax(self.kinds[row] > Kind.BLANK)])
            if header and self.words[row] and self._repeats(row, header[0]):
                skipped[row] = "the header again"
            elif not self.numbers[row] and (
                (usual and 2 * filled[row] <= width and (filled[row] == 1 or not self.kinds[row, self.numeric].any()))
                or (row > last and _NOTE.match(first))
            ):
                skipped.setdefault(row, "a note or a heading")
            elif row > last and ((row > gap and 2 * filled[row] <= width) or (self.numbers[row] == 1 and usual > 4)):
                skipped.setdefault(row, "below the table")
        return rows[~np.isin(rows, list(skipped))], dict(sorted(skipped.items()))

    def _summaries(self, rows: Ints) -> list[int]:
        """Rows of totals and statistics. "Average" can be a category too, so a label that recurs must add up."""
        labelled = np.array([len(text) < 40 and bool(_SUMMARY.fullmatch(text)) for text in self.grid.texts])
        leading = self.places[np.argmax(self.kinds[rows] == Kind.WORD, axis=1)]
        codes = self.grid.codes[rows, leading]
        counts, columns = np.bincount(codes), self.places[self.numeric]
        found, since = [], 0
        for at in np.flatnonzero(labelled[codes]).tolist():
            total = re.fullmatch(_TOTAL, self.grid.texts[codes[at]], re.I)
            misplaced = leading[at] in columns and self.numbers[rows[at]] and leading[at] == self.places[0]
            above = self.grid.numbers[np.ix_(rows[max(since, at - 1000) : at], columns)]
            follows = bool(found) and found[-1] == rows[at - 1]
            rare = (
                counts[codes[at]] == 1
                and len(rows) > 8
                and (labelled[codes] | ~self.records[rows] | (self.filled[rows] < self.filled[rows[at]]))[at:].all()
            )
            if at and (total or misplaced or rare or follows or _adds_up(self.grid.numbers[rows[at], columns], above)):
                found.append(int(rows[at]))
                since = at + 1
        if not found and len(rows) > 8 and self.filled[rows[-1]] <= self.filled[rows[:-1]].max():
            cells = self.grid.numbers[np.ix_(rows, columns)]
            if _adds_up(cells[-1], cells[:-1], exact=True):
                found.append(int(rows[-1]))
        return found


def _adds_up(row: Floats, above: Floats, exact: bool = False) -> bool:
    """Whether the numbers of `row` are the sums or the means of those `above`, wherever these vary."""
    given = ~np.isnan(row) & (np.fmax.reduce(above, initial=-np.inf) > np.fmin.reduce(above, initial=np.inf))
    if not given.any():
        return False
    row, above = row[given], above[:, given]
    sums, means = np.nansum(above, axis=0), np.nanmean(above, axis=0)
    averages = np.isclose(row, means, rtol=1e-9 if exact else 2e-3) & (not exact or bool((row != row.round(4)).any()))
    return bool(((np.isclose(row, sums, rtol=1e-3) & (sums != 0)) | averages).mean() > 0.7)
