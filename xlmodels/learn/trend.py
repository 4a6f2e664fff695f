"""A power law or a straight line through the data: the part of a model that carries over to untested sizes."""

import numpy as np
from scipy.optimize import lsq_linear

from xlmodels.learn.encode import signs
from xlmodels.learn.sample import Sample
from xlmodels.learn.warp import Warp
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.predictor import Predictor
from xlmodels.model.rules import Rules

PENALTIES = 3.0 * 3.0 ** np.arange(8)
GW = 0.5


def fit_trend(sample: Sample, warp: Warp) -> Predictor:
    """A ridge fit on the warped inputs that keeps to the sample's directions. A large study counts for less per row."""
    encoding = warp.encoding
    weights = np.ones(len(sample)) if sample.groups is None else np.bincount(sample.groups)[sample.groups] ** -GW
    weights /= weights.mean()
    columns = np.column_stack([warp.scale(encoding(sample.raw)), sample.y])
    means = weights @ columns / len(sample)
    columns -= means
    columns *= np.sqrt(weights)[:, None]
    gram = columns.T @ columns
    slopes = solve_signed(
        gram[:-1, :-1] + _penalty(gram, len(sample)) * np.eye(len(gram) - 1), gram[:-1, -1], signs(sample, warp.plain)
    )
    intercept = means[-1] - slopes @ (means[:-1] + warp.scale.mean / warp.scale.sd)
    return Predictor(encoding, Rules.line(intercept, slopes / warp.scale.sd))


def solve_signed(gram: Floats, moments: Floats, directions: Ints) -> Floats:
    """Least squares from its normal equations, with no slope against its direction."""
    free = np.linalg.solve(gram, moments)
    if (free * directions >= 0).all():
        return free
    root, unit = np.linalg.cholesky(gram), np.abs(free).max()
    bounds = np.where(directions > 0, 0, -np.inf), np.where(directions < 0, 0, np.inf)
    return np.clip(lsq_linear(root.T, root.T @ free / unit, bounds, method="bvls").x, *bounds) * unit


def _penalty(gram: Floats, rows: int) -> float:
    """By generalised cross-validation."""
    variances, axes = np.linalg.eigh(gram[:-1, :-1])
    shrunk = 1 / (np.maximum(variances, 0) + PENALTIES[:, None])
    squares = gram[-1, -1] - (shrunk * (1 + PENALTIES[:, None] * shrunk)) @ (gram[-1, :-1] @ axes) ** 2
    return float(PENALTIES[np.argmin(squares / np.maximum(rows - 1 - 1.4 * shrunk @ variances, 1e-3) ** 2)])
