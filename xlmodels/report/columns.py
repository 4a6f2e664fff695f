"""A table's columns as a reader sees them: a header with its unit, plain values, and a number format for each."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.report.text import RATIO, SHARE, WHOLE, digits, with_unit

_SHARES = {"MAPE", "CoV", "CoV test/predicted", "Within ±20%", "Level", "Coverage", "Above lower bound", "Share"}
_RATIOS = {
    "R²", "Pearson r²", "R² fixed", "R² retrained", "Correlation", "Skewness", "Mean test/predicted", "Test/predicted",
}  # fmt: skip
_SQUARED = {"MSE", "MSE fixed", "MSE retrained"}
_MEASURED = {
    "RMSE", "MAE", "Mean error", "1.96 sd", "Lower limit", "Upper limit", "Mean width", "RMSE without", "RMSE with",
    "Observed", "Predicted", "Prediction", "Lower", "Upper", "Error", "Centred RMSE", "Mean |SHAP|", "SHAP",
}  # fmt: skip


@dataclass(frozen=True)
class Column:
    header: str
    values: list[Any]
    formats: list[str]

    @property
    def is_text(self) -> bool:
        return any(isinstance(value, str) and value for value in self.values)


def columns_of(table: pd.DataFrame, unit: str = "") -> list[Column]:
    """The columns of a result table, whose target is measured in `unit`."""
    return [_column(str(header), series, unit) for header, series in table.items()]


def format_of(value: object) -> str:
    """The format of a number that stands alone."""
    if not isinstance(value, Real):
        return "General"
    return WHOLE if float(value).is_integer() else digits(float(value))


def _column(header: str, series: pd.Series, unit: str) -> Column:
    values = [_plain(value) for value in series.astype(object).where(series.notna(), None)]
    if series.dtype.kind not in "fi" or header not in _SHARES | _RATIOS | _SQUARED | _MEASURED:
        return Column(header, values, [format_of(value) for value in values])
    if header in _SHARES | _RATIOS:
        return Column(header, values, [SHARE if header in _SHARES else RATIO] * len(values))
    if unit and header in _SQUARED:
        unit = f"{unit}²" if unit.isalpha() or unit == "%" else f"({unit})²"
    sizes = series.abs()[series != 0].dropna()
    return Column(with_unit(header, unit), values, [digits(sizes.median() if len(sizes) else 0)] * len(values))


def _plain(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return value if abs(value) < np.inf else None
    return value if value is None or isinstance(value, Real) else str(value)
