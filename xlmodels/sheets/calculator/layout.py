"""Where things stand on a calculator sheet, and what its user has typed there.

Other sheets point at these cells. So nothing moves when a model is retrained: an input that is gone keeps its column,
and a new one takes a free column.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.comments import Comment

from xlmodels.expression.worksheet import Error
from xlmodels.model.inputs import Input
from xlmodels.names import find

HEADER_ROW = 7
NOTES = "Notes"


@dataclass(frozen=True)
class Entry:
    """A cell's value, and the formula that gave it, if any. A formula's value is None if it was never worked out."""

    value: Any
    formula: str = ""
    array: str = ""
    number_format: str = "General"


@dataclass
class Layout:
    """`headers` name the columns to type in, and `results` place the others. Formulas go in the `live` rows."""

    header_row: int = HEADER_ROW
    headers: dict[int, str] = field(default_factory=dict)
    results: dict[str, int] = field(default_factory=dict)
    entries: dict[tuple[int, int], Entry] = field(default_factory=dict)
    live: list[int] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    comments: dict[str, Comment] = field(default_factory=dict)

    @classmethod
    def fresh(
        cls,
        columns: Sequence[Input],
        results: Sequence[str],
        rows: Sequence[Sequence[Any]],
        ready: int = 0,
    ) -> "Layout":
        """The inputs, the results and a column for notes, over `rows` and then `ready` empty rows."""
        layout = cls(live=list(range(HEADER_ROW + 1, HEADER_ROW + 1 + len(rows) + ready)))
        layout.arrange(columns, results)
        layout.headers[layout.free()] = NOTES
        for row, cells in enumerate(rows, HEADER_ROW + 1):
            for place, column, cell in zip(layout.inputs, columns, cells, strict=True):
                entry = cell if isinstance(cell, Entry) else Entry(_plain(column, cell))
                if entry != Entry(None):
                    layout.entries[row, place] = entry
        return layout

    def arrange(self, columns: Sequence[Input], results: Sequence[str]) -> None:
        """Give every input and result a column: the one that it had, or else a free one."""
        names = [column.name for column in columns]
        # D may take over the column of d only if d is no longer an input.
        others = [header for header in self.headers.values() if header not in names]
        self.inputs = []
        for name in names:
            known = [name, *find(name, others)]
            places = [at for text in known for at, header in self.headers.items() if header == text]
            self.inputs.append(places[0] if places else self.free())
            self.headers[self.inputs[-1]] = name
        self.results = {title: place for title, place in self.results.items() if title in results}
        for title in results:
            self.results[title] = self.results.get(title) or self.free()

        # A row that was typed beneath the formulas gets them too, unless it is the user's own, such as a total.
        typed = {
            row for row, place in self.entries if row > self.header_row and place in self.inputs
        }
        own = {row for row, place in self.entries if place in self.results.values()}
        self.live = sorted({*self.live, *(typed - own)}) or [self.header_row + 1]

    def free(self, width: int = 1) -> int:
        """The first of `width` neighbouring columns that hold nothing, to the right of any results."""
        taken = {*self.headers, *self.results.values(), *(place for _, place in self.entries)}
        start = max(self.results.values(), default=0) + 1
        return next(
            place for place in count(start) if taken.isdisjoint(range(place, place + width))
        )

    @property
    def bottom(self) -> int:
        return max([*self.live, *(row for row, _ in self.entries)])

    @property
    def right(self) -> int:
        """The last column of inputs and results."""
        return max([*self.inputs, *self.results.values()])

    def typed(self, row: int) -> list[Entry]:
        """A row's inputs."""
        return [self.entries.get((row, place), Entry(None)) for place in self.inputs]

    def rows(self) -> list[list[Any]]:
        return [[entry.value for entry in self.typed(row)] for row in self.live]


def _plain(column: Input, cell: Any) -> Any:
    """What a sheet can hold for a Python value, so that it is read as the model reads it."""
    if np.isnan(column.read(cell)):
        return None
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, Real | Decimal):
        return float(cell) if np.isfinite(float(cell)) else Error("#NUM!")
    return Error(cell) if cell in ERROR_CODES and cell not in column.levels else str(cell)
