"""The raw cells of a workbook. This imports no pandas, so that loading a model stays quick."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any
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
from xlmodels.files import read_file, reading_file
from xlmodels.names import find, match
from xlmodels.xlsx.addresses import Area, area_of, sheet_in
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.record import PREFIX, Record

SETUP_SHEET = "xlmodels"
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


class Workbook:
    """A workbook in any format that calamine reads, held in memory. `path` is for messages."""

    def __init__(self, content: bytes, path: Path) -> None:
        self.content = content
        self.path = path
        with blaming(path):
            self._package = (
                Surveyed(io.BytesIO(content), path.name) if content.startswith(_ZIP) else None
            )
            self._calamine = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._ods = self._package is not None and self._package.is_ods
        sheets = [
            sheet
            for sheet in self._calamine.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    @classmethod
    def open(cls, path: str | Path) -> "Workbook":
        content = read_file(Path(path))
        if not _is_workbook(content, Path(path)):
            raise _damaged(Path(path))
        return cls(content, Path(path))

    @property
    def book(self) -> Book | None:
        """The package of an .xlsx or .xlsm file, which must not be changed. Other formats have none."""
        return self._package.book if self._package else None

    def data_sheets(self) -> list[str]:
        """The visible sheets, without the setup sheet and those that a study or an export made."""
        ours = {SETUP_SHEET} | (Record(self.book).result_sheets if self.book else set())
        return [name for name in self.visible if name.lower() not in ours]

    def locate(self, source: str) -> tuple[str, Area]:
        """The sheet and the area that a sheet name, a table, a defined name or a range stands for."""
        if find(source, self.sheets):
            return match(source, self.sheets, "sheet"), Area()
        named = self._package.references() if self._package else {}
        choices = [*self.sheets, *(name for name in named if not name.startswith(("_xl", PREFIX)))]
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
        with blaming(self.path):
            return not self._package or self._package.is_small(sheet)

    def read(self, sheet: str) -> tuple[Iterator[list[Any]], list[Area]]:
        """The rows of a sheet from A1, with None for a blank, and its merged areas."""
        with blaming(self.path):
            survey, book = self.survey(sheet), self._calamine
            if self._package and survey.strays:
                book = CalamineWorkbook.from_filelike(io.BytesIO(self._package.to_bytes()))
            cells = book.get_sheet_by_name(sheet, load_merged_cells=not self._ods)
        ranges = [] if self._ods else cells.merged_cell_ranges
        merged = [
            *survey.merged,
            *(Area(top, left, bottom + 1, right + 1) for (top, left), (bottom, right) in ranges),
        ]
        return _rows(cells, survey), merged

    def cells(self, sheet: str) -> list[list[Any]]:
        """The rows of a sheet from A1, with None for a blank and its text for an error."""
        rows, _ = self.read(match(sheet, self.sheets, "sheet"))
        return [
            [cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows
        ]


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
    with reading_file(path), path.open("rb") as file:
        start = file.read(len(_ZIP))
    return start in (_ZIP, _COMPOUND) or _is_workbook(start, path)


def _is_workbook(content: bytes, path: Path) -> bool:
    if not content:
        raise InputError(f"{path.name} is empty.")
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods") and not content.startswith(_ZIP):
        if not content.startswith(_COMPOUND):
            raise _damaged(path)
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError(f"{path.name} is encrypted. Save a copy without the password.")
    return content.startswith((_ZIP, _COMPOUND))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever is wrong with the file into a message."""
    try:
        with reading_file(path):
            yield
    except _DAMAGE as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path.name} is damaged, encrypted or not a workbook. Open it in Excel, and save it as .xlsx with no password."
    )
