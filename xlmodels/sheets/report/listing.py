"""Sheets of plain columns under a frozen header, for tables too long to read through."""

from collections.abc import Sequence

from openpyxl.chart import Reference
from openpyxl.utils import get_column_letter

from xlmodels.sheets import text
from xlmodels.sheets.columns import Column
from xlmodels.sheets.style import Pen, fit_to_page
from xlmodels.xlsx.draft import SheetWriter

_NARROWEST, _WIDEST = 84, 480  # pixels


class Listing:
    """Tables side by side, with an empty column between them. A row of captions may stand above the headers."""

    def __init__(self, grid: SheetWriter, captions: bool) -> None:
        self.sheet, self.header_row = grid.sheet, 1 + captions
        self._next = 1
        self._pen = Pen(grid)
        grid.heights[self.header_row] = 39
        grid.sheet.freeze_panes = f"A{self.header_row + 1}"
        fit_to_page(grid.sheet)

    def add(self, columns: Sequence[Column], caption: str = "") -> list[Reference]:
        """Write a table, and return the cells of each column's values."""
        pen, cells, taken, top = self._pen, [], 0.0, self.header_row
        if caption:
            pen.put(1, self._next, caption, pen.look("caption", wrap_text=False))
        for place, column in enumerate(columns, self._next):
            align = "left" if column.is_text else "right"
            pen.put(top, place, column.header, pen.look("label", "General", align, 1))
            for row, (value, style) in enumerate(
                zip(column.values, column.formats, strict=True), top + 1
            ):
                pen.put(row, place, value, pen.look("body", style, align, 1))
            taken += self._widen(place, _width(column))
            cells.append(
                Reference(self.sheet, place, top + 1, place, top + max(len(column.values), 1))
            )
        self._widen(self._next + len(columns), max(text.width(caption, 11) - taken, 0) + 24)
        self._next += len(columns) + 1
        return cells

    def _widen(self, place: int, pixels: float) -> float:
        self.sheet.column_dimensions[get_column_letter(place)].width = pixels / 7
        return pixels


def _width(column: Column) -> float:
    words = {value for value in column.values if isinstance(value, str)}
    numbers = [
        place for place, value in enumerate(column.values) if not isinstance(value, str | None)
    ]
    for place in [end(numbers, key=column.values.__getitem__) for end in (min, max) if numbers]:
        words.add(text.shown(column.values[place], column.formats[place]))
    widest = max(text.width(entry, 10) for entry in [*words, *column.header.split(), ""])
    return min(max(widest + 20, text.width(column.header, 9) / 2 + 20, _NARROWEST), _WIDEST)
