"""Removing the saved results of formulas that depend on what we replace.

Excel is told to recalculate on loading, but Protected View, LibreOffice and every other reader show what was saved.
"""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from html import unescape

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import range_boundaries

from xlmodels.xlsx.addresses import COLUMNS, ROWS
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.package import Element, whole_rows
from xlmodels.xlsx.references import references

_FORMULA = re.compile(rb"<(?:\w+:)?f(?:\s[^>]*)?(?<!/)>([^<]+)")
_ADD_IN = ("xm_", "_xludf.xm_")  # its functions read the embedded models


@dataclass(frozen=True)
class Range:
    sheet: str
    left: int = 1
    top: int = 1
    right: int = COLUMNS
    bottom: int = ROWS

    @classmethod
    def at(cls, sheet: str, address: str) -> "Range":
        left, top, right, bottom = range_boundaries(address)
        return cls(sheet, left or 1, top or 1, right or COLUMNS, bottom or ROWS)

    def meets(self, other: "Range") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return (
            self.sheet == other.sheet
            and across
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


def forget_results(
    book: Book,
    sheets: Collection[str] = (),
    names: Collection[str] = (),
    areas: Collection[Range] = (),
) -> None:
    """Every formula that depends on `sheets`, `names` or `areas`, by however many steps, loses its saved result."""
    outgoing = {sheet.lower() for sheet in sheets} & book.sheets.keys()
    changes = _Changes(
        book,
        [*areas, *map(Range, outgoing)],
        {name.lower() for name in names} & book.names().keys(),
    )
    # Most workbooks have no such formula, and are spared the parsing.
    texts = {
        sheet: _texts(book, sheet)
        for sheet in book.sheets
        if changes.areas and sheet not in outgoing
    }
    if not any(
        changes.reach(sheet, text)
        for sheet in texts
        for text in changes.suspects(sheet, texts[sheet])
    ):
        return
    waiting = [formula for sheet in texts if texts[sheet] for formula in _formulas(book, sheet)]
    waiting.sort(key=lambda formula: formula[0].top)
    # Sweeping down and up in turn, a chain of any length is followed in a pass or two.
    while len(rest := [formula for formula in waiting if not changes.spread(*formula)]) < len(
        waiting
    ):
        waiting = rest[::-1]
    for sheet in {sheet for sheet, _ in changes.rows}:
        for cell in book.xml(book.part(sheet)).iterfind("{*}sheetData/*/{*}c[@r]"):
            if changes.holds(Range.at(sheet, cell.get("r"))):
                cell[:] = cell.findall("{*}f")
                for attribute in ("t", "vm"):
                    cell.attrib.pop(attribute, None)
    book.recalculate_on_load()


class _Changes:
    """The areas and names that we replace, and by sheet and column the rows of the formulas found to depend on them."""

    def __init__(self, book: Book, areas: list[Range], names: set[str]) -> None:
        self.areas, self.names = areas, names
        self.rows: dict[tuple[str, int], list[int]] = defaultdict(list)
        self.meanings: dict[str, list[str]] = defaultdict(list)
        self.places: dict[str, list[Range]] = defaultdict(list)
        for name in book.root.iterfind("{*}definedNames/*"):
            self.meanings[name.get("name").lower()].append(name.text or "")
        for sheet, table in book.tables():
            area = Range.at(sheet, table.get("ref"))
            self.places[table.get("displayName").lower()].append(area)
            for at, column in enumerate(table.iterfind("{*}tableColumns/*"), area.left):
                self.places[f"[{column.get('name').lower()}]"].append(
                    Range(sheet, at, area.top, at, area.bottom)
                )

    def suspects(self, home: str, formulas: set[str]) -> Iterable[str]:
        """The formulas that could read a change directly. Searching text is far quicker than reading references."""
        sheets = {area.sheet for area in self.areas}
        if home in sheets:
            return formulas
        everything = "".join(formulas).lower()
        words = [name for name in self.meanings if name in everything and self.reach(home, name)]
        words += [
            word
            for word, areas in self.places.items()
            if any(area.sheet in sheets for area in areas)
        ]
        words += [*_ADD_IN, *(sheet.replace("'", "''") for sheet in sheets)]
        words = [word for word in words if word in everything]
        return (formula for formula in formulas if any(word in formula.lower() for word in words))

    def holds(self, area: Range) -> bool:
        """Whether a dependent formula lies in `area`."""
        for (sheet, column), rows in self.rows.items():
            if sheet == area.sheet and area.left <= column <= area.right:
                first = bisect_left(rows, area.top)
                if first < len(rows) and rows[first] <= area.bottom:
                    return True
        return False

    def reach(self, home: str, formula: str, through: tuple[str, ...] = ()) -> bool:
        """Whether a formula on the sheet `home` reads anything that changes."""
        for sheet, address, name in references(formula):
            areas = [Range.at(sheet or home, address)] if address else self.places.get(name, [])
            meanings = self.meanings.get(name, []) if name not in through else []
            if (
                name in self.names
                or name.startswith(_ADD_IN)
                or any(self.holds(area) or any(map(area.meets, self.areas)) for area in areas)
                or any(self.reach(home, meaning, (*through, name)) for meaning in meanings)
            ):
                return True
        return False

    def spread(self, area: Range, formula: str) -> bool:
        """Count the cells of a formula as dependent if they are, and say so."""
        if not self.reach(area.sheet, formula):
            return False
        for column in range(area.left, area.right + 1):
            for row in range(area.top, area.bottom + 1):
                insort(self.rows[area.sheet, column], row)
        return True


def _texts(book: Book, sheet: str) -> set[str]:
    part = book.part(sheet)  # an old macro module is a sheet with none
    blocks = whole_rows(book.blocks(part)) if part else ()
    return {unescape(text.decode()) for block in blocks for text in _FORMULA.findall(block)}


def _formulas(book: Book, sheet: str) -> Iterator[tuple[Range, str]]:
    """Each formula with the cells that it fills. A filled-down one is stored once, and is shifted here."""
    shared: dict[str, Element] = {}
    for formula in book.xml(book.part(sheet)).iterfind("{*}sheetData/*/{*}c[@r]/{*}f"):
        address, text = formula.getparent().get("r"), formula.text or ""
        if formula.get("t") == "shared":
            first = shared.setdefault(formula.get("si"), formula)
            try:
                text = Translator(f"={first.text}", first.getparent().get("r")).translate_formula(
                    address
                )
            except (TokenizerError, TranslatorError):
                text = first.text
        yield Range.at(sheet, formula.get("ref") if formula.get("t") == "array" else address), text
