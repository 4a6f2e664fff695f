"""A sheet laid out like a document: blocks flow down a fixed grid that prints one page wide."""

import math
from collections.abc import Sequence
from itertools import accumulate, product
from typing import Any, NamedTuple

from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.utils import get_column_letter
from openpyxl.utils.units import pixels_to_EMU
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break

from xlmodels.sheets import text
from xlmodels.sheets.columns import Column
from xlmodels.sheets.style import STYLES, Pen, fit_to_page
from xlmodels.xlsx.draft import SheetWriter

GRID = (
    140,
    66,
    66,
    66,
    66,
    66,
    66,
    82,
    82,
    82,
    82,
    66,
)  # pixels; "test/predicted" always falls in a wide column
EDGES = (0, *accumulate(GRID))
WIDTH = EDGES[-1]
ROW = 20  # pixels
HEIGHT = int(WIDTH * 1.44)  # just short of what A4 holds, so that Excel adds no break of its own
_TALLEST = 544  # Excel's limit for one row
_PADDING = 14


class Entry(NamedTuple):
    """One cell of a line, `span` grid columns wide."""

    value: Any
    style: str
    span: int = len(GRID)
    align: str = "left"
    format: str = "General"


Line = Sequence[Entry]


class Page:
    """Writes lines from the top down, and breaks pages between them."""

    def __init__(self, grid: SheetWriter) -> None:
        self.sheet = sheet = grid.sheet
        self.row = 1
        self._used = 0
        self._pen = Pen(grid)
        sheet.sheet_view.showGridLines = False
        fit_to_page(sheet)
        for place, pixels in enumerate(GRID, 1):
            sheet.column_dimensions[get_column_letter(place)].width = pixels / 7

    def keep(self, lines: Sequence[Line], more: int = 0) -> None:
        """Start a new page unless `lines` and `more` pixels fit on this one."""
        self._make_room(height_of(lines) + more)

    def write(self, lines: Sequence[Line]) -> CellRange:
        """Write lines, and say where they went."""
        top = self.row
        for line in lines:
            self._line(line)
        return CellRange(
            min_col=1,
            min_row=top,
            max_col=sum(entry.span for entry in lines[0]),
            max_row=self.row - 1,
        )

    def skip(self, rows: int = 1, height: int = ROW) -> None:
        for _ in range(rows):
            self._pen.put(self.row, 1, None, 0)  # a row with no cell would lose its height
            self._advance(height)

    def anchor(self, left: int, width: int, rows: int) -> TwoCellAnchor:
        """A place over the last `rows` rows. Both corners are tied to cells, so no font makes drawings overlap."""
        return TwoCellAnchor(
            "twoCell", _marker(left, self.row - rows), _marker(left + width - 1, self.row)
        )

    def _line(self, line: Line) -> None:
        height = _height(line)
        self._make_room(height)
        rows, column = math.ceil(height / _TALLEST), 1
        for entry in line:
            room = room_of(column - 1, entry.span, entry.align)
            indent = int(column > 1 and entry.align == "left")
            look = self._pen.look(entry.style, _fitting(entry, room), entry.align, indent)
            for row, place in product(
                range(self.row, self.row + rows), range(column, column + entry.span)
            ):
                self._pen.put(
                    row, place, entry.value if (row, place) == (self.row, column) else None, look
                )
            if entry.span > 1 or rows > 1:
                # merge_cells() searches every earlier merge, which is too slow for a tree of many leaves.
                block = CellRange(
                    None, column, self.row, column + entry.span - 1, self.row + rows - 1
                )
                self.sheet.merged_cells.ranges.add(block)
            column += entry.span
        for _ in range(rows):
            self._advance(math.ceil(height / rows))

    def _make_room(self, height: int) -> None:
        if self._used and self._used + height > HEIGHT:
            self.sheet.row_breaks.append(Break(id=self.row - 1))
            self._used = 0

    def _advance(self, height: int) -> None:
        self._pen.grid.heights[self.row] = height * 0.75
        self.row += 1
        self._used += height


def paragraph(words: str, style: str) -> Line:
    return [Entry(words, style)]


def room_of(start: int, span: int, align: str = "left") -> int:
    """The pixels for text in a cell that follows `start` grid columns."""
    return EDGES[start + span] - EDGES[start] - (_PADDING if start and align == "left" else 4)


def height_of(lines: Sequence[Line]) -> int:
    """In pixels."""
    return sum(map(_height, lines))


def table_lines(columns: Sequence[Column], spans: Sequence[int] = ()) -> list[Line]:
    """A header line and a line per row. Text columns share the spare grid columns, unless `spans` is given."""
    spans = spans or _spans(columns)
    entries: list[list[Entry]] = []
    for column, span in zip(columns, spans, strict=True):
        align = "left" if column.is_text or not entries else "right"
        cells = zip(column.values, column.formats, strict=True)
        body = (Entry(value, "body", span, align, style) for value, style in cells)
        entries.append([Entry(column.header, "label", span, align), *body])
    return list(zip(*entries, strict=True))


def _spans(columns: Sequence[Column]) -> list[int]:
    needs = []
    for column in columns:
        texts = [value for value in column.values if isinstance(value, str)]
        needs.append(
            max(text.width(words, 10) for words in [*texts, *column.header.split()]) + _PADDING
            if texts
            else 0
        )
    spans = [1] * len(columns)
    for _ in range(len(GRID) - len(columns)):
        ends = list(accumulate(spans))
        rooms = [EDGES[end] - EDGES[end - span] for end, span in zip(ends, spans, strict=True)]
        # Squaring the room keeps one column of very long text from starving the others.
        crowding = [
            need / room**2 if need > room else 0 for need, room in zip(needs, rooms, strict=True)
        ]
        if not any(crowding):
            break
        spans[crowding.index(max(crowding))] += 1
    return spans


def _height(line: Line) -> int:
    height, column = ROW, 0
    for entry in line:
        if isinstance(entry.value, str):
            font: Any = STYLES[entry.style]["font"]
            room = room_of(column, entry.span, entry.align)
            height = max(
                height, math.ceil(text.lines(entry.value, font.size, room) * font.size * 1.8) + 2
            )
        column += entry.span
    return height


def _fitting(entry: Entry, room: int) -> str:
    """The entry's number format, or scientific notation where that would show as ####."""
    is_number = not isinstance(entry.value, str | None)
    too_wide = is_number and text.width(text.shown(entry.value, entry.format), 10) > room
    return text.SCIENTIFIC if too_wide else entry.format


def _marker(x: int, row: int) -> AnchorMarker:
    column = sum(edge <= x for edge in EDGES) - 1
    return AnchorMarker(col=column, colOff=pixels_to_EMU(x - EDGES[column]), row=row - 1)
