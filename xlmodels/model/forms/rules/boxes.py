"""Boxes in feature space, each with a constant or a linear equation, and what they give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodels.arrays import Floats, Ints, blocks, require, require_finite
from xlmodels.model.forms.rules.index import BoxIndex


@dataclass(frozen=True, eq=False)
class Boxes:
    """A row is in box b when `lower[b] < x <= upper[b]`, and b gives `values[b] + slopes[b] @ x`.

    `trees` numbers each box's tree, ascending from 0. A row is in exactly one box of each tree.
    The trees are summed, or with `votes` (a weight per tree) their weighted median is taken.
    `counts` are the training rows per box.
    """

    lower: Floats
    upper: Floats
    values: Floats
    trees: Ints
    slopes: Floats | None = None
    votes: Floats | None = None
    counts: Ints | None = None

    def __post_init__(self) -> None:
        boxes, width = self.lower.shape
        require(boxes and self.upper.shape == (boxes, width), "two bounds for each box")
        require((self.lower < self.upper).all(), "non-empty boxes")
        require_finite(self.values, boxes)
        require(self.trees.shape == (boxes,) and self.trees[0] == 0, "a tree per box")
        require(np.isin(np.diff(self.trees), (0, 1)).all(), "trees in order")
        require(self.counts is None or self.counts.shape == (boxes,), "a count per box")
        if self.slopes is not None:
            require_finite(self.slopes, boxes, width)
        if self.votes is not None:
            require_finite(self.votes, self.trees[-1] + 1)
            require(self.slopes is None, "constants in a median of trees")

    @property
    def width(self) -> int:
        return self.lower.shape[1]

    @property
    def is_one_tree(self) -> bool:
        return bool(self.trees[-1] == 0)

    def __call__(self, x: Floats) -> Floats:
        if len(self.values) == 1 and self.slopes is not None:
            return x @ self.slopes[0] + self.values[0]
        result = np.empty(len(x))
        bins = self._index.bins(x)
        for block in blocks(len(x), max(self._index.words, self.width)):
            result[block] = self._combine(self._index.slots(bins[:, block]), x[block])
        return result

    def box(self, x: Floats) -> Ints:
        """The box that holds each row, for a single tree."""
        slots = self._index.slots(self._index.bins(x))
        return self._index.boxes[slots[:, 0]]

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(self.lower, self.upper, self.trees)

    @cached_property
    def _values_by_slot(self) -> Floats:
        return self.values[self._index.boxes]

    def _combine(self, slots: Ints, x: Floats) -> Floats:
        values = self._values_by_slot.take(slots)
        if self.votes is not None:
            return _weighted_median(values, self.votes)
        total = values.sum(axis=1)
        if self.slopes is not None:
            for boxes in self._index.boxes[slots].T:
                total += np.einsum("ij,ij->i", self.slopes[boxes], x)
        return total


def _weighted_median(values: Floats, votes: Floats) -> Floats:
    """For each row, the least value with half of the votes at or below it, as in AdaBoost.R2."""
    order = values.argsort(axis=1)
    running = votes[order].cumsum(axis=1)
    middle = (running >= 0.5 * running[:, -1:]).argmax(axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, middle]]
