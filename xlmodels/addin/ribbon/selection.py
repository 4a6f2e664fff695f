"""What the user had selected on pressing a button, and the table that it lies in."""

from collections.abc import Sequence
from dataclasses import dataclass

from openpyxl.utils.cell import coordinate_from_string

from xlmodels.addin.ribbon.host import LiveHost
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.workbook.snapshot import Snapshot
from xlmodels.xlsx.addresses import area_of, column_of, on_sheet


@dataclass(frozen=True)
class Selection:
    """`column` is the active cell's letter, and `block` is the filled range around that cell."""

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
        column, _ = coordinate_from_string(cell)
        numbers = frozenset(map(int, rows.split()))
        return cls(sheet, column, excel_table, block.replace("$", ""), numbers)

    def table(self, snapshot: Snapshot, wanted: Sequence[str] = ()) -> tuple[str, Table]:
        """How a study would name the table, and the table.

        A sheet's name is preferred to a range, which new rows would outgrow.
        """
        source = self.excel_table or self.sheet
        if not self.excel_table and self._lies_apart_from(snapshot.table(source, wanted)):
            source = on_sheet(self.sheet, str(self.block))
        return source, snapshot.table(source, wanted)

    def _lies_apart_from(self, table: Table) -> bool:
        """Whether the block has several cells, none of them the table's: it is another table."""
        block = area_of(self.block)
        if block is None:
            return False
        columns = [column_of(column.letter) for column in table.columns.values()]
        shares_columns = any(block.left <= column < block.right for column in columns)
        shares_rows = ((table.rows > block.top) & (table.rows <= block.bottom)).any()
        return not (shares_columns and shares_rows)
