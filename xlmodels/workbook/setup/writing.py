"""The setup sheet: one study to a row. Once made it is the user's, and only the cells of a recorded study change."""

from collections.abc import Sequence
from pathlib import Path

from openpyxl.styles import Alignment, Border, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from xlmodels.data.readers.workbooks import sheet_names
from xlmodels.sheets.style import LIGHT, fit_to_page, put
from xlmodels.study.settings import Settings
from xlmodels.workbook.naming import SETUP
from xlmodels.workbook.setup.columns import FIELDS, Field
from xlmodels.workbook.setup.reading import Listed
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.graft import copy_sheets
from xlmodels.xlsx.splice import splice

SHEET = SETUP
_HEADER_ROW, _SPARE_ROWS, _LAST_ROW = 5, 10, 200
_BOX = Border(*[Side("thin", color=LIGHT)] * 4)
_NOTES = Field("", "Notes", "text", 30, "Yours. Training never changes them.")
_INTRODUCTION = "One study to a row; only the target is required. Then press Train on the ribbon, or run: xlmodels train FILE"
_LIMITS = {
    "draws": ("whole", 0, 10_000),
    "gate": ("decimal", 0, 1),
    "level": ("decimal", 0.5, 0.9999),
    "seed": ("whole", 0, 2**31 - 1),
}


def read_studies(path: Path) -> list[Settings]:
    """The listed studies, checked. A row with nothing but notes is none."""
    listed = Listed.of(Path(path))
    return listed.studies() if listed else []


def listing(path: Path, settings: Settings) -> Book | None:
    """The workbook's setup sheet alone, with `settings` in it. None if it lists them already."""
    draft = Draft()
    add_setup(draft, [settings], sheet_names(path))
    package, listed = Book(draft.to_bytes()), Listed.of(path)
    if listed:
        changes = listed.changes(settings)
        if not changes:
            return None
        book = Book.open(path)
        corner = max(changes), max(max(cells) for cells in changes.values())
        book.write(
            book.part(SHEET),
            [b"".join(splice(book.blocks(book.part(SHEET)), sorted(changes.items()), corner))],
        )
        copy_sheets(package, book, [SHEET])
    return package


def add_setup(draft: Draft, studies: Sequence[Settings], sheets: Sequence[str] = ()) -> None:
    """`sheets` are offered as data sheets, after those in the draft."""
    sheets = [*sheets] or draft.book.sheetnames
    sheet = draft.book.create_sheet(SHEET)
    put(sheet, 1, 1, "Studies", "title")
    put(sheet, 2, 1, _INTRODUCTION, "text")
    for column, field in enumerate([*FIELDS, _NOTES], 1):
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = field.width + 2
        put(sheet, _HEADER_ROW - 1, column, field.help, "note").alignment = _left("bottom")
        put(sheet, _HEADER_ROW, column, field.header, "header").alignment = _left("center")
        values = [field.write(getattr(study, field.name, None)) for study in studies] + [
            None
        ] * _SPARE_ROWS
        for row, value in enumerate(values, _HEADER_ROW + 1):
            cell = put(sheet, row, column, value, "input")
            cell.alignment, cell.border = _left("center"), _BOX
            if field.kind != "number":
                cell.number_format = "@"  # or Excel takes a header such as 1-2 for a date
        validation = _validation(field, sheets)
        validation.promptTitle, validation.prompt, validation.showInputMessage = (
            field.header,
            field.help,
            True,
        )
        validation.add(f"{letter}{_HEADER_ROW + 1}:{letter}{_LAST_ROW}")
        sheet.add_data_validation(validation)
    sheet.row_dimensions[_HEADER_ROW - 1].height = 64
    sheet.row_dimensions[_HEADER_ROW].height = 20
    sheet.freeze_panes = f"B{_HEADER_ROW + 1}"
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation = "landscape"
    fit_to_page(sheet)


def _left(vertical: str) -> Alignment:
    return Alignment(horizontal="left", vertical=vertical, indent=1, wrap_text=True)


def _validation(field: Field, sheets: Sequence[str]) -> DataValidation:
    """A drop-down suggests, and refuses other text only where none could be right."""
    if field.kind == "number":
        kind, least, most = _LIMITS[field.name]
        error = f"Type a {'whole ' * (kind == 'whole')}number from {least} to {most}."
        return DataValidation(
            kind,
            least,
            most,
            operator="between",
            error=error,
            showErrorMessage=True,
            allow_blank=True,
        )
    if field.kind in ("column", "columns"):
        data = f"""INDIRECT("'"&SUBSTITUTE($B{_HEADER_ROW + 1},"'","''")&"'!1:1")"""
        return DataValidation(
            "list", f"OFFSET({data},0,0,1,MAX(1,COUNTA({data})))", allow_blank=True
        )
    choices = (
        [name for name in sheets if not {",", '"'} & set(name)]
        if field.kind == "sheet"
        else field.choices
    )
    while len(",".join(choices)) > 255:  # Excel's limit for a typed list
        choices = choices[:-1]
    if not choices:
        return DataValidation(allow_blank=True)
    closed = field.kind in ("choice", "flag")
    return DataValidation(
        "list", f'"{",".join(choices)}"', showErrorMessage=closed, allow_blank=True
    )
