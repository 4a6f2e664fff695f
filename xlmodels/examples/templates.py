"""Writing a template as a workbook: an empty data sheet, a filled-in setup sheet, and notes."""

import math

from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.examples.published import PUBLISHED
from xlmodels.examples.sheets import DATA, add_data
from xlmodels.examples.template_contents import (
    HOW_TO,
    LEAVE_OUT,
    REFERENCE,
    TEMPLATES,
    Template,
    TemplateColumn,
)
from xlmodels.sheets.style import fit_to_page, put
from xlmodels.study.settings import Settings
from xlmodels.workbook.setup.writing import add_setup
from xlmodels.workbook.typed.tables import Cells
from xlmodels.xlsx.draft import Draft

__all__ = ["TEMPLATES", "template_bytes"]

_LAST_VALIDATED_ROW = 10_000  # beyond the size of a usual database of tests

_PUBLISHED_HINT = (
    "One rule to a row. Conditions read: MT <= 400 and ET > 2. Error is predicted − observed."
)
_PUBLISHED_FIRST_ROW = 4  # under the title, the hint and an empty row
_PUBLISHED_WIDTHS = {"A": 32, "B": 58, "C": 12, "D": 12, "E": 42}
_TEXT_FORMAT = "@"

_NOTES_WIDTHS = {"A": 24, "B": 76}
# Excel does not fit a row's height to merged cells, so a note's height is worked out here.
_CHARACTERS_PER_LINE = 95  # a little under the two columns' width, since lines break at words
_LINE_POINTS = 15
_POINTS_BETWEEN_NOTES = 10


def template_bytes(name: str) -> bytes:
    """The .xlsx file of one of the TEMPLATES."""
    template = TEMPLATES[name]
    draft = Draft()
    _add_validated_data(draft, template.columns)
    if template.published:
        _add_published(draft, template.published)
    add_setup(draft, _studies(template))
    _add_notes(draft, template)
    return draft.to_bytes()


def _add_validated_data(draft: Draft, columns: list[TemplateColumn]) -> None:
    sheet = add_data(draft, [column.header for column in columns])
    for place, column in enumerate(columns, 1):
        letter = get_column_letter(place)
        sheet.add_data_validation(_validation(column, f"{letter}2:{letter}{_LAST_VALIDATED_ROW}"))


def _validation(column: TemplateColumn, cells: str) -> DataValidation:
    """Shows the column's meaning beside the selected cell, and refuses what it does not take."""
    validation = DataValidation(
        sqref=cells,
        allow_blank=True,
        promptTitle=column.header,
        prompt=column.meaning,
        showInputMessage=True,
        showErrorMessage=True,
    )
    if column.choices:
        choices = ",".join(column.choices)
        validation.type = "list"
        validation.formula1 = f'"{choices}"'
    elif column.limits:
        least, most = column.limits
        validation.type = "decimal"
        validation.operator = "between"
        validation.formula1 = _in_full(least)
        validation.formula2 = _in_full(most)
        validation.error = f"Type a number from {least:g} to {most:g}, in the header's unit."
    return validation


def _in_full(number: float) -> str:
    return str(number).removesuffix(".0")


def _studies(template: Template) -> list[Settings]:
    listed_inputs = template.inputs if template.lists_inputs else ()
    return [
        Settings(
            name=name,
            sheet=DATA,
            target=target.header,
            inputs=tuple(column.header for column in listed_inputs),
            group=REFERENCE.header,
            skip=LEAVE_OUT.header,
            recipe=template.recipe,
        )
        for name, target in template.targets.items()
    ]


def _add_published(draft: Draft, model: Cells) -> None:
    sheet = draft.book.create_sheet(PUBLISHED)
    put(sheet, 1, 1, "A typed-in model", "title")
    put(sheet, 2, 1, _PUBLISHED_HINT, "note")
    _write_tables(sheet, model)
    # In any other format, Excel takes an equation that starts with a minus for a formula.
    for letter in "AB":
        sheet.column_dimensions[letter].number_format = _TEXT_FORMAT
        for cell in sheet[letter]:
            cell.number_format = _TEXT_FORMAT
    sheet.page_setup.orientation = "landscape"
    _lay_out(sheet, _PUBLISHED_WIDTHS)


def _write_tables(sheet: Worksheet, tables: Cells) -> None:
    """Write tables that stand one under another, with an empty row between them."""
    is_header = True
    for row, values in enumerate(tables, _PUBLISHED_FIRST_ROW):
        for column, value in enumerate(values, 1):
            cell = put(sheet, row, column, value, "header" if is_header else "input")
            cell.alignment = Alignment(horizontal="left")
        is_header = not values


def _add_notes(draft: Draft, template: Template) -> None:
    sheet = draft.book.create_sheet("Notes")
    put(sheet, 1, 1, template.title, "title")
    for row, note in enumerate([HOW_TO, *template.notes], 2):
        _write_note(sheet, row, note)
    _write_meanings(sheet, template.columns, header_row=sheet.max_row + 2)
    _lay_out(sheet, _NOTES_WIDTHS)


def _write_note(sheet: Worksheet, row: int, note: str) -> None:
    cell = put(sheet, row, 1, note, "text")
    cell.alignment = Alignment(vertical="center", wrap_text=True)
    sheet.merge_cells(f"A{row}:B{row}")
    lines = math.ceil(len(note) / _CHARACTERS_PER_LINE)
    sheet.row_dimensions[row].height = lines * _LINE_POINTS + _POINTS_BETWEEN_NOTES


def _write_meanings(sheet: Worksheet, columns: list[TemplateColumn], header_row: int) -> None:
    put(sheet, header_row, 1, "Column", "header")
    put(sheet, header_row, 2, "Meaning", "header")
    for row, column in enumerate(columns, header_row + 1):
        put(sheet, row, 1, column.header, "body")
        put(sheet, row, 2, column.meaning, "body")


def _lay_out(sheet: Worksheet, widths: dict[str, int]) -> None:
    """Make a sheet look like a page."""
    for letter, width in widths.items():
        sheet.column_dimensions[letter].width = width
    sheet.sheet_view.showGridLines = False
    fit_to_page(sheet)
