"""Every learner by name, with its search space."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from xlmodels.learn.sample import IMPORTING, Learner, Sample
from xlmodels.model.arrays import Floats
from xlmodels.model.fitted import Fitted
from xlmodels.names import match


@dataclass(frozen=True, kw_only=True)
class Ensemble(Learner):
    """A library's trees. `trial` is `fit` without the lowering, for a model that is only to be scored."""

    trial: Callable[..., Callable[[Floats], Floats]]


def _ensemble(name: str, title: str, space: dict[str, Any]) -> Ensemble:
    return Ensemble(
        name,
        title,
        _lazy("libraries.ensemble", name),
        space,
        monotone=True,
        trial=_lazy("libraries.ensemble", f"{name}.trial"),
    )


def _lazy(module: str, function: str = "fit", **fixed: Any) -> Callable[..., Fitted]:
    """A learner that is imported only when it is fitted, because its library may take a second to load."""
    return partial(_fit, module, function, **fixed)


def _fit(module: str, function: str, sample: Sample, seed: int, **settings: Any) -> Fitted:
    with IMPORTING:
        fit = attrgetter(function)(import_module(f"xlmodels.learn.{module}"))
    return fit(sample, seed, **settings)


def _whole(low: int, high: int, step: int = 1) -> list[int]:
    return list(range(low, high + 1, step))


def _even(low: float, high: float) -> list[float]:
    return np.linspace(low, high, 11).round(2).tolist()


def _by_ratio(low: float, high: float) -> list[float]:
    return [float(f"{value:.2g}") for value in np.geomspace(low, high, 25)]


_M5P = {"min_samples_split": [4, 6, 8, 12, 16, 24, 32], "smoothing": [2, 4, 8, 15, 30]}
_SVR = {"C": _by_ratio(1, 200), "gamma": _by_ratio(0.05, 2), "epsilon": _by_ratio(0.01, 0.2)}
_MLP = {"alpha": _by_ratio(0.01, 1), "learning_rate_init": _by_ratio(0.003, 0.02)}
# The spaces of the four ensembles are those of Table 3 in Symmetry 2025, 17(6), 944.
_FOREST = {
    "max_trees": _whole(100, 500, 10),
    "max_depth": _whole(3, 50),
    "min_samples_split": _whole(2, 10),
    "min_samples_leaf": _whole(1, 5),
    "max_features": _whole(1, 30),
}
_ADABOOST = {"n_estimators": _whole(50, 200, 10), "learning_rate": _by_ratio(0.01, 1)}
_XGBOOST = {
    "learning_rate": _by_ratio(0.01, 0.3),
    "n_estimators": _whole(50, 1000, 10),
    "max_depth": _whole(3, 10),
    "gamma": _even(0, 1),
    "min_child_weight": _whole(1, 10),
    "subsample": _even(0.5, 1),
    "colsample_bytree": _even(0.5, 1),
}
_LIGHTGBM = {
    "num_leaves": _whole(20, 200),
    "max_depth": _whole(3, 20),
    "learning_rate": _by_ratio(0.01, 0.3),
    "n_estimators": _whole(100, 500, 10),
}

_line = partial(Learner, monotone=True, readable=True)
_tree = partial(Learner, readable=True)
_LEARNERS = (
    _line("linear", "Linear regression", _lazy("linear", "linear")),
    _line("lasso", "Lasso", _lazy("linear", "lasso"), {"alpha": _by_ratio(1e-4, 0.3)}),
    _line("ridge", "Ridge", _lazy("linear", "ridge"), {"alpha": _by_ratio(0.01, 300)}),
    _tree("m5p", "M5P", _lazy("m5p"), _M5P),
    _tree(
        "m5p-lasso",
        "M5P with lasso leaves",
        _lazy("m5p", leaf="lasso"),
        _M5P | {"alpha": _by_ratio(0.02, 0.5)},
    ),
    _tree(
        "m5p-ridge",
        "M5P with ridge leaves",
        _lazy("m5p", leaf="ridge"),
        _M5P | {"alpha": _by_ratio(0.01, 3)},
    ),
    Learner("svr", "Support vector regression", _lazy("libraries.svr", "svr"), _SVR),
    Learner("mlp", "Neural network", _lazy("libraries.svr", "mlp"), _MLP),
    _ensemble("forest", "Random forest", _FOREST),
    _ensemble("adaboost", "AdaBoost", _ADABOOST),
    _ensemble("xgboost", "XGBoost", _XGBOOST),
    _ensemble("lightgbm", "LightGBM", _LIGHTGBM),
    Learner("equation", "Equation", _lazy("equation"), monotone=True, readable=True),
    Learner("gp", "Gaussian process", _lazy("gp")),
    Learner("blend", "Blend", _lazy("blend"), monotone=True),
)
CATALOGUE = {entry.name: entry for entry in _LEARNERS}


def learner(name: str) -> Learner:
    return CATALOGUE[match(name, CATALOGUE, "model")]
