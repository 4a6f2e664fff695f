"""Prediction intervals. A bound is `link.inverse(link.forward(prediction) + offset * spread(inputs))`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats, require, require_finite
from xlmodels.model.fitted import Fitted, Link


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
        return self.link.inverse(
            self.link.forward(prediction)[:, None] + np.array(offsets) * spread
        )


@dataclass(frozen=True, eq=False)
class Conformal(_Band):
    """Offsets read from held-out errors. `scores` are observed minus predicted, in link units per unit of spread.

    If whole `studies` were held out, their errors are alike, and all are `worth` only so many independent ones.
    """

    scores: Floats
    studies: int = 0
    worth: float = 1.0

    def __post_init__(self) -> None:
        require_finite(self.scores, len(self.scores))
        require(self.studies >= 0 and self.worth >= 1, "errors worth at least one")

    def offsets(self, level: float) -> tuple[float, float]:
        width = self._limit(np.abs(self.scores), level, (1 + checked_level(level)) / 2)
        return -width, width

    def lower_offset(self, level: float) -> float:
        return -self._limit(-self.scores, checked_level(level), level)

    def caveat(self, level: float) -> str:
        needed = _needed(level)
        if not 0 < self.studies < needed:
            return ""
        return (
            f"A {level * 100:g}% interval for a new study needs {needed} studies, and there are {self.studies}. "
            "It has been widened on the assumption that errors are normal, so take it as a rough guide."
        )

    def _limit(self, scores: Floats, level: float, one_sided: float) -> float:
        """The value that a share `level` of new scores stay under."""
        count, needed = len(scores), _needed(level)
        if count < needed:
            raise InputError(
                f"A {level * 100:g}% bound needs {needed} rows, and this model has {count}."
            )
        rank = math.ceil(_exact(level) * (count + 1))
        limit = float(np.partition(scores, rank - 1)[rank - 1])
        if 0 < self.studies < needed:
            return max(limit, math.sqrt(np.mean(scores**2)) * _student(one_sided, self.worth))
        return limit


@dataclass(frozen=True, eq=False)
class Normal(_Band):
    """A published error band: the mean and standard deviation of predicted minus observed."""

    mean: float
    sd: float

    def __post_init__(self) -> None:
        require(
            math.isfinite(self.mean) and 0 < self.sd < math.inf,
            "a finite mean and a positive deviation",
        )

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


def _exact(level: float) -> Fraction:
    return Fraction(str(float(checked_level(level))))


def _needed(level: float) -> int:
    """The fewest independent errors whose largest bounds a new one at `level`."""
    return math.ceil(_exact(level) / (1 - _exact(level)))


def _student(level: float, freedom: float) -> float:
    """An upper quantile of Student's t, by Wallace's approximation."""
    normal = NormalDist().inv_cdf(level) * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(normal**2 / freedom))
