"""A model as sheets of native formulas, which work with nothing installed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from xlmodels.errors import InputError
from xlmodels.expression.worksheet import MOST_COMMENT
from xlmodels.model.intervals import checked_level
from xlmodels.model.model import Model
from xlmodels.native.lambdas import lambdas
from xlmodels.native.program import Program
from xlmodels.native.tables import Tables
from xlmodels.native.translate import results_of, translate
from xlmodels.sheets import text
from xlmodels.sheets.calculator import whatif
from xlmodels.sheets.calculator.layout import Entry, Layout
from xlmodels.sheets.calculator.page import Page
from xlmodels.sheets.calculator.previous import previous_layouts
from xlmodels.sheets.calculator.rules import (
    PARAMETERS_TOP,
    coefficients_top,
    write_parameters,
    write_rules,
)
from xlmodels.sheets.calculator.table import write_entries, write_table, write_without_model
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.naming import defined_name

_READY, _READY_FOR_EQUATION = 29, 4  # empty rows under the first ones
_WINDOW = 1000  # pixels of a paragraph, which must be read without scrolling
_TYPE = "Type inputs in the yellow cells. For more rows, select a whole row by its number and fill down."


def export(model: Model, name: str, rows: Any = None) -> bytes:
    """A workbook to send to others. It holds what the formulas need, and `rows`."""
    draft = Draft()
    add_calculator(draft, name, model, rows=rows)
    return draft.to_bytes()


def add_calculator(
    draft: Draft,
    name: str,
    model: Model,
    *,
    rows: Any = None,
    level: float = 0.95,
    previous: Path | None = None,
    equation: Model | None = None,
) -> None:
    """Add the Calculator, the what-if panel and the LAMBDAs of `model`, and a sheet for an `equation` kept beside it.

    What was typed into these sheets in the workbook `previous` stays where it is. A new Calculator starts with `rows`.
    """
    sheets = _Sheets(draft, name, checked_level(level), previous)
    sheets.add_model(model, rows)
    if equation:
        sheets.add_equation(equation)
    else:
        sheets.retire_equation()
    write_parameters(Page(draft, sheets.parameters.sheet), sheets.parameters)


def check_previous(path: Path, name: str) -> None:
    """Raise InputError, before any training, if what was typed in the study's sheets could not be carried over."""
    previous_layouts(path, name)


class _Sheets:
    def __init__(self, draft: Draft, name: str, level: float, previous: Path | None) -> None:
        self.draft, self.name, self.level = draft, name, level
        self.parameters = Tables(f"{name} Parameters", PARAMETERS_TOP)
        self.previous = previous_layouts(previous, name) if previous else {}

    def add_model(self, model: Model, rows: Any) -> None:
        first = whatif.typical(model)
        given = [first] if rows is None else list(zip(*model.bind(rows).cells, strict=True))
        calculator, table = self._page("Calculator", model, given, _READY)
        panel, base = self._page("What-if", model, [first], 0)
        for column, place, value in zip(model.columns, base.inputs, first, strict=True):
            if not column.blank:
                base.entries.setdefault((base.live[0], place), Entry(value))
        tried = whatif.sweeps(model)
        swept = whatif.curves_layout(model, tried, base, panel.sheet.title)

        coefficients = (
            Tables(f"{self.name} Rules", coefficients_top(model, 1)) if model.is_readable else None
        )
        program = translate(
            model,
            table.rows() + base.rows() + swept.rows(),
            self.level,
            self.parameters,
            coefficients,
        )
        if coefficients:
            write_rules(Page(self.draft, coefficients.sheet), 1, model, coefficients)
        curves = Page(self.draft, f"{self.name} Curves", typed=False)
        caveat, banded = _about_band(model, self.level)
        calling = self._add_lambdas(self.name, model, table, program)
        live = "Change the base case in the yellow cells. In the charts, dashes and pale bars are the bounds."
        follows = (
            "These rows draw the what-if charts. They follow the base case: type there, not here."
        )
        tables = [
            (
                calculator,
                table,
                [f"{model.target}: calculator", _TYPE + _about_contents(model), caveat, calling],
            ),
            (panel, base, [f"{model.target}: what if", live, caveat]),
            (curves, swept, [f"{model.target}: curves", follows]),
        ]
        start = 0
        for page, layout, lines in tables:
            self._write(page, layout, model, program, start, lines)
            start += len(layout.live)
        calculator.sheet.freeze_panes = f"A{table.header_row + 1}"
        _print_to(calculator, table.right, table.bottom)
        _print_to(curves, swept.right, swept.live[-1])
        bottom = whatif.add_charts(panel, base, curves, swept, model, tried, banded)
        _print_to(panel, max(base.right, panel.column_at(whatif.WIDTH - 1)), bottom)

    def add_equation(self, model: Model) -> None:
        page, table = self._page("Equation", model, [whatif.typical(model)], _READY_FOR_EQUATION)
        top = table.bottom + 2
        coefficients = Tables(page.sheet.title, coefficients_top(model, top))
        program = translate(model, table.rows(), self.level, self.parameters, coefficients)
        about = "A short equation that can be checked by hand, kept beside the main model. Type in the yellow cells."
        calling = self._add_lambdas(defined_name(self.name, "equation"), model, table, program)
        lines = [f"{model.target}: equation", about, _about_band(model, self.level)[0], calling]
        self._write(page, table, model, program, 0, lines)
        write_rules(page, top, model, coefficients)
        _print_to(
            page, max(table.right, len(coefficients.tables[0].columns), 12), max(page.grid.heights)
        )

    def retire_equation(self) -> None:
        """An earlier equation's sheet stays, for the sake of what was typed there."""
        if layout := self.previous.get(f"{self.name} Equation"):
            page = Page(self.draft, f"{self.name} Equation")
            page.put(
                1, 1, "The last training kept no equation beside the model.", page.look("heading")
            )
            write_without_model(page, layout)

    def _page(
        self, kind: str, model: Model, rows: Sequence[Sequence[Any]], ready: int
    ) -> tuple[Page, Layout]:
        page = Page(self.draft, f"{self.name} {kind}")
        if layout := self.previous.get(page.sheet.title):
            layout.arrange(model.columns, results_of(model))
        return page, layout or Layout.fresh(model.columns, results_of(model), rows, ready)

    def _write(
        self,
        page: Page,
        layout: Layout,
        model: Model,
        program: Program,
        first: int,
        lines: list[str],
    ) -> None:
        write_table(page, layout, model, program, first, self.level)
        typed = {row for row, place in layout.entries if place <= layout.right}
        rows = [row for row in range(1, layout.header_row - 2) if row not in typed]
        last = min(layout.right, page.column_at(_WINDOW))
        for row, words in zip(rows, lines, strict=False):
            page.say(row, 1, last, words, "title" if words is lines[0] else "paragraph")
        write_entries(page, layout)

    def _add_lambdas(self, name: str, model: Model, layout: Layout, program: Program) -> str:
        """Define the functions, and say how to call them.

        They take the inputs in the sheet's order, which stays as it is when the data's columns are moved about.
        """
        order = sorted(range(len(model.columns)), key=layout.inputs.__getitem__)
        inputs = ", ".join(
            text.with_unit(model.columns[at].name, model.columns[at].unit) for at in order
        )
        found = lambdas(name, model.inputs, order, program)
        for function, formula, result in found:
            comment = _about_function(model, result, self.level, inputs) if result else None
            defined = DefinedName(
                function, comment=comment, hidden=not result or None, attr_text=formula
            )
            self.draft.book.defined_names.add(defined)
        if not found:
            return "This model has too many inputs for a LAMBDA."
        call = f"{found[0].name}({', '.join(model.inputs[at] for at in order)})"
        return f"In Excel 365 or 2024, any cell can call {call}, and likewise {found[1].name} and {found[2].name}."


def _about_function(model: Model, result: str, level: float, inputs: str) -> str:
    """The comment that Excel shows beside a LAMBDA's name."""
    target, share = text.with_unit(model.target, model.unit), f"{level * 100:g}%"
    purpose = {
        "Prediction": f"Predicts {target}",
        "Lower": f"The lower end of the {share} interval of {target}",
        "Upper": f"The upper end of the {share} interval of {target}",
        "Check": "Names any input that is outside its tested range",
        "Characteristic": f"The value of {target} that {share} of tests exceed",
        "Rule": f"The number of the rule that gives {target}",
    }[result]
    return text.shorten(f"{purpose}. One value each for: {inputs}", MOST_COMMENT)


def _about_band(model: Model, level: float) -> tuple[str, bool]:
    """What the results mean, and whether there is an interval."""
    check = "Check names any input outside the tested range. An input far outside it, or unreadable, gives #N/A."
    if model.band is None:
        return f"This model has no error band, so its bounds show #N/A. {check}", False
    try:
        model.band.offsets(level)
    except InputError as error:
        return f"The bounds show #N/A. {error} {check}", False
    meaning = f"Lower to Upper is expected to hold {level * 100:g}% of test results."
    return " ".join(filter(None, [meaning, model.band.caveat(level), check])), True


def _about_contents(model: Model) -> str:
    if any(function.holds_tests for function in model.functions):
        return " Before you share this workbook: it holds training inputs, as the centres on its Parameters sheet."
    return ""


def _print_to(page: Page, column: int, row: int) -> None:
    page.sheet.print_area = f"A1:{get_column_letter(column)}{row}"
