"""Fits the equations of many nodes at once, from their sums of products."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.learn.lasso_solver import lasso_slopes

LeafKind = Literal["ols", "lasso", "ridge"]

# On data standardised within the node. Larger ones steady a small node's slopes, and flatten them.
DEFAULT_ALPHAS: dict[LeafKind, float] = {"ols": 0.0, "lasso": 0.15, "ridge": 0.3}
LASSO_TOLERANCE = 1e-4  # loose, because every node of the grown tree is fitted
LEAST_RIDGE = 1e-11  # keeps the equations solvable when terms are collinear or left out
COLLINEAR_SLOPE = 1.5  # as in Weka, a larger standardised slope is a sign of collinear terms
AKAIKE_TERM_COST = 2  # what Akaike's criterion charges for a parameter
LEAST_UNEXPLAINED = 1e-13  # anything less is rounding, and could be zero or negative


@dataclass(frozen=True, eq=False)
class _Problems:
    """One least-squares problem per node, with the terms and the target standardised within it."""

    gram: Floats  # (nodes, terms, terms) the terms' correlations with each other
    moment: Floats  # (nodes, terms) and with the target
    rows: Ints  # (nodes,)

    def take(self, nodes: Ints) -> "_Problems":
        return _Problems(self.gram[nodes], self.moment[nodes], self.rows[nodes])

    def solve(self, used: Bools, alpha: float) -> Floats:
        """The ridge slopes of the `used` terms, (nodes, terms). The other terms get 0."""
        both_used = used[..., None] & used[:, None]
        ridge = np.maximum(alpha / self.rows, LEAST_RIDGE)
        matrices = self.gram * both_used + ridge[:, None, None] * np.eye(used.shape[1])
        right_sides = (self.moment * used)[..., None]
        return np.linalg.solve(matrices, right_sides)[..., 0].astype(float)

    def unexplained(self, slopes: Floats) -> Floats:
        """For each node, 1 - R² with these slopes."""
        fitted_moment = (self.gram @ slopes[..., None])[..., 0]
        share = 1 + (slopes * (fitted_moment - 2 * self.moment)).sum(axis=1)
        return np.maximum(share, LEAST_UNEXPLAINED)


def regress(
    scatter: Floats, tested: Bools, rows: Ints, leaf: LeafKind, alpha: float
) -> tuple[Floats, Floats]:
    """Each node's slopes, (nodes, features), and its sum of squared errors.

    `scatter` holds each node's sums of centred products, of the features and, last, the target. A
    node may use only its `tested` features.
    """
    # Deep nodes test few features, so each node's are moved to the front and the rest cut off.
    # Where a node has fewer than another, `used` marks which of its terms are real.
    most_terms = tested.sum(axis=1).max()
    features = np.argsort(~tested, axis=1, kind="stable")[:, :most_terms]  # (nodes, terms)
    nodes = np.arange(len(rows))[:, None]
    used = tested[nodes, features]

    target_squares = scatter[:, -1, -1]
    target_norm = np.sqrt(target_squares)[:, None]
    term_squares = np.where(used, scatter[nodes, features, features], 1)
    per_norm = np.where(used, 1 / np.sqrt(term_squares), 0.0)
    products = scatter[nodes[..., None], features[..., None], features[:, None]]
    problems = _Problems(
        gram=products * per_norm[..., None] * per_norm[:, None],
        moment=scatter[nodes, features, -1] * per_norm / target_norm,
        rows=rows,
    )

    if leaf == "lasso":
        alphas = alpha / np.sqrt(rows)  # chance correlations shrink with the root of the rows
        standardised = lasso_slopes(problems.gram, problems.moment, alphas, LASSO_TOLERANCE)
    else:
        standardised = _drop_collinear_terms(problems, used, alpha)
        _drop_weak_terms(problems, used, standardised, alpha)

    slopes = np.zeros(tested.shape)
    slopes[nodes, features] = standardised * per_norm * target_norm
    return slopes, problems.unexplained(standardised) * target_squares


def _drop_collinear_terms(problems: _Problems, used: Bools, alpha: float) -> Floats:
    """Take each node's steepest term out of `used` while it is too steep. Returns the slopes."""
    slopes = problems.solve(used, alpha)
    while True:
        nodes = np.flatnonzero(np.abs(slopes).max(axis=1) > COLLINEAR_SLOPE)
        if not len(nodes):
            return slopes
        steepest = np.abs(slopes[nodes]).argmax(axis=1)
        used[nodes, steepest] = False
        slopes[nodes] = problems.take(nodes).solve(used[nodes], alpha)


def _drop_weak_terms(problems: _Problems, used: Bools, slopes: Floats, alpha: float) -> None:
    """Drop each node's flattest term from `slopes` for as long as Akaike's criterion improves."""
    used = used.copy()
    errors = problems.unexplained(slopes)
    # The criterion measures errors in units of the noise variance that the full equation shows.
    freedom = problems.rows - used.sum(axis=1) - 1
    per_noise_variance = freedom / errors

    nodes = np.flatnonzero(used.any(axis=1))  # those that may still lose a term
    while len(nodes):
        flattest = np.where(used[nodes], np.abs(slopes[nodes]), np.inf).argmin(axis=1)
        used[nodes, flattest] = False
        remaining = problems.take(nodes)
        new_slopes = remaining.solve(used[nodes], alpha)
        new_errors = remaining.unexplained(new_slopes)

        improved = (new_errors - errors[nodes]) * per_noise_variance[nodes] < AKAIKE_TERM_COST
        nodes = nodes[improved]
        slopes[nodes] = new_slopes[improved]
        errors[nodes] = new_errors[improved]
        nodes = nodes[used[nodes].any(axis=1)]
