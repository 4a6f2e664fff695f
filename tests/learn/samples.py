"""Simulated training rows."""

import numpy as np

from xlmodels.learn.sample import Sample
from xlmodels.model.inputs import Input


def numbers(x, y, **fields):
    x = np.asarray(x, float).reshape(len(y), -1)
    return Sample(
        tuple(Input(f"x{place}") for place in range(x.shape[1])), x, np.asarray(y, float), **fields
    )


def of_table(table, **fields):
    return numbers(table.drop(columns="y"), table["y"], **fields)


def mixed(rows=150, seed=0, **fields):
    """A number, a number with blanks, a category with blanks and an unused level, a constant."""
    random = np.random.default_rng(seed)
    raw = np.column_stack(
        [random.random((rows, 2)).round(2), random.integers(3, size=rows), np.full(rows, 0.1)]
    )
    y = 20 + 10 * raw[:, 0] * (1 + raw[:, 1]) + 4 * (raw[:, 2] == 1) + random.normal(0, 0.5, rows)
    raw[3::9, 1] = raw[5::13, 2] = np.nan
    columns = (
        Input("a"),
        Input("b"),
        Input.category("kind", ["p", "q", "r", "unused"]),
        Input("fixed"),
    )
    return Sample(columns, raw, y, **fields)
