"""A study's results as sheets: `<name> Report` to read and print, `<name> Rows`, and the numbers behind them."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd
from openpyxl.drawing.image import Image
from openpyxl.utils import absolute_coordinate, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.model.model import Model
from xlmodels.sheets import text
from xlmodels.sheets.columns import columns_of, summary_columns
from xlmodels.sheets.figures.charts import chart, numbers_of
from xlmodels.sheets.figures.gallery import figures_of, readable_models
from xlmodels.sheets.figures.panels import Figure, HeatMap, Panel
from xlmodels.sheets.report.contents import AUDIT, SECTIONS, TABLES
from xlmodels.sheets.report.heat_map import write_heat_map
from xlmodels.sheets.report.listing import Listing
from xlmodels.sheets.report.page import (
    EDGES,
    GRID,
    HEIGHT,
    ROW,
    WIDTH,
    Entry,
    Line,
    Page,
    height_of,
    paragraph,
    room_of,
    table_lines,
)
from xlmodels.study.findings import Findings
from xlmodels.xlsx.draft import Draft, SheetWriter
from xlmodels.xlsx.naming import defined_name

MOST_OUTLIERS = 40
_NO_CAUTION = "None arose from the data or the validation."
_ROOM = HEIGHT - 5 * ROW  # on a page, under a caption
# However long their text, these tables keep their columns.
_SPANS = {"summary": (1, 1, 3), "leaderboard": (*[1] * 10, 2), "equations": (1, 3, 7, 1)}
_OPENING_ROWS, _OPENING_HEIGHT = 16, 500  # of the key figures and the scatter beside them


def add_report(draft: Draft, name: str, results: Findings) -> None:
    """Add the study's sheets and defined names to `draft`."""
    report = _Report(draft, name, results)
    report.verdict()
    report.key_figures()
    for title, keys in SECTIONS.items():
        report.section(title, keys)
    report.words("Methods", [paragraph(results.methods, "text")])
    report.listings()


class _Report:
    """The verdict and the key figures always take the same rows, so they and the leaderboard keep their addresses."""

    def __init__(self, draft: Draft, name: str, results: Findings) -> None:
        self.draft, self.name, self.results = draft, name, results
        self.page = Page(self._grid("Report"))
        self.rows = Listing(self._grid("Rows"), captions=False)
        self.details = Listing(self._grid("Details"), captions=True)
        self.figures = {f"{key}_figure": figure for key, figure in figures_of(results).items()}
        if results.settings.recipe == "standard":
            self.figures.pop(
                "simple_tree_figure", None
            )  # matplotlib would take longer than all the rest
        self.tables = dict(results.tables)
        for prefix, model in readable_models(results).items():
            self.tables[f"{prefix}equations"] = _equations(model)
        self.numbers = {"Table": count(1), "Figure": count(1)}
        self.heading: list[Line] = []

    def verdict(self) -> None:
        results, model, data = self.results, self.results.model, self.results.dataset
        about = [
            data.source,
            f"{len(data.y):,} tests",
            f"{len(model.inputs)} inputs",
            f"{model.learner} model",
        ]
        about.append(f"{results.settings.level * 100:g}% intervals")
        title = f"{self.name}: prediction of {text.with_unit(model.target, model.unit)}"
        self.page.write(
            [paragraph(title, "title"), paragraph("  ·  ".join(filter(None, about)), "note")]
        )
        self.page.skip()
        headline, findings = "".join(results.verdict[:1]), results.verdict[1:]
        self.words(
            "Verdict", [paragraph(headline, "verdict"), paragraph(_bullets(findings), "finding")]
        )
        cautions = _bullets(results.cautions)
        self.words(
            "Cautions",
            [paragraph(cautions, "caution") if cautions else paragraph(_NO_CAUTION, "text")],
        )

    def key_figures(self) -> None:
        """The summary, and beside it predicted against observed."""
        page, summary, scatter = (
            self.page,
            self.tables["summary"],
            self.figures["predicted_observed_figure"],
        )
        (title, note), span = TABLES["summary"], sum(_SPANS["summary"])
        captions = self._caption("Table", title), self._caption("Figure", scatter.title)
        head = [
            [Entry(left, style, span), Entry(right, style, len(GRID) - span)]
            for left, right, style in ((*captions, "caption"), (note, scatter.note, "note"))
        ]
        page.keep(head, _OPENING_HEIGHT)
        page.write(head)
        lines = table_lines(summary_columns(summary, self.results.model.unit), _SPANS["summary"])
        self._define("summary", page.sheet, cells := page.write(lines))
        for row, figure in enumerate(summary["Figure"], cells.min_row + 1):
            self._define(
                "tests" if figure == "Rows" else _slug(figure), page.sheet, CellRange(f"B{row}")
            )
        spare = max(_OPENING_ROWS - len(lines), 1)
        page.skip(spare, max(math.ceil((_OPENING_HEIGHT - height_of(lines)) / spare), 4))
        width = WIDTH - EDGES[span]
        drawn = self._chart(scatter.panels[0], captions[1], width, _OPENING_HEIGHT)
        page.sheet.add_chart(drawn, page.anchor(EDGES[span], width, page.row - cells.min_row))
        page.skip()

    def words(self, title: str, lines: Sequence[Line]) -> None:
        heading = [paragraph(title, "heading")]
        self.page.keep([*heading, *lines])
        self.page.write(heading)
        self._define(
            title.lower(), self.page.sheet, CellRange(f"A{self.page.write(lines).min_row}")
        )
        self.page.skip()

    def section(self, title: str, keys: Sequence[str]) -> None:
        self.heading = [paragraph(title, "heading")]
        for key in keys:
            if key in self.figures:
                self._figure(self.figures[key])
            elif key in self.tables:
                self._table(key, *TABLES[key], self.tables[key])
            elif key == "audit":
                for subject, table in self.results.dataset.audit.items():
                    self._table("", subject, AUDIT.get(subject, ""), table)

    def listings(self) -> None:
        self.rows.sheet.auto_filter.ref = self._list(
            self.rows, "rows", "", self.tables["rows"]
        ).coord
        self.rows.sheet.print_title_rows = "1:1"
        for key, caption in (("shap", "SHAP values"), ("dependence", "Partial dependence")):
            if key in self.tables:
                self._list(self.details, key, caption, self.tables[key])

    def _table(self, key: str, title: str, note: str, table: pd.DataFrame) -> None:
        caption = self._caption("Table", title)
        if table.empty:
            self._head(caption, "There are none.", [])
            self.page.skip()
            return
        if key == "outliers" and len(table) > MOST_OUTLIERS:
            note += f" These are the first of {len(table):,}, which are all on the sheet {self.details.sheet.title}."
            self._list(self.details, key, caption, table)
            key, table = "", table[:MOST_OUTLIERS]
        lines = table_lines(
            columns_of(table, self.results.model.unit), _SPANS.get(key.removeprefix("simple_"), ())
        )
        self._head(caption, note, lines if height_of(lines) < _ROOM else lines[:3])
        self._define(key, self.page.sheet, self.page.write(lines))
        self.page.skip()

    def _figure(self, figure: Figure) -> None:
        caption, width = self._caption("Figure", figure.title), WIDTH // figure.across
        rows = math.ceil(width * figure.aspect / ROW)
        if isinstance(heat := figure.panels[0], HeatMap):
            grid = self._grid("Correlation")
            self._define(figure.key, grid.sheet, write_heat_map(grid, heat, caption, figure.note))
            self._head(caption, f"The heat map is on the sheet {grid.sheet.title}.", [])
        elif figure.native:
            self._head(caption, figure.note, [], min(ROW * rows * figure.rows, _ROOM))
            for place, panel in enumerate(figure.panels):
                if place % figure.across == 0:
                    self.page.keep([], ROW * rows)
                    self.page.skip(rows)
                anchor = self.page.anchor(place % figure.across * width, width, rows)
                self.page.sheet.add_chart(self._chart(panel, caption, width, rows * ROW), anchor)
        else:
            from xlmodels.sheets.figures.pictures import pictures

            self._head(caption, figure.note, [], ROW * rows)
            self.page.skip(rows)
            content = pictures(replace(figure, aspect=rows * ROW / width), ["png"], dpi=220)["png"]
            picture = _Picture(io.BytesIO(content))
            # Columns are as wide as the workbook's own font makes them, so a picture tied to two would be distorted.
            picture.width, picture.height = width, rows * ROW
            self.page.sheet.add_image(picture, f"A{self.page.row - rows}")
        self.page.skip()

    def _chart(self, panel: Panel, caption: str, width: int, height: int) -> Any:
        """Its numbers go on the Details sheet, under `caption`."""
        assert not isinstance(panel, HeatMap), "a heat map is cells"
        cells = self.details.add(
            numbers_of(panel), f"{caption}: {panel.title}" if panel.title else caption
        )
        return chart(panel, cells, width, height)

    def _head(self, caption: str, note: str, lines: Sequence[Line], more: int = 0) -> None:
        """A caption, under the section's heading if it is the first, on the same page as `lines` and `more` pixels."""
        head = [
            *self.heading,
            paragraph(caption, "caption"),
            *([paragraph(note, "note")] if note else []),
        ]
        self.page.keep([*head, *lines], more)
        self.page.write(head)
        self.heading = []

    def _list(self, listing: Listing, key: str, caption: str, table: pd.DataFrame) -> CellRange:
        columns = listing.add(columns_of(table, self.results.model.unit), caption)
        cells = CellRange(
            None, columns[0].min_col, listing.header_row, columns[-1].max_col, columns[-1].max_row
        )
        self._define(key, listing.sheet, cells)
        return cells

    def _caption(self, kind: str, title: str) -> str:
        return f"{kind} {next(self.numbers[kind])}. {title}"

    def _grid(self, suffix: str) -> SheetWriter:
        return self.draft.grid(f"{self.name} {suffix}")

    def _define(self, key: str, sheet: Worksheet, cells: CellRange) -> None:
        if key:
            address = f"{quote_sheetname(sheet.title)}!{absolute_coordinate(cells.coord)}"
            self.draft.book.defined_names.add(
                DefinedName(defined_name(self.name, key), attr_text=address)
            )


class _Picture(Image):
    """openpyxl closes a picture's buffer on saving, which would let a draft be saved only once."""

    def _data(self) -> bytes:
        return self.ref.getvalue()


def _equations(model: Model) -> pd.DataFrame:
    spans = _SPANS["equations"]
    room = room_of(sum(spans[:2]), spans[2])
    rules = []
    for number, leaf in enumerate(model.printed_rules, 1):
        equation = text.wrap_equation(leaf.equation, lambda line: text.width(line, 10) < room)
        rules.append((number, leaf.condition.replace(" and ", "\nand "), equation, leaf.rows))
    return pd.DataFrame(rules, columns=["Rule", "Condition", "Equation", "Rows"])


def _bullets(sentences: Sequence[str]) -> str:
    return "\n".join(f"•  {sentence}" for sentence in sentences)


def _slug(figure: str) -> str:
    """A key figure's name: "Within ±20%" gives within_20, and "R²" gives r2."""
    return "_".join(re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKC", figure).lower()))
