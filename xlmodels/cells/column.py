"""One column of a table: whether it holds numbers or text, and what each cell comes to."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.cells.grid import Grid, Kind
from xlmodels.cells.notation import Written, settle
from xlmodels.cells.units import split_unit
from xlmodels.data.layout.header import Heading
from xlmodels.model.arrays import UNREADABLE, Bools, Floats, Ints, is_marked
from xlmodels.names import label, level_key

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4})([ T]\d\d?:\d\d.*)?|\d\d?:\d\d(:[\d.]+)?",
    re.IGNORECASE,
)
_NO_LABEL = (
    "",
    "nan",
    "null",
    "<na>",
    "nat",
)  # what programs write for a blank; "None" and "N/A" are labels


@dataclass(frozen=True, eq=False)
class Column:
    """`numbers` holds what each cell comes to as a number. For a cell that came as text, `codes` points into `texts`.

    `aliases` are the other names that a header of several rows gives. `letter` is "" for a DataFrame's column.
    """

    name: str
    is_number: bool
    numbers: Floats
    codes: Ints
    texts: list[str]
    kinds: Ints
    written: Written
    letter: str = ""
    aliases: tuple[str, ...] = ()
    named: bool = True

    @property
    def unit(self) -> str:
        return self.written.unit

    @cached_property
    def is_date(self) -> bool:
        dates = np.array([bool(_DATE.fullmatch(text)) for text in self.texts])[self.codes]
        return not self.is_number and dates.sum() > 0.8 * (self.kinds > Kind.MISSING).sum()

    @cached_property
    def labels(self) -> Any:
        """Each cell as a category's label in its commonest spelling, or NaN."""
        stored = (self.codes == 0) & ~np.isnan(self.numbers)
        values, places = np.unique(self.numbers[stored], return_inverse=True)
        texts, codes = [*self.texts, *map(label, values + 0.0)], self.codes.astype(np.int64)
        codes[stored] = len(self.texts) + places
        keys = [unicodedata.normalize("NFC", level_key(text)) for text in texts]
        spellings: dict[str, Any] = dict.fromkeys(_NO_LABEL, np.nan)
        for code in np.argsort(-np.bincount(codes, minlength=len(texts)), kind="stable"):
            spellings.setdefault(keys[code], texts[code])
        labels = np.array([spellings[key] for key in keys], object)[codes]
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

    def take(self, rows: Bools) -> "Column":
        if rows.all():
            return self
        return replace(
            self, numbers=self.numbers[rows], codes=self.codes[rows], kinds=self.kinds[rows]
        )

    def typed(self, is_number: bool) -> "Column":
        return replace(self, is_number=is_number)


def read_column(grid: Grid, rows: Ints, heading: Heading, letter: str = "") -> Column:
    """Type the cells of one column of `grid`."""
    numbers, kinds, codes = (
        cells[rows, heading.place] for cells in (grid.numbers, grid.kinds, grid.codes)
    )
    used = np.union1d(codes[codes > 0], 0)
    codes = np.searchsorted(used, codes).astype(np.int32 if len(used) > 127 else np.int8)
    texts = [grid.texts[code] for code in used]
    values, written = settle(
        grid, used, np.bincount(codes), numbers, heading.unit or split_unit(heading.name)[1]
    )
    numbers = np.where(codes > 0, values[codes], numbers)
    is_number = _holds_numbers(numbers, codes, kinds, texts, written.unit)
    return Column(
        heading.name,
        is_number,
        numbers,
        codes,
        texts,
        kinds,
        written,
        letter,
        heading.aliases,
        heading.named,
    )


def _holds_numbers(numbers: Floats, codes: Ints, kinds: Ints, texts: list[str], unit: str) -> bool:
    """A few stray words leave a column numeric, and so do many among measurements. Codes and labels do not."""
    count, words, rough = np.bincount(kinds, minlength=len(Kind))[
        [Kind.NUMBER, Kind.WORD, Kind.ROUGH]
    ]
    if not words + rough:
        return bool(count or unit or "none" not in map(str.lower, texts))
    if not count or count < words:
        return False
    varied = len(np.unique(numbers[kinds == Kind.NUMBER])) > max(
        8, 2 * len(np.unique(codes[kinds == Kind.WORD]))
    )
    return bool(unit or varied or (words <= max(2, count / 10) and rough <= count))
