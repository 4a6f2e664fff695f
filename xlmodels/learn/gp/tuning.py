"""The search for the hyperparameters under which the results are most probable.

It runs Adam on the log posterior, a batch of rows at a time. On the way it discounts outliers.
"""

from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.gp.hyperparameters import POWER_UNIT, Hyperparameters, Prior
from xlmodels.learn.gp.likelihood import assess
from xlmodels.learn.gp.process import SMOOTH, Process
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.preprocessing.warp import Warp, as_size
from xlmodels.learn.sample import Sample
from xlmodels.model.distances import Points

MOST_SEARCHED_ROWS = 2_500  # every step warps all of these anew
BATCH_ROWS = 256  # so that a step costs about the same on any table
BATCH_CLUSTERS = 3  # more would show more of the table in a batch, with fewer near neighbours

STEPS = 70  # more would settle the hyperparameters further, and the time grows in step
RATE = 0.18  # long steps, because there are so few
SETTLING_SHARE = 0.5  # over this last share of the steps, the rate falls to zero
# The newest gradient's weight in Adam's running means. Their memory is short, as the search is.
MEAN_UPDATE = 0.2
SQUARE_UPDATE = 0.05
EPSILON = 1e-8  # avoids 0 / 0 for a hyperparameter that has no gradient

# The noise is Student's t with these degrees of freedom. Fewer would discount a mistyped result
# more, but true extremes too.
NOISE_FREEDOM = 10


def tune(sample: Sample, seed: int) -> Process:
    """The process that best explains the sample.

    Only the first rows of a large sample are searched, so it must be in random order.
    """
    encoding = plain(sample)
    warp = Warp.of(encoding, encoding(sample.raw))
    prior = Prior(*warp.x.shape)
    size = as_size(sample.y)
    untuned = Process(
        first_warp=warp,
        y=sample.y if size is None else size,
        is_size=size is not None,
        groups=sample.groups,
        hyperparameters=prior.centre,
        noise_factors=np.ones(len(sample)),
    )
    tuned = _search(_first_rows(untuned, MOST_SEARCHED_ROWS), prior, seed)

    noise_factors = np.ones(len(sample))
    noise_factors[:MOST_SEARCHED_ROWS] = tuned.noise_factors
    return replace(untuned, hyperparameters=tuned.hyperparameters, noise_factors=noise_factors)


def _first_rows(process: Process, count: int) -> Process:
    return replace(
        process,
        first_warp=replace(process.first_warp, x=process.first_warp.x[:count]),
        y=process.y[:count],
        groups=None if process.groups is None else process.groups[:count],
        noise_factors=process.noise_factors[:count],
    )


def _search(process: Process, prior: Prior, seed: int) -> Process:
    random = np.random.default_rng(seed)
    adam = _Adam(len(prior.centre.to_vector()))
    for step in range(STEPS):
        hyper = process.hyperparameters
        rows = _batch(process, random)
        assessment = assess(process, rows)

        # The batch stands for all rows, but not in proportion: the others partly repeat it.
        batch_weight = np.sqrt(len(process.y) / len(rows))
        gradient = batch_weight * assessment.gradient.to_vector() + prior.gradient(hyper)
        moved = hyper.with_vector(hyper.to_vector() - adam.descent(gradient, step))

        # One round of expectation and maximisation for Student's t.
        relative_squares = assessment.squared_noise / hyper.noise
        noise_factors = process.noise_factors.copy()
        noise_factors[rows] = (NOISE_FREEDOM + relative_squares) / (NOISE_FREEDOM + 1)

        process = replace(
            process, hyperparameters=_with_valid_power(moved), noise_factors=noise_factors
        )
    return process


def _batch(process: Process, random: np.random.Generator) -> Ints:
    """The rows around a few random ones.

    Near neighbours tell noise from signal, and a plain random subset would hold too few of them.
    """
    count = len(process.y)
    if count <= BATCH_ROWS:
        return np.arange(count)
    points = process.warp.z * process.hyperparameters.scales[SMOOTH]
    centres = points[random.choice(count, BATCH_CLUSTERS, replace=False)]
    distances = Points(points).squared(centres)  # squared, (centres, rows)
    ranks = distances.argsort().argsort()
    best_ranks = ranks.min(axis=0)
    return np.argpartition(best_ranks, BATCH_ROWS)[:BATCH_ROWS]


def _with_valid_power(hyper: Hyperparameters) -> Hyperparameters:
    return replace(hyper, power_in_units=np.clip(hyper.power_in_units, 0, 1 / POWER_UNIT))


class _Adam:
    """The Adam optimiser. It keeps running means of the gradient and of its square."""

    def __init__(self, size: int) -> None:
        self._mean = np.zeros(size)
        self._square = np.zeros(size)

    def descent(self, gradient: Floats, step: int) -> Floats:
        """What to subtract from the hyperparameters at this step, which counts from 0."""
        self._mean = (1 - MEAN_UPDATE) * self._mean + MEAN_UPDATE * gradient
        self._square = (1 - SQUARE_UPDATE) * self._square + SQUARE_UPDATE * gradient**2

        # The running means start at zero, so they have reached only these shares of their size.
        mean_share = 1 - (1 - MEAN_UPDATE) ** (step + 1)
        square_share = 1 - (1 - SQUARE_UPDATE) ** (step + 1)
        settling = min(1, (1 - step / STEPS) / SETTLING_SHARE)
        rate = RATE * settling * np.sqrt(square_share) / mean_share
        return rate * self._mean / (np.sqrt(self._square) + EPSILON)
