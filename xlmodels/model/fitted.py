"""From raw inputs to the target's units: encoding, form and target transform, alone or blended."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xlmodels.model.arrays import Floats, require
from xlmodels.model.features import Encoding
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.network import Network
from xlmodels.model.forms.rules.rules import Rules

Form = Rules | Kernel | Network


@dataclass(frozen=True)
class Link:
    """The target transform: y itself at `power` 1, ln y at 0, y**power between. Results stay within the limits."""

    power: float = 1.0
    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        require(
            0 <= self.power <= 1 and self.low < self.high, "a power from 0 to 1 and ordered limits"
        )

    def forward(self, y: Floats) -> Floats:
        if self.power == 1:
            return y
        return np.log(np.maximum(y, 1e-300)) if self.power == 0 else np.maximum(y, 0) ** self.power

    def inverse(self, z: Floats) -> Floats:
        if self.power != 1:
            z = (
                np.exp(np.minimum(z, 700))
                if self.power == 0
                else np.maximum(z, 0) ** (1 / self.power)
            )
        return (
            z
            if self.low == -math.inf and self.high == math.inf
            else np.clip(z, self.low, self.high)
        )


@dataclass(frozen=True, eq=False)
class Predictor:
    encoding: Encoding
    form: Form
    link: Link = Link()

    def __post_init__(self) -> None:
        require(
            self.form.width == len(self.encoding.features), "a feature for each column of the form"
        )

    def __call__(self, raw: Floats) -> Floats:
        return self.link.inverse(
            self.form(raw if self.encoding.leaves_alone(raw) else self.encoding(raw))
        )


@dataclass(frozen=True, eq=False)
class Blend:
    """The weighted sum of its parts' results, passed through its own link."""

    parts: "tuple[Predictor | Blend, ...]"
    weights: tuple[float, ...]
    link: Link = Link()

    def __post_init__(self) -> None:
        require(
            0 < len(self.parts) == len(self.weights) and math.isfinite(sum(self.weights)),
            "a weight per part",
        )

    def __call__(self, raw: Floats) -> Floats:
        return self.link.inverse(
            np.array(self.weights) @ np.array([part(raw) for part in self.parts])
        )


Fitted = Predictor | Blend


def predictors(fitted: Fitted) -> Iterator[Predictor]:
    """Every predictor inside `fitted`."""
    if isinstance(fitted, Predictor):
        yield fitted
    else:
        for part in fitted.parts:
            yield from predictors(part)


def has_kernel(fitted: Fitted) -> bool:
    """A kernel's centres are training inputs, so they go wherever the model is sent."""
    return any(isinstance(part.form, Kernel) for part in predictors(fitted))
