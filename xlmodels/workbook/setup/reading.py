"""Reading the studies that a setup sheet lists."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from openpyxl.utils import get_column_letter

from xlmodels.cells.text import is_error
from xlmodels.data.readers.workbooks import read_cells, sheet_names
from xlmodels.data.table import read
from xlmodels.errors import InputError
from xlmodels.names import find, label
from xlmodels.study.settings import Settings
from xlmodels.workbook.naming import SETUP, check_study_name, study_name
from xlmodels.workbook.setup.columns import DATA_SHEET, FIELDS, NAME, TARGET, Field
from xlmodels.workbook.typed.reading import is_typed
from xlmodels.xlsx.splice import Styled


class Listed:
    """The values of a setup sheet. Its columns are found by their headers, so the user may move or add some."""

    def __init__(self, path: Path, cells: list[list[Any]], header_row: int) -> None:
        self.path, self.cells, self.header_row = path, cells, header_row
        self._headers = cache(self._read_headers)
        headers = [label(cell) for cell in cells[header_row - 1]]
        self.columns = {
            field: headers.index(found[0]) + 1
            for field in FIELDS
            if (found := find(field.header, headers))
        }

    @classmethod
    def of(cls, path: Path) -> "Listed | None":
        sheet = next((name for name in sheet_names(path) if name.lower() == SETUP), None)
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
        if row > len(self.cells) or field not in self.columns:
            return None
        value = self.cells[row - 1][self.columns[field] - 1]
        return None if isinstance(value, str) and not value.strip() else value

    def used_rows(self) -> list[int]:
        """A row needs more than a name to be a study: text in the first column alone is a note."""
        rows = range(self.header_row + 1, len(self.cells) + 1)
        return [
            row for row in rows if any(self.cell(row, field) is not None for field in FIELDS[1:])
        ]

    def fault(self, row: int, field: Field, message: str) -> InputError:
        address = f"{get_column_letter(self.columns[field])}{row}"
        return InputError(f"Cell {address} ({field.header}) of the sheet '{SETUP}': {message}")

    def setting(self, row: int, field: Field) -> Any:
        cell = self.cell(row, field)
        if cell is None:
            return getattr(Settings, field.name)
        try:
            if isinstance(cell, str) and is_error(cell):
                raise InputError(f"It holds {cell}. Type the setting in its place.")
            value = field.read(
                cell,
                lambda: self._headers(self.setting(row, DATA_SHEET), self.setting(row, TARGET)),
            )
            if field is NAME:
                check_study_name(value)
            return getattr(replace(Settings(), **{field.name: value}).checked(), field.name)
        except InputError as error:
            raise self.fault(row, field, str(error)) from error

    def studies(self) -> list[Settings]:
        studies: dict[str, Settings] = {}
        for row in self.used_rows():
            study = self.study(row)
            if studies.setdefault(study.name.lower(), study) is not study:
                raise self.fault(
                    row, NAME, f"Two studies are named '{study.name}'. Give each its own name."
                )
        return list(studies.values())

    def name(self, row: int) -> str:
        name, sheet, target = (self.cell(row, field) for field in (NAME, DATA_SHEET, TARGET))
        return (
            study_name(label(sheet if target is None else target)) if name is None else label(name)
        )

    def other_names(self, sheet: str | None, target: str) -> set[str]:
        """In lower case, the names of the studies that are not of this `target` on this `sheet`."""

        def same(row: int) -> bool:
            on_sheet = self.cell(row, DATA_SHEET) is None or find(
                self.cell(row, DATA_SHEET), [sheet or ""]
            )
            return bool(on_sheet) and label(self.cell(row, TARGET)) == label(target)

        return {self.name(row).lower() for row in self.used_rows() if not same(row)}

    def study(self, row: int) -> Settings:
        study = Settings(**{field.name: self.setting(row, field) for field in FIELDS})
        if not study.target and not (study.sheet and is_typed(self.path, study.sheet)):
            raise self.fault(row, TARGET, "Name the column to predict, or clear the row.")
        return replace(study, name=self.name(row))

    def changes(self, settings: Settings) -> dict[int, dict[int, object]]:
        """The cells to write, by row and column, so that the study's row says `settings`."""
        listed = (
            row for row in self.used_rows() if self.name(row).lower() == settings.name.lower()
        )
        rows = range(self.header_row + 1, len(self.cells) + 2)
        free = (
            row
            for row in rows
            if row > len(self.cells) or all(cell in (None, "") for cell in self.cells[row - 1])
        )
        row, spare = next(listed, None) or next(free), max(map(len, self.cells))
        changes: dict[int, dict[int, object]] = {}
        for field in FIELDS:
            value = getattr(settings, field.name)
            if not self._says(row, field, value):
                if field not in self.columns:
                    spare += 1
                    changes.setdefault(self.header_row, {})[spare] = Styled(field.header)
                changes.setdefault(row, {})[self.columns.get(field, spare)] = field.write(value)
        return {row: dict(sorted(cells.items())) for row, cells in changes.items()}

    def _says(self, row: int, field: Field, value: object) -> bool:
        try:
            return self.setting(row, field) == value
        except InputError:
            return False

    def _read_headers(self, sheet: str | None, target: str) -> list[str]:
        """The headers of a study's data. If that cannot be read, training will say so."""
        try:
            return list(read(self.path, sheet, wanted=(target,)).columns)
        except InputError:
            return []
