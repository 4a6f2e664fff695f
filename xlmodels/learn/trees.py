"""The libraries' tree ensembles, each kept small enough to become a worksheet table."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from xlmodels.learn import lower
from xlmodels.learn.encode import Scale, at_most, plain, signs
from xlmodels.learn.sample import Sample
from xlmodels.learn.splits import apart, midpoints
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.predictor import Predictor
from xlmodels.model.rules import Rules

MOST_LEAVES = 20_000
MOST_ROWS = 20_000  # for one tree of a forest, or for AdaBoost


def _on_ranks(grow: Callable[..., Rules]) -> Callable[..., Predictor]:
    """Makes `fit(sample, seed, **settings)` of `grow(x, y, signs, seed, **settings)`.

    The libraries work in float32 with absolute tolerances, so they get each feature's ranks and a standardised target.
    Units then cannot matter, and every threshold comes back as a short decimal between two tested values.
    """

    @wraps(grow)
    def fit(sample: Sample, seed: int, **settings: Any) -> Predictor:
        encoding = plain(sample)
        x, target = encoding(sample.raw), Scale.of(sample.y)
        gaps = [_gaps(column) for column in x.T]
        ranks = np.column_stack([gap[0].searchsorted(column) for gap, column in zip(gaps, x.T, strict=True)])
        rules = grow(ranks.astype(float), target(sample.y), signs(sample, encoding), seed, **settings)

        bounds = np.array([rules.lower.T, rules.upper.T])
        for feature, gap in enumerate(gaps):
            ends = bounds[:, feature]
            used, places = np.unique(ends[np.isfinite(ends)].astype(np.int64), return_inverse=True)
            ends[np.isfinite(ends)] = midpoints(*gap[:, used])[places]
        shifted = rules.trees == 0 if rules.votes is None else True  # a sum moves with one tree, a median with all
        values = rules.values * target.sd + target.mean * shifted
        return Predictor(encoding, replace(rules, lower=bounds[0].T.copy(), upper=bounds[1].T.copy(), values=values))

    return fit


def _gaps(column: Floats) -> Floats:
    """The values below and above each place where a threshold may go, shape (2, places)."""
    values = np.sort(column)
    return np.array([values[:-1], values[1:]])[:, apart(values[:-1], values[1:])]


@_on_ranks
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


@_on_ranks
def xgboost(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    n_estimators: int = 300,
    max_depth: int = 4,
    gamma: float = 0.0,
    **settings: Any,
) -> Rules:
    """`gamma` is in thousandths of the target's variance, so that it means the same in any unit."""
    from xgboost import DMatrix, train

    parameters: dict[str, Any] = {
        "learning_rate": 0.07,
        "subsample": 0.8,
        "max_depth": max_depth,
        "max_leaves": MOST_LEAVES // n_estimators,
        "gamma": gamma / 1000,
        "seed": seed,
        "nthread": 1,
    }
    if signs.any():
        parameters["monotone_constraints"] = tuple(signs.tolist())
    return lower.xgboost_rules(train(parameters | settings, DMatrix(x, y, nthread=1), n_estimators), x.shape[1])


@_on_ranks
def forest(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    max_trees: int = 100,
    max_features: float = 0.5,
    max_depth: int = 50,
    min_samples_leaf: int = 1,
    **settings: Any,
) -> Rules:
    """A forest gains more from deep trees than from many, so it is the trees beyond 50 that give way to the cap."""
    from sklearn.ensemble import RandomForestRegressor

    rows = min(len(y), MOST_ROWS)
    leaves = max(2, min(MOST_LEAVES // 50, 2**max_depth, int(0.65 * rows / min_samples_leaf)))  # 63% of rows are drawn
    grown = RandomForestRegressor(
        min(max_trees, MOST_LEAVES // leaves),
        max_features=min(max_features, x.shape[1]),
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        max_leaf_nodes=leaves,
        max_samples=rows,
        monotonic_cst=signs if signs.any() else None,
        random_state=seed,
        **settings,
    )
    return lower.forest_rules(grown.fit(x, y), x.shape[1])


@_on_ranks
def adaboost(
    x: Floats, y: Floats, signs: Ints, seed: int, n_estimators: int = 100, max_depth: int = 7, **settings: Any
) -> Rules:
    """AdaBoost.R2. The weighted median of monotone trees is monotone."""
    from sklearn.ensemble import AdaBoostRegressor
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(
        max_depth=min(max_depth, int(np.log2(MOST_LEAVES / n_estimators))), monotonic_cst=signs if signs.any() else None
    )
    rows = at_most(MOST_ROWS, len(y), seed)
    grown = AdaBoostRegressor(tree, n_estimators=n_estimators, random_state=seed, **settings).fit(x[rows], y[rows])
    return lower.adaboost_rules(grown, x.shape[1])
