"""A model's inputs, and the one place where a user's cells become numbers.

Past this boundary rows are a `raw` matrix with one column per input: the number itself, or the index of a category
level, or NaN for a blank.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain
from numbers import Real
from operator import call
from typing import Any

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats, is_marked, require
from xlmodels.names import label, level_key, listed, match

_ROW = list | tuple | np.ndarray
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
REFUSED = math.inf  # text in a number cell, an error or an unknown category: outside every limit


@dataclass(frozen=True)
class Input:
    """One input column. It is a category if it has `levels`.

    `low` and `high` bound the tested values. Beyond `least` and `most` a value is taken for a slip and gives no
    prediction. `blank` says whether training had blanks here.
    """

    name: str
    unit: str = ""
    levels: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0
    least: float = 0.0
    most: float = 0.0
    blank: bool = False

    def __post_init__(self) -> None:
        require(
            -math.inf < self.least <= self.low <= self.high <= self.most < math.inf,
            "ordered, finite limits",
        )
        require(not self.levels or self.most == len(self.levels) - 1, "limits that span the levels")

    @classmethod
    def category(cls, name: str, levels: Sequence[str], blank: bool = False) -> "Input":
        last = float(len(levels) - 1)
        return cls(name, levels=tuple(levels), high=last, most=last, blank=blank)

    @classmethod
    def number(cls, name: str, values: Floats, unit: str = "") -> "Input":
        """An input whose limits follow from the tested `values`."""
        seen = values[~np.isnan(values)]
        low, middle, high = (
            np.percentile(seen, [0, 50, 100]).tolist() if len(seen) else (0.0, 0.0, 0.0)
        )
        reach = max(high - low, 0.25 * max(-low, high))
        least, most = low - reach, high + reach
        # Metres typed for millimetres land just under the range, so sizes are judged by ratio, not by distance.
        if low > 0 and low >= middle / 10:
            least = max(least, low / 2)
        elif low > 0 and (middle < high / 4 or low >= high / 30):
            least = low / 5
        elif low >= 0:
            absent = np.mean(seen == 0) > 0.05 if len(seen) else False  # zero means "none of this"
            least = 0.0 if absent else max(least, -0.05 * high)
        least, most = min(low, float(f"{least:.3g}")), max(high, float(f"{most:.3g}"))
        return cls(name, unit, (), low, high, least, most, len(seen) < len(values))

    @property
    def tested(self) -> str:
        """The tested levels or range, as every message and table gives them."""
        return ", ".join(self.levels) or f"{self.low:.6g} to {self.high:.6g}"

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {level_key(level): code for code, level in enumerate(self.levels)}

    def read(self, cell: Any) -> float:
        """One cell as a raw value. Text is never taken for a number: its meaning depends on the locale."""
        if type(cell) is float and cell == cell and not self.levels:
            return cell
        if isinstance(cell, float | np.floating) and math.isnan(cell):
            return REFUSED if is_marked(np.array(cell, float)) else math.nan
        if cell is None or str(cell).strip() in ("", "<NA>"):
            return math.nan
        if self.levels:
            return self._codes.get(level_key(cell), REFUSED)
        return (
            float(cell)
            if isinstance(cell, Real | Decimal) and not isinstance(cell, bool)
            else REFUSED
        )

    def read_column(self, cells: Any) -> Floats:
        """A pandas Series as raw values."""
        if cells.dtype.kind in "fiu" and not self.levels:
            values = cells.to_numpy(dtype=float)
            return np.where(is_marked(values), REFUSED, values) if self.blank else values
        codes, distinct = cells.factorize()
        values = np.array([*map(self.read, distinct), math.nan])[codes]
        if self.blank:
            values[codes < 0] = [self.read(cell) for cell in cells[codes < 0]]
        return values

    def fault(self, cell: Any) -> str:
        """Why `cell` is outside what was tested, or "" if it is inside."""
        value = self.read(cell)
        if math.isnan(value):
            return "" if self.blank else f"{self.name} is blank"
        if self.low <= value <= self.high:
            return ""
        if label(cell) == "nan":
            return f"{self.name} could not be read from its file"
        if self.levels:
            return f"{self.name} is '{label(cell)}', not one of {listed(self.levels, 'or')}"
        if math.isinf(value):
            kind = (
                "text, not a number"
                if isinstance(cell, str) and not cell.startswith("#")
                else "not a number"
            )
            return f"{self.name} is '{label(cell)}', which is {kind}"
        how = "outside" if self.least <= value <= self.most else "far outside"
        return f"{self.name} is {value:.10g}, {how} the tested range {self.tested}"


def read_rows(inputs: Sequence[Input], rows: Any) -> tuple[Floats, Any]:
    """The raw matrix of a DataFrame (matched by name) or of lists in input order, and the cells by input and row."""
    if hasattr(rows, "columns"):
        headers = [str(header) for header in rows.columns]
        places = [headers.index(match(item.name, headers, "column")) for item in inputs]
        if len(set(places)) < len(places):
            shared = [
                item.name
                for item, place in zip(inputs, places, strict=True)
                if places.count(place) > 1
            ]
            raise InputError(f"The inputs {listed(shared)} each need a column of their own.")
        columns = [
            _as_fitted(item, rows.iloc[:, place])
            for item, place in zip(inputs, places, strict=True)
        ]
        raw = np.array(
            [item.read_column(column) for item, column in zip(inputs, columns, strict=True)]
        ).T
        return raw, [column.array for column in columns]
    if isinstance(rows, np.ndarray):
        plain = not any(item.levels or item.blank for item in inputs)
        if plain and rows.dtype.kind in "fiu" and rows.shape[1:] == (len(inputs),):
            return rows.astype(float, order="F"), rows.T
        rows = rows.tolist()
    if not isinstance(rows, list | tuple):
        raise InputError("Give the rows as a DataFrame, or as lists of values in input order.")
    if rows and not isinstance(rows[0], _ROW):
        rows = [rows]
    for row in rows:
        if not isinstance(row, _ROW) or len(row) != len(inputs):
            names = listed([item.name for item in inputs], most=40)
            raise InputError(
                f"Each row needs {len(inputs)} values, not {np.size(row)}. In order: {names}."
            )
    readers = [item.read for item in inputs] * len(rows)
    values = np.fromiter(map(call, readers, chain.from_iterable(rows)), float, len(readers))
    return values.reshape(len(rows), len(inputs)), list(zip(*rows, strict=True))


def _as_fitted(item: Input, cells: Any) -> Any:
    """A Series that is wholly numbers as text is numbers to `fit`, so the frame that trained a model suits it."""
    if item.levels or cells.dtype.kind != "O":
        return cells
    written = all(
        isinstance(cell, str) and _PLAIN.fullmatch(cell.strip()) for cell in cells.dropna().unique()
    )
    return cells.astype(float) if written else cells
