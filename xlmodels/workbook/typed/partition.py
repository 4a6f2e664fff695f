"""Whether boxes `lower < x <= upper` hold every point exactly once, and if not, a point that shows it."""

import math
from collections.abc import Sequence

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.model.inputs import Input


def opened(lower: Floats, upper: Floats, inputs: Sequence[Input]) -> tuple[Floats, Floats]:
    """The boxes with no bound at or past the ends of the inputs' ranges, so that the outermost rules run on.

    They are over the inputs and their negatives. One that lies wholly outside the ranges comes back empty.
    """
    low, high = np.array(
        [(item.low, item.high) for item in inputs] + [(-item.high, -item.low) for item in inputs]
    ).T
    outside = (upper < low) | (lower >= high)
    return np.where(lower < low, -np.inf, lower), np.where(
        outside, -np.inf, np.where(upper >= high, np.inf, upper)
    )


def folded(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Boxes over the inputs and their negatives, as boxes over the inputs alone."""
    (lower, negative_lower), (upper, negative_upper) = np.hsplit(lower, 2), np.hsplit(upper, 2)
    least, beyond = (
        np.where(np.isinf(edge), -edge, np.nextafter(-edge, -np.inf))
        for edge in (negative_upper, negative_lower)
    )
    return np.maximum(lower, least), np.minimum(upper, beyond)


def overlap(lower: Floats, upper: Floats, inputs: Sequence[Input]) -> tuple[int, int, str] | None:
    """Two boxes that share a point, and the point."""
    for second in range(len(lower)):
        low, high = (
            np.maximum(lower[:second], lower[second]),
            np.minimum(upper[:second], upper[second]),
        )
        for first in np.flatnonzero((low < high).all(axis=1)).tolist():
            return first, second, _point(low[first], high[first], inputs)
    return None


def gap(lower: Floats, upper: Floats, inputs: Sequence[Input]) -> tuple[int, str] | None:
    """A box beside a point that is in none, and the point. The boxes must not overlap."""
    everywhere = np.full(len(inputs), np.inf)
    regions = [(-everywhere, everywhere, np.arange(len(lower)))]
    while regions:
        low, high, candidates = regions.pop()
        boxes = candidates[((lower[candidates] < high) & (upper[candidates] > low)).all(axis=1)]
        if not len(boxes):
            apart = (lower >= high) | (upper <= low)
            touching = (lower == high) | (upper == low)
            return int((2 * apart.sum(axis=1) - touching.any(axis=1)).argmin()), _point(
                low, high, inputs
            )
        edges = np.concatenate([lower[boxes], upper[boxes]])
        cuts = [
            (place, edges[box, place]) for box, place in np.argwhere((edges > low) & (edges < high))
        ]
        if cuts:
            # The cut through the fewest boxes: in a tree, one through none.
            place, edge = min(
                set(cuts), key=lambda cut: (_crossed(lower[boxes], upper[boxes], *cut), cut)
            )
            at = np.arange(len(inputs)) == place
            regions += [
                (np.where(at, edge, low), high, boxes),
                (low, np.where(at, edge, high), boxes),
            ]
    return None


def _crossed(lower: Floats, upper: Floats, place: int, edge: float) -> int:
    return int(((lower[:, place] < edge) & (upper[:, place] > edge)).sum())


def _point(lower: Floats, upper: Floats, inputs: Sequence[Input]) -> str:
    values = []
    for item, low, high in zip(inputs, lower.tolist(), upper.tolist(), strict=True):
        if math.isfinite(low) or math.isfinite(high):
            values.append(f"{item.name} = {(max(low, item.low) + min(high, item.high)) / 2:.10g}")
    return ", ".join(values) or "every point"
