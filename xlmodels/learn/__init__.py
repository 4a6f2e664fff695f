"""Learners, and their lowering to the plain forms. The scikit-learn estimators are imported on first use."""

from importlib import import_module
from typing import Any

__all__ = ["SMOTER", "BlendRegressor", "EquationRegressor", "GPRegressor", "M5PRegressor"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("xlmodels.learn.estimators"), name)


def __dir__() -> list[str]:
    return __all__
