"""The network form: dense layers."""

from dataclasses import dataclass

import numpy as np

from xlmodels.model.arrays import Floats, blocks, require, require_finite


@dataclass(frozen=True, eq=False)
class Network:
    """Each layer is `x @ weights + biases`, with ReLU between layers. The last layer has one unit."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __post_init__(self) -> None:
        require(
            0 < len(self.weights) == len(self.biases) and len(self.biases[-1]) == 1,
            "layers ending in one unit",
        )
        units = self.width
        for weights, biases in zip(self.weights, self.biases, strict=True):
            require_finite(weights, units, len(biases))
            units = len(biases)
            require_finite(biases, units)

    @property
    def width(self) -> int:
        return len(self.weights[0])

    def __call__(self, x: Floats) -> Floats:
        result = np.empty(len(x))
        for block in blocks(len(x), max(map(len, self.biases))):
            units = x[block]
            for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
                units = np.maximum(units @ weights + biases, 0)
            result[block] = units @ self.weights[-1][:, 0] + self.biases[-1][0]
        return result
