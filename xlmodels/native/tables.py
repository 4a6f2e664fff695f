"""The numbers that formulas look up, and where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter, quote_sheetname


@dataclass(frozen=True)
class Table:
    """Columns of equal length under their headers, from the sheet's column `left` on."""

    title: str
    left: int
    headers: Sequence[str]
    columns: Sequence[list[Any]]


@dataclass
class Tables:
    """Tables side by side on one sheet, with their values from row `top` down."""

    sheet: str
    top: int
    tables: list[Table] = field(default_factory=list)

    def add(self, title: str, headers: Sequence[str], columns: Any) -> "Cells":
        """Add a table, unless an equal one is there already."""
        columns = [
            column.tolist() if isinstance(column, np.ndarray) else list(column)
            for column in columns
        ]
        table = next(
            (
                known
                for known in self.tables
                if (known.headers, known.columns) == (headers, columns)
            ),
            None,
        )
        if table is None:
            left = self.tables[-1].left + len(self.tables[-1].columns) + 1 if self.tables else 1
            table = Table(title, left, headers, columns)
            self.tables.append(table)
        return Cells(self, table)


@dataclass(frozen=True)
class Cells:
    """Addresses in a table: `cells[0]` is its first column, and `cells[1:]` all the others."""

    place: Tables
    table: Table

    def __getitem__(self, columns: int | slice) -> str:
        chosen = range(self.table.left, self.table.left + len(self.table.columns))[columns]
        first, last = (chosen, chosen) if isinstance(chosen, int) else (chosen[0], chosen[-1])
        top, bottom = self.place.top, self.place.top + len(self.table.columns[0]) - 1
        return f"{quote_sheetname(self.place.sheet)}!${get_column_letter(first)}${top}:${get_column_letter(last)}${bottom}"
