"""A table's column as the cells of one input of a model."""

import numpy as np
import pandas as pd

from xlmodels.cells.column import Column
from xlmodels.cells.text import reading
from xlmodels.cells.units import same_unit, split_unit
from xlmodels.errors import InputError
from xlmodels.model.inputs import Input
from xlmodels.names import label, level_key


def cells_of(column: Column, item: Input) -> pd.Series:
    """An unreadable cell stays as its text, so that the model refuses the row and does not see a blank."""
    column = column.typed(not item.levels)
    cells = _levels(column, item) if item.levels else _numbers(column, item)
    if column.unreadable.any():
        texts = [
            f"{text} (ambiguous)" if column.written.ambiguous and reading(text) else text
            for text in column.texts
        ]
        cells = cells.astype(object)
        cells[column.unreadable] = np.array(texts, object)[column.codes[column.unreadable]]
    return cells


def _numbers(column: Column, item: Input) -> pd.Series:
    unit = item.unit or split_unit(item.name)[1]
    if unit and column.unit and not same_unit(unit, column.unit):
        raise InputError(
            f"The column '{column.name}' is in {column.unit}, but the model takes '{item.name}' in {unit}. "
            "Convert the values, and change the header."
        )
    if column.written.fractions and item.high > 1.5:  # the model learnt 50 for 50%
        percent = np.array([text.endswith("%") for text in column.texts])[column.codes]
        return pd.Series(np.where(percent, np.round(column.numbers * 100, 12), column.numbers))
    return pd.Series(column.numbers)


def _levels(column: Column, item: Input) -> pd.Series:
    """A level such as 01 or 1.50 may come back as a number, and the level 1 as the text 1.0."""
    known = {level_key(level) for level in item.levels}
    by_value = {_value(level): level for level in item.levels}
    cells = pd.Series(column.labels, dtype=object)
    spelt = {
        text: text if level_key(text) in known else by_value.get(_value(text), text)
        for text in cells.dropna()
    }
    return cells.map(spelt).astype(object)


def _value(text: str) -> str:
    number = reading(text)
    return (
        label(number.point) if number and not number.unit and not np.isnan(number.point) else text
    )
