"""Prints a heat map as cells under a colour scale, on a sheet of its own since it may have any number of columns."""

from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from xlmodels.sheets import text
from xlmodels.sheets.figures.panels import HeatMap
from xlmodels.sheets.style import Pen, fit_to_page
from xlmodels.xlsx.draft import SheetWriter

_TOP = 3
_LONGEST = 260  # pixels of a name, before it wraps


def write_heat_map(grid: SheetWriter, heat: HeatMap, caption: str, note: str) -> CellRange:
    """Returns the cells of the matrix, with its names."""
    pen, sheet, last = Pen(grid), grid.sheet, len(heat.names) + 1
    room = min(max(text.width(name, 10) for name in heat.names), _LONGEST) + 16
    lines = max(text.lines(name, 10, room - 8) for name in heat.names)
    pen.put(1, 1, caption, pen.look("caption", wrap_text=False))
    pen.put(2, 1, note, pen.look("note", wrap_text=False))
    for place, (name, values) in enumerate(zip(heat.names, heat.values.tolist(), strict=True), 1):
        pen.put(
            _TOP,
            place + 1,
            name,
            pen.look("body", align="center", vertical="bottom", text_rotation=90),
        )
        pen.put(_TOP + place, 1, name, pen.look("body", align="right"))
        for column, value in enumerate(values, 2):
            pen.put(_TOP + place, column, value, pen.look("body", "0.00", "center"))
        grid.heights[_TOP + place] = max(24, 14 * lines)
        sheet.column_dimensions[get_column_letter(place + 1)].width = max(6, 2.6 * lines)
    sheet.column_dimensions["A"].width, grid.heights[_TOP] = room / 7, room * 0.75
    scale = ColorScaleRule("num", -1, "7FA8DB", "num", 0, "FFFFFF", "num", 1, "E38377")
    sheet.conditional_formatting.add(
        CellRange(None, 2, _TOP + 1, last, _TOP + last - 1).coord, scale
    )
    sheet.freeze_panes, sheet.sheet_view.showGridLines = f"B{_TOP + 1}", False
    fit_to_page(sheet)
    sheet.page_setup.fitToHeight, sheet.page_setup.orientation = 1, "landscape"
    return CellRange(None, 1, _TOP, last, _TOP + last - 1)
