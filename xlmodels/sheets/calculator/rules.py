"""The tables that the formulas read: a readable model's rules, and every model's parameters."""

from xlmodels.model.model import Model
from xlmodels.native.tables import Tables
from xlmodels.sheets.calculator.page import Page

RULES = "Rules and equations"
PARAMETERS_TOP = 5
_CONDITION, _EQUATION, _LAST = 3, 6, 12  # columns


def coefficients_top(model: Model, top: int) -> int:
    """The first row of coefficients, when the rules are written from row `top`."""
    return top + len(model.rules.intercepts) + 7


def write_rules(page: Page, top: int, model: Model, coefficients: Tables) -> None:
    """The rules in words, the coefficients that the formulas use, and the equations in LaTeX."""
    rules, power = model.printed_rules, model.rules.link.power
    page.put(top, 1, RULES, page.look("heading"))
    note = "Exactly one rule applies to a row. [k is A] counts as 1 where it holds, and as 0 elsewhere."
    page.say(top + 1, 1, _LAST, note, "paragraph")
    spans = [(1, 1), (2, 2), (_CONDITION, _EQUATION - 1), (_EQUATION, _LAST)]
    lines = [
        (str(at), str(leaf.rows or ""), leaf.condition, leaf.equation)
        for at, leaf in enumerate(rules, 1)
    ]
    for row, line in enumerate([("Rule", "Rows", "Condition", "Equation"), *lines], top + 2):
        for (first, last), words in zip(spans, line, strict=True):
            page.say(row, first, last, words, "rule" if row > top + 2 else "rule header")

    (table,) = coefficients.tables
    summed = (
        model.target
        if power == 1
        else f"ln({model.target})"
        if power == 0
        else f"({model.target})^{power:g}"
    )
    page.put(coefficients.top - 3, 1, table.title, page.look("heading"))
    note = f"The formulas read these unrounded numbers. The intercept, plus each coefficient times its term, is {summed}."
    page.say(coefficients.top - 2, 1, _LAST, note, "paragraph")
    for place, (header, column) in enumerate(zip(table.headers, table.columns, strict=True), 1):
        page.say(coefficients.top - 1, place, place, header, "rule header", "center")
        for row, value in enumerate(column, coefficients.top):
            page.put(row, place, value, page.look("rule", align="center"))

    top = coefficients.top + len(rules) + 1
    page.put(top, 1, "LaTeX", page.look("heading"))
    for at, leaf in enumerate(rules, 1):
        page.put(top + at, 1, at, page.look("rule", align="left"))
        page.say(top + at, 2, _LAST, leaf.latex, "rule")


def write_parameters(page: Page, tables: Tables) -> None:
    page.put(1, 1, "Parameters", page.look("title"))
    page.put(
        2,
        1,
        "The formulas read these numbers. Changing one changes the results.",
        page.look("paragraph"),
    )
    for table in tables.tables:
        page.put(tables.top - 2, table.left, table.title, page.look("caption"))
        for place, (header, column) in enumerate(
            zip(table.headers, table.columns, strict=True), table.left
        ):
            page.say(tables.top - 1, place, place, header, "header", "center")
            for row, value in enumerate(column, tables.top):
                page.put(row, place, value)
    page.grid.heights[tables.top - 1] = (
        60  # the row is frozen, so a long header must not fill the window
    )
    page.sheet.sheet_view.showGridLines, page.sheet.freeze_panes = True, f"A{tables.top}"
    page.sheet.sheet_properties.pageSetUpPr.fitToPage = False
