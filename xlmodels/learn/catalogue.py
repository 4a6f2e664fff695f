"""Every learner by name, with its search space."""

from functools import partial
from importlib import import_module
from typing import Any

from xlmodels.learn.sample import Learner, Sample
from xlmodels.model.predictor import Fitted
from xlmodels.names import match


def _fit(module: str, function: str, sample: Sample, seed: int, **settings: Any) -> Fitted:
    """Imports a learner only when it is fitted, because its library may take a second to load."""
    return getattr(import_module(f"xlmodels.learn.{module}"), function)(sample, seed, **settings)


_LEARNERS = (
    Learner("linear", "Linear regression", partial(_fit, "linear", "linear"), readable=True),
    Learner("lightgbm", "LightGBM", partial(_fit, "trees", "lightgbm"), monotone=True),
    Learner("equation", "Equation", partial(_fit, "equation", "fit"), monotone=True, readable=True),
    Learner("gp", "Gaussian process", partial(_fit, "gp", "fit")),
    Learner("blend", "Blend", partial(_fit, "blend", "fit"), monotone=True),
)
CATALOGUE = {entry.name: entry for entry in _LEARNERS}


def learner(name: str) -> Learner:
    return CATALOGUE[match(name, list(CATALOGUE), "model")]
