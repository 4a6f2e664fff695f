"""What a user can set for one study: a row of the setup sheet, or the options of `train`."""

from dataclasses import dataclass, replace
from typing import Any

from xlmodels.errors import InputError
from xlmodels.names import match

MODELS = (
    "linear", "lasso", "ridge", "m5p", "m5p-lasso", "m5p-ridge", "svr", "mlp", "forest", "adaboost", "xgboost",
    "lightgbm", "equation", "gp", "blend",
)  # fmt: skip
RECIPES = ("standard", "hybrid", "ensemble")
ANALYSES = (
    "statistics",
    "outliers",
    "correlation",
    "comparison",
    "sensitivity",
    "shap",
    "dependence",
)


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

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """Settings from loosely typed values: None keeps the default, and one name may stand for a list."""
        values = {field: value for field, value in given.items() if value is not None}
        for field, value in values.items():
            if getattr(cls, field, None) == ():
                values[field] = (value,) if isinstance(value, str) else tuple(value)
        return cls(**values)

    @property
    def columns(self) -> dict[str, Any]:
        """The settings that say which column does what."""
        roles = ("target", "inputs", "exclude", "categories", "group", "skip", "baseline")
        return {role: getattr(self, role) for role in roles}

    def checked(self) -> "Settings":
        """These settings with the names spelt as we spell them, or an error that names the one at fault."""
        if not 0.5 <= self.level < 1:
            raise InputError(
                f"The level must be at least 0.5 and below 1, such as 0.95, not {self.level!r}."
            )
        if not 0 <= self.gate <= 1:
            raise InputError(f"The gate is an R² from 0 to 1, such as 0.9, not {self.gate!r}.")
        return replace(
            self,
            recipe=match(self.recipe, RECIPES, "recipe"),
            models=tuple(dict.fromkeys(match(name, MODELS, "model") for name in self.models)),
            analyses=tuple(match(name, ANALYSES, "analysis") for name in self.analyses),
            draws=None if self.draws is None else whole(self.draws, "number of draws", 0, 10_000),
            seed=whole(self.seed, "seed", 0, 2**31 - 1),
        )


def whole(value: float, what: str, least: int, most: int) -> int:
    """A count, which a sheet hands over as 100.0."""
    if isinstance(value, str) or not least <= value <= most or value != int(value):
        raise InputError(
            f"The {what} must be a whole number from {least} to {most:,}, not {value!r}."
        )
    return int(value)
