"""The most accurate model: a Gaussian process averaged with a trend whose residuals are boosted."""

from dataclasses import replace

import numpy as np

from xlmodels.learn import gp, trees
from xlmodels.learn.baseline import correcting
from xlmodels.learn.evidence import Process
from xlmodels.learn.imitate import imagine
from xlmodels.learn.sample import Sample
from xlmodels.learn.trend import fit_trend
from xlmodels.learn.warp import limited
from xlmodels.model.predictor import Blend, Fitted

IMAGINED = 4000
TREES = 150
LEAVES = 24
RATE = 0.1
XT = None
FF = 0.3
OWN = 0
SHARP = 2.0
ODDS = 0.7
ML = 3


@correcting
def fit(sample: Sample, seed: int) -> Fitted:
    some = gp.shuffled(sample, seed)
    process = gp.tune(some, seed)
    smooth = gp.condition(process, np.arange(len(some)))
    if sample.directions:
        return _boosted(_with_imagined(sample, smooth, seed), process, seed)
    share = _share_of_trees(some, process, seed)
    return smooth if share < 0.03 else Blend((smooth, _boosted(sample, process, seed)), (1 - share, share))


def _boosted(sample: Sample, process: Process, seed: int) -> Fitted:
    """Trees cannot follow a power law to a new study's sizes, so they learn only what the trend leaves."""
    link = limited(sample.y, process.power)
    sample = replace(sample, y=link.forward(np.maximum(sample.y, process.y.min()) if process.sized else sample.y))
    trend = fit_trend(sample, process.start if OWN else process.warp)
    rest = trees.lightgbm(
        replace(sample, y=sample.y - trend(sample.raw)),
        seed,
        n_estimators=TREES,
        num_leaves=LEAVES,
        learning_rate=RATE,
        min_data_in_leaf=ML,
        extra_trees=sample.groups is not None if XT is None else XT,
        feature_fraction_bynode=FF,
        bagging_fraction=0.8,
        bagging_freq=1,
        lambda_l2=1.0,
        max_bin=63,
    )
    return Blend((trend, rest), (1.0, 1.0), link)


def _share_of_trees(sample: Sample, process: Process, seed: int) -> float:
    """From each part's error on a quarter of the rows, or of the studies. The shares move slowly with a small lead."""
    units = np.arange(len(sample)) if sample.groups is None else np.unique(sample.groups, return_inverse=True)[1]
    held = units % 4 == 0
    rest = np.flatnonzero(~held)
    if len(rest) < 10:
        return 0.3
    parts = gp.condition(process, rest), _boosted(sample.take(rest), process, seed)
    smooth, boosted = (np.mean(np.abs(part(sample.raw[held]) - sample.y[held])) for part in parts)
    odds = ODDS * ((smooth + 1e-300) / (boosted + 1e-300)) ** SHARP
    return float(odds / (1 + odds))


def _with_imagined(sample: Sample, teacher: Fitted, seed: int) -> Sample:
    """The process cannot be held to a direction, but it can teach the trees, which can."""
    raw = imagine(sample, IMAGINED, seed)
    return replace(sample, raw=np.vstack([sample.raw, raw]), y=np.append(sample.y, teacher(raw)), groups=None)
