"""The .xlsx that stands in for a source of another kind: a copy of its cells, and whatever was added since."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from xlmodels.errors import InputError
from xlmodels.workbook.book import Book
from xlmodels.workbook.copies import book_of, sheets_of
from xlmodels.workbook.graft import graft
from xlmodels.workbook.ownership import Owner
from xlmodels.workbook.stale import forget_results

_COPIED = "xlmodels_copy.cells"  # a hidden name: the fingerprint of the cells when they were copied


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
    ours, copied = owner.sheets(book), getattr(book.names().get(_COPIED), "text", None)
    if copied == fingerprint and len(ours) == len(copy.sheets):
        return book
    theirs = book.sheets.keys() - {sheet.lower() for sheet in ours}
    if theirs & copy.sheets.keys() or (ours and copied != _copy(path, ours)[1]):
        raise InputError(
            f"The data in {path.name} has been edited, and a new copy of {source.name} would overwrite that."
            f" Train {path.name} itself, or name a new workbook with --out."
        )
    forget_results(book, sheets=ours)
    graft(book, copy, ours, owner.names(book))
    return book


def _copy(source: Path, only: Sequence[str] = ()) -> tuple[Book, str]:
    """A copy of the cells, and their fingerprint as a formula. It ignores the digits that another program may round."""
    digest = hashlib.sha256()

    def noted(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        for row, cells in enumerate(rows):
            texts = (f"{cell:.12g}" if type(cell) in (int, float) else str(cell or "") for cell in cells)
            if line := "\t".join(texts).rstrip():
                digest.update(f"{row} {line}".encode())
            yield cells

    sheets = {name: replace(sheet, rows=noted(sheet.rows)) for name, sheet in sheets_of(source, only).items()}
    return Book(book_of(sheets).to_bytes()), f'"{digest.hexdigest()[:16]}"'
