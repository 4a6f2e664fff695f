"""Writing cells into a sheet's XML as it streams past, so that all else in it stays and a full sheet fits in memory."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from xlmodels.errors import InputError
from xlmodels.expression.worksheet import Error
from xlmodels.xlsx.addresses import COLUMNS, ROWS
from xlmodels.xlsx.package import Element, add, parse, section, serialise, whole_rows

_MOST_CHARACTERS = 32767
HEAD_ORDER = ["sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData"]
_SHEET_DATA = re.compile(rb"<(\w+:|)sheetData\b[^>]*?(/?)>")
_ROW_OR_END = re.compile(
    rb"<(?:\w+:)?row\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?row>)|</(?:\w+:)?sheetData>", re.DOTALL
)
_CELL = re.compile(rb"<(?:\w+:)?c\b([^>]*?)(?:/>|>.*?</(?:\w+:)?c>)", re.DOTALL)
_ADDRESS = re.compile(rb"""\sr=["']([A-Z]*)(\d+)""")
_STYLE = re.compile(rb"""\ss=["'](\d+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_ESCAPES = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}

Rows = Iterable[tuple[int, Mapping[int, object]]]


@dataclass(frozen=True)
class Styled:
    """A value with a style number of the workbook. With no `style`, it looks like the cell on its left."""

    value: object
    style: int | None = None


def edit_head(xml: bytes, change: Callable[[Element], object]) -> bytes:
    """Let `change` edit the elements that come before the cells. `xml` is a sheet, or the start of one."""
    start = _sheet_data(xml)
    prefix = start[1]
    root = parse(xml[: start.start()] + b"<%ssheetData/></%sworksheet>" % (prefix, prefix))
    change(root)
    head = serialise(root)
    opening = b"<%ssheetData>" % prefix + (b"</%ssheetData>" % prefix if start[2] else b"")
    return head[: _sheet_data(head).start()] + opening + xml[start.end() :]


def splice(
    sheet: Iterable[bytes],
    rows: Rows,
    corner: tuple[int, int] | None = None,
    widths: Mapping[int, float] | None = None,
) -> Iterator[bytes]:
    """The blocks of `sheet` with `rows` written in.

    `rows` are ascending row numbers, each with its values by column number; `corner` is the last row and column among
    them, if known. A value keeps the style of the cell that it replaces. Text stays text, and NaN becomes #N/A.
    """
    blocks = iter(sheet)
    first = edit_head(next(blocks), lambda root: _make_room(root, corner, widths or {}))
    writer = _Writer(_sheet_data(first)[1].decode(), rows)
    for block in whole_rows(chain([first], blocks)):
        position = 0
        for match in _ROW_OR_END.finditer(block):
            yield block[position : match.start()]
            yield from writer.merge(match)
            position = match.end()
        yield block[position:]


class _Writer:
    def __init__(self, prefix: str, rows: Rows) -> None:
        self.prefix = prefix
        self.rows = chain(map(_within_sheet, rows), [(ROWS + 2, {})])
        self.waiting, self.values = next(self.rows)
        self.number = 0

    def merge(self, match: re.Match[bytes]) -> Iterator[bytes]:
        """A row of the sheet, or its end, after any new rows that belong above it."""
        attributes, cells = match.groups()
        if attributes is None:
            self.number = ROWS + 1
        else:
            address = _ADDRESS.search(attributes)
            self.number = int(address[2]) if address else self.number + 1
        while self.waiting < self.number:
            yield self._row(b' r="%d"' % self.waiting, b"")
        yield (
            self._row(_SPANS.sub(b"", attributes), cells or b"")
            if self.waiting == self.number
            else match[0]
        )

    def _row(self, attributes: bytes, cells: bytes) -> bytes:
        row, values, prefix = self.waiting, self.values, self.prefix.encode()
        self.waiting, self.values = next(self.rows)
        last = _ADDRESS.search(cells, max(cells.rfind(b"<%sc" % prefix), 0))
        beyond = not cells or (last and _column(last) < min(values, default=0))
        if beyond and Styled not in map(type, values.values()):
            cells += "".join(
                [self._cell(row, column, value, 0) for column, value in values.items()]
            ).encode()
        else:
            cells = self._interleave(row, values, cells)
        return b"<%srow%s>%s</%srow>" % (prefix, attributes, cells, prefix)

    def _interleave(self, row: int, values: Mapping[int, object], xml: bytes) -> bytes:
        cells, styles, column = {}, {}, 0
        for cell in _CELL.finditer(xml):
            address, styled = _ADDRESS.search(cell[1]), _STYLE.search(cell[1])
            column = _column(address) if address else column + 1
            cells[column], styles[column] = cell[0], int(styled[1]) if styled else 0
        for column, value in values.items():
            if isinstance(value, Styled):
                styles[column] = styles.get(column - 1, 0) if value.style is None else value.style
                value = value.value
            cells[column] = self._cell(row, column, value, styles.get(column, 0)).encode()
        return b"".join(cells[column] for column in sorted(cells))

    def _cell(self, row: int, column: int, value: object, style: int) -> str:
        x = self.prefix
        start = f'<{x}c r="{get_column_letter(column)}{row}"' + (f' s="{style}"' if style else "")
        if value is None or value == "":
            return f"{start}/>"
        if isinstance(value, bool):
            return f'{start} t="b"><{x}v>{value:d}</{x}v></{x}c>'
        if isinstance(value, int | float) and math.isfinite(value):
            return f"{start}><{x}v>{value}</{x}v></{x}c>"
        if isinstance(value, float | Error):
            code = value if isinstance(value, Error) and value in ERROR_CODES else "#N/A"
            return f'{start} t="e"><{x}v>{code}</{x}v></{x}c>'
        text = _ESCAPES.sub(_escape, str(value)[:_MOST_CHARACTERS])
        return (
            f'{start} t="inlineStr"><{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is></{x}c>'
        )


def _within_sheet(row: tuple[int, Mapping[int, object]]) -> tuple[int, Mapping[int, object]]:
    if row[0] > ROWS or max(row[1], default=0) > COLUMNS:
        raise InputError(f"That is more than a sheet holds: {ROWS:,} rows and {COLUMNS:,} columns.")
    return row


def _escape(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def _column(address: re.Match[bytes]) -> int:
    return column_index_from_string(address[1].decode())


def _sheet_data(xml: bytes) -> re.Match[bytes]:
    if match := _SHEET_DATA.search(xml):
        return match
    raise LookupError("a sheet has no cells")


def _make_room(root: Element, corner: tuple[int, int] | None, widths: Mapping[int, float]) -> None:
    for dimension in root.findall("{*}dimension"):
        if corner is None:
            root.remove(dimension)
            continue
        _, _, right, bottom = range_boundaries(dimension.get("ref"))
        dimension.set(
            "ref",
            f"A1:{get_column_letter(max(right or 1, corner[1]))}{max(bottom or 1, corner[0])}",
        )
    for column, width in widths.items():
        _set_width(section(root, "cols", HEAD_ORDER), column, width)


def _set_width(spans: Element, column: int, width: float) -> None:
    """Give `column` a span of its own, which also shows it if it was hidden and clears its format."""
    for span in list(spans):
        if int(span.get("min")) <= column <= int(span.get("max")):
            spans.remove(span)
            for low, high in (
                (int(span.get("min")), column - 1),
                (column + 1, int(span.get("max"))),
            ):
                if low <= high:
                    add(spans, "col", **{**span.attrib, "min": str(low), "max": str(high)})
    add(spans, "col", min=str(column), max=str(column), width=str(width), customWidth="1")
    spans[:] = sorted(spans, key=lambda span: int(span.get("min")))
