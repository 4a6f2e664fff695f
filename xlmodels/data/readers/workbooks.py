"""The raw cells of a workbook or a text file. This imports no pandas, so that loading a model stays quick."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from lxml.etree import XMLSyntaxError
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from xlmodels.cells.text import UNCALCULATED
from xlmodels.data.readers.survey import Survey, Surveyed
from xlmodels.errors import InputError
from xlmodels.files import read_file
from xlmodels.names import find, match
from xlmodels.xlsx.addresses import Area, area_of

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    CalamineError,
    BadZipFile,
    zlib.error,
    XMLSyntaxError,
    ExpatError,
    EOFError,
    UnicodeError,
    LookupError,
    NotImplementedError,
)


class Reader:
    """An open workbook in any format that calamine reads."""

    def __init__(self, file: IO[bytes], package: Surveyed | None) -> None:
        self._package = package
        file.seek(0)
        self._book = CalamineWorkbook.from_filelike(file)
        self._ods = package is not None and package.is_ods
        sheets = [
            sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def data_sheets(self) -> list[str]:
        """The visible sheets, without those that a study or an export made."""
        references = self._package.references() if self._package else {}
        ours = {
            sheet_in(reference)
            for name, reference in references.items()
            if name.startswith("xlmodels.")
        }
        for study in (
            name.removesuffix("Calculator") for name in self.sheets if name.endswith(" Calculator")
        ):
            ours |= {study + suffix for suffix in ("Report", "Rows", "Calculator")}
        return [name for name in self.visible if name not in ours and name.lower() != "xlmodels"]

    def locate(self, source: str) -> tuple[str, Area]:
        """The sheet and the area that a sheet name, a table, a defined name or a range stands for."""
        if find(source, self.sheets):
            return match(source, self.sheets, "sheet"), Area()
        named = self._package.references() if self._package else {}
        choices = [
            *self.sheets,
            *(name for name in named if not name.startswith(("_xl", "xlmodels"))),
        ]
        reference = source if ":" in source else named[match(source, choices, "sheet")]
        area = area_of(reference.rpartition("!")[2])
        if area is None or re.search(r"!.*,", reference):
            raise InputError(
                f"'{source}' is not one block of cells. Name a sheet, a table or a range like Data!A3:H90."
            )
        return match(
            sheet_in(reference) or (self.data_sheets() or self.sheets)[0], self.sheets, "sheet"
        ), area

    def survey(self, sheet: str) -> Survey:
        return self._package.survey(sheet) if self._package else Survey()

    def is_small(self, sheet: str) -> bool:
        return not self._package or self._package.is_small(sheet)

    def read(self, sheet: str) -> tuple[Iterator[list[Any]], list[Area]]:
        """The rows of a sheet from A1, with None for a blank, and its merged areas."""
        survey, book = self.survey(sheet), self._book
        if self._package and survey.strays:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._package.to_bytes()))
        cells = book.get_sheet_by_name(sheet, load_merged_cells=not self._ods)
        ranges = [] if self._ods else cells.merged_cell_ranges
        merged = [
            *survey.merged,
            *(Area(top, left, bottom + 1, right + 1) for (top, left), (bottom, right) in ranges),
        ]
        return _rows(cells, survey), merged


def sheet_in(reference: str) -> str:
    sheet = reference.removeprefix("=").rpartition("!")[0]
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


def _rows(cells: Any, survey: Survey) -> Iterator[list[Any]]:
    uncalculated = defaultdict(list)
    for row, column in survey.uncalculated:
        uncalculated[row].append(column)
    # Calamine starts at the first row, but at the first used column.
    left, (bottom, right) = (cells.start or (0, 0))[1], cells.end or (-1, -1)
    margin, tail = [None] * left, [None] * (survey.columns - right - 1)
    rows = cells.iter_rows(preserve_errors=True, empty_as_none=True) if cells.start else ()
    if not (left or uncalculated):
        yield from rows
        return
    blanks = repeat([None] * (right + 1 - left), max(uncalculated, default=-1) - bottom)
    for number, used in enumerate(chain(rows, blanks)):
        line = margin + used + tail
        for column in uncalculated.get(number, ()):
            line[column] = UNCALCULATED
        yield line


def is_workbook(path: Path) -> bool:
    """Whether the file is a workbook, whatever its name, and not text."""
    with blaming(path), path.open("rb") as file:
        start = file.read(4)
    if not start:
        raise InputError(f"{path.name} is empty.")
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods") and start != _ZIP:
        if start == _COMPOUND and "EncryptedPackage".encode("utf-16-le") in read_file(path):
            raise InputError(f"{path.name} is encrypted. Save a copy without the password.")
        if start != _COMPOUND:
            raise _damaged(path)
    return start in (_ZIP, _COMPOUND)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with the file into a message."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}.") from error
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror or error
        hint = " If it is open in Excel, close it." * isinstance(error, PermissionError)
        raise InputError(f"Cannot read {path}: {cause}.{hint}") from error
    except _DAMAGE as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path.name} is damaged, encrypted or not a workbook. Open it in Excel, and save it as .xlsx with no password."
    )


@contextmanager
def open_book(path: Path) -> Iterator[Reader]:
    with blaming(path), path.open("rb") as file:
        yield Reader(file, Surveyed(file, path.name) if file.read(4) == _ZIP else None)


def sheet_names(path: str | Path) -> list[str]:
    """The worksheets of a workbook, hidden ones too. A text file has none."""
    if not is_workbook(Path(path)):
        return []
    with open_book(Path(path)) as book:
        return book.sheets


def read_cells(path: str | Path, sheet: str) -> list[list[Any]]:
    """The rows of a workbook's sheet from A1, with None for a blank and its text for an error."""
    with open_book(Path(path)) as book:
        rows, _ = book.read(match(sheet, book.sheets, "sheet"))
        return [
            [cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows
        ]
