"""The `adaboost` model: scikit-learn's AdaBoost.R2, which gives a weighted median of trees."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.importing import IMPORTING
from xlmodels.learn.libraries import ensemble
from xlmodels.learn.libraries.scikit_trees import read_trees
from xlmodels.learn.preprocessing.encode import at_most
from xlmodels.model.forms.rules.rules import Rules

if TYPE_CHECKING:
    from sklearn.ensemble import AdaBoostRegressor


def _train(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    n_estimators: int = 100,
    max_depth: int = 7,
    **settings: float,
) -> ensemble.LibraryModel:
    with IMPORTING:
        from sklearn.ensemble import AdaBoostRegressor
        from sklearn.tree import DecisionTreeRegressor

    deepest_that_fits = int(np.log2(ensemble.MOST_LEAVES / n_estimators))
    # The weighted median of monotone trees is monotone, so it is enough to constrain each tree.
    tree = DecisionTreeRegressor(
        max_depth=min(max_depth, deepest_that_fits),
        monotonic_cst=signs if signs.any() else None,
    )
    rows = at_most(ensemble.MOST_ROWS_PER_TREE, len(y), seed)
    boosted = AdaBoostRegressor(tree, n_estimators=n_estimators, random_state=seed, **settings)
    boosted.fit(x[rows], y[rows])
    return ensemble.LibraryModel(boosted.predict, partial(adaboost_rules, boosted, x.shape[1]))


fit = partial(ensemble.fit, _train)
fit_for_scoring = partial(ensemble.fit_for_scoring, _train)


def adaboost_rules(boosted: "AdaBoostRegressor", width: int) -> Rules:
    """Convert boosted trees that were trained on `width` features."""
    nodes, values = read_trees(boosted.estimators_)
    boxes = nodes.boxes(width)
    # Boosting can stop early, which leaves weights for trees that were never grown.
    votes = boosted.estimator_weights_[: len(boosted.estimators_)]
    return Rules(boxes.lower, boxes.upper, values[boxes.nodes], boxes.trees, votes=votes)
