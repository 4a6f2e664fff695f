"""The look shared by every sheet that we write."""

import math
from functools import cache
from typing import Any

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.xlsx.draft import SheetWriter

NAVY, BLUE, ORANGE, GREY, PALE = "1F3864", "2F6DB5", "D9731A", "6B7280", "EEF2F8"
INK, SKY, LIGHT, RED, CREAM = "1F2937", "BBD3F0", "E5E7EB", "C0392B", "FDF1E7"
PALETTE = (ORANGE, BLUE, "009E73", "CC79A7", "56B4E9", RED, "E6B800", "6A3D9A")
_RULE = Border(bottom=Side(style="thin", color="D5DAE3"))
STYLES: dict[str, dict[str, object]] = {
    "title": {"font": Font(name="Calibri", size=18, bold=True, color=NAVY)},
    "heading": {"font": Font(name="Calibri", size=13, bold=True, color=NAVY)},
    "text": {"font": Font(name="Calibri", size=11)},
    "verdict": {
        "font": Font(name="Calibri", size=12, bold=True),
        "fill": PatternFill("solid", fgColor=PALE),
    },
    "finding": {"font": Font(name="Calibri", size=11), "fill": PatternFill("solid", fgColor=PALE)},
    "caution": {"font": Font(name="Calibri", size=11), "fill": PatternFill("solid", fgColor=CREAM)},
    "caption": {"font": Font(name="Calibri", size=11, bold=True, color=NAVY)},
    "note": {"font": Font(name="Calibri", size=9, color=GREY)},
    "header": {
        "font": Font(name="Calibri", size=10, bold=True, color="FFFFFF"),
        "fill": PatternFill("solid", fgColor=NAVY),
        "alignment": Alignment(horizontal="center", vertical="center", wrap_text=True),
    },
    "label": {
        "font": Font(name="Calibri", size=9, bold=True, color="FFFFFF"),
        "fill": PatternFill("solid", fgColor=NAVY),
    },
    "body": {"font": Font(name="Calibri", size=10), "border": _RULE},
    "input": {
        "font": Font(name="Calibri", size=10),
        "border": _RULE,
        "fill": PatternFill("solid", fgColor="FFF9E5"),
    },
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


class Pen:
    """Like `put`, on a grid, which is many times faster. A `look` is worked out once, however many cells take it."""

    def __init__(self, grid: SheetWriter) -> None:
        self.grid = grid
        self.look = cache(self._look)

    def put(self, row: int, column: int, value: object, look: int) -> None:
        self.grid.put(
            row,
            column,
            None if isinstance(value, float) and not math.isfinite(value) else value,
            look,
        )

    def _look(
        self, style: str, format: str = "General", align: str = "left", indent: int = 0, **more: Any
    ) -> int:
        alignment = {"horizontal": align, "vertical": "center", "wrap_text": True, "indent": indent}
        return self.grid.look(STYLES[style], format, **alignment | more)


def fit_to_page(sheet: Worksheet) -> None:
    """Print on A4, one page wide, with the sheet's name and the page number at the foot."""
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.paperSize, sheet.page_setup.fitToHeight = sheet.PAPERSIZE_A4, 0
    sheet.page_margins = PageMargins(
        left=0.5, right=0.5, top=0.5, bottom=0.6, header=0.2, footer=0.3
    )
    sheet.oddFooter.left.text, sheet.oddFooter.right.text = "&A", "Page &P of &N"
    sheet.oddFooter.left.size = sheet.oddFooter.right.size = 9
