"""What a user can set for one study: a row of the setup sheet, or the options of `train`."""

from dataclasses import dataclass

MODELS = (
    "linear", "lasso", "ridge", "m5p", "m5p-lasso", "m5p-ridge", "svr", "mlp", "forest", "adaboost", "xgboost",
    "lightgbm", "equation", "gp", "blend",
)  # fmt: skip
RECIPES = ("standard", "hybrid", "ensemble")
ANALYSES = ("statistics", "outliers", "correlation", "comparison", "sensitivity", "shap", "dependence")


@dataclass(frozen=True)
class Settings:
    """A setting left empty or None is chosen from the data or by the recipe."""

    name: str = ""
    sheet: str | None = None  # a sheet, an Excel table, a defined name or a range
    target: str = ""
    inputs: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()  # number columns whose values are codes
    group: str | None = None  # "none" says that there is no group
    skip: str | None = None  # a column that marks the rows to leave out
    baseline: str | None = None
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    recipe: str = "standard"
    models: tuple[str, ...] = ()
    analyses: tuple[str, ...] = ()  # added to the recipe's own
    draws: int | None = None  # of random search, per model; 0 keeps the defaults
    smoter: bool | None = None
    gate: float = 0.90  # the validated R² at which `hybrid` stops with a linear model
    level: float = 0.95
    seed: int = 0
