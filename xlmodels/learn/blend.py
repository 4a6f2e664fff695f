"""The most accurate model: a Gaussian process, averaged with a trend whose residuals are boosted."""

from dataclasses import replace

import numpy as np

from xlmodels.learn.baseline import correcting
from xlmodels.learn.gp import fitting as gp
from xlmodels.learn.gp.process import Process
from xlmodels.learn.imagined import imagine
from xlmodels.learn.libraries import ensemble as trees
from xlmodels.learn.preprocessing.warp import limited
from xlmodels.learn.sample import Sample, remembered
from xlmodels.learn.trend import fit_trend
from xlmodels.model.fitted import Blend, Fitted

IMAGINED = 4000
LARGE_ROWS = 8000
TREES = {
    "n_estimators": 150,
    "learning_rate": 0.1,
    "min_data_in_leaf": 3,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 1.0,
}
TAUGHT = {"feature_fraction_bynode": 1.0}  # imagined rows carry no noise to average out
LARGE = {
    "n_estimators": 300,
    "num_leaves": 40,
    "min_data_in_leaf": 20,
    "feature_fraction_bynode": 0.6,
}
USUAL_SHARE = 0.4  # of the trees
SHARE_SD = 0.15
LEAST_SHARE = 0.05


@remembered  # `equation` learns from the same blend
@correcting
def fit(sample: Sample, seed: int) -> Fitted:
    some = gp.shuffled(sample, seed)
    process = gp.tune(some, seed)
    smooth = gp.condition(process, np.arange(len(some)))
    if (
        sample.directions
    ):  # the process cannot be held to a direction, but it can teach the trees, which can
        raw = imagine(sample, IMAGINED, seed)
        taught = replace(
            sample,
            raw=np.vstack([sample.raw, raw]),
            y=np.append(sample.y, smooth(raw)),
            groups=None,
        )
        return _boosted(taught, process, seed)
    share, uplift = _rehearse(some, process, seed)
    if share < LEAST_SHARE:
        return Blend((smooth,), (uplift,))
    return Blend((smooth, _boosted(sample, process, seed)), ((1 - share) * uplift, share * uplift))


def _boosted(sample: Sample, process: Process, seed: int) -> Fitted:
    """Trees cannot follow a power law to a new study's sizes, so they learn only what the trend leaves."""
    link = limited(process.y, process.power)
    sample = replace(
        sample, y=link.forward(np.maximum(sample.y, process.y.min()) if process.sized else sample.y)
    )
    trend = fit_trend(sample, process.start)
    rows, inputs = sample.raw.shape
    settings = TREES | {
        "num_leaves": min(max(rows // 35, 6), 24),
        "feature_fraction_bynode": min(max(3 / inputs, 0.3), 1),
    }
    if sample.directions:
        settings |= TAUGHT
    if rows > LARGE_ROWS:
        settings |= LARGE
    rest = trees.lightgbm(replace(sample, y=sample.y - trend(sample.raw)), seed, **settings)
    return Blend((trend, rest), (1.0, 1.0), link)


def _rehearse(sample: Sample, process: Process, seed: int) -> tuple[float, float]:
    """The trees' share, and the factor from a median to a mean, from a quarter of the rows or studies held out."""
    units = np.arange(len(sample))
    if sample.groups is not None and len(np.unique(sample.groups)) >= 4:
        units = np.unique(sample.groups, return_inverse=True)[1]
    held = units % 4 == 0
    rest, y = np.flatnonzero(~held), process.y[held]
    if len(rest) < 10:
        return USUAL_SHARE, 1.0
    smooth = gp.condition(process, rest)(sample.raw[held])
    boosted = _boosted(sample.take(rest), process, seed)(sample.raw[held])

    # A regression of the process's errors on the trees' disagreement, drawn towards the usual share.
    gap, missed = np.array([boosted - smooth, y - smooth]) / (
        np.sqrt(smooth) if process.sized else 1
    )
    variance = min(np.mean(missed**2), np.mean((missed - gap) ** 2))
    prior = variance / SHARE_SD**2 * len(y) / len(np.unique(units[held])) + 1e-300
    share = float(
        np.clip((gap @ missed + prior * USUAL_SHARE) / (gap @ gap + prior), 0, 1 - LEAST_SHARE)
    )
    scatter = (
        min(np.mean(np.log((smooth + share * (boosted - smooth)) / y) ** 2), 0.2)
        if process.sized
        else 0.0
    )
    return share, float(1 + (1 - process.power) * scatter / 2)
