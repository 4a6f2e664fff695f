"""A model that is converted from a library predicts as it did in the library."""

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from xlmodels.learn.libraries.adaboost import adaboost_rules
from xlmodels.learn.libraries.forest import forest_rules
from xlmodels.learn.libraries.lightgbm import lightgbm_rules
from xlmodels.learn.libraries.mlp import mlp_network
from xlmodels.learn.libraries.svr import svr_kernel
from xlmodels.learn.libraries.xgboost import xgboost_rules
from xlmodels.learn.preprocessing.encode import Scale


@pytest.fixture
def data(base):
    return base[["a", "b", "c"]].to_numpy() - [0, 0.5, 0], base["y"].to_numpy()


def on_thresholds(rules, x):
    """The rows, then rows with one input on or just beside a threshold, in either precision."""
    parts = [x]
    for feature, bounds in enumerate(rules.upper.T):
        edges = np.unique(bounds[np.isfinite(bounds)])
        for values in (
            edges,
            np.nextafter(edges, 9),
            np.nextafter(edges, -9),
            edges.astype("f4"),
            edges.round(3),
        ):
            rows = x[np.arange(len(values)) % len(x)]
            rows[:, feature] = values
            parts.append(rows)
    return np.vstack(parts)


def booster(x, y, rounds=40, **parameters):
    return lightgbm.train(
        {"verbosity": -1, "num_threads": 1, **parameters}, lightgbm.Dataset(x, y), rounds
    )


@pytest.mark.parametrize("leaves", [2, 12, 31, 90])
def test_lightgbm_equals_the_library(data, leaves):
    library = booster(*data, num_leaves=leaves, min_data_in_leaf=1, min_data_in_bin=1)
    rules = lightgbm_rules(library, 3)
    x = on_thresholds(rules, data[0])
    np.testing.assert_allclose(rules(x), library.predict(x), rtol=1e-12)


def test_trees_with_the_same_boxes_become_one(data):
    x, y = data[0].round(), data[1]
    library = booster(x, y, num_leaves=2)
    rules = lightgbm_rules(library, 3)
    assert rules.trees[-1] < 3
    np.testing.assert_allclose(rules(x), library.predict(x), rtol=1e-12)


def test_a_booster_without_splits_is_a_constant(data):
    assert lightgbm_rules(booster(data[0], np.full(200, 7.0)), 3)(data[0]).tolist() == [7.0] * 200


def test_a_booster_that_routes_blanks_is_refused(data):
    x, y = data
    x[::3, 0] = np.nan
    with pytest.raises(ValueError, match="plain splits"):
        lightgbm_rules(booster(x, y), 3)


def test_xgboost_equals_the_library_to_float32(data):
    library = xgboost.XGBRegressor(n_estimators=30, max_depth=4, n_jobs=1).fit(*data)
    rules = xgboost_rules(library.get_booster(), 3)
    x = on_thresholds(rules, data[0])
    np.testing.assert_allclose(rules(x), library.predict(x), rtol=1e-6)


@pytest.mark.parametrize(
    ("library", "convert"),
    [
        (RandomForestRegressor(12, random_state=0), forest_rules),
        (AdaBoostRegressor(n_estimators=20, random_state=0), adaboost_rules),
        (
            AdaBoostRegressor(DecisionTreeRegressor(), n_estimators=8, random_state=0),
            adaboost_rules,
        ),
    ],
)
def test_scikit_learn_trees_equal_the_library(data, library, convert):
    rules = convert(library.fit(*data), 3)
    x = on_thresholds(rules, data[0])
    expected = library.predict(x)
    np.testing.assert_allclose(rules(x), expected, rtol=1e-12)
    for rows in (0, 1, 50):  # few rows take other paths
        np.testing.assert_allclose(rules(x[len(x) - rows :]), expected[len(x) - rows :], rtol=1e-12)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    ("library", "convert"),
    [
        (SVR(gamma=0.3), svr_kernel),
        (SVR(gamma=0.3, epsilon=50), svr_kernel),
        (MLPRegressor(hidden_layer_sizes=(16, 8), max_iter=20, random_state=0), mlp_network),
    ],
)
def test_scaling_is_folded_into_kernels_and_networks(data, library, convert):
    x, y = data[0] * [1e5, 1, 1e-6] + [2e5, 0, 0], data[1]
    inputs, target = Scale.of(x), Scale.of(y)
    expected = library.fit(inputs(x), target(y)).predict(inputs(x)) * target.sd + target.mean
    np.testing.assert_allclose(convert(library, inputs, target)(x), expected, rtol=1e-10)
