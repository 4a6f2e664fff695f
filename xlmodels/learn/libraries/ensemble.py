"""The libraries' tree ensembles, each kept small enough to become a worksheet table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from xlmodels.learn.libraries import conversion as lower
from xlmodels.learn.m5p.growing import apart, midpoints
from xlmodels.learn.preprocessing.encode import Scale, at_most, plain, signs
from xlmodels.learn.sample import IMPORTING, Sample
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

MOST_LEAVES = 20_000
MOST_ROWS = 20_000  # for one tree of a forest, or for AdaBoost

Grown = tuple[
    Callable[[Floats], Any], Callable[[], Rules]
]  # the library's predict, and its lowering


class _OnRanks:
    """Makes `fit(sample, seed, **settings)` of `grow(x, y, signs, seed, **settings)`.

    The libraries work in float32 with absolute tolerances, so they get each feature's ranks and a standardised target.
    Units then cannot matter, and every threshold comes back as a short decimal between two tested values.
    """

    def __init__(self, grow: Callable[..., Grown]) -> None:
        self.grow = grow

    def __call__(self, sample: Sample, seed: int, **settings: Any) -> Predictor:
        ranks, target = _Ranks(sample), Scale.of(sample.y)
        _, lowered = self.grow(
            ranks(sample.raw), target(sample.y), signs(sample, ranks.encoding), seed, **settings
        )
        rules = lowered()
        shifted = (
            rules.trees == 0 if rules.votes is None else True
        )  # a sum moves with one tree, a median with all
        values = rules.values * target.sd + target.mean * shifted
        low, high = ranks.thresholds(rules.lower), ranks.thresholds(rules.upper)
        return Predictor(ranks.encoding, replace(rules, lower=low, upper=high, values=values))

    def trial(self, sample: Sample, seed: int, **settings: Any) -> Callable[[Floats], Floats]:
        """The same model, left in its library. On a small table, lowering takes as long as training."""
        ranks, target = _Ranks(sample), Scale.of(sample.y)
        predict, _ = self.grow(
            ranks(sample.raw), target(sample.y), signs(sample, ranks.encoding), seed, **settings
        )
        return lambda raw: predict(ranks(raw)).astype(float) * target.sd + target.mean


class _Ranks:
    """Counts, per feature, how many of the possible thresholds lie below a value."""

    def __init__(self, sample: Sample) -> None:
        self.encoding = plain(sample)
        values = np.sort(self.encoding(sample.raw).T)
        pairs = zip(values[:, :-1], values[:, 1:], strict=True)
        self.cuts = [midpoints(low, high)[apart(low, high)] for low, high in pairs]

    def __call__(self, raw: Floats) -> Floats:
        columns = zip(self.cuts, self.encoding(raw).T, strict=True)
        return np.column_stack([cuts.searchsorted(column) for cuts, column in columns]).astype(
            float
        )

    def thresholds(self, bounds: Floats) -> Floats:
        """Bounds on ranks as bounds on features."""
        result = bounds.copy()
        for cuts, column in zip(self.cuts, result.T, strict=True):
            finite = np.isfinite(column)
            column[finite] = cuts[column[finite].astype(np.int64)]
        return result


@_OnRanks
def lightgbm(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    n_estimators: int = 300,
    num_leaves: int = 16,
    **settings: Any,
) -> Grown:
    with IMPORTING:
        from lightgbm import Dataset, train

    parameters = {
        "learning_rate": 0.07,
        "num_leaves": min(num_leaves, MOST_LEAVES // n_estimators),
        "min_data_in_leaf": int(
            np.clip(len(y) // 80, 2, 20)
        ),  # the library's 20 leaves a small table unsplit
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
        "monotone_constraints": signs.tolist() if signs.any() else None,
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "verbosity": -1,
    }
    booster = train(parameters | settings, Dataset(x, y), n_estimators, keep_training_booster=True)
    return partial(booster.predict, num_threads=1), partial(
        lower.lightgbm_rules, booster, x.shape[1]
    )


@_OnRanks
def xgboost(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    n_estimators: int = 300,
    max_depth: int = 4,
    gamma: float = 0.0,
    **settings: Any,
) -> Grown:
    """`gamma` is in thousandths of the target's variance, so that it means the same in any unit."""
    with IMPORTING:
        from xgboost import Booster, DMatrix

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
    rows = DMatrix(x, y, nthread=1)
    booster = Booster(parameters | settings, [rows])
    for tree in range(n_estimators):  # `train` would add callbacks and a copy of the model
        booster.update(rows, tree)
    return booster.inplace_predict, partial(lower.xgboost_rules, booster, x.shape[1])


@_OnRanks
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
) -> Grown:
    """A forest gains more from deep trees than from many, so it is the trees beyond 50 that give way to the cap."""
    with IMPORTING:
        from sklearn.ensemble import RandomForestRegressor

    rows = min(len(y), MOST_ROWS)
    leaves = max(
        2, min(MOST_LEAVES // 50, 2**max_depth, int(0.65 * rows / min_samples_leaf))
    )  # 63% of rows are drawn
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
    return grown.fit(x, y).predict, partial(lower.forest_rules, grown, x.shape[1])


@_OnRanks
def adaboost(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    n_estimators: int = 100,
    max_depth: int = 7,
    **settings: Any,
) -> Grown:
    """AdaBoost.R2. The weighted median of monotone trees is monotone."""
    with IMPORTING:
        from sklearn.ensemble import AdaBoostRegressor
        from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(
        max_depth=min(max_depth, int(np.log2(MOST_LEAVES / n_estimators))),
        monotonic_cst=signs if signs.any() else None,
    )
    rows = at_most(MOST_ROWS, len(y), seed)
    grown = AdaBoostRegressor(tree, n_estimators=n_estimators, random_state=seed, **settings).fit(
        x[rows], y[rows]
    )
    return grown.predict, partial(lower.adaboost_rules, grown, x.shape[1])
