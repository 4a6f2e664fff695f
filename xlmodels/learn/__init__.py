"""The learners, which turn training rows into the plain forms of `xlmodels.model`.

Start at `catalogue`, which lists every learner and says where it is written. The public names of
this package are scikit-learn estimators.
"""

from importlib import import_module
from typing import Any

__all__ = ["SMOTER", "BlendRegressor", "EquationRegressor", "GPRegressor", "M5PRegressor"]


def __getattr__(name: str) -> Any:
    """Import the estimators on first use, so that the catalogue can be read without a library."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("xlmodels.learn.estimators"), name)


def __dir__() -> list[str]:
    return __all__
