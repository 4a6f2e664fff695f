"""A sheet of ours that holds formulas: its looks, its column widths and its paragraphs."""

from functools import cache
from itertools import count
from typing import Any

from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, OneCellAnchor
from openpyxl.drawing.xdr import XDRPositiveSize2D
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.utils.units import pixels_to_EMU

from xlmodels.sheets import text
from xlmodels.sheets.style import GREY, NAVY, ORANGE, PALE, STYLES, fit_to_page
from xlmodels.xlsx.draft import Draft

WIDTH = 13  # characters
_LOOKS: dict[str, dict[str, Any]] = STYLES | {
    "plain": {},
    "prediction": STYLES["body"] | {"font": Font(name="Calibri", size=10, bold=True)},
    "check": STYLES["body"] | {"font": Font(name="Calibri", size=10, color=ORANGE)},
    "rule": STYLES["body"] | {"font": Font(name="Calibri", size=10, color=NAVY)},
    "rule header": STYLES["caption"] | {"fill": PatternFill("solid", fgColor=PALE)},
    "paragraph": {"font": Font(name="Calibri", size=10, color=GREY)},
}


class Page:
    """`typed` says whether the inputs on it are the user's to change."""

    def __init__(self, draft: Draft, title: str, typed: bool = True) -> None:
        self.grid, self.typed = draft.grid(title), typed
        self.sheet, self.put = self.grid.sheet, self.grid.put
        self.sheet.sheet_view.showGridLines = False
        self.sheet.sheet_format.defaultColWidth = WIDTH
        self.sheet.page_setup.orientation = "landscape"
        fit_to_page(self.sheet)
        self.look = cache(self._look)
        self._widths: dict[int, float] = {}

    def widen(self, column: int, characters: float) -> None:
        self._widths[column] = self.sheet.column_dimensions[get_column_letter(column)].width = (
            characters
        )

    def invite(self, column: int, cells: str, number_format: str) -> None:
        """Colour input cells by a rule. A styled empty cell, once openpyxl has saved it, is 0 to IronCalc."""
        whole = self.sheet.column_dimensions[get_column_letter(column)]
        whole.alignment, whole.number_format = Alignment(horizontal="center"), number_format
        if self.typed:
            look = _LOOKS["input"]
            fill = PatternFill("solid", fgColor=look["fill"].fgColor, bgColor=look["fill"].fgColor)
            self.sheet.conditional_formatting.add(
                cells, FormulaRule(["TRUE"], fill=fill, border=look["border"])
            )

    def pixels(self, first: int, last: int) -> float:
        return 7 * sum(self._widths.get(column, WIDTH) for column in range(first, last + 1))

    def column_at(self, pixels: int) -> int:
        return next(column for column in count(1) if self.pixels(1, column) > pixels)

    def anchor(self, row: int, left: int, width: int, height: int) -> OneCellAnchor:
        """A place for a chart, in pixels from the left edge of `row`."""
        column = self.column_at(left)
        corner = AnchorMarker(column - 1, pixels_to_EMU(left - self.pixels(1, column - 1)), row - 1)
        return OneCellAnchor(corner, XDRPositiveSize2D(pixels_to_EMU(width), pixels_to_EMU(height)))

    def say(
        self, row: int, first: int, last: int, words: str, style: str, align: str = "left"
    ) -> None:
        """Wrap `words` across columns, and make the row tall enough."""
        for column in range(first, last + 1):
            self.put(
                row,
                column,
                words if column == first else None,
                self.look(style, align=align, wrap=True),
            )
        if last > first:
            self.sheet.merged_cells.add(
                f"{get_column_letter(first)}{row}:{get_column_letter(last)}{row}"
            )
        size = _LOOKS[style]["font"].sz
        height = text.lines(words, size, self.pixels(first, last) - 8) * size * 1.3 + 4
        self.grid.heights[row] = max(self.grid.heights.get(row, 0), round(height, 1))

    def _look(
        self, style: str, number_format: str = "General", align: str = "", wrap: bool = False
    ) -> int:
        alignment = {"horizontal": align, "vertical": "center", "wrap_text": wrap} if align else {}
        return self.grid.look(_LOOKS[style], number_format, **alignment)
