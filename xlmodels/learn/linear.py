"""One equation: least squares, ridge or lasso. Penalties apply to standardised inputs and target."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.preprocessing.encode import Scale, plain, signs
from xlmodels.learn.sample import IMPORTING, Sample
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

COLLINEAR = 1e-6  # a direction with this share of the largest spread holds only rounding


def _standardised(solve: Callable[..., Floats]) -> Callable[..., Predictor]:
    """Makes `fit(sample, seed, **settings)` of `solve(x, y, signs, **settings)`, which gives slopes."""

    @wraps(solve)
    def fit(sample: Sample, seed: int, **settings: Any) -> Predictor:
        encoding = plain(sample, reference=True)
        x = encoding(sample.raw)
        inputs, target = Scale.of(x), Scale.of(sample.y)
        slopes = (
            solve(inputs(x), target(sample.y), signs(sample, encoding), **settings)
            * target.sd
            / inputs.sd
        )
        return Predictor(
            encoding, Rules.line(float(target.mean - slopes @ inputs.mean), slopes, len(sample))
        )

    return fit


@_standardised
def linear(x: Floats, y: Floats, signs: Ints) -> Floats:
    """Where inputs are collinear, or outnumber the rows, the smallest of the slopes that fit best."""
    return _least_squares(x, y, signs, 0.0)


@_standardised
def ridge(x: Floats, y: Floats, signs: Ints, alpha: float | None = None) -> Floats:
    """Minimises SSE + alpha Σ slope². By default, alpha is the one with the least leave-one-out error."""
    if alpha is None:
        alphas = np.geomspace(1e-4, 10 * len(y), 40)
        basis, spread, _ = np.linalg.svd(x, full_matrices=False)
        kept = spread[:, None] ** 2 / (spread[:, None] ** 2 + alphas)
        errors = y[:, None] - basis @ (kept * (y @ basis)[:, None])
        leverage = basis**2 @ kept + 1 / len(y)
        alpha = alphas[((errors / np.maximum(1 - leverage, 1e-12)) ** 2).sum(axis=0).argmin()]
    return _least_squares(x, y, signs, alpha)


@_standardised
def lasso(x: Floats, y: Floats, signs: Ints, alpha: float | None = None) -> Floats:
    """Minimises MSE / 2 + alpha Σ |slope|. By default, alpha is the one with the least five-fold error."""
    if alpha is None:
        alphas = np.geomspace(1, 1e-4, 25)
        errors = np.zeros(len(alphas))
        for fold in range(5):
            held = np.arange(len(y)) % 5 == fold
            if not held.all():
                centre, level = x[~held].mean(axis=0), y[~held].mean()
                slopes = _lasso(x[~held] - centre, y[~held] - level, signs, alphas, tolerance=1e-4)
                errors += ((slopes @ (x[held] - centre).T + level - y[held]) ** 2).sum(axis=1)
        alpha = alphas[errors.argmin()]
    return _lasso(x, y, signs, np.array([alpha]), tolerance=1e-12)[0]


def _least_squares(x: Floats, y: Floats, signs: Ints, alpha: float) -> Floats:
    width = x.shape[1]
    reduced: Any = np.linalg.qr(np.column_stack([x, y]), mode="r")

    def problem(penalty: float) -> tuple[Floats, Floats]:
        return np.vstack([reduced[:, :-1], np.sqrt(penalty) * np.eye(width)]), np.pad(
            reduced[:, -1], (0, width)
        )

    slopes: Any = np.linalg.lstsq(*problem(alpha), rcond=COLLINEAR)[0]
    if (slopes * signs >= 0).all():
        return slopes
    with IMPORTING:
        from scipy.optimize import lsq_linear

    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    solved = lsq_linear(
        *problem(max(alpha, 1e-10 * len(y))), bounds, method="bvls", max_iter=20 * width
    )
    return solved.x.clip(*bounds)


def _lasso(x: Floats, y: Floats, signs: Ints, alphas: Floats, tolerance: float) -> Floats:
    return lasso_slopes(x.T @ x / len(y), y @ x / len(y), alphas, signs, tolerance)


def lasso_slopes(
    gram: Floats, moment: Floats, alphas: Floats, signs: Ints | int, tolerance: float
) -> Floats:
    """Per alpha, the b that minimises `b @ gram @ b / 2 - moment @ b + alpha Σ |b|` with the given signs.

    `gram` and `moment` are shared, or stacked with one per alpha. ADMM solves all the problems in step.
    """
    alphas = alphas[:, None]
    step = np.sqrt(alphas).clip(1e-3, 1)
    inverse = np.linalg.inv(gram + step[..., None] * np.eye(gram.shape[-1]))
    # What soft thresholding takes away. A forbidden sign is taken away whole.
    least, most = (
        np.where(signs > 0, -np.inf, -alphas / step),
        np.where(signs < 0, np.inf, alphas / step),
    )
    slopes = taken = np.zeros(inverse.shape[:2])
    for _ in range(20_000):
        free = (inverse @ (moment + step * (slopes - taken))[..., None])[..., 0] + taken
        before, taken = slopes + taken, np.minimum(np.maximum(free, least), most)
        slopes = free - taken
        if np.abs(free - before).max() < tolerance:
            break
    return slopes
