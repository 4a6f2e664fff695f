"""Validated regression models from a sheet of test results, served as Excel formulas."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xlmodels.data.table import read_table
    from xlmodels.errors import InputError
    from xlmodels.jobs import fit, load
    from xlmodels.model.model import Model

__version__ = "0.1.0"
__all__ = ["InputError", "Model", "fit", "load", "read_table"]
_HOMES = {
    "InputError": "errors",
    "Model": "model.model",
    "fit": "jobs",
    "load": "jobs",
    "read_table": "data.table",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a cell function or `--help` does not wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'xlmodels' has no attribute {name!r}")
    return getattr(import_module(f"xlmodels.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
