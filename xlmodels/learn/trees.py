"""The libraries' tree ensembles, each kept small enough to become a worksheet table."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from xlmodels.learn import lower
from xlmodels.learn.encode import Scale, plain, signs
from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.predictor import Predictor
from xlmodels.model.rules import Rules

MOST_LEAVES = 20_000


def _in_any_units(grow: Callable[..., Rules]) -> Callable[..., Predictor]:
    """Makes `fit(sample, seed, **settings)` of `grow(x, y, signs, seed, **settings)`.

    The libraries work in float32 with absolute tolerances, so they are given numbers of order 1. Inputs are scaled by
    powers of two, which leaves every comparison with a threshold exact.
    """

    @wraps(grow)
    def fit(sample: Sample, seed: int, **settings: Any) -> Predictor:
        encoding = plain(sample)
        x, target = encoding(sample.raw), Scale.of(sample.y)
        unit = np.ldexp(1.0, np.frexp(Scale.of(x).sd)[1] - 10)
        rules = grow(x / unit, target(sample.y), signs(sample, encoding), seed, **settings)
        shifted = rules.trees == 0 if rules.votes is None else True  # a sum moves with one tree, a median with all
        values = rules.values * target.sd + target.mean * shifted
        return Predictor(encoding, replace(rules, lower=rules.lower * unit, upper=rules.upper * unit, values=values))

    return fit


@_in_any_units
def lightgbm(
    x: Floats, y: Floats, signs: Ints, seed: int, n_estimators: int = 300, num_leaves: int = 16, **settings: Any
) -> Rules:
    from lightgbm import Dataset, train

    parameters = {
        "learning_rate": 0.07,
        "num_leaves": min(num_leaves, MOST_LEAVES // n_estimators),
        "min_data_in_leaf": int(np.clip(len(y) // 80, 2, 20)),  # the library's 20 leaves a small table unsplit
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "monotone_constraints": signs.tolist() if signs.any() else None,
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "verbosity": -1,
    }
    booster = train(parameters | settings, Dataset(x, y), n_estimators, keep_training_booster=True)
    return lower.lightgbm_rules(booster, x.shape[1])
