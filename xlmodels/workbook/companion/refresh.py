"""The .xlsx that stands in for a source of another kind: a copy of its cells, and whatever was added since."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from xlmodels.data.readers.workbooks import is_workbook
from xlmodels.errors import InputError
from xlmodels.workbook.companion.copying import Sheet, book_of, sheets_of
from xlmodels.workbook.naming import sheet_name
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.graft import graft
from xlmodels.xlsx.record import Owner
from xlmodels.xlsx.stale import forget_results

_COPIED = "xlmodels_copy.cells"  # a hidden name: the fingerprint of the cells when they were copied
MOST_BYTES = 5_000_000  # of a text file that is copied


def is_companion(path: Path, source: Path) -> bool:
    try:
        return bool(Owner(source.name, source=True).names(Book.open(path)))
    except InputError:
        return False


def refreshed(source: Path, path: Path) -> Book:
    """The companion at `path`, or a new one. Changes to the source or to its copy are kept; to both, refused."""
    owner, (copy, fingerprint) = Owner(source.name, source=True), _copy(source)
    owner.claim(copy, [sheet.get("name") for sheet in copy.sheets.values()], [_COPIED])
    copy.add_hidden_name(_COPIED, fingerprint)
    if not is_companion(path, source):
        return copy
    book = Book.open(path)
    ours = owner.sheets(book)
    if _fingerprint(book) == fingerprint and len(ours) == len(copy.sheets):
        return book
    theirs = book.sheets.keys() - {sheet.lower() for sheet in ours}
    if theirs & copy.sheets.keys() or (ours and not unedited_copies(source, path)):
        raise InputError(
            f"The data in {path.name} has been edited, and a new copy of {source.name} would overwrite that."
            f" Train {path.name} itself, or name a new workbook with --out."
        )
    forget_results(book, sheets=ours)
    graft(book, copy, ours, owner.names(book))
    return book


def unedited_copies(source: Path, path: Path) -> list[str]:
    """The sheets of the companion at `path` that stand for the source's, or none if one has been edited."""
    book = Book.open(path)
    ours = Owner(source.name, source=True).sheets(book)
    return ours if ours and _fingerprint(book) == _copy(path, ours)[1] else []


def _fingerprint(book: Book) -> str | None:
    return getattr(book.names().get(_COPIED), "text", None)


def _copy(source: Path, only: Sequence[str] = ()) -> tuple[Book, str]:
    """A copy of the cells, and their fingerprint as a formula. It ignores the digits that another program may round."""
    digest = hashlib.sha256()

    def noted(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        for row, cells in enumerate(rows):
            texts = (
                f"{cell:.12g}" if type(cell) in (int, float) else str(cell or "") for cell in cells
            )
            if line := "\t".join(texts).rstrip():
                digest.update(f"{row} {line}".encode())
            yield cells

    if source.stat().st_size > MOST_BYTES and not is_workbook(source):
        sheets = {
            sheet_name(source.stem): Sheet(
                [[f"{source.name} is too large to copy here. Train that file."]]
            )
        }
    else:
        sheets = sheets_of(source, only)
    sheets = {name: replace(sheet, rows=noted(sheet.rows)) for name, sheet in sheets.items()}
    return Book(book_of(sheets).to_bytes()), f'"{digest.hexdigest()[:16]}"'
