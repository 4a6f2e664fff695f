"""The scale on which a model works out its target."""

import math
from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats, require
from xlmodels.expression.worksheet import Term, number

# These keep ln and exp finite, in NumPy and in a worksheet alike.
LEAST_POSITIVE = 1e-300
LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class Link:
    """The target's transform: y itself at `power` 1, ln y at 0, and y**power between.

    On the way back, results are held within `low` and `high`.
    """

    power: float = 1.0
    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        require(0 <= self.power <= 1, "a power from 0 to 1")
        require(self.low < self.high, "ordered limits")

    @property
    def is_identity(self) -> bool:
        return self.power == 1 and not self._has_limits

    def forward(self, y: Floats) -> Floats:
        if self.power == 1:
            return y
        if self.power == 0:
            return np.log(np.maximum(y, LEAST_POSITIVE))
        return np.maximum(y, 0) ** self.power

    def inverse(self, z: Floats) -> Floats:
        if self.power == 0:
            z = np.exp(np.minimum(z, LARGEST_EXPONENT))
        elif self.power != 1:
            z = np.maximum(z, 0) ** (1 / self.power)
        return np.clip(z, self.low, self.high) if self._has_limits else z

    def forward_formula(self, y: Term) -> Term:
        text = y.text
        if self.power == 0:
            text = f"LN(MAX({text},{number(LEAST_POSITIVE)}))"
        elif self.power != 1:
            text = f"MAX({text},0)^{number(self.power)}"
        return Term(text, self.forward(y.values))

    def inverse_formula(self, z: Term) -> Term:
        text = z.text
        if self.power == 0:
            text = f"EXP(MIN({text},{LARGEST_EXPONENT}))"
        elif self.power != 1:
            text = f"MAX({text},0)^{number(1 / self.power)}"
        if math.isfinite(self.low):
            text = f"MAX({text},{number(self.low)})"
        if math.isfinite(self.high):
            text = f"MIN({text},{number(self.high)})"
        return Term(text, self.inverse(z.values))

    @property
    def _has_limits(self) -> bool:
        return self.low != -math.inf or self.high != math.inf
