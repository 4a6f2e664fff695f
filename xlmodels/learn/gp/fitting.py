"""A Gaussian process on warped inputs."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import cho_solve

from xlmodels.learn.baseline import correcting
from xlmodels.learn.gp.process import SHAPES, Process, factor, search
from xlmodels.learn.preprocessing.encode import Scale, plain
from xlmodels.learn.preprocessing.warp import Warp, as_size, limited
from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.fitted import Blend, Fitted, Predictor
from xlmodels.model.forms.kernel import Kernel

MOST_ROWS = 30_000
MOST_CENTRES = 2_500
MOST_CELLS = 100_000  # centres times features
MOST_WORK = 3 * 10**10  # rows times centres squared


@correcting
def fit(sample: Sample, seed: int) -> Fitted:
    process = tune(shuffled(sample, seed), seed)
    return condition(process, np.arange(len(process.y)))


def shuffled(sample: Sample, seed: int) -> Sample:
    """As many rows as a process can take, in an order whose first rows stand for all."""
    return sample.take(np.random.default_rng(seed).permutation(len(sample))[:MOST_ROWS])


def tune(sample: Sample, seed: int) -> Process:
    encoding, size = plain(sample), as_size(sample.y)
    warp = Warp.of(encoding, encoding(sample.raw))
    y = sample.y if size is None else size
    return search(warp, y, size is not None, sample.groups, np.random.default_rng(seed))


def condition(process: Process, rows: Ints) -> Blend:
    """The process's mean, given `rows`, for a specimen of a new study."""
    link, warp = limited(process.y, process.power), process.warp
    target = Scale.of(link.forward(process.y))
    centres = rows[
        : min(MOST_CENTRES, MOST_CELLS // warp.x.shape[1] + 1, math.isqrt(MOST_WORK // len(rows)))
    ]
    weights = _weights(process, rows, centres, target(link.forward(process.y))) * target.sd
    trend = process.positive("trend") * (weights @ warp.z[centres]) / warp.scale.sd
    intercept = float(target.mean + weights.sum() - trend @ warp.scale.mean)
    parts = []
    for shape, scales, size in zip(
        SHAPES, process.positive("scales"), process.positive("kernels"), strict=True
    ):
        form = Kernel(
            shape, warp.values[centres], scales / warp.scale.sd, size * weights, trend, intercept
        )
        parts.append(Predictor(warp.encoding, form))
        trend, intercept = np.zeros_like(trend), 0.0
    return Blend(tuple(parts), (1.0,) * len(parts), link)


def _weights(process: Process, rows: Ints, centres: Ints, target: Floats) -> Floats:
    """Exact if every row is a centre. Otherwise the centres are fitted to all rows, at a cost in step with the rows."""
    if len(centres) == len(rows):
        return cho_solve(
            (factor(_covariance(process, rows, rows), process.noise(rows)), True), target[rows]
        )
    common = replace(process, groups=None)
    noise = process.noise(rows) + (0 if process.groups is None else process.positive("study").sum())
    matrix, right = _covariance(common, centres, centres), np.zeros(len(centres))
    for block in np.array_split(np.arange(len(rows)), -(-len(rows) // MOST_CENTRES)):
        scaled = _covariance(common, rows[block], centres) / np.sqrt(noise[block, None])
        matrix += scaled.T @ scaled
        right += (target[rows[block]] / np.sqrt(noise[block])) @ scaled
    return cho_solve((factor(matrix, 1e-13 * matrix.trace()), True), right)


def _covariance(process: Process, rows: Ints, others: Ints) -> Floats:
    return np.vstack(
        [
            process.covariance(block, others)[0]
            for block in np.array_split(rows, -(-len(rows) // 128))
        ]
    )
