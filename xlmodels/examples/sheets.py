"""The data sheet, which the demo and the templates share."""

from collections.abc import Sequence

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.sheets.style import fit_to_page, put
from xlmodels.xlsx.draft import Draft

DATA = "Data"

_HEADER_HEIGHT = 32  # points: two lines
# Widths are in characters.
_LEAST_WIDTH = 11  # for the numbers under a short header
_LONGEST_LINE = 16  # a longer header wraps
_PADDING = 3


def add_data(draft: Draft, headers: Sequence[str]) -> Worksheet:
    """Add an empty table, with its header in the first row."""
    sheet = draft.book.create_sheet(DATA)
    for column, header in enumerate(headers, 1):
        put(sheet, 1, column, header, "header")
        sheet.column_dimensions[get_column_letter(column)].width = _width_for(header)
    sheet.row_dimensions[1].height = _HEADER_HEIGHT
    sheet.freeze_panes = "A2"
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape"
    fit_to_page(sheet)
    return sheet


def _width_for(header: str) -> int:
    line = min(len(header), _LONGEST_LINE)
    return max(_LEAST_WIDTH, line + _PADDING)
