"""The look shared by every sheet that we write."""

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.worksheet import Worksheet

NAVY, BLUE, ORANGE, GREY, PALE = "1F3864", "2F6DB5", "D9731A", "6B7280", "EEF2F8"
_RULE = Border(bottom=Side(style="thin", color="D5DAE3"))
STYLES: dict[str, dict[str, object]] = {
    "title": {"font": Font(name="Calibri", size=18, bold=True, color=NAVY)},
    "heading": {"font": Font(name="Calibri", size=13, bold=True, color=NAVY)},
    "text": {"font": Font(name="Calibri", size=11)},
    "note": {"font": Font(name="Calibri", size=9, color=GREY)},
    "header": {
        "font": Font(name="Calibri", size=10, bold=True, color="FFFFFF"),
        "fill": PatternFill("solid", fgColor=NAVY),
        "alignment": Alignment(horizontal="center", vertical="center", wrap_text=True),
    },
    "body": {"font": Font(name="Calibri", size=10), "border": _RULE},
    "input": {"font": Font(name="Calibri", size=10), "border": _RULE, "fill": PatternFill("solid", fgColor="FFF9E5")},
}


def put(sheet: Worksheet, row: int, column: int, value: object, style: str | None = None) -> Cell:
    """Write a value. Text stays text, even if it looks like a formula or an error; NaN and infinity are left blank."""
    cell = sheet.cell(row, column)
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
        cell.data_type = "s"
    elif not isinstance(value, float) or abs(value) < float("inf"):
        cell.value = value
    for part, setting in STYLES[style].items() if style else ():
        setattr(cell, part, setting)
    return cell
