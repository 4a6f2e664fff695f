"""Features: the finite numbers that a form reads, each worked out from the raw inputs.

There is no scaling here. A learner that standardises folds the scale into its form when it is lowered.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodels.model.arrays import Floats, Ints, require


@dataclass(frozen=True)
class Number:
    """A number input: `fill` for a blank, held within `low` and `high`, then ln(x + shift) if `log`."""

    input: int
    fill: float = 0.0
    low: float = -math.inf
    high: float = math.inf
    log: bool = False
    shift: float = 0.0

    def __post_init__(self) -> None:
        require(
            math.isfinite(self.fill + self.shift) and self.low <= self.high,
            "a finite fill and ordered limits",
        )
        require(not self.log or self.low + self.shift > 0, "a positive argument for the logarithm")

    def __call__(self, raw: Floats) -> Floats:
        x = raw[:, self.input]
        x = np.minimum(np.maximum(np.where(np.isnan(x), self.fill, x), self.low), self.high)
        return np.log(x + self.shift) if self.log else x


@dataclass(frozen=True)
class Indicator:
    """1 where a category input has one of `levels` (by index), `fill` where it is blank, else 0."""

    input: int
    levels: tuple[int, ...]
    fill: float = 0.0

    def __call__(self, raw: Floats) -> Floats:
        x = raw[:, self.input]
        return np.where(np.isnan(x), self.fill, (x[:, None] == self.levels).any(axis=1))


@dataclass(frozen=True)
class Blank:
    """1 where an input is blank, else 0."""

    input: int

    def __call__(self, raw: Floats) -> Floats:
        return np.isnan(raw[:, self.input]).astype(float)


@dataclass(frozen=True)
class Combination:
    """A weighted sum of simple features. Of logarithms, it is a ratio or a product."""

    parts: tuple[Number | Indicator | Blank, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        require(
            0 < len(self.parts) == len(self.weights) and math.isfinite(sum(self.weights)),
            "a weight per part",
        )

    def __call__(self, raw: Floats) -> Floats:
        return np.sum(
            [weight * part(raw) for part, weight in zip(self.parts, self.weights, strict=True)],
            axis=0,
        )


Feature = Number | Indicator | Blank | Combination


def inputs_of(feature: Feature) -> set[int]:
    return (
        {part.input for part in feature.parts}
        if isinstance(feature, Combination)
        else {feature.input}
    )


@dataclass(frozen=True)
class Encoding:
    """Turns a raw matrix into a matrix with one column per feature."""

    features: tuple[Feature, ...]

    @cached_property
    def _plan(self) -> tuple[Ints, list[int]]:
        """The input that each feature starts from, and the features that do more than copy it."""
        sources = np.array([min(inputs_of(feature)) for feature in self.features], dtype=np.int64)
        plain = [
            isinstance(item, Number) and item == Number(item.input, item.fill)
            for item in self.features
        ]
        return sources, [place for place, copies in enumerate(plain) if not copies]

    @cached_property
    def _copies(self) -> bool:
        return not self._plan[1] and self._plan[0].tolist() == list(range(len(self.features)))

    def leaves_alone(self, raw: Floats) -> bool:
        """Whether the features are `raw` itself. For a linear model, a copy would cost more than the prediction."""
        return self._copies and raw.shape[1] == len(self.features) and not np.isnan(raw).any()

    def __call__(self, raw: Floats) -> Floats:
        sources, worked = self._plan
        columns = raw.T[sources]
        for place in range(len(sources)) if np.isnan(columns).any() else worked:
            columns[place] = self.features[place](raw)
        return columns.T
