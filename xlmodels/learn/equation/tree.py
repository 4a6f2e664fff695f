"""Grows a small tree of sparse linear equations, in which every term and every split must pay its price."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlmodels.model.arrays import Bools, Floats, Ints

MOST_LEAVES = 8
LEAST_ROWS = 10  # tested rows in a leaf
CUTS = 10  # thresholds tried per feature
FINE_CUTS = 60  # then tried on the best feature
TRIED = 3  # splits whose sparse equations are worked out
LEAST_PRICE = 0.003
SHRINK = 0.005  # the ridge penalty, per unit of squared error
SPLIT_SHRINK = 10  # times as much, when ranking splits


def price(tested: int) -> float:
    """The share that a term must take off the squared error. Few rows can support few terms."""
    return max(LEAST_PRICE, 1 / tested)


def _rounded_between(low: float, high: float) -> float:
    """The shortest rounding of the midpoint that `low` is at most, and that `high` exceeds."""
    roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next((value for value in roundings if low <= value < high), low)


@dataclass(frozen=True, eq=False)
class Problem:
    """`table` has the columns 1, standardised terms and standardised target, each row times the root of its weight.

    `signs` holds the sign that each term's slope must have, or 0. The tree splits on `cuttable`, whose first `tested`
    rows are real. `noise` is the squared error that no equation can remove.
    """

    table: Floats
    signs: Ints
    cuttable: Floats
    tested: int
    noise: float


@dataclass(frozen=True, eq=False)
class Leaf:
    problem: Problem
    rows: Ints
    lower: Floats
    upper: Floats

    @cached_property
    def gram(self) -> Floats:
        table = self.problem.table[self.rows]
        return table.T @ table

    def equation(self, error: float) -> tuple[Floats, float]:
        """Stepwise ridge: the coefficients and their squared error. The whole tree's `error` sets the prices."""
        swept = self.gram + np.diag(self._ridge(error))
        size, signs = len(swept) - 1, np.append(0, self.problem.signs)
        used, barred = np.zeros(size, bool), np.zeros(size, bool)
        term = 0
        for _ in range(10 * size):
            _sweep(swept, term)
            used[term] ^= True
            slopes = swept[:size, size]
            barred |= used & (slopes * signs < 0)
            worth = slopes**2 / np.abs(swept.diagonal()[:size]) - price(self.problem.tested) * error
            leaving = np.where(barred, np.inf, -worth) * np.where(used, 1, np.nan)
            entering = np.where(used | barred | (slopes * signs < 0), 0, worth)
            leaving[0] = 0
            term = int(np.nanargmax(leaving) if np.nanmax(leaving) > 0 else entering.argmax())
            if term == 0:
                break
        return np.where(used & ~barred, swept[:size, size], 0), max(float(swept[size, size]), 0.0)

    def cost(self, error: float) -> float:
        coefficients, squares = self.equation(error)
        return squares + price(self.problem.tested) * error * (np.count_nonzero(coefficients) + 1)

    def best_split(self, error: float) -> "tuple[float, list[Leaf]]":
        """The saving of the best split, and its children."""
        coarse = self._ranked(range(self.problem.cuttable.shape[1]), CUTS, error)
        if not coarse:
            return 0.0, []
        cuts = dict.fromkeys(self._ranked([coarse[0][0]], FINE_CUTS, error)[:1] + coarse[:TRIED])
        splits = [self._children(*cut) for cut in cuts]
        costs = [sum(child.cost(error) for child in children) for children in splits]
        return self.cost(error) - min(costs), splits[int(np.argmin(costs))]

    def _ranked(self, features: Iterable[int], count: int, error: float) -> list[tuple[int, float]]:
        """Features with thresholds, best first. They are judged with every term in, which is quick."""
        cuts, lefts = [], []
        table = self.problem.table[self.rows]
        for feature in features:
            x = self.problem.cuttable[self.rows, feature]
            if thresholds := _thresholds(x[self.rows < self.problem.tested], count):
                order = x.argsort()
                parts = np.split(table[order], x[order].searchsorted(thresholds, "right"))[:-1]
                lefts.append(np.cumsum([part.T @ part for part in parts], axis=0))
                cuts += [(feature, threshold) for threshold in thresholds]
        if not cuts:
            return []
        ridge = np.diag(self._ridge(error)[:-1])
        own = np.linalg.solve(self.gram[:-1, :-1] + ridge, self.gram[:-1, -1])
        left = np.concatenate(lefts)
        grams = np.stack([left, self.gram - left])
        moments = (
            grams[..., :-1, :] @ np.append(-own, 1)[:, None]
        )  # children are shrunk towards their parent
        gains = (
            np.linalg.solve(grams[..., :-1, :-1] + SPLIT_SHRINK * ridge, moments) * moments
        ).sum(axis=(0, 2, 3))
        return [cuts[place] for place in np.argsort(-gains)]

    def _ridge(self, error: float) -> Floats:
        return np.pad(np.full(len(self.gram) - 2, SHRINK * error), 1)

    def _children(self, feature: int, threshold: float) -> "list[Leaf]":
        left: Bools = self.problem.cuttable[self.rows, feature] <= threshold
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[feature] = upper[feature] = threshold
        return [
            Leaf(self.problem, self.rows[left], self.lower, upper),
            Leaf(self.problem, self.rows[~left], lower, self.upper),
        ]


def grow(problem: Problem) -> tuple[list[Leaf], float]:
    """The leaves from left to right, and the tree's squared error. The split that saves most is made first."""
    wide = np.full(problem.cuttable.shape[1], np.inf)
    leaves, error = [Leaf(problem, np.arange(len(problem.table)), -wide, wide)], problem.noise
    splits: dict[Leaf, tuple[float, list[Leaf]]] = {}
    while True:
        error = problem.noise + sum(leaf.equation(error)[1] for leaf in leaves)
        if len(leaves) == MOST_LEAVES:
            return leaves, error
        splits = {leaf: splits.get(leaf) or leaf.best_split(error) for leaf in leaves}
        place = int(np.argmax([saving for saving, _ in splits.values()]))
        saving, children = splits[leaves[place]]
        if saving <= 0:
            return leaves, error
        leaves[place : place + 1] = children


def _thresholds(x: Floats, count: int) -> list[float]:
    if len(x) < 2 * LEAST_ROWS:
        return []
    x = np.sort(x)
    lows = np.unique(x[np.linspace(LEAST_ROWS - 1, len(x) - LEAST_ROWS - 1, count).astype(int)])
    lows = lows[lows < x[-LEAST_ROWS]]
    return list(map(_rounded_between, lows.tolist(), x[x.searchsorted(lows, "right")].tolist()))


def _sweep(matrix: Floats, term: int) -> None:
    """Goodnight's sweep: brings a term into the regression, or takes it out again."""
    column, pivot = matrix[:, term].copy(), matrix[term, term]
    matrix -= np.outer(column, column / pivot)
    matrix[term] = matrix[:, term] = column / abs(pivot)
    matrix[term, term] = -1 / pivot
