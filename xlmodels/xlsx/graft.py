"""Bringing sheets and defined names from one workbook into another, which is otherwise left as it is."""

import re
from collections.abc import Collection, Iterable
from copy import deepcopy

from lxml import etree

from xlmodels.xlsx.book import LINK, Book
from xlmodels.xlsx.package import Element, add, links_part, relative, section, whole_rows
from xlmodels.xlsx.references import without
from xlmodels.xlsx.splice import HEAD_ORDER, edit_head
from xlmodels.xlsx.styles import Styles

_CELL_STYLE = re.compile(rb'(<(?:\w+:)?(?:c|row|col)\s(?:[^>]*?\s)?(?:s|style)=")(\d+)')
_CONDITIONAL_STYLE = re.compile(rb'(<[^>]*\sdxfId=")(\d+)')
_SHARED_TEXT = re.compile(rb'(<(\w+:|)c\s[^>]*?)\bt="s"([^>]*>)\s*<\2v>(\d+)</\2v>')
_CODE_NAME = re.compile(rb'<[^>]*sheetPr\s[^>]*?codeName="([^"]*)')
_FORMULAS = (
    "{*}f",
    "{*}formula",
    "{*}formula1",
    "{*}formula2",
    "{*}calculatedColumnFormula",
    "{*}definedName",
)


def graft(
    book: Book, source: Book, drop: Collection[str] = (), drop_names: Collection[str] = ()
) -> None:
    """Bring in all sheets and names of `source`, in place of any so named, and remove those to be dropped."""
    copy_sheets(book, source, source.sheets)
    _remove_sheets(
        book, {sheet.lower() for sheet in drop} & book.sheets.keys() - source.sheets.keys()
    )
    outgoing = {name.lower() for name in drop_names} | source.names().keys()
    _remove(element for name, element in book.names().items() if name in outgoing)
    book.section("definedNames").extend(map(deepcopy, source.names().values()))
    if not len(book.section("definedNames")):
        book.root.remove(book.section("definedNames"))


def copy_sheets(book: Book, source: Book, sheets: Collection[str]) -> None:
    """A sheet that `book` has already keeps its place and identity, so whatever points at it still does."""
    if not len(book.section("bookViews")):
        add(book.section("bookViews"), "workbookView")  # every sheet's view names it
    replaced = [sheet for sheet in sheets if sheet in book.sheets]
    code_names = {
        sheet: _CODE_NAME.search(next(iter(book.blocks(book.part(sheet))))) for sheet in replaced
    }
    _empty(book, replaced)
    styles = Styles(book, source)
    for sheet in sheets:
        xml = _restyled(_with_own_text(source, source.read(source.part(sheet))), styles)
        part = _copy_part(book, source, source.part(sheet), _retitled(xml, code_names.get(sheet)))
        if sheet not in replaced:
            number = max(int(known.get("sheetId")) for known in book.sheets.values()) + 1
            add(
                book.section("sheets"),
                "sheet",
                **{**source.sheets[sheet].attrib, "sheetId": str(number)},
            )
        book.sheets[sheet].set("name", source.sheets[sheet].get("name"))
        book.sheets[sheet].set(LINK, book.link(book.main, part, "worksheet"))
        _copy_local_names(book, source, sheet)


def _empty(book: Book, sheets: Collection[str]) -> None:
    """Remove the parts of `sheets`, and the calculation chain if it lists their cells. Excel builds a new one."""
    numbers = {book.sheets[sheet].get("sheetId") for sheet in sheets}
    for _, chain in book.links(book.main, "/calcChain") if sheets else ():
        if numbers & {cell.get("i") for cell in book.xml(chain)}:
            book.unlink(book.main, chain)
    for sheet in sheets:
        book.unlink(book.main, book.part(sheet))
        book.sheets[sheet].set(LINK, "")


def _remove_sheets(book: Book, sheets: set[str]) -> None:
    if not sheets:
        return
    before = list(book.sheets)
    # Only the end of a name is looked for, since XML may spell its signs in several ways.
    ends = (re.split(r"\W", book.sheets[sheet].get("name"))[-1].encode() for sheet in sheets)
    mention = re.compile(rb"(?:%s)(?:'|&apos;|&#39;)?!" % b"|".join(ends), re.IGNORECASE)
    _empty(book, sheets)
    _remove(name for sheet in sheets for name in book.names(sheet).values())
    _remove(book.sheets[sheet] for sheet in sheets)
    places = {str(before.index(sheet)): str(place) for place, sheet in enumerate(book.sheets)}
    visible = [
        place
        for place, sheet in enumerate(book.sheets.values())
        if sheet.get("state", "visible") == "visible"
    ]
    for element in book.root.iter("{*}definedName", "{*}workbookView"):
        for attribute in {"localSheetId", "activeTab", "firstSheet"} & set(element.attrib):
            element.set(attribute, places.get(element.get(attribute), str(min(visible, default=0))))
    # A reference to a sheet that does not exist makes Excel offer to repair the file.
    for part in [part for part in book if part.startswith("xl/") and part.endswith(".xml")]:
        if any(map(mention.search, whole_rows(book.blocks(part)))):
            for formula in book.xml(part).iter(*_FORMULAS):
                formula.text = formula.text and without(formula.text, sheets)


def _with_own_text(source: Book, xml: bytes) -> bytes:
    """The sheet with its text in its cells, so that no table of shared strings has to change."""
    texts = [
        text for _, part in source.links(source.main, "/sharedStrings") for text in source.xml(part)
    ]

    def inline(cell: re.Match[bytes]) -> bytes:
        text = deepcopy(texts[int(cell[4])])
        text.tag = etree.QName(text, "is")
        return (
            cell[1]
            + b't="inlineStr"'
            + cell[3]
            + etree.tostring(text, encoding="UTF-8", xml_declaration=False)
        )

    return _SHARED_TEXT.sub(inline, xml) if texts else xml


def _restyled(xml: bytes, styles: Styles) -> bytes:
    cells, end, rest = xml.rpartition(b"sheetData")
    cells = _CELL_STYLE.sub(lambda match: b"%s%d" % (match[1], styles.cell(int(match[2]))), cells)
    rest = _CONDITIONAL_STYLE.sub(
        lambda match: b"%s%d" % (match[1], styles.conditional(int(match[2]))), rest
    )
    return cells + end + rest


def _retitled(xml: bytes, code_name: re.Match[bytes] | None) -> bytes:
    """Unselected, or typing would go into two sheets at once; and under the name that macros know it by."""

    def change(root: Element) -> None:
        for view in root.iter("{*}sheetView"):
            view.attrib.pop("tabSelected", None)
        if code_name:
            section(root, "sheetPr", HEAD_ORDER).set("codeName", code_name[1].decode())

    return edit_head(xml, change)


def _copy_part(book: Book, source: Book, part: str, content: bytes) -> str:
    """Copy a part with all that it leads to: drawings, charts, pictures, comments and tables."""
    copy = book.create(part, content, source.content_type(part))
    if (links := links_part(part)) in source:
        book.place(links_part(copy), source.read(links), source.content_type(links))
        targets = {link.get("Id"): target for link, target in source.links(part)}
        for link in book.xml(links_part(copy)):
            # A pivot cache belongs to the workbook, not to the sheet.
            if (target := targets.get(link.get("Id"))) and not link.get("Type").endswith(
                "/pivotCacheDefinition"
            ):
                linked = _copy_part(book, source, target, source.read(target))
                link.set("Target", relative(linked, copy))
                if link.get("Type").endswith("/table"):
                    _number_table(book, linked)
    return copy


def _number_table(book: Book, part: str) -> None:
    others = [
        other
        for other in book
        if other != part and book.content_type(other) == book.content_type(part)
    ]
    taken = [int(book.xml(other).get("id")) for other in others]
    if int(book.xml(part).get("id")) in taken:
        book.xml(part).set("id", str(max(taken) + 1))


def _copy_local_names(book: Book, source: Book, sheet: str) -> None:
    """Built-in names, such as the print area, describe the old cells and go with them. The user's own stay."""
    incoming = source.names(sheet)
    _remove(
        old
        for name, old in book.names(sheet).items()
        if name in incoming or name.startswith("_xlnm.")
    )
    for name in map(deepcopy, incoming.values()):
        name.set("localSheetId", book.position(sheet))
        book.section("definedNames").append(name)


def _remove(elements: Iterable[Element]) -> None:
    for element in list(elements):
        element.getparent().remove(element)
