"""The migration for calculator sheets of release 0.1.0, which kept no record of its texts.

A cell counts as that release's only if it has that release's words, or stands where the release
wrote notes or rules, in the very font that it used there. The first retraining writes the record,
and this is not needed again.
"""

from collections.abc import Mapping
from typing import Any

from xlmodels.xlsx.record import Place

# These are facts of that release, and must not follow our present style.
_NAVY, _GREY = "1F3864", "6B7280"
_HEADING = (_NAVY, 13)
_PARAGRAPH = (_GREY, 10)
_NOTE = (_GREY, 9)
_IN_RULES = ((_NAVY, 10), (_NAVY, 11))
_NOTE_ROWS = 2
_TITLE_ENDS = (": calculator", ": what if", ": equation")
_PARAGRAPH_STARTS = (
    "Type inputs in the yellow cells.",
    "Change the base case in the yellow cells.",
    "A short equation that can be checked by hand,",
    "Lower to Upper is expected to hold",
    "The bounds show #N/A.",
    "This model has no error band,",
    "This model has too many inputs",
    "In Excel 365 or 2024, any cell can call",
    "The last training kept no equation",
)
_FIRST_OF_RULES = "Rules and equations"
_IN_LATEX = r"\text{"


def texts_of_first_release(cells: Mapping[Place, Any], header_row: int) -> set[Place]:
    """Which of openpyxl's `cells` around a calculator's table that release wrote."""
    rule_rows = _rule_rows(cells)
    above_table = [(row, column) for row, column in cells if row < header_row]
    notes = {place for place in above_table if _font(cells[place]) == _NOTE}
    note_rows = sorted({row for row, _ in notes})[-_NOTE_ROWS:]

    def is_ours(row: int, column: int, cell: Any) -> bool:
        if row in rule_rows:
            return _is_part_of_rules(column, cell)
        if row in note_rows:
            return (row, column) in notes
        return row < header_row and _is_title_or_paragraph(str(cell.value))

    return {place for place, cell in cells.items() if is_ours(*place, cell)}


def _is_title_or_paragraph(text: str) -> bool:
    return text.endswith(_TITLE_ENDS) or text.startswith(_PARAGRAPH_STARTS)


def _is_part_of_rules(column: int, cell: Any) -> bool:
    if column == 1 and _font(cell) in (_HEADING, _PARAGRAPH):
        return True
    is_ruled = cell.border.bottom and cell.border.bottom.style
    return _font(cell) in _IN_RULES and bool(is_ruled or cell.fill.fill_type)


def _rule_rows(cells: Mapping[Place, Any]) -> range:
    """The rows from the heading of an equation's rules to its last line of LaTeX."""
    firsts = [row for (row, _), cell in cells.items() if cell.value == _FIRST_OF_RULES]
    lasts = [row for (row, _), cell in cells.items() if str(cell.value).startswith(_IN_LATEX)]
    return range(min(firsts), max(lasts) + 1) if firsts and lasts else range(0)


def _font(cell: Any) -> tuple[str, float]:
    colour = str(getattr(cell.font.color, "rgb", ""))[-6:]  # without its opacity
    return colour, cell.font.sz
