"""The migration for calculator sheets of release 0.1.0, which kept no record of its texts.

A cell counts as that release's only if it stands where the release wrote, in the very font that it
used there. The first retraining writes the record, and this is not needed again.
"""

from collections.abc import Mapping
from typing import Any

from xlmodels.xlsx.record import Place

# These are facts of that release, and must not follow our present style.
_NAVY, _GREY = "1F3864", "6B7280"
_TITLE = (_NAVY, 18)
_HEADING = (_NAVY, 13)
_PARAGRAPH = (_GREY, 10)
_NOTE = (_GREY, 9)
_IN_RULES = ((_NAVY, 10), (_NAVY, 11))
_NOTE_ROWS = 2
_FIRST_OF_RULES = "Rules and equations"
_IN_LATEX = r"\text{"


def texts_of_first_release(cells: Mapping[Place, Any], header_row: int) -> set[Place]:
    """Which of openpyxl's `cells` around a calculator's table that release wrote."""
    rule_rows = _rule_rows(cells)

    def is_ours(row: int, column: int, cell: Any) -> bool:
        font = _font(cell)
        if header_row - _NOTE_ROWS <= row < header_row:
            return font == _NOTE
        if row >= header_row and row not in rule_rows:
            return False
        if column == 1 and font in (_TITLE, _HEADING, _PARAGRAPH):
            return True
        is_ruled = cell.border.bottom and cell.border.bottom.style
        return row in rule_rows and font in _IN_RULES and bool(is_ruled or cell.fill.fill_type)

    return {place for place, cell in cells.items() if is_ours(*place, cell)}


def _rule_rows(cells: Mapping[Place, Any]) -> range:
    """The rows from the heading of an equation's rules to its last line of LaTeX."""
    firsts = [row for (row, _), cell in cells.items() if cell.value == _FIRST_OF_RULES]
    lasts = [row for (row, _), cell in cells.items() if str(cell.value).startswith(_IN_LATEX)]
    return range(min(firsts), max(lasts) + 1) if firsts and lasts else range(0)


def _font(cell: Any) -> tuple[str, float]:
    colour = str(getattr(cell.font.color, "rgb", ""))[-6:]  # without its opacity
    return colour, cell.font.sz
