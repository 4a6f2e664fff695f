"""The rules form: boxes in feature space, each with a constant or a linear equation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlmodels.model.arrays import Floats, Ints, blocks, require, require_finite

STRIP_BITS = 2048
FEW = 16  # rows, for which the number of NumPy calls matters more than the work in them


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
        require(
            boxes and self.upper.shape == (boxes, width) and (self.lower < self.upper).all(),
            "non-empty boxes",
        )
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
        return cls(
            -wide,
            wide,
            np.array([float(intercept)]),
            np.zeros(1, np.int64),
            slopes[None, :],
            counts=counts,
        )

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
        return self._index.boxes[self._index.slots(self._index.bins(x))[:, 0]]

    def _combine(self, slots: Ints, x: Floats) -> Floats:
        values = self._index.values.take(slots)
        if self.votes is not None:
            return _weighted_median(values, self.votes)
        total = values.sum(axis=1)
        if self.slopes is not None:
            for boxes in self._index.boxes[slots].T:
                total += np.einsum("ij,ij->i", self.slopes[boxes], x)
        return total


class _Index:
    """Finds a row's box in every tree at once, without walking the trees.

    Each box is one bit, and each tree fills whole words. The thresholds cut each feature into bins, and each bin has
    the bits of the boxes still possible. The AND over the features leaves one bit per tree.

    Neighbouring bins differ in few words. So the words are cut into strips, and `strips` says for each bin which
    lines of `table` to join. That keeps the table small enough for the processor's cache.
    """

    def __init__(self, rules: Rules) -> None:
        sizes = np.bincount(rules.trees)
        self.bits = bits = next(bits for bits in (8, 16, 32, 64) if bits >= min(sizes.max(), 64))
        words = -(-sizes // bits)
        self.trees, self.words = len(sizes), int(words.sum())
        gaps = (words.cumsum() - words) * bits - (sizes.cumsum() - sizes)
        slots = np.arange(len(rules.trees)) + gaps[rules.trees]
        self.boxes = np.zeros(self.words * bits, np.int64)
        self.boxes[slots] = np.arange(len(slots))
        self.values = rules.values[self.boxes]
        self.offsets = np.arange(self.words) * bits

        bounded = np.isfinite(rules.lower).any(axis=0) | np.isfinite(rules.upper).any(axis=0)
        self.features = np.flatnonzero(bounded) if bounded.any() else np.zeros(1, np.int64)
        self.edges: list[Floats] = []
        spans = []  # per feature and box, the first bin inside and the first bin past it
        for feature in self.features:
            bounds = np.array([rules.lower[:, feature], rules.upper[:, feature]])
            edges = np.append(np.unique(bounds[np.isfinite(bounds)]), np.inf)
            spans.append(edges.searchsorted(bounds, "right") + sum(map(len, self.edges)))
            self.edges.append(edges)
        counts = [len(edges) for edges in self.edges]
        self.keys = _keys(self.features.repeat(counts), np.concatenate(self.edges))

        count = -(-self.words * bits // STRIP_BITS)
        length = -(-self.words // count)
        strip, word = np.divmod(slots // bits, length)
        changes = np.zeros((count, sum(counts) + 1), bool)
        changes[strip, spans] = True
        lines = changes.cumsum().reshape(changes.shape) - 1
        steps = np.zeros((lines[-1, -1] + 1) * length, f"uint{bits}")
        bit = np.left_shift(1, (slots % bits).astype(steps.dtype))
        for first, past in spans:
            np.add.at(steps, lines[strip, first] * length + word, bit)
            np.subtract.at(steps, lines[strip, past] * length + word, bit)
        self.table = steps.reshape(-1, length).cumsum(axis=0, dtype=steps.dtype)
        self.strips = lines.T.copy()

    def bins(self, x: Floats) -> Ints:
        """Per bounded feature and row, the bin, numbered on through all features."""
        columns = x.T[self.features]
        if len(x) < 8 * FEW:
            return self.keys.searchsorted(_keys(self.features[:, None], columns))
        bins, first = np.empty(columns.shape, np.int64), 0
        for found, column, edges in zip(bins, columns, self.edges, strict=True):
            for block in blocks(len(x), 16):
                order = column[
                    block
                ].argsort()  # sorting the rows is quicker than a search for each
                counts = np.diff(column[block][order].searchsorted(edges, "right"), prepend=0)
                found[block][order] = np.arange(first, first + len(edges)).repeat(counts)
            first += len(edges)
        return bins

    def slots(self, bins: Ints) -> Ints:
        """Per row and tree, a place in `boxes` and `values`."""
        lines = self.strips.take(bins, axis=0)
        if bins.shape[1] < FEW:
            alive = np.bitwise_and.reduce(self.table.take(lines, axis=0))
        else:
            alive = self.table.take(lines[0], axis=0)
            for found in lines[1:]:
                alive &= self.table.take(found, axis=0)
        rows, words = len(alive), self.strips.shape[1] * self.table.shape[1]
        if self.words == self.trees:
            return np.bitwise_count(alive.reshape(rows, words)[:, : self.words] - 1) + self.offsets
        places = np.flatnonzero(alive != 0).reshape(rows, self.trees)
        return (
            np.bitwise_count(alive.take(places) - 1)
            + (places - words * np.arange(rows)[:, None]) * self.bits
        )


def _keys(features: Ints, values: Floats) -> NDArray[np.complex128]:
    """Complex numbers sort by their real part first, so one search serves all features."""
    keys = np.empty(values.shape, complex)
    keys.real, keys.imag = features, values
    return keys


def _weighted_median(values: Floats, votes: Floats) -> Floats:
    """Per row, the smallest value with at least half of the votes at or below it, as in AdaBoost.R2."""
    order = values.argsort(axis=1)
    running = votes[order].cumsum(axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, (running >= 0.5 * running[:, -1:]).argmax(axis=1)]]
