"""The scales on which test data is nearly linear: a shifted logarithm of each input, and a power of the target."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlmodels.arrays import Bools, Floats
from xlmodels.learn.preprocessing.encode import Scale
from xlmodels.model.features import Encoding, Feature, Number
from xlmodels.model.link import Link

REACH = 0.5  # a trend is followed this share of the range beyond the tested values, and then held


@dataclass(frozen=True, eq=False)
class Warp:
    """Each Number of the plain encoding as ln(x - origin + bend), standardised.

    A small bend suits a power law, and a large one leaves the input straight. `x` holds the plain training rows.
    """

    plain: Encoding
    x: Floats
    origin: Floats
    bend: Floats

    @classmethod
    def of(cls, plain: Encoding, x: Floats) -> "Warp":
        """Sizes start close to their logarithm. Amounts, which can be zero, start close to straight."""
        least = x.min(axis=0)
        origin = np.minimum(least, 0)
        typical = np.array(
            [np.median(column[column > 0]) if column.any() else 1.0 for column in (x - origin).T]
        )
        return cls(plain, x, origin, typical * np.where(least > 0, 0.15, 1.5))

    @cached_property
    def numbers(self) -> Bools:
        return np.array([isinstance(feature, Number) for feature in self.plain.features])

    @cached_property
    def values(self) -> Floats:
        """What `encoding` gives for the training rows."""
        return np.where(self.numbers, np.log(self.x - self.origin + self.bend), self.x)

    @cached_property
    def scale(self) -> Scale:
        """Dummies are not divided by their deviation, which would make a rare level very far from the others."""
        scale = Scale.of(self.values)
        return replace(scale, sd=np.where(self.numbers, scale.sd, 2 / 3))

    @cached_property
    def z(self) -> Floats:
        return self.scale(self.values)

    @property
    def slopes(self) -> Floats:
        """The derivative of `z` by ln(bend)."""
        moved = self.bend / (self.x - self.origin + self.bend) * self.numbers
        moved -= moved.mean(axis=0)
        return (moved - self.z * (self.z * moved).mean(axis=0)) / self.scale.sd

    @property
    def encoding(self) -> Encoding:
        shifts, margin = self.bend - self.origin, REACH * np.ptp(self.values, axis=0)
        lows = np.exp(self.values.min(axis=0) - np.minimum(margin, 3)) - shifts
        highs = np.exp(self.values.max(axis=0) + margin) - shifts
        features: list[Feature] = [
            replace(item, low=low, high=high, log=True, shift=shift)
            if isinstance(item, Number)
            else item
            for item, low, high, shift in zip(
                self.plain.features, lows.tolist(), highs.tolist(), shifts.tolist(), strict=True
            )
        ]
        return Encoding(tuple(features))


def as_size(y: Floats) -> Floats | None:
    """The target as a positive quantity, if it is one. A stray zero is lifted, so that it has a logarithm."""
    if y.min() < 0 or np.mean(y == 0) > 0.05:
        return None
    return np.maximum(y, y[y > 0].min() / 2)


def limited(y: Floats, power: float = 1.0) -> Link:
    """A link whose results keep the sign of `y`, and cannot run far beyond its range."""
    least, most = float(y.min()), float(y.max())
    reach = 2 * (most - least) or abs(most) or 1.0
    low = max(least - reach, least / 10) if least >= 0 else least - reach
    return Link(power, low, min(most + reach, most / 10) if least < 0 >= most else most + reach)
