"""Where our sheets go: the contract, and the host that is a file on disk."""

import shutil
import weakref
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Protocol

from xlmodels.data.readers.workbooks import blaming, sheet_in
from xlmodels.data.table import Table, read
from xlmodels.errors import InputError
from xlmodels.names import find
from xlmodels.workbook import output
from xlmodels.workbook.companion import refresh as companion
from xlmodels.workbook.naming import SUFFIXES
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.graft import graft
from xlmodels.xlsx.package import UNDATED
from xlmodels.xlsx.stale import forget_results


class Host(Protocol):
    @property
    def path(self) -> Path:
        """A readable file with the workbook's current cells."""

    def check(self) -> None:
        """Raise InputError if the workbook cannot be written."""

    def put(
        self, package: bytes, drop: Collection[str] = (), drop_names: Collection[str] = ()
    ) -> None:
        """Bring in the sheets and defined names of an .xlsx, in place of any so named, and remove those dropped.

        The hidden names must come too, and stay hidden: they record what is ours.
        """


class FileHost:
    """Writes to `out`: by default the workbook itself, or for any other kind of file an .xlsx beside it."""

    def __init__(self, path: Path, out: Path | None = None) -> None:
        self.source = Path(path)
        self._foreign = self.source.suffix.lower() not in SUFFIXES
        self.out = Path(out or (_beside(self.source) if self._foreign else self.source))
        self._current = None if self._foreign else self.source
        self._in_place = output.same_file(self.source, self.out)
        self._date = UNDATED if self._in_place or self._foreign else output.TRAINED_COPY
        self._before: bytes | None = None  # `out`, when the workbook that is to replace it was made

    @property
    def path(self) -> Path:
        if self._current is None:
            self._before = output.contents(self.out)
            book = companion.refreshed(self.source, self.out)
            self._current = Path(mkdtemp(prefix="xlmodels"), self.out.name)
            weakref.finalize(self, shutil.rmtree, self._current.parent, ignore_errors=True)
            self._current.write_bytes(book.to_bytes())
        return self._current

    def check(self) -> None:
        if not self.source.is_file():
            raise InputError(f"There is no file {self.source}.")
        suffix = ".xlsx" if self._foreign else self.source.suffix.lower()
        if self.out.suffix.lower() != suffix:
            raise InputError(
                f"The results of {self.source.name} need a file that ends in {suffix}, not {self.out.name}."
            )
        if not self._foreign:
            _require_graftable(Book.open(self.source), self.source.name, self._in_place)
        output.require_writable(self.out)
        ours = self._in_place or companion.is_companion(self.out, self.source)
        if not ours and not output.replaceable(self.out, output.TRAINED_COPY):
            raise output.occupied(self.out)

    def put(
        self, package: bytes, drop: Collection[str] = (), drop_names: Collection[str] = ()
    ) -> None:
        self.check()
        path = self.path
        before = output.contents(self.out) if self._before is None else self._before
        book, incoming = Book.open(path), Book(package)
        with blaming(path):
            changed = [*incoming.sheets, *drop]
            forget_results(book, sheets=changed, names=[*incoming.names(), *drop_names])
            graft(book, incoming, drop, drop_names)
            book.recalculate_on_load()
            content = book.to_bytes(self._date)
        output.save(content, self.out, before)
        self._current, self._in_place, self._before = self.out, True, None


def read_data(host: Host, sheet: str | None, wanted: Sequence[str]) -> Table:
    """A study's table. A source of another kind is read itself, unless its copy was edited or is not meant."""
    if isinstance(host, FileHost) and host.source.suffix.lower() not in SUFFIXES:
        copies = companion.unedited_copies(host.source, host.path)
        meant = sheet_in(sheet) if sheet and ":" in sheet else sheet
        if copies and (not meant or find(meant, copies)):
            table = read(host.source, sheet, wanted=wanted)
            return replace(table, sheet=table.sheet or copies[0])
    return read(host.path, sheet, wanted=wanted)


def _beside(source: Path) -> Path:
    """beams.xlsx for beams.csv, or if that is another file, beams (2).xlsx and so on."""
    paths = (
        source.with_name(f"{source.stem}{f' ({number})' * (number > 1)}.xlsx")
        for number in count(1)
    )
    return next(path for path in paths if not path.exists() or companion.is_companion(path, source))


def _require_graftable(book: Book, name: str, in_place: bool) -> None:
    if book.strict:
        raise InputError(
            f"{name} is a Strict Open XML file. In Excel, use Save As and choose 'Excel Workbook (*.xlsx)'."
        )
    if in_place and book.links("", "/digital-signature/origin"):
        raise InputError(
            f"{name} is digitally signed, and any change voids that. Name a copy with --out."
        )
