"""A calculator: a header row of inputs and results, and under it rows of live formulas that fill down."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from xlmodels.errors import InputError
from xlmodels.expression.worksheet import MOST_CHARACTERS, NOT_AVAILABLE, printable
from xlmodels.model.inputs import Input
from xlmodels.model.model import Model
from xlmodels.native.inputs import as_typed, levels_of
from xlmodels.native.program import Program, resolved
from xlmodels.sheets import text
from xlmodels.sheets.calculator.layout import NOTES, Entry, Layout
from xlmodels.sheets.calculator.page import WIDTH, Page

_ROW = "\0"


def write_table(
    page: Page, layout: Layout, model: Model, program: Program, first: int, level: float
) -> None:
    """The layout's live rows are the program's rows from `first` on."""
    steps = [number for number, step in program.steps.items() if not step.members]
    start = layout.free(len(steps) + 1) + 1
    places = dict(enumerate(layout.inputs)) | {
        number: place for place, number in enumerate(steps, start)
    }

    def address(number: int) -> str:
        if number not in places:
            members = program.steps[number].members
            return f"{address(members[0])}:{address(members[-1])}"
        return f"${get_column_letter(places[number])}{_ROW}"

    def fill(place: int, formula: str, values: Sequence[object], look: int) -> None:
        formula = resolved(formula, address)
        if len(formula.replace(_ROW, "1048576")) >= MOST_CHARACTERS:
            raise InputError(
                f"This {model.learner} model needs a longer formula than Excel allows. Use fewer inputs."
            )
        for row, value in zip(layout.live, values[first:], strict=False):
            page.put(
                row, place, None if row in unknown else value, look, formula.replace(_ROW, str(row))
            )

    unknown = {
        row
        for row in layout.live
        if any(cell.formula and cell.value is None for cell in layout.typed(row))
    }
    _write_headers(page, layout, model, level)
    for count, number in enumerate(steps, 1):
        step = program.steps[number]
        page.put(
            layout.header_row,
            places[number],
            f"Step {count}: {step.title}",
            page.look("note", align="left"),
        )
        fill(places[number], *step.term, page.look("note"))
    page.sheet.column_dimensions.group(*map(get_column_letter, (start, places[steps[-1]])))

    # Results that were filled down without their steps must not show a number.
    incomplete = f"IF(COUNTA({address(steps[0])}:{address(steps[-1])})<{len(steps)}"
    digits = text.digits(float(np.median(np.abs(model.fitted(model.background)))))
    looks = {
        "Prediction": page.look("prediction", digits, "center"),
        "Check": page.look("check", align="left"),
        "Rule": page.look("body", align="center"),
    }
    for title, term in program.results.items():
        instead = (
            '"Fill the whole row down, with the grey steps on the right"'
            if title == "Check"
            else "NA()"
        )
        look = looks.get(title, page.look("body", digits, "center"))
        fill(layout.results[title], f"{incomplete},{instead},{term.text})", term.values, look)

    for column, place in zip(model.columns, layout.inputs, strict=True):
        cells = f"{get_column_letter(place)}{layout.live[0]}:{get_column_letter(place)}{layout.live[-1]}"
        page.sheet.add_data_validation(_validation(column, program, cells))
        page.invite(place, cells, _typing_format(column))
    for row, place in product(layout.live, layout.headers.keys() - set(layout.inputs)):
        page.put(row, place, None, page.look("body"))


def write_entries(page: Page, layout: Layout) -> None:
    """What the user typed. It is written last, and so wins over anything of ours."""
    live = set(layout.live)
    for (row, place), entry in layout.entries.items():
        if row in live and place in layout.inputs:
            look = page.look("body", _kept_format(page, place, entry), "center")
        elif row in live and place in layout.results.values():
            look = page.look("input", entry.number_format, "center")  # typed over a formula
        else:
            look = page.look(
                "body" if row in live and place in layout.headers else "plain", entry.number_format
            )
        stale = (
            entry.formula and place not in layout.inputs
        )  # it may have read the old model's results
        page.put(row, place, None if stale else entry.value, look, entry.formula, entry.array)
    for address, comment in layout.comments.items():
        page.sheet[address].comment = comment


def _kept_format(page: Page, place: int, entry: Entry) -> str:
    """Plain text takes its column's format, so that the cell behaves like the empty ones when it is typed over."""
    plain = entry.number_format == "General" and isinstance(entry.value, str) and not entry.formula
    return (
        page.sheet.column_dimensions[get_column_letter(place)].number_format
        if plain
        else entry.number_format
    )


def write_without_model(page: Page, layout: Layout) -> None:
    """The headers and what was typed, with #N/A for every result."""
    for place, header in [
        *layout.headers.items(),
        *((place, title) for title, place in layout.results.items()),
    ]:
        page.say(layout.header_row, place, place, header, "header", "center")
    for row, place in product(layout.live, layout.results.values()):
        page.put(row, place, NOT_AVAILABLE, page.look("body"), "NA()")
    write_entries(page, layout)


def _write_headers(page: Page, layout: Layout, model: Model, level: float) -> None:
    """Each header, with its unit and its range above it."""
    share = f"{level * 100:g}%"
    about = {
        "Lower": f"{share} interval",
        "Upper": f"{share} interval",
        "Characteristic": f"{share} exceed it",
    }
    headers = {
        place: ("", "" if name == NOTES else "not an input", name)
        for place, name in layout.headers.items()
    }
    for title, place in layout.results.items():
        headers[place] = (
            about.get(title, ""),
            "" if title in ("Check", "Rule") else model.unit,
            title,
        )
    for column, place in zip(model.columns, layout.inputs, strict=True):
        tested = (
            f"{len(column.levels)} levels"
            if column.levels
            else f"{column.low:.4g} to {column.high:.4g}"
        )
        headers[place] = (tested + ", or blank" * column.blank, column.unit, column.name)
        longest = max(text.width(words, 10) for words in [*column.levels, *column.name.split(), ""])
        page.widen(place, min(max(WIDTH, longest / 7 + 3), 30))
    page.widen(layout.results["Check"], 50)
    for place, lines in headers.items():
        for row, words in enumerate(lines, layout.header_row - 2):
            if row > 0 and words:
                page.say(
                    row,
                    place,
                    place,
                    words,
                    "header" if row == layout.header_row else "note",
                    "center",
                )


def _typing_format(column: Input) -> str:
    """Text, where Excel would turn a level such as 1/2 or 10% into a date or a number, even from the drop-down."""
    texts = [level for level in column.levels if isinstance(as_typed(level), str)]
    return "@" if any(level[:1] in "0123456789+-=." for level in texts) else "General"


def _validation(column: Input, program: Program, cells: str) -> DataValidation:
    """A drop-down, or a warning for a number that would be refused. Rows that are filled down take it along."""
    if column.levels:
        check = DataValidation(
            "list", formula1=levels_of(column, program.tables)[0], error="Pick one from the list."
        )
    else:
        limits = f"{column.tested} {column.unit}".strip()
        error = printable(
            f"Tested: {limits}. This value is far outside, and gives no prediction. Check its unit."
        )
        check = DataValidation(
            "decimal", formula1=repr(column.least), formula2=repr(column.most), error=error[:225]
        )
    check.errorStyle, check.allow_blank, check.showErrorMessage = "warning", True, True
    check.add(cells)
    return check
