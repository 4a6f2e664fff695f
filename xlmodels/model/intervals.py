"""Prediction intervals. A bound is `link.inverse(link.forward(prediction) + offset * spread(inputs))`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats, require, require_finite
from xlmodels.model.predictor import Fitted, Link


@dataclass(frozen=True, eq=False, kw_only=True)
class _Band(ABC):
    link: Link = Link()
    spread: Fitted | None = None

    @abstractmethod
    def offsets(self, level: float) -> tuple[float, float]:
        """The offsets of a two-sided interval. Raises InputError if the data cannot support `level`."""

    @abstractmethod
    def lower_offset(self, level: float) -> float:
        """The offset of the bound that a share `level` of results exceed."""

    def caveat(self, level: float) -> str:
        """Why an interval at `level` is less sure than it sounds, or ""."""
        return ""

    def bounds(self, raw: Floats, prediction: Floats, *offsets: float) -> Floats:
        """One column per offset."""
        spread = 1.0 if self.spread is None else self.spread(raw)[:, None]
        return self.link.inverse(self.link.forward(prediction)[:, None] + np.array(offsets) * spread)


@dataclass(frozen=True, eq=False)
class Conformal(_Band):
    """Offsets read from held-out errors. `scores` are observed minus predicted, in link units per unit of spread."""

    scores: Floats

    def __post_init__(self) -> None:
        require_finite(self.scores, len(self.scores))

    def offsets(self, level: float) -> tuple[float, float]:
        width = _order_statistic(np.abs(self.scores), level)
        return -width, width

    def lower_offset(self, level: float) -> float:
        return -_order_statistic(-self.scores, level)


@dataclass(frozen=True, eq=False)
class Normal(_Band):
    """A published error band: the mean and standard deviation of predicted minus observed."""

    mean: float
    sd: float

    def __post_init__(self) -> None:
        require(math.isfinite(self.mean) and 0 < self.sd < math.inf, "a finite mean and a positive deviation")

    def offsets(self, level: float) -> tuple[float, float]:
        low = self.lower_offset((1 + checked_level(level)) / 2)
        return low, -2 * self.mean - low

    def lower_offset(self, level: float) -> float:
        return -NormalDist(self.mean, self.sd).inv_cdf(checked_level(level))


Band = Conformal | Normal


def checked_level(level: float) -> float:
    if not isinstance(level, float) or not 0 < level < 1:
        raise InputError(f"The level must be between 0 and 1, such as 0.95, not {level!r}.")
    return level


def _order_statistic(scores: Floats, level: float) -> float:
    share = Fraction(checked_level(level)).limit_denominator(10**9)
    rank = math.ceil(share * (len(scores) + 1))
    if rank > len(scores):
        needed = math.ceil(share / (1 - share))
        raise InputError(f"A {level * 100:g}% bound needs {needed} rows, and this model has {len(scores)}.")
    return float(np.partition(scores, rank - 1)[rank - 1])
