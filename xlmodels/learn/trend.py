"""A power law or a straight line through the data: the part of a model that carries over to untested sizes."""

from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
from scipy.linalg import solve
from scipy.optimize import lsq_linear

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.preprocessing.encode import signs
from xlmodels.learn.preprocessing.warp import Warp
from xlmodels.learn.sample import Sample
from xlmodels.model.features import Encoding, Feature, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

PENALTIES = 3.0 * 3.0 ** np.arange(8)
DIRECTED_SHARE = (
    0.7  # of a directed slope: trees that keep the direction can add to it, but never take away
)


def fit_trend(sample: Sample, warp: Warp) -> Predictor:
    """A ridge fit on the warped inputs that keeps to the sample's directions. A large study counts for less per row."""
    pieces = [_pieces(feature, sample) for feature in warp.encoding.features]
    encoding = Encoding(tuple(chain.from_iterable(pieces)))
    sd, directions = np.repeat(warp.scale.sd, list(map(len, pieces))), signs(sample, encoding)
    weights = (
        np.ones(len(sample))
        if sample.groups is None
        else np.bincount(sample.groups)[sample.groups] ** -0.5
    )
    weights /= weights.mean()
    columns = np.column_stack([encoding(sample.raw), sample.y])
    means = weights @ columns / len(sample)
    columns -= means
    columns[:, :-1] /= sd
    columns *= np.sqrt(weights)[:, None]
    gram = columns.T @ columns
    ridge = _penalty(gram, len(sample)) * np.eye(len(sd))
    slopes = _solve_signed(gram[:-1, :-1] + ridge, gram[:-1, -1], directions) / sd
    slopes[directions != 0] *= DIRECTED_SHARE
    return Predictor(encoding, Rules.line(means[-1] - slopes @ means[:-1], slopes))


def _pieces(feature: Feature, sample: Sample) -> list[Feature]:
    """A directed input gets a slope for each part of its range."""
    if not isinstance(feature, Number) or feature.input not in sample.directions:
        return [feature]
    knots = np.unique(np.nanquantile(sample.raw[:, feature.input], np.arange(1, 8) / 8))
    edges = [
        feature.low,
        *knots[(feature.low < knots) & (knots < feature.high)].tolist(),
        feature.high,
    ]
    return [replace(feature, low=low, high=high) for low, high in pairwise(edges)]


def _solve_signed(gram: Floats, moments: Floats, directions: Ints) -> Floats:
    """Least squares from its normal equations, with no slope against its direction."""
    free: Floats = solve(gram, moments, assume_a="pos")
    if (free * directions >= 0).all():
        return free
    root, unit = np.linalg.cholesky(gram), np.abs(free).max()
    bounds = np.where(directions > 0, 0, -np.inf), np.where(directions < 0, 0, np.inf)
    return (
        np.clip(lsq_linear(root.T, root.T @ free / unit, bounds, method="bvls").x, *bounds) * unit
    )


def _penalty(gram: Floats, rows: int) -> float:
    """By generalised cross-validation."""
    variances, axes = np.linalg.eigh(gram[:-1, :-1])
    shrunk = 1 / (np.maximum(variances, 0) + PENALTIES[:, None])
    squares = (
        gram[-1, -1] - (shrunk * (1 + PENALTIES[:, None] * shrunk)) @ (gram[-1, :-1] @ axes) ** 2
    )
    return float(
        PENALTIES[np.argmin(squares / np.maximum(rows - 1 - 1.4 * shrunk @ variances, 1e-3) ** 2)]
    )
