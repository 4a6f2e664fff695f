"""A model as a program of worksheet formulas."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from xlmodels.errors import InputError
from xlmodels.expression.worksheet import NOT_AVAILABLE, number
from xlmodels.model.equations import readable, tree_of
from xlmodels.model.intervals import Band
from xlmodels.model.model import Model
from xlmodels.native.features import Features
from xlmodels.native.forms import fitted_term, forward, inverse, rule_term
from xlmodels.native.inputs import read
from xlmodels.native.program import Program, Term
from xlmodels.native.tables import Tables

RESULTS = ("Prediction", "Lower", "Upper", "Check", "Characteristic", "Rule")
_OFFSETS: dict[str, Callable[[Band, float], float]] = {
    "Lower": lambda band, level: band.offsets(level)[0],
    "Upper": lambda band, level: band.offsets(level)[1],
    "Characteristic": lambda band, level: band.lower_offset(level),
}


def results_of(model: Model) -> Sequence[str]:
    return RESULTS if readable(model) else RESULTS[:-1]


def translate(
    model: Model,
    rows: Sequence[Sequence[Any]],
    level: float,
    tables: Tables,
    coefficients: Tables | None = None,
) -> Program:
    """The program for `results_of(model)`, with its values on `rows`. A bound that the model cannot give is #N/A."""
    program = Program(len(model.columns), tables)
    cells, raw, check = read(program, model.columns, rows)
    features = Features(program, model.columns, cells, raw)
    prediction = fitted_term(features, model.fitted, "Prediction", coefficients)
    results = dict.fromkeys(_OFFSETS, Term("NA()", np.array([NOT_AVAILABLE], object))) | {
        "Prediction": prediction
    }
    if band := model.band:
        middle = forward(band.link, prediction)
        spread = fitted_term(features, band.spread, "Spread") if band.spread else Term("1", 1.0)
        for title, offset_of in _OFFSETS.items():
            with suppress(InputError):
                offset = offset_of(band, level)
                moved = Term(
                    f"{middle.text}+{number(offset)}*{spread.text}",
                    middle.values + offset * spread.values,
                )
                results[title] = inverse(band.link, moved)
    if readable(model):
        predictor, rules = tree_of(model)
        results["Rule"] = rule_term(features, predictor.encoding, rules)
    program.results = {
        title: check if title == "Check" else program.gated(results[title])
        for title in results_of(model)
    }
    return program
