"""Writing cells into a sheet's XML as it streams past.

All else in the sheet stays as it is, and even a full sheet fits in memory. Rows and columns are
counted from 1 here.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from xlmodels.errors import InputError
from xlmodels.xlsx.addresses import COLUMNS, ROWS
from xlmodels.xlsx.cells import cell_xml
from xlmodels.xlsx.xml import Element, add, parse, section, serialise, whole_rows

HEAD_ORDER = ["sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData"]

_SHEET_DATA = re.compile(rb"<(?P<prefix>\w+:|)sheetData\b[^>]*?(?P<empty>/?)>")
_ROW_OR_END = re.compile(
    rb"<(?:\w+:)?row\b(?P<attributes>[^>]*?)(?:/>|>(?P<cells>.*?)</(?:\w+:)?row>)"
    rb"|</(?:\w+:)?sheetData>",
    re.DOTALL,
)
_CELL = re.compile(rb"<(?:\w+:)?c\b(?P<attributes>[^>]*?)(?:/>|>.*?</(?:\w+:)?c>)", re.DOTALL)
_ADDRESS = re.compile(rb"""\sr=["'](?P<letters>[A-Z]*)(?P<row>\d+)""")
_STYLE = re.compile(rb"""\ss=["'](\d+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")  # a hint at a row's cells, which would be wrong
_END_OF_SHEET = ROWS + 1
_NEVER = ROWS + 2

Values = Mapping[int, object]  # by column, ascending
Rows = Iterable[tuple[int, Values]]  # by row, ascending


@dataclass(frozen=True)
class Styled:
    """A value with a style's number in the book. With none, it looks like the cell at its left."""

    value: object
    style: int | None = None


def splice(
    sheet: Iterable[bytes],
    rows: Rows,
    corner: tuple[int, int] | None = None,
    widths: Mapping[int, float] | None = None,
) -> Iterator[bytes]:
    """The blocks of `sheet` with `rows` written in.

    A value keeps the style of the cell that it replaces. `corner` is the last row and column among
    `rows`, if known. `widths` are new widths for some columns.
    """
    blocks = iter(sheet)
    first = edit_head(next(blocks), lambda root: _make_room(root, corner, widths or {}))
    merger = _RowMerger(_sheet_data(first)["prefix"].decode(), rows)
    for block in whole_rows(chain([first], blocks)):
        position = 0
        for row in _ROW_OR_END.finditer(block):
            yield block[position : row.start()]
            yield from merger.merge(row)
            position = row.end()
        yield block[position:]


def edit_head(xml: bytes, change: Callable[[Element], object]) -> bytes:
    """Let `change` edit the elements before the cells. `xml` is a sheet, or the start of one."""
    start = _sheet_data(xml)
    prefix = start["prefix"]
    root = parse(xml[: start.start()] + b"<%ssheetData/></%sworksheet>" % (prefix, prefix))
    change(root)
    head = serialise(root)
    opening = b"<%ssheetData>" % prefix
    if start["empty"]:
        opening += b"</%ssheetData>" % prefix
    return head[: _sheet_data(head).start()] + opening + xml[start.end() :]


class _RowMerger:
    """Merges new rows into the sheet's own, which it is shown in order."""

    def __init__(self, prefix: str, rows: Rows) -> None:
        self._prefix = prefix
        self._new_rows = chain(map(_within_sheet, rows), [(_NEVER, {})])
        self._new_number, self._new_values = next(self._new_rows)
        self._sheet_number = 0

    def merge(self, row: re.Match[bytes]) -> Iterator[bytes]:
        """A row of the sheet, or its end, after any new rows that belong above it."""
        attributes = row["attributes"]
        if attributes is None:
            self._sheet_number = _END_OF_SHEET
        elif address := _ADDRESS.search(attributes):
            self._sheet_number = int(address["row"])
        else:
            self._sheet_number += 1

        while self._new_number < self._sheet_number:
            yield self._next_row(b' r="%d"' % self._new_number, b"")
        if self._new_number == self._sheet_number:
            yield self._next_row(_SPANS.sub(b"", attributes), row["cells"] or b"")
        else:
            yield row[0]

    def _next_row(self, attributes: bytes, cells: bytes) -> bytes:
        """The next new row, joined with the `cells` that the sheet has there."""
        row, values = self._new_number, self._new_values
        self._new_number, self._new_values = next(self._new_rows)
        if self._can_append(values, cells):
            new_cells = [
                cell_xml(row, column, value, prefix=self._prefix)
                for column, value in values.items()
            ]
            cells += "".join(new_cells).encode()
        else:
            cells = self._interleave(row, values, cells)
        prefix = self._prefix.encode()
        return b"<%srow%s>%s</%srow>" % (prefix, attributes, cells, prefix)

    def _can_append(self, values: Values, cells: bytes) -> bool:
        """Whether all values are plain and lie right of the cells, which then need not be read."""
        if Styled in map(type, values.values()):
            return False
        if not cells:
            return True
        last_cell = cells.rfind(b"<%sc" % self._prefix.encode())
        address = _ADDRESS.search(cells, max(last_cell, 0))
        return address is not None and _column(address) < min(values, default=0)

    def _interleave(self, row: int, values: Values, xml: bytes) -> bytes:
        cells: dict[int, bytes] = {}
        styles: dict[int, int] = {}
        column = 0
        for cell in _CELL.finditer(xml):
            address = _ADDRESS.search(cell["attributes"])
            style = _STYLE.search(cell["attributes"])
            column = _column(address) if address else column + 1
            cells[column] = cell[0]
            styles[column] = int(style[1]) if style else 0

        for column, value in values.items():
            if isinstance(value, Styled):
                styles[column] = styles.get(column - 1, 0) if value.style is None else value.style
                value = value.value
            new_cell = cell_xml(row, column, value, styles.get(column, 0), prefix=self._prefix)
            cells[column] = new_cell.encode()
        return b"".join(cells[column] for column in sorted(cells))


def _within_sheet(row: tuple[int, Values]) -> tuple[int, Values]:
    number, values = row
    if number > ROWS or max(values, default=0) > COLUMNS:
        raise InputError(f"That is more than a sheet holds: {ROWS:,} rows and {COLUMNS:,} columns.")
    return row


def _column(address: re.Match[bytes]) -> int:
    return column_index_from_string(address["letters"].decode())


def _sheet_data(xml: bytes) -> re.Match[bytes]:
    found = _SHEET_DATA.search(xml)
    if not found:
        raise LookupError("a sheet has no cells")
    return found


def _make_room(root: Element, corner: tuple[int, int] | None, widths: Mapping[int, float]) -> None:
    for dimension in root.findall("{*}dimension"):
        if corner is None:
            root.remove(dimension)  # it is optional, but some readers trust a wrong one
            continue
        _, _, right, bottom = range_boundaries(dimension.get("ref"))
        last_row = max(bottom or 1, corner[0])
        last_column = max(right or 1, corner[1])
        dimension.set("ref", f"A1:{get_column_letter(last_column)}{last_row}")
    for column, width in widths.items():
        _set_width(section(root, "cols", HEAD_ORDER), column, width)


def _set_width(spans: Element, column: int, width: float) -> None:
    """Give `column` a span of its own, which also shows it if it was hidden, with no format."""
    for span in list(spans):
        first, last = int(span.get("min")), int(span.get("max"))
        if first <= column <= last:
            spans.remove(span)
            if first < column:
                add(spans, "col", **{**span.attrib, "max": str(column - 1)})
            if column < last:
                add(spans, "col", **{**span.attrib, "min": str(column + 1)})
    add(spans, "col", min=str(column), max=str(column), width=str(width), customWidth="1")
    spans[:] = sorted(spans, key=lambda span: int(span.get("min")))
