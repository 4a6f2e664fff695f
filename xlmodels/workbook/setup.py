"""The setup sheet: one study to a row. Once made it is the user's, and only the cells of a recorded study change."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from xlmodels.data.cells import read_cells, sheet_names
from xlmodels.data.table import read
from xlmodels.data.values import is_error
from xlmodels.errors import InputError
from xlmodels.names import find, label
from xlmodels.report.draft import Draft
from xlmodels.report.style import fit_to_page, put
from xlmodels.study.settings import Settings
from xlmodels.workbook.book import Book
from xlmodels.workbook.fields import FIELDS, Field
from xlmodels.workbook.graft import copy_sheets
from xlmodels.workbook.naming import check_study_name, study_name
from xlmodels.workbook.splice import Styled, splice
from xlmodels.workbook.typed import is_typed

SHEET = "xlmodels"
_HEADER_ROW, _SPARE_ROWS, _LAST_ROW = 5, 10, 200
_NOTES = Field("", "Notes", "text", 30, "Yours. Training never changes them.")
_INTRODUCTION = (
    "One study to a row; only the target is required. Then press Train on the ribbon, or run: xlmodels train FILE"
)
_LIMITS = {
    "draws": ("whole", 0, 10_000),
    "gate": ("decimal", 0, 1),
    "level": ("decimal", 0.5, 0.9999),
    "seed": ("whole", 0, 2**31 - 1),
}


def read_studies(path: Path) -> list[Settings]:
    """The listed studies, checked. A row with nothing but notes is none."""
    grid = _Grid.of(Path(path))
    if grid is None:
        return []
    studies: dict[str, Settings] = {}
    for row in grid.used_rows():
        study = grid.study(row)
        if studies.setdefault(study.name.lower(), study) is not study:
            raise grid.fault(row, FIELDS[0], f"Two studies are named '{study.name}'. Give each its own name.")
    return list(studies.values())


def require_ours(path: Path) -> None:
    _Grid.of(path)


def listing(path: Path, settings: Settings) -> Book | None:
    """The workbook's setup sheet alone, with `settings` in it. None if it lists them already."""
    draft = Draft()
    add_setup(draft, [settings], sheet_names(path))
    package, grid = Book(draft.to_bytes()), _Grid.of(path)
    if grid:
        changes = grid.changes(settings)
        if not changes:
            return None
        book = Book.open(path)
        corner = max(changes), max(max(cells) for cells in changes.values())
        book.write(book.part(SHEET), [b"".join(splice(book.blocks(book.part(SHEET)), sorted(changes.items()), corner))])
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
        sheet.column_dimensions[letter].width = field.width
        put(sheet, _HEADER_ROW - 1, column, field.help, "note").alignment = Alignment(vertical="bottom", wrap_text=True)
        put(sheet, _HEADER_ROW, column, field.header, "header")
        values = [field.write(getattr(study, field.name, None)) for study in studies] + [None] * _SPARE_ROWS
        for row, value in enumerate(values, _HEADER_ROW + 1):
            cell = put(sheet, row, column, value, "input")
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
            if field.kind != "number":
                cell.number_format = "@"  # or Excel takes a header such as 1-2 for a date
        validation = _validation(field, sheets)
        validation.promptTitle, validation.prompt, validation.showInputMessage = field.header, field.help, True
        validation.add(f"{letter}{_HEADER_ROW + 1}:{letter}{_LAST_ROW}")
        sheet.add_data_validation(validation)
    sheet.row_dimensions[_HEADER_ROW - 1].height = 64
    sheet.row_dimensions[_HEADER_ROW].height = 20
    sheet.freeze_panes = f"B{_HEADER_ROW + 1}"
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation = "landscape"
    fit_to_page(sheet)


def _validation(field: Field, sheets: Sequence[str]) -> DataValidation:
    """A drop-down suggests, and refuses other text only where none could be right."""
    if field.kind == "number":
        kind, least, most = _LIMITS[field.name]
        error = f"Type a {'whole ' * (kind == 'whole')}number from {least} to {most}."
        return DataValidation(
            kind, least, most, operator="between", error=error, showErrorMessage=True, allow_blank=True
        )
    if field.kind in ("column", "columns"):
        data = f"""INDIRECT("'"&SUBSTITUTE($B{_HEADER_ROW + 1},"'","''")&"'!1:1")"""
        return DataValidation("list", f"OFFSET({data},0,0,1,MAX(1,COUNTA({data})))", allow_blank=True)
    choices = [name for name in sheets if not {",", '"'} & set(name)] if field.kind == "sheet" else field.choices
    while len(",".join(choices)) > 255:  # Excel's limit for a typed list
        choices = choices[:-1]
    if not choices:
        return DataValidation(allow_blank=True)
    closed = field.kind in ("choice", "flag")
    return DataValidation("list", f'"{",".join(choices)}"', showErrorMessage=closed, allow_blank=True)


class _Grid:
    """The values of a setup sheet. Its columns are found by their headers, so the user may move or add some."""

    def __init__(self, path: Path, cells: list[list[Any]], header_row: int) -> None:
        self.path, self.cells, self.header_row = path, cells, header_row
        headers = [label(cell) for cell in cells[header_row - 1]]
        self.columns = {
            field: headers.index(found[0]) + 1 for field in FIELDS if (found := find(field.header, headers))
        }

    @classmethod
    def of(cls, path: Path) -> "_Grid | None":
        sheet = next((name for name in sheet_names(path) if name.lower() == SHEET), None)
        cells = read_cells(path, sheet) if sheet else []
        for row, values in enumerate(cells, 1):
            if {"name", "target", "recipe"} <= {label(value).lower() for value in values}:
                return cls(path, cells, row)
        if sheet:
            raise InputError(
                f"The sheet '{sheet}' has no header row with Name, Target and Recipe, so it is not a setup sheet."
                " Rename it, or put those headers back."
            )
        return None

    def cell(self, row: int, field: Field) -> Any:
        values = self.cells[row - 1] if row <= len(self.cells) and field in self.columns else []
        value = values[self.columns[field] - 1] if len(values) >= self.columns.get(field, 1) else None
        return None if isinstance(value, str) and not value.strip() else value

    def used_rows(self) -> list[int]:
        """A row needs more than a name to be a study: text in the first column alone is a note."""
        rows = range(self.header_row + 1, len(self.cells) + 1)
        return [row for row in rows if any(self.cell(row, field) is not None for field in FIELDS[1:])]

    def fault(self, row: int, field: Field, message: str) -> InputError:
        address = f"{get_column_letter(self.columns[field])}{row}"
        return InputError(f"Cell {address} ({field.header}) of the sheet '{SHEET}': {message}")

    def setting(self, row: int, field: Field) -> Any:
        cell = self.cell(row, field)
        if cell is None:
            return getattr(Settings, field.name)
        try:
            if isinstance(cell, str) and is_error(cell):
                raise InputError(f"It holds {cell}. Type the setting in its place.")
            value = field.read(cell, lambda: _columns(self, row))
            if field.name == "name":
                check_study_name(value)
            return getattr(replace(Settings(), **{field.name: value}).checked(), field.name)
        except InputError as error:
            raise self.fault(row, field, str(error)) from error

    def name(self, row: int) -> str:
        name, sheet, target = (self.cell(row, field) for field in FIELDS[:3])
        return study_name(label(sheet if target is None else target)) if name is None else label(name)

    def study(self, row: int) -> Settings:
        study = Settings(**{field.name: self.setting(row, field) for field in FIELDS})
        if not study.target and not (study.sheet and is_typed(self.path, study.sheet)):
            raise self.fault(row, FIELDS[2], "Name the column to predict, or clear the row.")
        return replace(study, name=self.name(row))

    def changes(self, settings: Settings) -> dict[int, dict[int, object]]:
        """The cells to write, by row and column, so that the study's row says `settings`."""
        listed = (row for row in self.used_rows() if self.name(row).lower() == settings.name.lower())
        rows = range(self.header_row + 1, len(self.cells) + 2)
        free = (row for row in rows if row > len(self.cells) or all(cell in (None, "") for cell in self.cells[row - 1]))
        row, spare = next(listed, None) or next(free), max(map(len, self.cells))
        changes: dict[int, dict[int, object]] = {}
        for field in FIELDS:
            value = getattr(settings, field.name)
            if not self._says(row, field, value):
                if field not in self.columns:
                    self.columns[field] = spare = spare + 1
                    changes.setdefault(self.header_row, {})[spare] = Styled(field.header)
                changes.setdefault(row, {})[self.columns[field]] = field.write(value)
        return {row: dict(sorted(cells.items())) for row, cells in changes.items()}

    def _says(self, row: int, field: Field, value: object) -> bool:
        try:
            return self.setting(row, field) == value
        except InputError:
            return False


@lru_cache(maxsize=1)
def _columns(grid: _Grid, row: int) -> list[str]:
    """The headers of a study's data. If that cannot be read, training will say so."""
    sheet, target = (grid.setting(row, field) for field in FIELDS[1:3])
    try:
        return list(read(grid.path, sheet, wanted=(target,)).frame.columns)
    except InputError:
        return []
