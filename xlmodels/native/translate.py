"""A model as a program of worksheet formulas."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xlmodels.errors import InputError
from xlmodels.expression.worksheet import NOT_AVAILABLE, Term, number
from xlmodels.model.intervals import Band
from xlmodels.model.model import Model
from xlmodels.native.inputs import Rows, read_inputs
from xlmodels.native.program import Program, Result
from xlmodels.native.tables import Tables
from xlmodels.native.writer import FormulaWriter

_NO_BOUND = Term("NA()", np.array([NOT_AVAILABLE], object))


def results_of(model: Model) -> Sequence[Result]:
    return [result for result in Result if result != Result.RULE or model.is_readable]


def translate(
    model: Model, rows: Rows, level: float, tables: Tables, coefficients: Tables | None = None
) -> Program:
    """The program for `results_of(model)`, with its values on `rows`.

    Parameters go in `tables`, and a readable model's equations in `coefficients`, if given. A
    bound that the model cannot give is #N/A.
    """
    program = Program(len(model.columns), tables)
    cells, raw, check = read_inputs(program, model.columns, rows)
    writer = FormulaWriter(program, model.columns, cells, raw)

    prediction = model.fitted.formula(
        replace(writer, coefficient_tables=coefficients), "Prediction"
    )
    terms = {Result.PREDICTION: prediction}
    if model.band:
        terms |= _bounds(writer, model.band, prediction, level)
    if model.is_readable:
        terms[Result.RULE] = model.rules.rule_formula(writer)

    for result in results_of(model):
        if result == Result.CHECK:  # it must speak for refused rows too, so it has no gate
            program.results[result] = check
        else:
            program.results[result] = program.gated(terms.get(result, _NO_BOUND))
    return program


def _bounds(
    writer: FormulaWriter, band: Band, prediction: Term, level: float
) -> dict[Result, Term]:
    """The bounds, or none if the model has too few rows for the level."""
    middle = band.link.forward_formula(prediction)
    spread = band.spread.formula(writer, "Spread") if band.spread else Term("1", 1.0)

    def bound(offset: float) -> Term:
        text = f"{middle.text}+{number(offset)}*{spread.text}"
        return band.link.inverse_formula(Term(text, middle.values + offset * spread.values))

    with suppress(InputError):
        lower, upper = band.offsets(level)
        return {
            Result.LOWER: bound(lower),
            Result.UPPER: bound(upper),
            Result.CHARACTERISTIC: bound(band.lower_offset(level)),
        }
    return {}
