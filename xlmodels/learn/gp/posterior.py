"""Turns a tuned process into a model: a weighted sum of kernels around some of its rows."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import cho_solve

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.gp.matrices import Matrix, cholesky
from xlmodels.learn.gp.process import SHAPES, SMOOTH, Process
from xlmodels.learn.preprocessing.encode import Scale
from xlmodels.learn.preprocessing.warp import limited
from xlmodels.model.fitted import Blend, Predictor
from xlmodels.model.forms.kernel import Kernel

MOST_CENTRES = 2_500  # solving for their weights takes the cube of their number
MOST_CELLS = 100_000  # centres times features, which is the size of the worksheet table
MOST_WORK = 3 * 10**10  # rows times centres squared, so that the time levels off on large tables

COVARIANCE_BLOCK_ROWS = 128  # worked out at a time, so that the kernels' temporaries stay small
RELATIVE_RIDGE = 1e-13  # of the trace; centres that nearly coincide make the equations singular


def posterior_mean(process: Process, rows: Ints) -> Blend:
    """The model that the process gives once it has seen `rows`, which are in random order.

    It leaves out what belongs to single studies, so it predicts a specimen of a new study.
    """
    link = limited(process.y, process.power)
    transformed = link.forward(process.y)
    target = Scale.of(transformed)

    centres = rows[: _centre_count(len(rows), width=process.warp.x.shape[1])]
    if len(centres) == len(rows):
        weights = _exact_weights(process, rows, target(transformed))
    else:
        weights = _thinned_weights(process, rows, centres, target(transformed))

    smooth, rough = _predictors(process, centres, weights * target.sd, float(target.mean))
    return Blend((smooth, rough), (1.0, 1.0), link)


def _centre_count(rows: int, width: int) -> int:
    by_table_size = MOST_CELLS // width + 1
    by_work = math.isqrt(MOST_WORK // rows)
    return min(MOST_CENTRES, by_table_size, by_work)


def _exact_weights(process: Process, rows: Ints, target: Floats) -> Floats:
    """The weights when every row is a centre."""
    lower = cholesky(_covariance(process, rows, rows), process.noise(rows))
    return cho_solve((lower, True), target[rows])


def _thinned_weights(process: Process, rows: Ints, centres: Ints, target: Floats) -> Floats:
    """The weights of fewer centres, fitted to all rows at a cost in step with the rows.

    This is the subset-of-regressors approximation. What belongs to single studies counts as noise.
    """
    without_studies = replace(process, groups=None)
    noise = process.noise(rows)
    if process.groups is not None:
        noise = noise + process.hyperparameters.study_variances.sum()

    # The normal equations are summed over blocks of rows, which bounds the memory.
    matrix = _covariance(without_studies, centres, centres)
    right_side = np.zeros(len(centres))
    for block in _blocks(np.arange(len(rows)), MOST_CENTRES):
        noise_sd = np.sqrt(noise[block])
        scaled = _covariance(without_studies, rows[block], centres) / noise_sd[:, None]
        matrix += scaled.T @ scaled
        right_side += (target[rows[block]] / noise_sd) @ scaled
    lower = cholesky(matrix, RELATIVE_RIDGE * matrix.trace())
    return cho_solve((lower, True), right_side)


def _predictors(process: Process, centres: Ints, weights: Floats, mean: float) -> list[Predictor]:
    """A predictor for each kernel, with the standardising of the features folded in."""
    hyper = process.hyperparameters
    warp = process.warp
    # The linear part of the covariance sums to one equation, which the smooth kernel carries.
    trend = hyper.trend_variances * (weights @ warp.z[centres]) / warp.scale.sd
    intercept = float(mean + weights.sum() - trend @ warp.scale.mean)

    predictors = []
    for place, shape in enumerate(SHAPES):
        kernel = Kernel(
            shape,
            centres=warp.values[centres],
            scales=hyper.scales[place] / warp.scale.sd,
            weights=hyper.kernel_variances[place] * weights,
            trend=trend if place == SMOOTH else np.zeros_like(trend),
            intercept=intercept if place == SMOOTH else 0.0,
        )
        predictors.append(Predictor(warp.encoding, kernel))
    return predictors


def _covariance(process: Process, rows: Ints, others: Ints) -> Matrix:
    blocks = _blocks(rows, COVARIANCE_BLOCK_ROWS)
    return np.vstack([process.covariance(block, others).total for block in blocks])


def _blocks(rows: Ints, most: int) -> list[Ints]:
    """`rows` cut into even blocks of at most `most`."""
    return np.array_split(rows, math.ceil(len(rows) / most))
