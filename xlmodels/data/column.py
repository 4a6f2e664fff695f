"""One column of a table: whether it holds numbers or text, and what each cell comes to."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.data.grid import Grid, Kind
from xlmodels.data.units import same_unit, split_unit
from xlmodels.data.values import Reading, decimal_mark
from xlmodels.model.arrays import Bools, Floats, Ints
from xlmodels.names import label, level_key

# An unreadable cell is a NaN with bits of its own. They follow the cell through any sorting or filtering of a
# DataFrame, so that it is not taken for a blank, and filled in, when the frame comes back to be trained on.
_UNREADABLE_BITS = 0x7FF8_0000_0BAD_CE11
UNREADABLE = np.array([_UNREADABLE_BITS]).view(float).item()

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d\d?, \d{4})"
    r"([ T]\d\d?:\d\d.*)?|\d\d?:\d\d(:[\d.]+)?",
    re.IGNORECASE,
)


def is_marked(numbers: Floats) -> Bools:
    """Which of `numbers` are UNREADABLE."""
    return numbers.view(np.int64) == _UNREADABLE_BITS


@dataclass(frozen=True, eq=False)
class Column:
    """`numbers` holds what each cell comes to as a number. A cell that came as text has its place in `texts` in `codes`.

    `aliases` are the other names that a header of several rows gives. `letter` is "" for a DataFrame's column.
    """

    name: str
    numbers: Floats
    codes: Ints
    texts: list[str]
    kinds: Any
    unit: str = ""
    letter: str = ""
    aliases: tuple[str, ...] = ()
    named: bool = True
    note: str = ""  # how numbers written as text were read
    ambiguous: str = ""  # a text such as 1,234 that nothing settles

    @cached_property
    def is_number(self) -> bool:
        """A few stray words leave a column numeric, and so do many among measurements. Codes and labels do not."""
        counts = np.bincount(self.kinds, minlength=len(Kind))
        numbers, words, rough = counts[[Kind.NUMBER, Kind.WORD, Kind.ROUGH]]
        if not words + rough:
            return bool(numbers or not counts[Kind.MISSING] or self.unit or "none" not in map(str.lower, self.texts))
        if not numbers or numbers < words:
            return False
        distinct = len(np.unique(self.numbers[self.kinds == Kind.NUMBER]))
        varied = distinct > max(8, 2 * len(np.unique(self.codes[self.kinds == Kind.WORD])))
        return bool(self.unit or varied or (words <= max(1, numbers / 10) and rough <= numbers))

    @cached_property
    def is_date(self) -> bool:
        dates = np.array([bool(_DATE.fullmatch(text)) for text in self.texts])[self.codes]
        return not self.is_number and dates.sum() > 0.8 * (self.kinds > Kind.MISSING).sum()

    @cached_property
    def labels(self) -> Any:
        """Each cell as a category's label in its commonest spelling, or NaN."""
        plain = (self.codes == 0) & ~np.isnan(self.numbers)
        values, places = np.unique(self.numbers[plain], return_inverse=True)
        texts, codes = [*self.texts, *map(label, values + 0.0)], self.codes.astype(np.int64)
        codes[plain] = len(self.texts) + places
        spellings: dict[str, Any] = dict.fromkeys(("", "nan", "null", "<na>", "nat"), np.nan)
        for code in np.argsort(-np.bincount(codes, minlength=len(texts)), kind="stable"):
            spellings.setdefault(level_key(texts[code]), texts[code])
        labels = np.array([spellings[level_key(text)] for text in texts], object)[codes]
        labels[self.kinds == Kind.ERROR] = UNREADABLE
        return labels

    @property
    def values(self) -> Any:
        return self.numbers if self.is_number else self.labels

    @cached_property
    def unreadable(self) -> Bools:
        """The cells that hold something, but nothing that can be used."""
        return is_marked(self.numbers) if self.is_number else self.kinds == Kind.ERROR

    @cached_property
    def filled(self) -> Bools:
        return ~pd.isna(self.values)

    def cell(self, at: int) -> str:
        """A cell as it was typed."""
        return self.texts[self.codes[at]] or label(self.numbers[at])

    def take(self, rows: Any) -> "Column":
        """Some of the cells, typed as the whole column is."""
        part = replace(self, numbers=self.numbers[rows], codes=self.codes[rows], kinds=self.kinds[rows])
        return part.typed(self.is_number)

    def typed(self, is_number: bool) -> "Column":
        column = replace(self)
        vars(column)["is_number"] = is_number
        return column


def read_column(grid: Grid, rows: Ints, place: int, name: str, unit: str = "", **details: Any) -> Column:
    """Type the cells of `grid` in `rows` of the column `place`."""
    numbers, kinds = grid.numbers[rows, place], grid.kinds[rows, place]
    used, codes = np.zeros(1, np.int32), np.zeros(len(rows), np.int8)
    if grid.codes[:, place].any():
        used, codes = np.unique(np.append(grid.codes[rows, place], 0), return_inverse=True)
        codes = codes[:-1].astype(np.int32)
    texts, unit = [grid.texts[code] for code in used], unit or split_unit(name)[1]
    values = np.where(grid.text_kinds[used] > Kind.MISSING, UNREADABLE, np.nan)
    readings = {at: found for at, code in enumerate(used) if (found := grid.readings[code])}
    if readings:
        written = _Written(list(readings.values()), np.bincount(codes)[list(readings)], numbers[~np.isnan(numbers)])
        values[list(readings)], unit, details["note"] = written.settle(grid, unit)
        doubts = [texts[at] for at, doubt in zip(readings, written.doubts, strict=True) if doubt]
        details["ambiguous"] = next(iter(doubts), "")
    return Column(name, np.where(codes > 0, values[codes], numbers), codes, texts, kinds, unit, **details)


class _Written:
    """The distinct numbers that a column holds as text, how often each occurs, and the column's `stored` numbers."""

    def __init__(self, readings: list[Reading], counts: Ints, stored: Floats) -> None:
        self.readings, self.counts, self.stored = readings, counts, stored
        self.doubts = np.zeros(len(readings), bool)

    def settle(self, grid: Grid, unit: str) -> tuple[Floats, str, str]:
        """Their values, the column's unit, and a note on how they were read."""
        values = self._by_decimal_mark(grid)
        units = np.array([each.unit for each in self.readings])
        percent, notes = units == "%", "numbers stored as text"
        if percent.any():
            plain = np.append(self.stored, values[units == ""])
            if _nearer(plain, values[percent], values[percent] / 100) != 0:
                values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]
                notes = "percentages read as fractions: 10% is 0.1"
        carried = Counter({each: self.counts[units == each].sum() for each in set(units.tolist()) - {"", "%"}})
        if not unit and carried.total() > (self.counts.sum() + len(self.stored)) / 2:
            unit = carried.most_common(1)[0][0]
        values[np.isin(units, [each for each in carried if not same_unit(each, unit)]) | self.doubts] = UNREADABLE
        return values, unit, notes

    def _by_decimal_mark(self, grid: Grid) -> Floats:
        point, comma = np.array([each[:2] for each in self.readings]).T
        values = np.where(np.isnan(point), comma, point)
        twofold = np.abs(point - comma) > 0
        mark = decimal_mark(self.readings) or grid.decimal
        if twofold.any() and not mark:
            nearer = _nearer(np.append(self.stored, values[~twofold]), point[twofold], comma[twofold])
            if nearer is None:  # 1.234 is taken as typed, unless the file has the semicolons of a decimal comma
                self.doubts = twofold & ((np.abs(point) > np.abs(comma)) | grid.semicolons)
            mark = ".,"[nearer or 0]
        return np.where(twofold & (mark == ","), comma, values)


def _nearer(known: Floats, *options: Floats) -> int | None:
    """Which of the options alone is of the size of the `known` numbers, if one is."""
    known = np.abs(known[known != 0])
    if not len(known):
        return None
    low, high = np.percentile(known, [5, 95])
    fits = [low / 8 <= np.median(np.abs(option)) <= high * 8 for option in options]
    return fits.index(True) if sum(fits) == 1 else None
