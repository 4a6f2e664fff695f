"""Simulated data, and models built by hand to reach every kind of feature, form and link."""

from itertools import pairwise

import numpy as np
import pandas as pd

from xlmodels.model.features import Blank, Combination, Encoding, Indicator, Number
from xlmodels.model.fitted import Blend, Predictor
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.network import Network
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Conformal, Normal
from xlmodels.model.link import Link
from xlmodels.model.model import Model

LEVELS = ("A*", "Ab", 'say "?"', "1.5", "=1+1", "True")
COLUMNS = (
    Input.number("D", np.array([0.1, 0.9]), "mm"),
    Input.number("d", np.array([-5.0, 5.0, np.nan])),
    Input.category('kind "k" <&>', LEVELS, blank=True),
    Input.number("ρ/fc1", np.array([100.0, 400.0]), "%"),
)
FEATURES = (
    Number(0),
    Number(1, fill=0.1 + 0.2, low=-4.0, high=4.5),
    Blank(1),
    Indicator(2, (0,), fill=0.25),
    Indicator(2, (1, 3, 4)),
    Number(3, 200.0, 90.0, 380.0, log=True, shift=2.5),
    Combination((Number(3, 200.0, 1.0, log=True), Number(0, 0.5, 0.01, log=True)), (1.0, -0.5)),
)
ENCODING = Encoding(FEATURES)


def raw_rows(count, seed=0):
    random = np.random.default_rng(seed)
    columns = [random.uniform(0.1, 0.9, count).round(2), random.uniform(-5, 5, count).round(1)]
    raw = np.column_stack(
        [*columns, random.integers(len(LEVELS), size=count), random.integers(100, 400, count)]
    )
    raw[:, 1:3][random.random((count, 2)) < 0.15] = np.nan
    return raw


def cells(columns, raw):
    """Raw rows as a user would give them."""

    def cell(column, value):
        return None if np.isnan(value) else column.levels[int(value)] if column.levels else value

    return [list(map(cell, columns, row)) for row in raw.tolist()]


def trees(x, count, leaves, random, slopes=False, votes=False):
    """Random trees that split at values of `x`, so that rows fall exactly on thresholds."""
    lower, upper = [], []
    for _ in range(count):
        boxes = [(np.full(x.shape[1], -np.inf), np.full(x.shape[1], np.inf), x)]
        while len(boxes) < leaves:
            low, high, inside = boxes.pop(int(np.argmax([len(box[2]) for box in boxes])))
            at = random.choice(np.flatnonzero(np.ptp(inside, axis=0)))
            values = np.unique(inside[:, at])
            place = random.integers(len(values) - 1)
            # Engines may round a logarithm differently, so only a sum of them cannot be split at its own value.
            cut = values[place : place + 2].mean() if at == len(FEATURES) - 1 else values[place]
            moved = np.arange(len(low)) == at
            left = inside[:, at] <= cut
            boxes += [
                (low, np.where(moved, cut, high), inside[left]),
                (np.where(moved, cut, low), high, inside[~left]),
            ]
        lower += [box[0] for box in boxes]
        upper += [box[1] for box in boxes]
    lower, upper = np.array(lower), np.array(upper)
    return Rules(
        lower,
        upper,
        random.uniform(1, 2, len(lower)) / (1 if votes else count),
        np.repeat(np.arange(count), leaves),
        random.normal(0, 0.05, lower.shape) * (random.random(lower.shape) < 0.8)
        if slopes
        else None,
        random.uniform(0.1, 2, count) if votes else None,
        np.full(len(lower), 7),
    )


def kernel(shape, x, random):
    scales = random.uniform(0.5, 1, x.shape[1]) / x.std(axis=0) / 3
    scales[2] = 0
    return Kernel(
        shape, x[:30], scales, random.normal(0, 0.1, 30), random.normal(0, 0.01, x.shape[1]), 3.0
    )


def network(widths, random):
    weights = tuple(random.normal(0, size**-0.5, (size, next_)) for size, next_ in pairwise(widths))
    return Network(weights, tuple(random.normal(1, 0.1, size) for size in widths[1:]))


def model_of(fitted, band=None, columns=COLUMNS, background=None):
    return Model(
        "y_1 & <M>",
        "kN·m",
        "made",
        columns,
        fitted,
        raw_rows(40) if background is None else background,
        band,
    )


def made():
    """One model for each way through the formulas."""
    random = np.random.default_rng(1)
    x = ENCODING(raw_rows(40))
    scores = random.normal(0, 0.1, 60)

    def part(form, link=Link()):
        return Predictor(ENCODING, form, link)

    spread = part(Rules.line(0.1, np.full(len(FEATURES), 0.01)), Link(0, 0.5, 1.3))
    bumps = Blend(
        (part(kernel("matern32", x, random)), part(kernel("gauss", x, random))),
        (0.4, -0.1),
        Link(0),
    )
    blend = Blend((bumps, part(trees(x, 20, 6, random), Link(0.5))), (0.7, 0.3), Link(1, 2.0, 2.6))
    return {
        "line": model_of(
            part(Rules.line(-3.0, random.normal(size=len(FEATURES)))), Normal(-1.5, 6.0)
        ),
        "tree": model_of(
            part(trees(x, 1, 8, random, slopes=True), Link(0, 0.0, 7.0)),
            Conformal(scores, link=Link(0)),
        ),
        "steps": model_of(
            part(trees(x, 1, 5, random), Link(0.5)), Conformal(scores, link=Link(0.5, 0.0))
        ),
        "lines": model_of(part(trees(x, 4, 4, random, slopes=True)), Conformal(scores)),
        "median": model_of(part(trees(x, 15, 5, random, votes=True)), Conformal(scores)),
        "matern": model_of(part(kernel("matern52", x, random)), Conformal(scores)),
        "network": model_of(part(network([len(FEATURES), 16, 8, 4, 1], random)), Conformal(scores)),
        "it's Σ 1": model_of(blend, Conformal(scores, link=Link(0), spread=spread)),
        "constant": model_of(part(Rules.line(2.0, np.zeros(len(FEATURES)))), Conformal(scores)),
    }


def simulated(count=120):
    """y = 50 + 10a + 5 sin(6b) + a step by kind + noise, with some blanks."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        random.random((count, 3)).round(2) + np.array([0, 0, 1]), columns=["a", "b", "c"]
    )
    table["kind"] = random.choice(["A*", "Ab", "?"], count)
    table["y"] = (
        50
        + 10 * table.a
        + 5 * np.sin(6 * table.b)
        + 3 * (table.kind == "Ab")
        + random.normal(0, 0.5, count)
    )
    table.loc[::11, "b"] = np.nan
    return table


def on_thresholds(model, raw, most=12):
    """Rows with one number input exactly on a threshold, or on the next number above or below."""
    found = set()
    for predictor in model.fitted.predictors:
        if isinstance(predictor.form, Rules):
            for feature, bounds in zip(
                predictor.encoding.features, predictor.form.upper.T, strict=True
            ):
                if isinstance(feature, Number):
                    edges = bounds[np.isfinite(bounds)]
                    found |= {
                        (feature.input, t)
                        for t in (np.exp(edges) - feature.shift if feature.log else edges)
                    }
    chosen = sorted(found)[:: len(found) // most + 1]
    tried = [
        (at, value)
        for at, t in chosen
        for value in (t, np.nextafter(t, np.inf), np.nextafter(t, -np.inf))
    ]
    rows = np.resize(raw, (len(tried), raw.shape[1]))
    for row, (at, value) in zip(rows, tried, strict=True):
        row[at] = value
    return rows
