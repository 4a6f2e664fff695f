"""The rules form: boxes in feature space, each with a constant or a linear equation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlmodels.model.arrays import Floats, Ints, blocks, require, require_finite


@dataclass(frozen=True, eq=False)
class Rules:
    """A row is in box b when `lower[b] < x <= upper[b]` for every feature, and b gives `values[b] + slopes[b] @ x`.

    `trees` numbers each box's tree, ascending from 0; a row is in exactly one box of each tree. The trees are summed,
    or with `votes` (a weight per tree) their weighted median is taken. `counts` are the training rows per box.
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
        require(boxes and self.upper.shape == (boxes, width) and (self.lower < self.upper).all(), "non-empty boxes")
        require_finite(self.values, boxes)
        require(self.trees.shape == (boxes,) and self.trees[0] == 0, "a tree per box")
        require(np.isin(np.diff(self.trees), (0, 1)).all(), "trees in order")
        require(self.counts is None or self.counts.shape == (boxes,), "a count per box")
        if self.slopes is not None:
            require_finite(self.slopes, boxes, width)
        if self.votes is not None:
            require_finite(self.votes, self.trees[-1] + 1)
            require(self.slopes is None, "constants in a median of trees")

    @classmethod
    def line(cls, intercept: float, slopes: Floats, rows: int | None = None) -> "Rules":
        """One equation that holds everywhere."""
        wide = np.full((1, len(slopes)), np.inf)
        counts = None if rows is None else np.array([rows])
        return cls(-wide, wide, np.array([float(intercept)]), np.zeros(1, np.int64), slopes[None, :], counts=counts)

    @property
    def width(self) -> int:
        return self.lower.shape[1]

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self)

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
        return self._index.boxes[self._index.slots(self._index.bins(x))].max(axis=1)

    def _combine(self, slots: Ints, x: Floats) -> Floats:
        values = self._index.values.take(slots)
        if self.votes is not None:
            return _weighted_median(np.add.reduceat(values, self._index.first_words, axis=1), self.votes)
        total = values.sum(axis=1)
        if self.slopes is not None:
            for boxes in np.maximum.reduceat(self._index.boxes[slots], self._index.first_words, axis=1).T:
                total += np.einsum("ij,ij->i", self.slopes[boxes], x)
        return total


class _Index:
    """Finds a row's box in every tree at once, without walking the trees.

    Each box is one bit, and each tree fills whole words. Per feature, a table gives for each bin between thresholds
    the boxes still possible. The AND over the features leaves one bit per tree.
    """

    def __init__(self, rules: Rules) -> None:
        sizes = np.bincount(rules.trees)
        bits = next(bits for bits in (8, 16, 32, 64) if bits >= min(sizes.max(), 64))
        kind = np.dtype(f"uint{bits}")
        words = -(-sizes // bits)
        self.words = int(words.sum())
        self.first_words = np.cumsum(words) - words
        word, bit = np.divmod(np.arange(len(rules.trees)) - (np.cumsum(sizes) - sizes)[rules.trees], bits)
        word += self.first_words[rules.trees]
        mask = kind.type(1) << bit.astype(kind)

        # A word with no bit left counts as bit `bits`: a spare slot that holds no box.
        self.offsets = np.arange(self.words) * (bits + 1)
        self.boxes = np.full(self.words * (bits + 1), -1)
        self.boxes[self.offsets[word] + bit] = np.arange(len(word))
        self.values = np.append(rules.values, 0.0)[self.boxes]

        bounded = np.isfinite(rules.lower).any(axis=0) | np.isfinite(rules.upper).any(axis=0)
        self.features: list[int] = np.flatnonzero(bounded).tolist()
        self.edges: list[Floats] = []
        self.tables: list[NDArray[Any]] = []
        for feature in self.features:
            lower, upper = rules.lower[:, feature], rules.upper[:, feature]
            edges = np.unique(np.concatenate([lower[lower > -np.inf], upper[upper < np.inf], [np.inf]]))
            toggles = np.zeros((len(edges) + 1, self.words), kind)
            for bound in (lower, upper):
                np.bitwise_xor.at(toggles, (edges.searchsorted(bound, "right"), word), mask)
            self.edges.append(edges)
            self.tables.append(np.bitwise_xor.accumulate(toggles, axis=0))

    def bins(self, x: Floats) -> Ints:
        found = [edges.searchsorted(x[:, feature]) for feature, edges in zip(self.features, self.edges, strict=True)]
        return np.array(found, dtype=np.int64).reshape(len(found), len(x))

    def slots(self, bins: Ints) -> Ints:
        """Per row and word, a place in `boxes` and `values`."""
        if not self.tables:
            return np.broadcast_to(self.offsets, (bins.shape[1], self.words))
        alive = self.tables[0].take(bins[0], axis=0)
        for table, found in zip(self.tables[1:], bins[1:], strict=True):
            alive &= table.take(found, axis=0)
        alive -= 1
        return np.bitwise_count(alive) + self.offsets


def _weighted_median(values: Floats, votes: Floats) -> Floats:
    """Per row, the smallest value with at least half of the votes at or below it, as in AdaBoost.R2."""
    order = values.argsort(axis=1)
    running = votes[order].cumsum(axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, (running >= 0.5 * running[:, -1:]).argmax(axis=1)]]
