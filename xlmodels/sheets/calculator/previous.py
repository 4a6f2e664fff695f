"""Reading back a calculator sheet before it is replaced, to tell what the user typed from what we wrote."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.comments import Comment
from openpyxl.comments.comment_sheet import CommentSheet
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.xml.constants import COMMENTS_NS
from openpyxl.xml.functions import fromstring

from xlmodels.data.readers.workbooks import sheet_names
from xlmodels.errors import InputError
from xlmodels.expression.worksheet import Error
from xlmodels.native.translate import Result
from xlmodels.sheets.calculator.layout import Entry, Layout
from xlmodels.sheets.calculator.rules import RULES
from xlmodels.sheets.style import GREY, NAVY

_RESULT = re.compile(r'=IF\(COUNTA\([^()]*\)<\d+,(NA\(\)|"Fill )|=NA\(\)$')
RESULTS = tuple(Result)
_STEP = re.compile(r"Step \d+: ")
_Cells = dict[tuple[int, int], Any]


def previous_layouts(path: Path, name: str) -> dict[str, Layout]:
    """The layout and the typed cells of each sheet that the study `name` has for typing in, by title."""
    present = {title.lower(): title for title in sheet_names(path)}
    sheets = [f"{name} {kind}" for kind in ("Calculator", "What-if", "Equation")]
    titles = {sheet: present[sheet.lower()] for sheet in sheets if sheet.lower() in present}
    if not titles:
        return {}
    with _opened(path, data_only=False) as book:
        layouts = {sheet: _layout(book[title]) for sheet, title in titles.items()}
    if worked := [
        sheet
        for sheet, layout in layouts.items()
        if any(cell.formula for cell in layout.entries.values())
    ]:
        with _opened(path, data_only=True) as book:
            for sheet in worked:
                entries, results = layouts[sheet].entries, _cells(book[titles[sheet]])
                for place in entries.keys() & results.keys():
                    entries[place] = replace(entries[place], value=_entry(results[place]).value)
    return layouts


@contextmanager
def _opened(path: Path, data_only: bool) -> Iterator[Any]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of parts that openpyxl would not save
            path.open("rb") as file,
            closing(
                load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
            ) as book,
        ):
            yield book
    except InputError:
        raise
    except Exception as error:  # openpyxl has no exception of its own
        raise InputError(
            f"Cannot read what was typed in the Calculator of {path.name} ({error}), so nothing was replaced. "
            "Save the workbook as an ordinary .xlsx, or rename that sheet, and train again."
        ) from error


def _cells(sheet: Any) -> _Cells:
    sheet.reset_dimensions()
    return {
        (cell.row, cell.column): cell
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


def _layout(sheet: Any) -> Layout:
    cells = _cells(sheet)
    ours = {
        place
        for place, cell in cells.items()
        if cell.data_type == "f" and _RESULT.match(str(cell.value))
    }
    top, headers, results = _header(sheet.title, cells, {place for _, place in ours})
    steps = {place for place, header in headers.items() if _STEP.match(header)}
    rules = min(
        (row for (row, _), cell in cells.items() if cell.value == RULES and _in_our_ink(cell)),
        default=inf,
    )

    def typed(row: int, place: int, cell: Any) -> bool:
        if not top <= row < rules:
            return not _in_our_ink(cell)
        if row == top:
            return place not in headers
        return (row, place) not in ours and not (
            place in steps and str(cell.value).startswith("=IF(")
        )

    return Layout(
        top,
        {
            place: header
            for place, header in headers.items()
            if place not in {*steps, *results.values()}
        },
        results,
        {place: _entry(cell) for place, cell in cells.items() if typed(*place, cell)},
        sorted({row for row, _ in ours}),
        comments=dict(_comments(sheet)),
    )


def _header(
    title: str, cells: _Cells, worked: set[int]
) -> tuple[int, dict[int, str], dict[str, int]]:
    """The first row that names the results. Another column may share a name, but not the `worked` formulas."""
    texts = {place: cell.value for place, cell in cells.items() if cell.data_type == "s"}
    for row in sorted({row for (row, _), text in texts.items() if text == RESULTS[0]}):
        headers = {place: text for (at, place), text in texts.items() if at == row}
        results = {text: place for place, text in reversed(headers.items()) if text in RESULTS[:4]}
        if len(results) == 4:
            return (
                row,
                headers,
                results
                | {text: at for at, text in headers.items() if text in RESULTS and at in worked},
            )
    raise InputError(
        f"The sheet '{title}' has lost its headers Prediction, Lower, Upper and Check, so what was typed there cannot "
        "be carried over. Put them back, or rename the sheet to keep it as it is, and train again."
    )


def _comments(sheet: Any) -> Iterator[tuple[str, Comment]]:
    """openpyxl reads these only when it loads every sheet in full."""
    package, links = sheet.parent._archive, get_rels_path(sheet._worksheet_path)
    for link in (
        get_dependents(package, links).find(COMMENTS_NS) if links in package.namelist() else ()
    ):
        yield from CommentSheet.from_tree(fromstring(package.read(link.target))).comments


def _in_our_ink(cell: Any) -> bool:
    """Titles, notes and rules are written in colours that a cell does not get by being typed into."""
    return str(getattr(cell.font.color, "rgb", "")).endswith((GREY, NAVY))


def _entry(cell: Any) -> Entry:
    value = cell.value
    if isinstance(value, ArrayFormula):
        return Entry(None, value.text[1:], value.ref, cell.number_format)
    if cell.data_type == "f":
        if not isinstance(value, str):
            raise InputError(
                f"'{cell.parent.title}'!{cell.coordinate} is a data table. Move it to a sheet of yours."
            )
        return Entry(None, value[1:], "", cell.number_format)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        value = to_excel(value, cell.parent.parent.epoch)
    return Entry(Error(value) if cell.data_type == "e" else value, number_format=cell.number_format)
