"""Sheets of plain columns under a frozen header, for tables too long to read through."""

from collections.abc import Sequence

from openpyxl.chart import Reference
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.report import text
from xlmodels.report.columns import Column
from xlmodels.report.style import Pen, fit_to_page, put

HEADER_ROW = 2
_NARROWEST, _WIDEST = 96, 480  # pixels


class Listing:
    """Tables side by side, each under a caption, with an empty column between them."""

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet = sheet
        self._next = 1
        self._pen = Pen(sheet)
        sheet.freeze_panes = f"A{HEADER_ROW + 1}"
        sheet.row_dimensions[HEADER_ROW].height = 30
        fit_to_page(sheet)

    def add(self, caption: str, columns: Sequence[Column]) -> list[Reference]:
        """Write a table, and return the cells of each column's values."""
        put(self.sheet, 1, self._next, caption, "caption")
        cells, taken = [], 0.0
        for place, column in enumerate(columns, self._next):
            align = "left" if column.is_text else "right"
            self._pen.put(HEADER_ROW, place, column.header, "label", "General", align, 1)
            for row, (value, style) in enumerate(zip(column.values, column.formats, strict=True), HEADER_ROW + 1):
                self._pen.put(row, place, value, "body", style, align, 1)
            taken += self._widen(place, _width(column))
            cells.append(Reference(self.sheet, place, HEADER_ROW + 1, place, HEADER_ROW + max(len(column.values), 1)))
        self._widen(self._next + len(columns), max(text.width(caption, 11) - taken, 0) + 24)
        self._next += len(columns) + 1
        return cells

    def _widen(self, place: int, pixels: float) -> float:
        self.sheet.column_dimensions[get_column_letter(place)].width = pixels / 7
        return pixels


def _width(column: Column) -> float:
    words = {value for value in column.values if isinstance(value, str)}
    numbers = [pair for pair in zip(column.values, column.formats, strict=True) if not isinstance(pair[0], str | None)]
    words |= {text.shown(*pair) for pair in ([min(numbers), max(numbers)] if numbers else [])}
    widest = max(text.width(entry, 10) for entry in [*words, *column.header.split(), ""])
    return min(max(widest + 20, text.width(column.header, 9) * 0.6 + 20, _NARROWEST), _WIDEST)
