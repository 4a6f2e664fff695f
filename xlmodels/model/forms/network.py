"""The network form: dense layers."""

from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats, blocks, require, require_finite
from xlmodels.expression.worksheet import Term
from xlmodels.model.features import Encoding
from xlmodels.model.forms.form import Form, FormulaSheet

WEIGHTS_PER_COST = 60  # a matrix product is that much quicker than a kernel's exponential


@dataclass(frozen=True, eq=False)
class Network(Form):
    """Each layer is `x @ weights + biases`, with ReLU between layers. The last has one unit."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __post_init__(self) -> None:
        require(0 < len(self.weights) == len(self.biases), "biases for each layer")
        require(len(self.biases[-1]) == 1, "layers ending in one unit")
        units = self.width
        for weights, biases in self._layers:
            require_finite(weights, units, len(biases))
            units = len(biases)
            require_finite(biases, units)

    @property
    def width(self) -> int:
        return len(self.weights[0])

    @property
    def cost(self) -> int:
        return sum(layer.size for layer in self.weights) // WEIGHTS_PER_COST

    def __call__(self, x: Floats) -> Floats:
        *hidden, (last_weights, last_biases) = self._layers
        result = np.empty(len(x))
        for block in blocks(len(x), max(map(len, self.biases))):
            units = x[block]
            for weights, biases in hidden:
                units = np.maximum(units @ weights + biases, 0)
            result[block] = units @ last_weights[:, 0] + last_biases[0]
        return result

    def formula(self, sheet: FormulaSheet, encoding: Encoding) -> list[Term]:
        """One nested product. ReLU is z times (z > 0)."""
        titles = [sheet.title(feature) for feature in encoding.features]
        text = sheet.vector(titles, [sheet.feature(feature) for feature in encoding.features])
        for layer, (weights, biases) in enumerate(self._layers, 1):
            units = [f"Unit {unit}" for unit in range(1, len(biases) + 1)]
            weight_cells = sheet.table(f"Layer {layer} weights", units, weights.T)
            bias_cells = sheet.table(f"Layer {layer} biases", units, biases[:, None])
            z = f"MMULT({text},{weight_cells[:]})+{bias_cells[:]}"
            is_last = layer == len(self.weights)
            text = f"SUMPRODUCT({z})" if is_last else f"({z})*({z}>0)"
        return [Term(text, self(encoding(sheet.raw)))]

    @property
    def _layers(self) -> list[tuple[Floats, Floats]]:
        return list(zip(self.weights, self.biases, strict=True))
