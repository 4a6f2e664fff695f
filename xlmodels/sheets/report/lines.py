"""The lines that the report is made of, and the room that they take. Sizes are in pixels.

The report's sheet has twelve columns of fixed widths. A line is a row of boxes, each of which spans
one or more of those columns.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from xlmodels.sheets import text
from xlmodels.sheets.columns import PrintedColumn
from xlmodels.sheets.style import BODY_SIZE, STYLES

# In every table of scores, the long word "test/predicted" falls in one of the wider columns.
COLUMN_WIDTHS = (140, 66, 66, 66, 66, 66, 66, 82, 82, 82, 82, 66)
COLUMN_EDGES = (0, *accumulate(COLUMN_WIDTHS))
PAGE_WIDTH = COLUMN_EDGES[-1]
ROW_HEIGHT = 20

_PADDING = 4
_INDENTED_PADDING = 14
_TEXT_HEIGHT_PER_POINT = 1.8  # of a line of text, with its spacing
_VERTICAL_PADDING = 2


class Box(NamedTuple):
    """One value of a line, in one of the STYLES, across `span` columns."""

    value: Any
    style: str
    span: int = len(COLUMN_WIDTHS)
    align: str = "left"
    number_format: str = text.GENERAL


Line = Sequence[Box]


def paragraph(words: str, style: str) -> Line:
    """A line of text across the whole page."""
    return [Box(words, style)]


def table_lines(columns: Sequence[PrintedColumn], spans: Sequence[int] = ()) -> list[Line]:
    """A line of headers, and a line for each row. Without `spans`, they are fitted to the text."""
    spans = spans or _fit_spans(columns)
    boxes_by_column = []
    for place, (column, span) in enumerate(zip(columns, spans, strict=True)):
        align = "left" if column.is_text or place == 0 else "right"
        boxes = [Box(column.header, "label", span, align)]
        for value, number_format in zip(column.values, column.formats, strict=True):
            boxes.append(Box(value, "body", span, align, number_format))
        boxes_by_column.append(boxes)
    return list(zip(*boxes_by_column, strict=True))


def with_starts(line: Line) -> Iterator[tuple[int, Box]]:
    """Each box of a line, after the number of columns to its left."""
    start = 0
    for box in line:
        yield start, box
        start += box.span


def is_indented(start: int, align: str) -> bool:
    """Whether a box is indented, which parts its text from a number that ends the box before."""
    return start > 0 and align == "left"


def text_room(start: int, span: int, align: str = "left") -> int:
    """The width that text can take in a box that has `start` columns to its left."""
    padding = _INDENTED_PADDING if is_indented(start, align) else _PADDING
    return _width(start, span) - padding


def line_height(line: Line) -> int:
    heights = [ROW_HEIGHT]
    for start, box in with_starts(line):
        if isinstance(box.value, str):
            font: Any = STYLES[box.style]["font"]
            wrapped = text.lines(box.value, font.size, text_room(start, box.span, box.align))
            text_height = math.ceil(wrapped * font.size * _TEXT_HEIGHT_PER_POINT)
            heights.append(text_height + _VERTICAL_PADDING)
    return max(heights)


def height_of(lines: Sequence[Line]) -> int:
    return sum(line_height(line) for line in lines)


def _width(start: int, span: int) -> int:
    return COLUMN_EDGES[start + span] - COLUMN_EDGES[start]


def _fit_spans(columns: Sequence[PrintedColumn]) -> list[int]:
    """Give the sheet's spare columns, one at a time, to the table's most crowded text column."""
    needs = [_width_needed(column) for column in columns]
    spans = [1] * len(columns)
    for _ in range(len(COLUMN_WIDTHS) - len(columns)):
        crowding = []
        start = 0
        for need, span in zip(needs, spans, strict=True):
            room = _width(start, span)
            # Squaring the room keeps one column of very long text from starving the others.
            crowding.append(need / room**2 if need > room else 0)
            start += span
        if not any(crowding):
            break
        spans[crowding.index(max(crowding))] += 1
    return spans


def _width_needed(column: PrintedColumn) -> float:
    """The width at which no text wraps but the header. Numbers always fit in one column."""
    texts = [value for value in column.values if isinstance(value, str)]
    if not texts:
        return 0
    widest = max(text.width(words, BODY_SIZE) for words in [*texts, *column.header.split()])
    return widest + _INDENTED_PADDING
