"""The sheets that the demo and the templates share."""

from collections.abc import Sequence

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.sheets.style import fit_to_page, put
from xlmodels.xlsx.draft import Draft

DATA = "Data"


def add_data(draft: Draft, headers: Sequence[str]) -> Worksheet:
    """An empty table, with its header in the first row."""
    sheet = draft.book.create_sheet(DATA)
    for column, header in enumerate(headers, 1):
        put(sheet, 1, column, header, "header")
        sheet.column_dimensions[get_column_letter(column)].width = max(11, min(len(header), 16) + 3)
    sheet.row_dimensions[1].height = 32
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    sheet.page_setup.orientation = "landscape"
    fit_to_page(sheet)
    return sheet
