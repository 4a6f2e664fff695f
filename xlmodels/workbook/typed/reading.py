"""The model in a sheet of three small tables: its target, its inputs and its rules.

Cell functions read the shipped models through this, so it imports neither pandas nor openpyxl.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, islice
from statistics import NormalDist
from typing import Any

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.expression.linear import parse_condition, parse_equation
from xlmodels.model.features import Combination, Encoding, Feature, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Normal
from xlmodels.model.model import Model
from xlmodels.workbook.typed import partition
from xlmodels.workbook.typed.tables import Cells, Row, find_table, has_headers

TARGET = ("Target", "Unit", "Mean error", "95% band", "Source")
INPUTS = ("Input", "Unit", "Minimum", "Maximum")
RULES = ("Condition", "Equation")

MOST_ROWS_SEARCHED = 2000  # for those headers, on a sheet that is probably data
LARGEST_LIMIT = 1e100  # so that no limit overflows when the accepted range is worked out
SD_PER_BAND = NormalDist().inv_cdf(0.975)  # 1.96


def looks_typed(rows: Iterable[Sequence[Any]]) -> bool:
    """Whether a sheet is meant as a typed-in model, sound or not."""
    top = list(islice(rows, MOST_ROWS_SEARCHED))
    has_rules = any(has_headers(row, RULES) for row in top)
    return has_rules and any(has_headers(row, INPUTS[:1]) for row in top)


def typed_model(cells: Cells, sheet: str) -> Model:
    """The model in the values of `sheet`."""
    target, *more_targets = find_table(cells, sheet, TARGET)
    input_rows = find_table(cells, sheet, INPUTS)
    rule_rows = find_table(cells, sheet, RULES)
    if more_targets:
        message = "A sheet holds one target. Leave an empty row under it."
        raise more_targets[0].fault("Target", message)
    inputs = _inputs(input_rows)
    name = target.required_text("Target")
    return Model(
        target=name,
        unit=target.text("Unit"),
        learner="typed",
        columns=inputs,
        fitted=_predictor(rule_rows, inputs, name),
        background=np.array([[_middle(item) for item in inputs]]),
        band=_band(target),
        provenance={"source": target.text("Source") or f"typed in the sheet '{sheet}'"},
    )


def _inputs(rows: list[Row]) -> tuple[Input, ...]:
    inputs: dict[str, Input] = {}
    for row in rows:
        name = row.required_text("Input")
        low, high = row.value("Minimum"), row.value("Maximum")
        if name in inputs:
            raise row.fault("Input", f"'{name}' is listed twice.")
        if not name[0].isalpha():
            message = "A name must start with a letter, to be told from its coefficient."
            raise row.fault("Input", message)
        if not -LARGEST_LIMIT < low <= high < LARGEST_LIMIT:
            raise row.fault("Maximum", "It must not be less than the minimum.")
        inputs[name] = Input.number(name, np.array([low, high]), row.text("Unit"))
    return tuple(inputs.values())


def _predictor(rows: list[Row], inputs: Sequence[Input], target: str) -> Predictor:
    names = [item.name for item in inputs]
    boxes = [row.parsed("Condition", parse_condition, names) for row in rows]
    equations = [row.parsed("Equation", parse_equation, names, target) for row in rows]
    lower, upper = map(np.array, zip(*boxes, strict=True))
    intercepts, slopes = map(np.array, zip(*equations, strict=True))
    lower, upper = partition.opened(lower, upper, inputs)
    _require_partition(rows, *partition.folded(lower, upper), inputs)

    # The boxes are over the inputs and their negatives. A negative is kept only if it is bounded.
    numbers = [Number(place, fill=_middle(item)) for place, item in enumerate(inputs)]
    features: list[Feature] = [*numbers, *(Combination((number,), (-1.0,)) for number in numbers)]
    slopes = np.hstack([slopes, np.zeros_like(slopes)])
    is_bounded = (np.isfinite(lower) | np.isfinite(upper)).any(axis=0)
    is_kept = (np.arange(len(features)) < len(numbers)) | is_bounded
    rules = Rules(
        lower=lower[:, is_kept],
        upper=upper[:, is_kept],
        values=intercepts,
        trees=np.zeros(len(rows), np.int64),
        slopes=slopes[:, is_kept],
    )
    return Predictor(Encoding(tuple(compress(features, is_kept))), rules)


def _require_partition(
    rows: list[Row], lower: Floats, upper: Floats, inputs: Sequence[Input]
) -> None:
    is_empty = (lower >= upper).any(axis=1)
    if is_empty.any():
        message = "No value within the inputs' ranges meets it."
        raise rows[int(is_empty.argmax())].fault("Condition", message)
    if overlap := partition.find_overlap(lower, upper, inputs):
        other = rows[overlap.first].address("Condition")
        message = f"It overlaps {other}: both hold at {overlap.point}."
        raise rows[overlap.second].fault("Condition", message)
    if gap := partition.find_gap(lower, upper, inputs):
        message = f"There is a gap beside it: no rule holds at {gap.point}."
        raise rows[gap.nearest].fault("Condition", message)


def _band(target: Row) -> Normal | None:
    if not target.text("Mean error") and not target.text("95% band"):
        return None
    half_width = target.value("95% band")
    if half_width <= 0:
        raise target.fault("95% band", "Give the band's half-width, a positive number.")
    mean = target.value("Mean error") if target.text("Mean error") else 0.0
    return Normal(mean, half_width / SD_PER_BAND)


def _middle(item: Input) -> float:
    return (item.low + item.high) / 2
