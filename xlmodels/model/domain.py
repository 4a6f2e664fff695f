"""The tested rows, kept to notice a combination of inputs that is far from all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodels.model.arrays import Floats, Ints, blocks, require, require_finite
from xlmodels.model.features import Encoding
from xlmodels.model.forms.kernel import Points


@dataclass(frozen=True, eq=False)
class Domain:
    """Distance is measured after `encoding` and `projection`. A row is far if no tested row is within `reach`.

    `raw` holds the tested inputs, and `rows` says where each stood in the data.
    """

    raw: Floats
    rows: Ints
    encoding: Encoding
    projection: Floats
    reach: float

    def __post_init__(self) -> None:
        require(
            self.raw.ndim == 2 and len(self.raw) and self.rows.shape == (len(self.raw),),
            "a number per row",
        )
        require_finite(self.projection, len(self.encoding.features), len(self.encoding.features))

    @cached_property
    def _points(self) -> Points:
        return Points(self.encoding(self.raw) @ self.projection)

    def nearest(self, raw: Floats, count: int = 1) -> tuple[Ints, Floats]:
        """Per row, the places in `raw` of the `count` nearest tested rows, and their distances."""
        x = self.encoding(raw) @ self.projection
        places = np.empty((len(x), min(count, len(self.rows))), np.int64)
        squares = np.empty(places.shape)
        for block in blocks(len(x), len(self.rows)):
            squared = self._points.squared(x[block])
            rows = np.arange(len(squared))
            for rank in range(places.shape[1]):
                places[block, rank] = best = squared.argmin(axis=1)
                squares[block, rank] = squared[rows, best]
                squared[rows, best] = np.inf
        return places, np.sqrt(squares)
