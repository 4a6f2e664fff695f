"""The kernel form: weighted bumps around centres, on a linear trend."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from xlmodels.model.arrays import Floats, blocks, require_finite

Shape = Literal["gauss", "matern32", "matern52"]


def bump(shape: Shape, squared: Floats) -> Floats:
    """The kernel at squared distances r². The textbook constants (½, √3, √5) belong in the length scales."""
    if shape == "gauss":
        return np.exp(-squared)
    r = np.sqrt(squared)
    return (1 + r if shape == "matern32" else 1 + r + squared / 3) * np.exp(-r)


class Points:
    """Squared distances from any rows to fixed points, as one matrix product."""

    def __init__(self, points: Floats) -> None:
        self.middle = points.mean(axis=0)  # centring keeps the subtraction accurate
        centred = points - self.middle
        self.terms = np.column_stack(
            [-2 * centred, (centred**2).sum(axis=1), np.ones(len(points))]
        ).T.copy()

    def squared(self, x: Floats) -> Floats:
        centred = x - self.middle
        squared = np.column_stack([centred, np.ones(len(x)), (centred**2).sum(axis=1)]) @ self.terms
        return np.abs(squared, out=squared)


@dataclass(frozen=True, eq=False)
class Kernel:
    """`intercept + trend @ x + Σ weights[i] * bump(Σ ((x - centres[i]) * scales)²)`. Scales are inverse lengths."""

    shape: Shape
    centres: Floats
    scales: Floats
    weights: Floats
    trend: Floats
    intercept: float

    def __post_init__(self) -> None:
        count, width = self.centres.shape
        require_finite(self.centres, max(count, 1), width)
        require_finite(self.weights, count)
        require_finite(self.scales, width)
        require_finite(self.trend + self.intercept, width)

    @property
    def width(self) -> int:
        return len(self.scales)

    @cached_property
    def _points(self) -> Points:
        return Points(self.centres * self.scales)

    def __call__(self, x: Floats) -> Floats:
        result = x @ self.trend + self.intercept
        for block in blocks(len(x), len(self.weights)):
            result[block] += (
                bump(self.shape, self._points.squared(x[block] * self.scales)) @ self.weights
            )
        return result
