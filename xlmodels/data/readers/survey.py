"""What calamine does not tell about a zipped workbook: how large a sheet is before it is loaded, which formulas have
no saved value, and where tables and defined names lie."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from lxml import etree

from xlmodels.data.readers.limits import MOST_CELLS, check_extent, is_sparse
from xlmodels.errors import InputError
from xlmodels.xlsx.addresses import Area, column_of
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.package import Package
from xlmodels.xlsx.record import Record
from xlmodels.xlsx.xml import whole_rows

MOST_SHEET_BYTES = 3_000_000_000
MOST_OTHER_BYTES = 300_000_000  # shared strings and styles are held whole
MOST_TEXT = 500_000_000  # bytes in a sheet, where each cell gets its own copy of a shared string
MOST_STRAYS = 10

_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)[^>]*+(?<!/)>(?!\s*</)')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d+)[^>]*+(?<!/)>(?!\s*</)', re.DOTALL)
_SHARED = re.compile(rb' t="s"[^>]*+>\s*+<(?:\w+:)?v>(\d+)')
_FAR_CELL = re.compile(
    rb'<(\w+:|)c\b[^>]*? r="([A-Z]{3}\d+|[A-Z]+\d{6,})"[^>]*+(?<!/)>(?!\s*</).*?</\1c>', re.DOTALL
)
_FORMULA = re.compile(
    rb' r="([A-Z]+)(\d+)"([^>]*+)>\s*+<(?:\w+:)?f\b[^>]*+(?:(?<=/)>|>[^<]*+<[^>]*+>)\s*+(?:<(?:\w+:)?v\b[^>]*>([^<]*))?'
)


@dataclass
class Survey:
    """How far a sheet's cells reach, and the (row, column) of each formula that was never calculated."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    text: int = 0
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # the addresses of cells that were taken out

    def reach(self, rows: int, columns: int, filled: int) -> None:
        self.rows, self.columns, self.filled = (
            max(self.rows, rows),
            max(self.columns, columns),
            self.filled + filled,
        )

    def check(self, sheet: str) -> None:
        check_extent(f"The sheet '{sheet}'", self.rows, self.columns, self.filled)
        if self.text > MOST_TEXT:
            raise InputError(
                f"The sheet '{sheet}' holds over {MOST_TEXT // 10**6} MB of text. Clear its long cells."
            )


class Surveyed(Package):
    """An .xlsx, .xlsm, .xlsb or .ods file. Opening it refuses one that would fill the memory."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        super().__init__(file)
        self._check_sizes(name)
        self._main = next(
            (part for part in self if part.lower() in ("xl/workbook.xml", "xl/workbook.bin")), ""
        )
        self._binary = self._main.endswith(".bin")
        self.book = Book(file) if self._main and not self._binary else None
        # Calamine loads every sheet of an .ods on opening it.
        self.is_ods = "content.xml" in self
        self._surveys = dict(_survey_ods(self.zip.open("content.xml"))) if self.is_ods else {}
        for sheet, survey in self._surveys.items():
            survey.check(sheet)

    def survey(self, sheet: str) -> Survey:
        """Look over one sheet, and refuse it if it is too large to load."""
        if sheet not in self._surveys:
            part = self._sheet_parts()[sheet]
            self._surveys[sheet] = (
                _survey_xlsb(self.zip.open(part), self._text_sizes())
                if self._binary
                else self._survey_xml(part)
            )
        self._surveys[sheet].check(sheet)
        return self._surveys[sheet]

    def is_small(self, sheet: str) -> bool:
        return self.is_ods or self.zip.getinfo(self._sheet_parts()[sheet]).file_size < 5_000_000

    def references(self) -> dict[str, str]:
        """The tables and defined names of an .xlsx or .xlsm, each with its reference: 'Sheet'!A1:F40."""
        if self._binary or self.is_ods:
            return {}
        found = {
            name.get("name", ""): name.text or ""
            for name in self.xml(self._main).iter("{*}definedName")
        }
        for sheet, part in self._sheet_parts().items():
            for table in (self.xml(target) for _, target in self.links(part, "/table")):
                cells, last = re.split(r"(?<=\D)(?=\d+$)", table.get("ref"))
                bottom = int(last) - int(table.get("totalsRowCount", 0))
                found[table.get("displayName")] = (
                    f"'{sheet.replace(chr(39), chr(39) * 2)}'!{cells}{bottom}"
                )
        return found

    def _survey_xml(self, part: str) -> Survey:
        """A few cells far out, which would make the sheet too large, are taken out of the part."""
        stale = bool(self.book and Record(self.book).may_hold_placeholders)
        sizes = self._text_sizes()
        survey = _survey_xlsx(self.blocks(part), stale, sizes)
        if (
            is_sparse(survey.rows, survey.columns, survey.filled)
            and self.zip.getinfo(part).file_size < 10**8
        ):
            xml = self.read(part)
            strays = [address.decode() for _, address in _FAR_CELL.findall(xml)]
            if 0 < len(strays) <= MOST_STRAYS:
                self.write(part, [_FAR_CELL.sub(b"", xml)])
                survey = replace(_survey_xlsx(self.blocks(part), stale, sizes), strays=strays)
        return survey

    def _text_sizes(self) -> list[int]:
        """The size of each shared string, or none if all are short."""
        part = next((part for part in self if part.lower().startswith("xl/sharedstrings.")), None)
        if part and self._binary:
            return [
                len(body) for kind, body in _records(self.zip.open(part)) if kind == 19
            ]  # BrtSSTItem
        sizes = (
            [len(item) for item in re.split(rb"<(?:\w+:)?si\b", self.read(part))[1:]]
            if part
            else []
        )
        return sizes if max(sizes, default=0) > 100 else []

    def _check_sizes(self, name: str) -> None:
        for part in self.zip.infolist():
            sheet = "worksheets/" in part.filename or part.filename == "content.xml"
            inflated = part.file_size > max(20 * 2**20, 100 * part.compress_size)
            if inflated or part.file_size > (MOST_SHEET_BYTES if sheet else MOST_OTHER_BYTES):
                raise InputError(
                    f"{name} is not read, because its part {part.filename} would expand to "
                    f"{part.file_size / 1e6:,.0f} MB. Copy the data to a new workbook."
                )
            if not sheet and part.filename.endswith((".xml", ".rels", "Strings.bin")):
                self.read(part.filename)  # fails if the part is longer than it claims

    def _sheet_parts(self) -> dict[str, str]:
        links = {link.get("Id"): target for link, target in self.links(self._main)}
        if self._binary:
            records = _records(self.zip.open(self._main))
            return {
                name: links[link]
                for link, name in (_wide_strings(body[8:]) for kind, body in records if kind == 156)
            }
        return {
            sheet.get("name"): links.get(
                next(link for key, link in sheet.items() if key.endswith("}id")), ""
            )
            for sheet in self.xml(self._main).iterfind("{*}sheets/{*}sheet")
        }


def _survey_xlsx(blocks: Iterable[bytes], stale: bool, sizes: Sequence[int]) -> Survey:
    """Regular expressions do this several times faster than a parser. A `stale` workbook asks to be recalculated."""
    survey, zeros, calculated = Survey(), [], False
    for chunk in whole_rows(blocks):
        if columns := _FILLED_COLUMN.findall(chunk):
            last = _LAST_FILLED_ROW.match(chunk)
            widest = max(column_of(column.decode()) for column in set(columns))
            survey.reach(int(last[1]) if last else 0, widest + 1, len(columns))
        else:  # cells may go without addresses
            survey.filled += chunk.count(b"v>") // 2
        survey.text += sum(sizes[int(text)] for text in _SHARED.findall(chunk)) if sizes else 0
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


def _survey_xlsb(part: IO[bytes], sizes: Sequence[int]) -> Survey:
    survey, row = Survey(), 0
    for kind, body in _records(part):
        if kind == 0:  # BrtRowHdr
            row = int.from_bytes(body[:4], "little")
        elif 2 <= kind <= 11:  # BrtCellRk to BrtFmlaError
            survey.reach(row + 1, int.from_bytes(body[:4], "little") + 1, 1)
            survey.text += (
                sizes[int.from_bytes(body[8:12], "little")] if kind == 7 else 0
            )  # BrtCellIsst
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
    for _, element in etree.iterparse(
        part, tag=(f"{table}table", f"{table}table-row"), resolve_entities=False
    ):
        if element.tag == f"{table}table":
            yield element.get(f"{table}name"), survey
            survey, row = Survey(), 0
            continue
        height, column = int(element.get(f"{table}number-rows-repeated", 1)), 0
        for cell in element:
            width = int(cell.get(f"{table}number-columns-repeated", 1))
            if any(key.endswith("}value-type") for key in cell.attrib):
                survey.reach(row + height, column + width, 1)
                survey.text += width * height * len("".join(cell.itertext()))
                down, across = (
                    int(cell.get(f"{table}number-{way}-spanned", 1)) for way in ("rows", "columns")
                )
                if down * across > 1:
                    survey.merged.append(Area(row, column, row + down, column + across))
            elif cell.get(f"{table}formula") and not len(cell):
                survey.uncalculated.append((row, column))
            column += width
        row += height
        element.clear()
