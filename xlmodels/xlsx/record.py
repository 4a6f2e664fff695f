"""Which sheets and names are ours.

Each has a hidden defined name as its marker, made from its owner's name and its own. A sheet's marker is local to it,
and goes where it goes. So a sheet that the user renames, copies or makes anew has no marker that fits, and is theirs.
"""

import hashlib
from collections.abc import Iterable

from openpyxl.utils import quote_sheetname

from xlmodels.xlsx.book import Book
from xlmodels.xlsx.references import sheets_in


class Owner:
    """A study, or a source file whose cells were copied. A reader looking for data passes over a study's sheets."""

    def __init__(self, name: str, source: bool = False) -> None:
        # Excel reserves every name that starts with _xl.
        self._prefix = f"{'xlmodels_copy' if source else 'xlmodels'}.{_digest(name)}."

    def claim(self, book: Book, sheets: Iterable[str], names: Iterable[str]) -> None:
        for sheet in sheets:
            book.add_hidden_name(self._marker(f"{sheet}!"), f"{quote_sheetname(sheet)}!$A$1", sheet)
        for name in names:
            book.add_hidden_name(self._marker(name), "1")

    def sheets(self, book: Book) -> list[str]:
        return [
            sheet.get("name")
            for key, sheet in book.sheets.items()
            if self._marker(f"{key}!") in book.names(key)
        ]

    def names(self, book: Book) -> list[str]:
        """This owner's names and their markers. One that the user has pointed at a sheet of their own is theirs."""
        names = book.names()
        foreign = {
            sheet
            for sheet in book.sheets
            if not any(key.startswith(self._prefix) for key in book.names(sheet))
        }
        marked = [
            name
            for key, name in names.items()
            if key.startswith(self._prefix) or self._marker(key) in names
        ]
        return [name.get("name") for name in marked if not foreign & sheets_in(name.text or "")]

    def _marker(self, item: str) -> str:
        return self._prefix + _digest(item)


def _digest(text: str) -> str:
    return "h" + hashlib.sha256(text.lower().encode()).hexdigest()[:10]
