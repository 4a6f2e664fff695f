"""The smallest value of one input at which a model reaches a target."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, Context

import numpy as np

from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.features import inputs_of
from xlmodels.model.fitted import Fitted, predictors
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.model import Model

_GRID = 513
_FINEST = 1e-15  # of the largest tested value
_UPWARDS = Context(prec=12, rounding=ROUND_CEILING)


def smallest(
    model: Model, row: list, place: int, target: float, level: float | None = None
) -> float:
    """The least tested value of input `place` whose prediction, or lower bound at `level`, is `target` or more.

    NaN if there is none. Both sides of every step are tried, so even the narrowest step is found.
    """

    def curve(values: Floats) -> Floats:
        rows = [[*row[:place], value, *row[place + 1 :]] for value in values.tolist()]
        return model.predict(rows) if level is None else model.lower_bound(rows, level)

    column = model.columns[place]
    if np.isnan(curve(np.array([column.low]))[0]):
        return math.nan
    parts = [model.fitted] + (
        [model.band.spread] if level and model.band and model.band.spread else []
    )
    raw, _ = model.read([*row[:place], column.low, *row[place + 1 :]])
    finest = _FINEST * max(abs(column.low), abs(column.high))
    values = _around_steps(
        np.unique(np.linspace(column.low, column.high, _GRID)), _bins(parts, raw, place), finest
    )
    found = _first(values, curve, target, finest)
    if math.isnan(found):
        return found
    # Just past a step, all 15 digits that Excel shows would be those of the step itself, which falls short.
    rounded = float(_UPWARDS.create_decimal(repr(found)))
    return rounded if rounded <= column.high and curve(np.array([rounded]))[0] >= target else found


def _bins(parts: list[Fitted], raw: Floats, place: int) -> Callable[[Floats], Ints]:
    """A function from values of the input to a row each, which changes wherever some rule gives way to another."""
    splits = [
        (feature, np.unique([part.form.lower[:, at], part.form.upper[:, at]]))
        for fitted in parts
        for part in predictors(fitted)
        if isinstance(part.form, Rules)
        for at, feature in enumerate(part.encoding.features)
        if place in inputs_of(feature)
    ]

    def bins(values: Floats) -> Ints:
        rows = raw.repeat(len(values), axis=0)
        rows[:, place] = values
        found = [thresholds.searchsorted(feature(rows)) for feature, thresholds in splits]
        return np.array(found, np.int64).reshape(len(splits), len(values)).T

    return bins


def _around_steps(grid: Floats, bins: Callable[[Floats], Ints], finest: float) -> Floats:
    """The grid, and a value on either side of each step, found by halving every gap that holds one."""
    found, left, right = [grid], grid[:-1], grid[1:]
    while len(left):
        stepped = (bins(left) != bins(right)).any(axis=1)
        done = right - left <= finest
        found += [left[stepped & done], right[stepped & done]]
        left, right = left[stepped & ~done], right[stepped & ~done]
        middle = (left + right) / 2
        left, right = np.append(left, middle), np.append(middle, right)
    return np.unique(np.concatenate(found))


def _first(
    values: Floats, curve: Callable[[Floats], Floats], target: float, finest: float
) -> float:
    """Closes in on the first value that reaches the target, and on any earlier peak that may do so between values."""
    heights = curve(values)
    noise = 1e-10 * np.abs(heights).max()
    while True:
        reached = np.flatnonzero(heights >= target)
        if len(reached):
            values, heights = values[: reached[0] + 1], heights[: reached[0] + 1]
        drops = np.array(
            [np.diff(heights, prepend=heights[0]), -np.diff(heights, append=heights[-1])]
        )
        peak = (drops.min(axis=0) >= 0) & (drops.max(axis=0) > np.maximum(target - heights, noise))
        near = peak | (heights >= target)
        gaps = np.flatnonzero((near[:-1] | near[1:]) & (np.diff(values) > finest))
        if not len(gaps):
            return float(values[-1]) if len(reached) else math.nan
        added = np.linspace(values[gaps], values[gaps + 1], 17)[1:-1].ravel()
        values, kept = np.unique(np.append(values, added), return_index=True)
        heights = np.append(heights, curve(added))[kept]
