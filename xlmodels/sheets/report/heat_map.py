"""Prints a heat map as cells under a colour scale.

It gets a sheet of its own, because it may have more columns than the report has.
"""

from collections.abc import Sequence

from openpyxl.formatting.rule import ColorScaleRule, Rule
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from xlmodels.sheets import text
from xlmodels.sheets.figures.panels import HeatMap
from xlmodels.sheets.style import (
    BODY_SIZE,
    PIXELS_PER_DIGIT,
    POINTS_PER_PIXEL,
    WHITE,
    Pen,
    fit_to_page,
)
from xlmodels.xlsx.draft import SheetWriter

_NAMES_ROW = 3  # below the caption and the note
_NEGATIVE_COLOUR = "7FA8DB"
_POSITIVE_COLOUR = "E38377"
# The room for a name, in pixels.
_LONGEST_NAME = 260  # a longer one wraps
_NAME_PADDING = 16
# A cell's least size, and its size for each line of the longest name.
_LEAST_HEIGHT_POINTS = 24
_LINE_HEIGHT_POINTS = 14
_LEAST_WIDTH_DIGITS = 6
_LINE_WIDTH_DIGITS = 2.6


def write_heat_map(writer: SheetWriter, heat_map: HeatMap, caption: str, note: str) -> CellRange:
    """Fill the sheet, and return the cells of the matrix with its names."""
    pen = Pen(writer)
    pen.put(1, 1, caption, pen.look("caption", wrap_text=False))
    pen.put(2, 1, note, pen.look("note", wrap_text=False))
    _write_matrix(pen, heat_map)
    _fit_cells_to_names(writer, heat_map.names)

    sheet = writer.sheet
    count = len(heat_map.names)
    with_names = CellRange(
        min_col=1, min_row=_NAMES_ROW, max_col=1 + count, max_row=_NAMES_ROW + count
    )
    numbers = CellRange(
        min_col=2, min_row=_NAMES_ROW + 1, max_col=1 + count, max_row=_NAMES_ROW + count
    )
    sheet.conditional_formatting.add(numbers.coord, _colour_scale())
    sheet.freeze_panes = f"B{numbers.min_row}"
    sheet.sheet_view.showGridLines = False
    fit_to_page(sheet)
    sheet.page_setup.fitToHeight = 1
    sheet.page_setup.orientation = "landscape"
    return with_names


def _write_matrix(pen: Pen, heat_map: HeatMap) -> None:
    column_name_look = pen.look("body", align="center", vertical="bottom", text_rotation=90)
    row_name_look = pen.look("body", align="right")
    number_look = pen.look("body", "0.00", align="center")
    for number, name in enumerate(heat_map.names, start=1):
        pen.put(_NAMES_ROW, 1 + number, name, column_name_look)
        pen.put(_NAMES_ROW + number, 1, name, row_name_look)
    for row, values in enumerate(heat_map.values.tolist(), start=_NAMES_ROW + 1):
        for column, value in enumerate(values, start=2):
            pen.put(row, column, value, number_look)


def _fit_cells_to_names(writer: SheetWriter, names: Sequence[str]) -> None:
    """Size the cells so that every name shows, both down the side and upright along the top."""
    longest = max(text.width(name, BODY_SIZE) for name in names)
    room = min(longest, _LONGEST_NAME) + _NAME_PADDING
    lines = max(text.lines(name, BODY_SIZE, room - _NAME_PADDING / 2) for name in names)

    columns = writer.sheet.column_dimensions
    columns["A"].width = room / PIXELS_PER_DIGIT
    writer.heights[_NAMES_ROW] = room * POINTS_PER_PIXEL
    cell_width = max(_LEAST_WIDTH_DIGITS, _LINE_WIDTH_DIGITS * lines)
    cell_height = max(_LEAST_HEIGHT_POINTS, _LINE_HEIGHT_POINTS * lines)
    for number in range(1, len(names) + 1):
        columns[get_column_letter(1 + number)].width = cell_width
        writer.heights[_NAMES_ROW + number] = cell_height


def _colour_scale() -> Rule:
    return ColorScaleRule(
        start_type="num",
        start_value=-1,
        start_color=_NEGATIVE_COLOUR,
        mid_type="num",
        mid_value=0,
        mid_color=WHITE,
        end_type="num",
        end_value=1,
        end_color=_POSITIVE_COLOUR,
    )
