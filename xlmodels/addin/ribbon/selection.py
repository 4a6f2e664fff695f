"""What the user had selected on pressing a button, and the table that it lies in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from openpyxl.utils import quote_sheetname

from xlmodels.addin.live import LiveHost
from xlmodels.data.table import Table, read
from xlmodels.errors import InputError
from xlmodels.xlsx.addresses import area_of, column_of


@dataclass(frozen=True)
class Selection:
    """`column` is the active cell's letter, `block` is the filled range around that cell."""

    sheet: str
    column: str
    excel_table: str
    block: str
    rows: frozenset[int]

    @classmethod
    def of(cls, host: LiveHost) -> "Selection":
        answer = host.ask("selection")
        if not answer:
            raise InputError("Click a cell in your table first.")
        cell, excel_table, block, rows, sheet = answer.split("\n", 4)
        return cls(
            sheet,
            cell.split("$")[1],
            excel_table,
            block.replace("$", ""),
            frozenset(map(int, rows.split())),
        )

    def table(self, path: Path, wanted: Sequence[str] = ()) -> tuple[str, Table]:
        """The table, and how a study names it. A sheet's name is preferred to a range, which new rows would outgrow."""
        source = self.excel_table or self.sheet
        table = read(path, source, wanted=wanted)
        if not self.excel_table and not self._meets(table):
            source = f"{quote_sheetname(self.sheet)}!{self.block}"
            table = read(path, source, wanted=wanted)
        return source, table

    def _meets(self, table: Table) -> bool:
        """False if the block is of several cells and none is the table's: then it is another table on the sheet."""
        block = area_of(self.block)
        if block is None:
            return True
        across = any(
            block.left <= column_of(column.letter) < block.right
            for column in table.columns.values()
        )
        return across and bool(((table.rows > block.top) & (table.rows <= block.bottom)).any())
