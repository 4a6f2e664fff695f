"""Which sheets and names are ours.

Each has a hidden defined name as its marker, made from its owner and its own name. A sheet's marker points at the
sheet, so Excel and LibreOffice keep it true: a sheet that the user renames, copies or makes anew under our name has no
marker that fits, and is theirs.
"""

import hashlib
from collections.abc import Iterable

from xlmodels.workbook.book import Book
from xlmodels.workbook.package import add
from xlmodels.workbook.references import quoted, sheets_in


class Owner:
    """A study, or a source file whose cells were copied. A reader looking for data passes over a study's sheets."""

    def __init__(self, name: str, source: bool = False) -> None:
        self._prefix = f"{'_xlmodels_copy' if source else '_xlmodels'}.{_digest(name)}."

    def claim(self, book: Book, sheets: Iterable[str], names: Iterable[str]) -> None:
        formulas = {self._marker(name): "1" for name in names}
        formulas |= {self._marker(f"{sheet}!"): f"{quoted(sheet)}!$A:$XFD" for sheet in sheets}
        for marker, formula in formulas.items():
            add(book.section("definedNames"), "definedName", name=marker, hidden="1").text = formula

    def sheets(self, book: Book) -> list[str]:
        pointed = {name: sheets_in(marker.text or "") for name, marker in book.names().items()}
        return [
            sheet.get("name") for key, sheet in book.sheets.items() if key in pointed.get(self._marker(f"{key}!"), ())
        ]

    def names(self, book: Book) -> list[str]:
        """This owner's names and markers. A name that the user has pointed at a sheet of their own is theirs."""
        names = book.names()
        markers = [name for key, name in names.items() if key.startswith(self._prefix)]
        foreign = book.sheets.keys() - {sheet for marker in markers for sheet in sheets_in(marker.text or "")}
        marked = [name for key, name in names.items() if self._marker(key) in names]
        return [name.get("name") for name in markers + marked if not foreign & sheets_in(name.text or "")]

    def _marker(self, item: str) -> str:
        return self._prefix + _digest(item)


def _digest(text: str) -> str:
    return "h" + hashlib.sha256(text.lower().encode()).hexdigest()[:10]
