"""A published model, typed into a sheet. This imports neither pandas nor openpyxl.

The sheet has three small tables, one under another, each known by its headers (see `examples.published`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, islice, takewhile
from pathlib import Path
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.errors import InputError
from xlmodels.expression import linear as notation
from xlmodels.model.features import Combination, Encoding, Feature, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Normal
from xlmodels.model.model import Model
from xlmodels.names import find, label, listed
from xlmodels.workbook.typed import partition as coverage
from xlmodels.xlsx.addresses import letters

TARGET = ("Target", "Unit", "Mean error", "95% band", "Source")
INPUTS = ("Input", "Unit", "Minimum", "Maximum")
RULES = ("Condition", "Equation")
_MOST_ROWS = 2000
T = TypeVar("T")
Cells = Sequence[Sequence[Any]]


def is_typed(path: Path, sheet: str) -> bool:
    """Whether `sheet` is meant as a typed-in model, sound or not."""
    from xlmodels.data.readers.workbooks import is_workbook, open_book

    if not is_workbook(path):
        return False
    with open_book(path) as book:
        found = find(sheet, book.sheets)
        cells = (
            list(islice(book.read(found[0])[0], _MOST_ROWS))
            if len(found) == 1 and book.is_small(found[0])
            else []
        )
    return any(_header(row, RULES) for row in cells) and any(
        _header(row, INPUTS[:1]) for row in cells
    )


def read_typed(path: Path, sheet: str) -> Model:
    from xlmodels.data.readers.workbooks import read_cells

    return typed_model(read_cells(path, sheet), sheet)


def typed_model(cells: Cells, sheet: str) -> Model:
    """The model in a sheet's values, given from A1."""
    targets, inputs, rules = (_table(cells, sheet, headers) for headers in (TARGET, INPUTS, RULES))
    if len(targets) > 1:
        raise targets[1].fault("Target", "A sheet holds one target. Leave an empty row under it.")
    target, columns = targets[0], _inputs(inputs)
    fitted = _predictor(rules, columns, target.name("Target"))
    middle = np.array([[(column.low + column.high) / 2 for column in columns]])
    provenance: dict[str, str | int | float] = {
        "source": target.text("Source") or f"typed in the sheet '{sheet}'"
    }
    return Model(
        target.name("Target"),
        target.text("Unit"),
        "typed",
        columns,
        fitted,
        middle,
        _band(target),
        None,
        provenance,
    )


@dataclass(frozen=True)
class _Row:
    sheet: str
    number: int
    cells: Sequence[Any]
    places: dict[str, int]

    def cell(self, header: str) -> Any:
        place = self.places.get(header, len(self.cells))
        return self.cells[place] if place < len(self.cells) else None

    def text(self, header: str) -> str:
        return "" if self.cell(header) is None else label(self.cell(header))

    def name(self, header: str) -> str:
        if not self.text(header):
            raise self.fault(header, "It is blank.")
        return self.text(header)

    def value(self, header: str) -> float:
        cell = self.cell(header)
        if isinstance(cell, bool) or not isinstance(cell, int | float):
            raise self.fault(header, f"It must be a number, not '{self.name(header)}'.")
        return float(cell)

    def address(self, header: str) -> str:
        return f"{letters(self.places[header])}{self.number}"

    def fault(self, header: str, message: str) -> InputError:
        if header not in self.places:
            return InputError(
                f"Row {self.number} of the sheet '{self.sheet}' needs a column headed '{header}'."
            )
        return InputError(
            f"Cell {self.address(header)} ({header}) of the sheet '{self.sheet}': {message}"
        )

    def parsed(self, header: str, parse: Callable[..., T], *arguments: object) -> T:
        try:
            return parse(self.text(header), *arguments)
        except InputError as error:
            raise self.fault(header, str(error)) from error


def _header(row: Sequence[Any], headers: Sequence[str]) -> bool:
    return {header.lower() for header in headers} <= {
        cell.strip().lower() for cell in row if isinstance(cell, str)
    }


def _table(cells: Cells, sheet: str, headers: Sequence[str]) -> list[_Row]:
    """The rows under the first that has the first two of `headers`, down to an empty row."""
    top = next((at for at, row in enumerate(cells) if _header(row, headers[:2])), len(cells))
    texts = [label(cell).lower() for row in cells[top : top + 1] for cell in row]
    places = {header: texts.index(header.lower()) for header in headers if header.lower() in texts}
    rows = (
        _Row(sheet, number, row, places) for number, row in enumerate(cells[top + 1 :], top + 2)
    )
    table = list(takewhile(lambda row: any(map(row.text, headers)), rows))
    if not table:
        raise InputError(
            f"The sheet '{sheet}' needs a table headed {listed(headers)}, with a row right under it."
        )
    return table


def _inputs(rows: list[_Row]) -> tuple[Input, ...]:
    columns: dict[str, Input] = {}
    for row in rows:
        name, low, high = row.name("Input"), row.value("Minimum"), row.value("Maximum")
        if name in columns:
            raise row.fault("Input", f"'{name}' is listed twice.")
        if not name[0].isalpha():
            raise row.fault(
                "Input", "A name must start with a letter, to be told from its coefficient."
            )
        if not -1e100 < low <= high < 1e100:
            raise row.fault("Maximum", "It must not be less than the minimum.")
        columns[name] = Input.number(name, np.array([low, high]), row.text("Unit"))
    return tuple(columns.values())


def _predictor(rows: list[_Row], columns: Sequence[Input], target: str) -> Predictor:
    names = [column.name for column in columns]
    boxes = [row.parsed("Condition", notation.parse_condition, names) for row in rows]
    equations = [row.parsed("Equation", notation.parse_equation, names, target) for row in rows]
    (lower, upper), (values, slopes) = (
        map(np.array, zip(*pairs, strict=True)) for pairs in (boxes, equations)
    )
    lower, upper = coverage.opened(lower, upper, columns)
    _require_partition(rows, *coverage.folded(lower, upper), columns)
    numbers = [
        Number(place, (column.low + column.high) / 2) for place, column in enumerate(columns)
    ]
    features: list[Feature] = [*numbers, *(Combination((number,), (-1.0,)) for number in numbers)]
    used = (np.isfinite(lower) | np.isfinite(upper)).any(axis=0) | (
        np.arange(len(features)) < len(numbers)
    )
    slopes = np.hstack([slopes, np.zeros_like(slopes)])
    rules = Rules(
        lower[:, used], upper[:, used], values, np.zeros(len(rows), np.int64), slopes[:, used]
    )
    return Predictor(Encoding(tuple(compress(features, used))), rules)


def _require_partition(
    rows: list[_Row], lower: Floats, upper: Floats, columns: Sequence[Input]
) -> None:
    if empty := np.flatnonzero((lower >= upper).any(axis=1)).tolist():
        raise rows[empty[0]].fault("Condition", "No value within the inputs' ranges meets it.")
    if overlap := coverage.overlap(lower, upper, columns):
        first, second, where = overlap
        raise rows[second].fault(
            "Condition", f"It overlaps {rows[first].address('Condition')}: both hold at {where}."
        )
    if gap := coverage.gap(lower, upper, columns):
        nearest, where = gap
        raise rows[nearest].fault(
            "Condition", f"There is a gap beside it: no rule holds at {where}."
        )


def _band(target: _Row) -> Normal | None:
    if not target.text("Mean error") and not target.text("95% band"):
        return None
    if target.value("95% band") <= 0:
        raise target.fault("95% band", "Give the band's half-width, a positive number.")
    mean = target.value("Mean error") if target.text("Mean error") else 0.0
    return Normal(mean, target.value("95% band") / NormalDist().inv_cdf(0.975))
