"""Reading back a calculator sheet before it is replaced, to tell what the user typed from what we wrote."""

import datetime
import re
import warnings
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.formula import ArrayFormula

from xlmodels.data.cells import sheet_names
from xlmodels.errors import InputError
from xlmodels.formula.syntax import Error
from xlmodels.formula.translate import RESULTS
from xlmodels.report.calculator_layout import Entry, Layout
from xlmodels.report.calculator_rules import RULES
from xlmodels.report.style import GREY, NAVY

_RESULT = re.compile(r'=IF\(COUNTA\([^()]*\)<\d+,(NA\(\)|"Fill )')
_STEP = re.compile(r"Step \d+: ")
_Cells = dict[tuple[int, int], Any]


def previous_layouts(path: Path | None, sheets: Collection[str]) -> dict[str, Layout]:
    """The layout and the typed cells of each of `sheets` that the workbook has."""
    present = {title.lower(): title for title in sheet_names(path)} if path else {}
    titles = {sheet: present[sheet.lower()] for sheet in sheets if sheet.lower() in present}
    if not path or not titles:
        return {}
    formulas = _read(path, titles, data_only=False)
    layouts = {sheet: _layout(titles[sheet], cells) for sheet, cells in formulas.items()}
    worked = {sheet: titles[sheet] for sheet in titles if any(e.formula for e in layouts[sheet].entries.values())}
    for sheet, values in _read(path, worked, data_only=True).items() if worked else ():
        entries = layouts[sheet].entries
        for place, entry in entries.items():
            if entry.formula and place in values:
                entries[place] = Entry(_entry(values[place]).value, entry.formula, entry.array, entry.number_format)
    return layouts


def _read(path: Path, titles: dict[str, str], data_only: bool) -> dict[str, _Cells]:
    found = {}
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of parts that openpyxl would not save
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=data_only, keep_links=False)) as book,
        ):
            for sheet, title in titles.items():
                book[title].reset_dimensions()
                cells = (cell for row in book[title].iter_rows() for cell in row if cell.value is not None)
                found[sheet] = {(cell.row, cell.column): cell for cell in cells}
    except Exception as error:  # openpyxl has no exception of its own
        raise InputError(
            f"Cannot read what was typed in '{next(iter(titles.values()))}' ({error}), so it was not replaced. "
            "Save the workbook as an ordinary .xlsx, or rename that sheet, and train again."
        ) from error
    return found


def _layout(title: str, cells: _Cells) -> Layout:
    layout = _header(title, cells)
    steps = {place for place, header in layout.headers.items() if _STEP.match(header)}
    layout.headers = {place: header for place, header in layout.headers.items() if place not in steps}
    rules = [row for (row, _), cell in cells.items() if cell.value == RULES and _in_our_ink(cell)]
    for (row, place), cell in cells.items():
        formula = cell.value if cell.data_type == "f" and isinstance(cell.value, str) else ""
        in_table = layout.header_row < row and not (rules and row >= rules[0])
        if _RESULT.match(formula):
            layout.live.append(row)
        elif row == layout.header_row and (
            cell.data_type == "s" and place in {*layout.headers, *layout.results.values(), *steps}
        ):
            continue
        elif not (place in steps and formula.startswith("=IF(")) and (in_table or not _in_our_ink(cell)):
            layout.entries[row, place] = _entry(cell)
    return layout


def _header(title: str, cells: _Cells) -> Layout:
    """The first row that names the results. An input may share a result's name, and then stands to its left."""
    texts = {place: cell.value for place, cell in cells.items() if cell.data_type == "s"}
    for row in sorted({row for (row, _), text in texts.items() if text == RESULTS[0]}):
        headers = {place: text for (at, place), text in texts.items() if at == row}
        results = {text: place for place, text in headers.items() if text in RESULTS}
        if all(result in results for result in RESULTS[:4]):
            results = {text: place for text, place in results.items() if place >= results[RESULTS[0]]}
            return Layout(row, {at: text for at, text in headers.items() if at not in results.values()}, results)
    raise InputError(
        f"The sheet '{title}' has lost its headers Prediction, Lower, Upper and Check, so what was typed there cannot "
        "be carried over. Put them back, or rename the sheet to keep it as it is, and train again."
    )


def _in_our_ink(cell: Any) -> bool:
    """Titles, notes and rules are written in colours that a cell does not get by being typed into."""
    return str(getattr(cell.font.color, "rgb", "")).endswith((GREY, NAVY))


def _entry(cell: Any) -> Entry:
    value = cell.value
    if isinstance(value, ArrayFormula):
        return Entry(None, value.text[1:], value.ref, cell.number_format)
    if cell.data_type == "f":
        if not isinstance(value, str):
            raise InputError(f"'{cell.parent.title}'!{cell.coordinate} is a data table. Move it to a sheet of yours.")
        return Entry(None, value[1:], "", cell.number_format)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        value = to_excel(value, cell.parent.parent.epoch)
    return Entry(Error(value) if cell.data_type == "e" else value, number_format=cell.number_format)
