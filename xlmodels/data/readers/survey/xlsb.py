"""Looking over the sheets of an .xlsb file, whose parts are runs of binary records.

Every formula there has a value, so only the size of a sheet needs finding.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import IO, NamedTuple

from xlmodels.data.readers.survey.surveyor import (
    SMALL_SHEET_BYTES,
    Survey,
    Surveyor,
    shared_strings,
)
from xlmodels.xlsx.package import Package

# The kinds of record, with their names in the format's specification.
_ROW = 0  # BrtRowHdr
_FILLED_CELLS = range(2, 12)  # BrtCellRk to BrtFmlaError
_SHARED_STRING_CELL = 7  # BrtCellIsst
_SHARED_STRING = 19  # BrtSSTItem
_SHEET = 156  # BrtBundleSh

_CELL_VALUE_AT = 8  # after the column and the style
_SHEET_TEXTS_AT = 8  # after the visibility and the id
_INTEGER_BYTES = 4


class _Record(NamedTuple):
    kind: int
    body: bytes

    def integer(self, at: int = 0) -> int:
        return int.from_bytes(self.body[at : at + _INTEGER_BYTES], "little")


class XlsbSurveyor(Surveyor):
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._main = main

    def is_small(self, sheet: str) -> bool:
        return self._package.zip.getinfo(self._parts[sheet]).file_size < SMALL_SHEET_BYTES

    def survey(self, sheet: str) -> Survey:
        survey = Survey()
        row = 0
        for record in self._records(self._parts[sheet]):
            if record.kind == _ROW:
                row = record.integer()
            elif record.kind in _FILLED_CELLS:
                column = record.integer()
                survey.extent.add(1, row + 1, column + 1)
            if record.kind == _SHARED_STRING_CELL:
                survey.text_bytes += self._string_sizes[record.integer(_CELL_VALUE_AT)]
        return survey

    @cached_property
    def _parts(self) -> dict[str, str]:
        """The part of each sheet, by its name."""
        targets = {link.id: link.target for link in self._package.links(self._main)}
        parts = {}
        for record in self._records(self._main):
            if record.kind == _SHEET:
                link_id, name = _texts(record.body[_SHEET_TEXTS_AT:])
                parts[name] = targets.get(link_id, "")
        return parts

    @cached_property
    def _string_sizes(self) -> list[int]:
        part = shared_strings(self._package, self._main)
        if part is None:
            return []
        return [len(body) for kind, body in self._records(part) if kind == _SHARED_STRING]

    def _records(self, part: str) -> Iterator[_Record]:
        with self._package.zip.open(part) as file:
            while (kind := _read_number(file)) is not None:
                size = _read_number(file) or 0
                yield _Record(kind, file.read(size))


def _read_number(file: IO[bytes]) -> int | None:
    """A number of up to four bytes, or None at the end. A byte's top bit says that more follow."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = file.read(1)
        if not byte:
            return None
        number |= (byte[0] & 0x7F) << shift
        if not byte[0] & 0x80:
            break
    return number


def _texts(body: bytes) -> Iterator[str]:
    """Texts in UTF-16, each after its length. An absent one has the length -1."""
    while body:
        length = int.from_bytes(body[:_INTEGER_BYTES], "little", signed=True)
        end = _INTEGER_BYTES + 2 * max(length, 0)
        yield body[_INTEGER_BYTES:end].decode("utf-16-le")
        body = body[end:]
