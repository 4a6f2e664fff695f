"""The numbers that formulas look up, and where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from xlmodels.xlsx.addresses import on_sheet


@dataclass(frozen=True)
class ParameterTable:
    """Columns of equal length under their headers, with the first value at `top` and `left`."""

    title: str
    headers: Sequence[str]
    columns: Sequence[list[Any]]
    sheet: str
    top: int
    left: int

    @property
    def right(self) -> int:
        return self.left + len(self.columns) - 1

    def __getitem__(self, columns: int | slice) -> str:
        """An address: `table[0]` is that of the first column, and `table[1:]` of all the others."""
        chosen = range(self.left, self.right + 1)[columns]
        first, last = (chosen, chosen) if isinstance(chosen, int) else (chosen[0], chosen[-1])
        bottom = self.top + len(self.columns[0]) - 1
        cells = f"${get_column_letter(first)}${self.top}:${get_column_letter(last)}${bottom}"
        return on_sheet(self.sheet, cells)


@dataclass
class Tables:
    """Tables side by side on one sheet, with their values from row `top` down."""

    sheet: str
    top: int
    tables: list[ParameterTable] = field(default_factory=list)

    def add(self, title: str, headers: Sequence[str], columns: Any) -> ParameterTable:
        """Add a table, unless an equal one is there already."""
        columns = [
            each.tolist() if isinstance(each, np.ndarray) else list(each) for each in columns
        ]
        for table in self.tables:
            if table.headers == headers and table.columns == columns:
                return table
        left = self.tables[-1].right + 2 if self.tables else 1  # an empty column parts them
        self.tables.append(ParameterTable(title, headers, columns, self.sheet, self.top, left))
        return self.tables[-1]
