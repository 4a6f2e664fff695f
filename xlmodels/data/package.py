"""What calamine does not tell about a zipped workbook: how large a sheet is before it is loaded, which formulas have
no saved value, and where tables and defined names lie."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from lxml import etree

from xlmodels.data.places import MOST_CELLS, Area, check_extent, column_of
from xlmodels.errors import InputError

MOST_SHEET_BYTES = 3_000_000_000
MOST_OTHER_BYTES = 300_000_000  # shared strings and styles are held whole
CHUNK = 1 << 20

_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)[^>]*+(?<!/)>(?!\s*</)')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d+)[^>]*+(?<!/)>(?!\s*</)', re.DOTALL)
_FORMULA = re.compile(
    rb' r="([A-Z]+)(\d+)"([^>]*+)>\s*+<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+<[^>]*+>)\s*+(?:<(?:\w+:)?v\b[^>]*>([^<]*))?'
)


@dataclass
class Survey:
    """How far a sheet's cells reach, and the (row, column) of each formula that was never calculated."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)

    def reach(self, rows: int, columns: int, filled: int) -> None:
        self.rows, self.columns, self.filled = max(self.rows, rows), max(self.columns, columns), self.filled + filled

    def check(self, sheet: str) -> None:
        check_extent(f"The sheet '{sheet}'", self.rows, self.columns, self.filled)


class Package:
    """An .xlsx, .xlsm, .xlsb or .ods file. Opening it refuses one that would fill the memory."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive = archive
        self._parts = {part.lower(): part for part in archive.namelist()}
        self._check_sizes(name)
        self._main = next((part for part in ("xl/workbook.xml", "xl/workbook.bin") if part in self._parts), "")
        # Calamine loads every sheet of an .ods on opening it.
        self.is_ods = "content.xml" in self._parts
        self._surveys = dict(_survey_ods(self._open("content.xml"))) if self.is_ods else {}
        for sheet, survey in self._surveys.items():
            survey.check(sheet)

    def survey(self, sheet: str) -> Survey:
        """Look over one sheet, and refuse it if it is too large to load."""
        if sheet not in self._surveys:
            with self._open(self._sheet_parts()[sheet]) as part:
                if self._main.endswith(".bin"):
                    self._surveys[sheet] = _survey_xlsb(part)
                else:
                    stale = self._xml(self._main).find("{*}calcPr[@fullCalcOnLoad]") is not None
                    self._surveys[sheet] = _survey_xlsx(part, stale)
        self._surveys[sheet].check(sheet)
        return self._surveys[sheet]

    def references(self) -> dict[str, str]:
        """The tables and defined names of an .xlsx or .xlsm, each with its reference: 'Sheet'!A1:F40."""
        if not self._main.endswith(".xml"):
            return {}
        names = self._xml(self._main).iterfind(".//{*}definedName")
        found = {name.get("name", ""): name.text or "" for name in names}
        for sheet, part in self._sheet_parts().items():
            for table in (self._xml(link) for link in self._links(part).values() if "/tables/" in link):
                cells, last = re.split(r"(?<=\D)(?=\d+$)", table.get("ref"))
                bottom = int(last) - int(table.get("totalsRowCount", 0))
                found[table.get("displayName")] = f"'{sheet.replace(chr(39), chr(39) * 2)}'!{cells}{bottom}"
        return found

    def _check_sizes(self, name: str) -> None:
        for part in self._archive.infolist():
            sheet = "worksheets/" in part.filename or part.filename == "content.xml"
            inflated = part.file_size > max(20 * CHUNK, 100 * part.compress_size)
            if inflated or part.file_size > (MOST_SHEET_BYTES if sheet else MOST_OTHER_BYTES):
                raise InputError(
                    f"{name} is not read, because its part {part.filename} would expand to "
                    f"{part.file_size / 1e6:,.0f} MB. Copy the data to a new workbook."
                )
            if not sheet and part.filename.endswith((".xml", ".rels", "Strings.bin")):
                self._archive.read(part)  # fails if the part is longer than it claims

    def _sheet_parts(self) -> dict[str, str]:
        links = self._links(self._main)
        if self._main.endswith(".bin"):
            sheets = (_wide_strings(body[8:]) for kind, body in _records(self._open(self._main)) if kind == 156)
            return {name: links[link] for link, name in sheets}
        return {
            sheet.get("name"): links.get(next(link for key, link in sheet.items() if key.endswith("}id")), "")
            for sheet in self._xml(self._main).iterfind("{*}sheets/{*}sheet")
        }

    def _links(self, part: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        listing = f"{folder}/_rels/{name}.rels"
        links = self._xml(listing) if listing.lower() in self._parts else ()
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:]
            for link in links
        }

    def _open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._parts[part.lower()])

    def _xml(self, part: str) -> Any:
        with self._open(part) as file:
            return etree.parse(file, etree.XMLParser(resolve_entities=False, remove_comments=True)).getroot()


def _survey_xlsx(part: IO[bytes], stale: bool) -> Survey:
    """Regular expressions do this several times faster than a parser. A `stale` workbook asks to be recalculated."""
    survey, zeros, calculated = Survey(), [], False
    for chunk in _whole_cells(part):
        if columns := _FILLED_COLUMN.findall(chunk):
            last = _LAST_FILLED_ROW.match(chunk)
            widest = max(column_of(column.decode()) for column in set(columns))
            survey.reach(int(last[1]) if last else 0, widest + 1, len(columns))
        else:  # cells may go without addresses
            survey.filled += chunk.count(b"v>") // 2
        if max(survey.filled, survey.rows * survey.columns) > MOST_CELLS:
            break
        for column, row, attributes, value in _FORMULA.findall(chunk) if b"f" in chunk else ():
            if not value and b't="str"' not in attributes:
                survey.uncalculated.append((int(row) - 1, column_of(column.decode())))
            elif value != b"0":
                calculated = True
            elif stale and not calculated:
                zeros.append((int(row) - 1, column_of(column.decode())))
    if not calculated:  # some libraries save 0 for every formula, and leave the rest to Excel
        survey.uncalculated += zeros
    return survey


def _whole_cells(part: IO[bytes]) -> Iterator[bytes]:
    """The XML of a sheet in pieces that never cut a cell in two."""
    rest = b""
    while chunk := part.read(CHUNK):
        whole, end, rest = (rest + chunk).rpartition(b"row>")
        if len(rest) > 50 * CHUNK:
            raise BadZipFile("no row is that long")
        yield whole + end
    yield rest


def _survey_xlsb(part: IO[bytes]) -> Survey:
    survey, row = Survey(), 0
    for kind, body in _records(part):
        if kind == 0:  # BrtRowHdr
            row = int.from_bytes(body[:4], "little")
        elif 2 <= kind <= 11:  # BrtCellRk to BrtFmlaError
            survey.reach(row + 1, int.from_bytes(body[:4], "little") + 1, 1)
    return survey


def _records(part: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The type and the body of each record of an .xlsb part."""

    def number() -> int:
        value = 0
        for shift in range(0, 28, 7):
            byte = int.from_bytes(part.read(1))
            value |= (byte & 127) << shift
            if byte < 128:
                break
        return value

    while part.peek(1):  # type: ignore[attr-defined]
        yield number(), part.read(number())


def _wide_strings(body: bytes) -> Iterator[str]:
    while body:
        end = 4 + 2 * max(0, int.from_bytes(body[:4], "little", signed=True))
        yield body[4:end].decode("utf-16-le")
        body = body[end:]


def _survey_ods(part: IO[bytes]) -> Iterator[tuple[str, Survey]]:
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    survey, row = Survey(), 0
    for _, element in etree.iterparse(part, tag=(f"{table}table", f"{table}table-row"), resolve_entities=False):
        if element.tag == f"{table}table":
            yield element.get(f"{table}name"), survey
            survey, row = Survey(), 0
            continue
        height, column = int(element.get(f"{table}number-rows-repeated", 1)), 0
        for cell in element:
            width = int(cell.get(f"{table}number-columns-repeated", 1))
            if any(key.endswith("}value-type") for key in cell.attrib):
                survey.reach(row + height, column + width, 1)
                down, across = (int(cell.get(f"{table}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if down * across > 1:
                    survey.merged.append(Area(row, column, row + down, column + across))
            elif cell.get(f"{table}formula") and not len(cell):
                survey.uncalculated.append((row, column))
            column += width
        row += height
        element.clear()
