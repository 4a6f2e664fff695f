"""A study's results as sheets: `<name> Report` to read and print, `<name> Rows`, and the numbers behind them."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import pandas as pd
from openpyxl.drawing.image import Image
from openpyxl.utils import absolute_coordinate, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.formula.naming import defined_name
from xlmodels.model.equations import leaves
from xlmodels.report import text
from xlmodels.report.charts import chart
from xlmodels.report.columns import Column, columns_of
from xlmodels.report.contents import SECTIONS, TABLES
from xlmodels.report.draft import Draft
from xlmodels.report.figures import figures_of, readable_models
from xlmodels.report.heat_map import write_heat_map
from xlmodels.report.listing import HEADER_ROW, Listing
from xlmodels.report.page import EDGES, GRID, HEIGHT, ROW, WIDTH, Entry, Line, Page, paragraph, table_lines
from xlmodels.report.spec import Figure, HeatMap
from xlmodels.study.results import Results

MOST_LISTED = 40  # rows of a table that can grow with the data
_SUMMARY_SPANS, _SCATTER_COLUMN, _OPENING_ROWS = (3, 1), 5, 25


def add_report(draft: Draft, name: str, results: Results) -> None:
    """Add the study's sheets and defined names to `draft`."""
    report = _Report(draft, name, results)
    report.opening()
    for title, keys in SECTIONS.items():
        report.section(title, keys)
    report.words("Methods", "methods", results.methods, "text")
    report.listings()


class _Report:
    def __init__(self, draft: Draft, name: str, results: Results) -> None:
        self.book, self.name, self.results = draft.book, name, results
        self.page, self.rows = Page(self._sheet("Report")), Listing(self._sheet("Rows"))
        self.details = Listing(self._sheet("Details"))
        self.figures = {f"{key}_figure": figure for key, figure in figures_of(results).items()}
        if results.settings.recipe == "standard":
            self.figures.pop("simple_tree_figure", None)  # it would take longer than all the rest of the report
        self.tables = dict(results.tables)
        for prefix, model in readable_models(results).items():
            rules = [(at, leaf.condition, leaf.equation, leaf.rows) for at, leaf in enumerate(leaves(model), 1)]
            self.tables[f"{prefix}equations"] = pd.DataFrame(rules, columns=["Rule", "Condition", "Equation", "Rows"])
        self.numbers = {"Table": count(1), "Figure": count(1)}
        self.heading: list[Line] = []

    def opening(self) -> None:
        """The first page. It always takes the same rows, so the leaderboard after it keeps its address."""
        results, page = self.results, self.page
        model, data = results.model, results.dataset
        about = [data.source, f"{len(data.y):,} tests", f"{len(model.inputs)} inputs", f"{model.learner} model"]
        title = f"{self.name}: prediction of {text.with_unit(model.target, model.unit)}"
        page.write([paragraph(title, "title"), paragraph("  ·  ".join(filter(None, about)), "note")])
        page.skip()
        self.words("Verdict", "verdict", "\n".join(results.verdict), "verdict")
        cautions = "\n".join(f"•  {caution}" for caution in results.cautions)
        self.words("Cautions", "cautions", cautions or "None.", "caution" if cautions else "text")

        scatter, span = self.figures["predicted_observed_figure"], sum(_SUMMARY_SPANS)
        (title, note), rest = TABLES["summary"], len(GRID) - _SCATTER_COLUMN
        captions = self._caption("Table", title), self._caption("Figure", scatter.title)
        head = [
            [Entry(left, style, _SCATTER_COLUMN), Entry(right, style, rest)]
            for left, right, style in ((*captions, "caption"), (note, scatter.note, "note"))
        ]
        page.keep(head, ROW * _OPENING_ROWS)
        page.write(head)
        top, summary = page.row, results.tables["summary"]
        self._define("summary", page.sheet, page.write(table_lines(self._summary(summary), _SUMMARY_SPANS)))
        for row, figure in enumerate(summary["Figure"], top + 1):
            self._define(_slug(figure), page.sheet, CellRange(None, span, row, span, row))
        page.skip(top + _OPENING_ROWS + 1 - page.row)
        left = EDGES[_SCATTER_COLUMN]
        self._chart(scatter, 0, captions[1], left, top, WIDTH - left, _OPENING_ROWS)

    def words(self, title: str, key: str, words: str, style: str) -> None:
        lines = [paragraph(title, "heading"), paragraph(words, style)]
        self.page.keep(lines)
        top = self.page.write(lines).min_row + 1
        self._define(key, self.page.sheet, CellRange(None, 1, top, 1, top))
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
                    self._table("", subject, "", table)

    def listings(self) -> None:
        level = f"{self.results.settings.level * 100:g}%"
        caption = f"Held-out predictions and their {level} intervals. Row is the row number in the data."
        self._list(self.rows, "rows", caption, self.tables["rows"])
        self.rows.sheet.auto_filter.ref = self.book.defined_names[defined_name(self.name, "rows")].value.split("!")[-1]
        self.rows.sheet.print_title_rows = f"{HEADER_ROW}:{HEADER_ROW}"
        for key, caption in (("shap", "SHAP values"), ("dependence", "Partial dependence")):
            if key in self.tables:
                self._list(self.details, key, caption, self.tables[key])

    def _table(self, key: str, title: str, note: str, table: pd.DataFrame) -> None:
        caption = self._caption("Table", title)
        if table.empty:
            self._head(caption, "There are none.", [])
            self.page.skip()
            return
        if (key in ("", "outliers") and len(table) > MOST_LISTED) or table.shape[1] > len(GRID):
            note += f" This is the start of {len(table):,} rows, which are all on {self.details.sheet.title}."
            self._list(self.details, key, caption, table)
            key, table = "", table.iloc[:MOST_LISTED, : len(GRID)]
        # However long a model's name, the leaderboard's numbers stay in the same columns.
        spans = [1] * (table.shape[1] - 1) + [len(GRID) + 1 - table.shape[1]] if key == "leaderboard" else ()
        lines = table_lines(columns_of(table, self.results.model.unit if key else ""), spans)
        self._head(caption, note.strip(), lines if len(lines) <= 16 and "equations" not in key else lines[:3])
        self._define(key, self.page.sheet, self.page.write(lines))
        self.page.skip()

    def _figure(self, figure: Figure) -> None:
        caption, page = self._caption("Figure", figure.title), self.page
        if isinstance(heat := figure.panels[0], HeatMap):
            sheet = self._sheet("Correlation")
            self._define(figure.key, sheet, write_heat_map(sheet, heat, caption, figure.note))
            self._head(caption, f"The heat map is on the sheet {sheet.title}.", [])
        else:
            width = WIDTH // figure.across
            rows = math.ceil(width * figure.aspect / ROW)
            self._head(caption, figure.note, [], min(ROW * rows * figure.rows, HEIGHT - 5 * ROW))
            for place in range(len(figure.panels)):
                if place % figure.across == 0:
                    page.keep([], ROW * rows)
                    page.skip(rows)
                self._chart(figure, place, caption, place % figure.across * width, page.row - rows, width, rows)
        page.skip()

    def _chart(self, figure: Figure, place: int, caption: str, left: int, top: int, width: int, rows: int) -> None:
        panel, anchor = figure.panels[place], self.page.anchor(left, top, width, rows)
        if figure.native and not isinstance(panel, HeatMap):
            self.page.sheet.add_chart(chart(panel, self.details, caption, width, rows * ROW), anchor)
        else:
            from xlmodels.report.pictures import pictures

            fitted = replace(figure, aspect=rows * ROW / width)
            self.page.sheet.add_image(_Picture(io.BytesIO(pictures(fitted, ["png"], dpi=200)["png"])), anchor)

    def _head(self, caption: str, note: str, lines: Sequence[Line], more: int = 0) -> None:
        """A caption, under the section's heading if it is the first, on the same page as `lines` and `more` pixels."""
        head = [*self.heading, paragraph(caption, "caption"), *([paragraph(note, "note")] if note else [])]
        self.page.keep([*head, *lines], more)
        self.page.write(head)
        self.heading = []

    def _summary(self, table: pd.DataFrame) -> list[Column]:
        names, values, formats = [], [], []
        for name, value, kind in table[["Figure", "Value", "Kind"]].itertuples(index=False):
            names.append(text.with_unit(name, self.results.model.unit if kind == "target" else ""))
            values.append(value)
            formats.append({"number": text.RATIO, "share": text.SHARE, "count": "#,##0"}.get(kind, text.digits(value)))
        return [Column("Figure", names, ["General"] * len(names)), Column("Value", values, formats)]

    def _list(self, listing: Listing, key: str, caption: str, table: pd.DataFrame) -> None:
        cells = listing.add(caption, columns_of(table, self.results.model.unit))
        first, last = cells[0], cells[-1]
        self._define(key, listing.sheet, CellRange(None, first.min_col, HEADER_ROW, last.max_col, last.max_row))

    def _caption(self, kind: str, title: str) -> str:
        return f"{kind} {next(self.numbers[kind])}. {title}"

    def _sheet(self, suffix: str) -> Worksheet:
        return self.book.create_sheet(f"{self.name} {suffix}")

    def _define(self, key: str, sheet: Worksheet, cells: CellRange) -> None:
        if key:
            address = f"{quote_sheetname(sheet.title)}!{absolute_coordinate(cells.coord)}"
            self.book.defined_names.add(DefinedName(defined_name(self.name, key), attr_text=address))


class _Picture(Image):
    """openpyxl closes a picture's buffer on saving, which would let a draft be saved only once."""

    def _data(self) -> bytes:
        return self.ref.getvalue()


def _slug(figure: str) -> str:
    """A key figure's name: "Within ±20%" gives within_20, and "R²" gives r2."""
    return "_".join(re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKC", figure).lower()))
