"""Our sheets, in a workbook of their own, on their way into a user's file."""

import html
import io
import math
import re
from collections import defaultdict
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from xlmodels.expression.worksheet import Error, printable
from xlmodels.names import label


class Draft:
    """An openpyxl workbook that starts with no sheet, and is saved with every digit of its numbers."""

    def __init__(self) -> None:
        self.book = Workbook()
        self.book.remove(self.book.worksheets[0])
        self.book.properties.creator = "xlmodels"
        self._grids: list[SheetWriter] = []

    def grid(self, title: str) -> "SheetWriter":
        self._grids.append(SheetWriter(self.book.create_sheet(title)))
        return self._grids[-1]

    def to_bytes(self) -> bytes:
        plain, packed = io.BytesIO(), io.BytesIO()
        # openpyxl writes 16 digits of a float, but a number given as text as it is.
        cells = [cell for sheet in self.book.worksheets for cell in sheet._cells.values()]
        floats = [
            (cell, cell._value)
            for cell in cells
            if isinstance(cell._value, float) and math.isfinite(cell._value)
        ]
        for cell, value in floats:
            cell._value = _number(value)
        try:
            ExcelWriter(self.book, ZipFile(plain, "w")).save()
        finally:
            for cell, value in floats:
                cell._value = value
        grids = {
            grid.sheet.path.lstrip("/"): grid
            for grid in self._grids
            if grid.sheet in self.book.worksheets
        }
        with ZipFile(plain) as source, ZipFile(packed, "w", ZIP_DEFLATED) as target:
            for part in source.namelist():
                content = source.read(part)
                if part.startswith("xl/charts/chart"):
                    content = self._finished_chart(content.decode()).encode()
                target.writestr(part, grids[part].filled(content) if part in grids else content)
        return packed.getvalue()

    def _finished_chart(self, xml: str) -> str:
        """With a copy of its numbers, which previews and documents draw from, and with no title of Excel's choosing."""
        grids = {quote_sheetname(grid.sheet.title): grid for grid in self._grids}

        def cached(found: re.Match[str]) -> str:
            kind, (sheet, _, area) = found[1], html.unescape(found[2]).rpartition("!")
            values = [grids[sheet].values.get(place) for place in CellRange(area).cells]
            points = [
                f'<pt idx="{at}"><v>{_text(label(value)) if kind == "str" else _number(value)}</v></pt>'
                for at, value in enumerate(values)
                if value is not None
                and (kind == "str" or (not isinstance(value, str) and math.isfinite(value)))
            ]
            return f'{found[0]}<{kind}Cache><ptCount val="{len(values)}"/>{"".join(points)}</{kind}Cache>'

        xml = re.sub("<(num|str)Ref><f>([^<]*)</f>", cached, xml)
        return xml.replace("<chart><plotArea>", '<chart><autoTitleDeleted val="1"/><plotArea>')


class SheetWriter:
    """A sheet whose cells we write ourselves: openpyxl is slow, and stores no result with a formula.

    All else, such as widths, charts and comments, is set on `sheet`.
    """

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self.heights: dict[int, float] = {}
        self.values: dict[tuple[int, int], Any] = {}
        self._rows: dict[int, dict[int, str]] = defaultdict(dict)

    def look(self, style: dict[str, Any], number_format: str = "General", **alignment: Any) -> int:
        """The number by which cells take this style."""
        cell = Cell(self.sheet)
        for part, setting in (
            style | ({"alignment": Alignment(**alignment)} if alignment else {})
        ).items():
            setattr(cell, part, setting)
        cell.number_format = number_format
        return cell.style_id

    def put(
        self, row: int, column: int, value: Any, look: int = 0, formula: str = "", array: str = ""
    ) -> None:
        """Write `value`, or a `formula` (without its "=") whose result it is. `array` is an array formula's range."""
        self.values[row, column] = value
        if value is None:
            kind, content = "", ""
        elif isinstance(value, bool):
            kind, content = ' t="b"', f"<v>{value:d}</v>"
        elif not isinstance(value, str):
            kind, content = (
                ("", f"<v>{_number(value)}</v>")
                if math.isfinite(value)
                else (' t="e"', "<v>#NUM!</v>")
            )
        elif isinstance(value, Error) or formula:
            kind, content = (
                ' t="e"' if isinstance(value, Error) else ' t="str"',
                f"<v>{_text(value)}</v>",
            )
        else:
            kind, content = ' t="inlineStr"', f'<is><t xml:space="preserve">{_text(value)}</t></is>'
        if formula:
            content = (
                f'<f t="array" ref="{array}">' if array else "<f>"
            ) + f"{escape(formula)}</f>{content}"
        self._rows[row][column] = (
            f'<c r="{get_column_letter(column)}{row}" s="{look}"{kind}>{content}</c>'
        )

    def filled(self, xml: bytes) -> bytes:
        """openpyxl's part for the sheet, with our cells in it."""
        rows = []
        for row, cells in sorted(self._rows.items()):
            height = (
                f' ht="{min(self.heights[row], 409)}" customHeight="1"'
                if row in self.heights
                else ""
            )
            rows.append(
                f'<row r="{row}"{height}>{"".join(cells[column] for column in sorted(cells))}</row>'
            )
        corner = f"{get_column_letter(max(map(max, self._rows.values())))}{max(self._rows)}"
        xml = re.sub(
            rb'<dimension ref="[^"]*"', f'<dimension ref="A1:{corner}"'.encode(), xml, count=1
        )
        head, tail = re.split(rb"<sheetData ?/>|<sheetData>.*</sheetData>", xml)
        return head + f"<sheetData>{''.join(rows)}</sheetData>".encode() + tail


def _number(value: float) -> str:
    return f"{value:d}" if isinstance(value, int) else repr(float(value)).removesuffix(".0")


@lru_cache
def _text(text: str) -> str:
    """Excel reads _x0041_ as the letter A, unless the first underscore is itself written in that way."""
    return escape(re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", printable(text)[:32767]))
