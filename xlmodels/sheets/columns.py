"""A table's columns as a reader sees them: a header with its unit, plain values, and a number format for each."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.sheets.report.contents import MEANINGS
from xlmodels.sheets.text import RATIO, SHARE, THOUSANDS, WHOLE, digits, with_unit

_KINDS = {"number": RATIO, "share": SHARE, "count": THOUSANDS}
_SHARES = {
    "MAPE",
    "CoV",
    "CoV test/predicted",
    "Within ±20%",
    "Level",
    "Coverage",
    "Above lower bound",
    "Share",
}
_RATIOS = {
    "R²", "Pearson r²", "R² fixed", "R² retrained", "Correlation", "Skewness", "Mean test/predicted", "Test/predicted",
}  # fmt: skip
_SQUARED = {"MSE", "MSE fixed", "MSE retrained"}
_MEASURED = {
    "RMSE", "MAE", "Mean error", "1.96 sd", "Lower limit", "Upper limit", "Mean width", "RMSE without", "RMSE with",
    "Observed", "Predicted", "Prediction", "Lower", "Upper", "Error", "Centred RMSE", "SD", "Mean |SHAP|", "SHAP",
}  # fmt: skip


@dataclass(frozen=True)
class Column:
    header: str
    values: list[Any]
    formats: list[str]
    is_text: bool = False

    @classmethod
    def of_text(cls, header: str, words: Iterable[str]) -> "Column":
        values = list(words)
        return cls(header, values, ["General"] * len(values), True)


def columns_of(table: pd.DataFrame, unit: str = "") -> list[Column]:
    """The columns of a result table, whose target is measured in `unit`."""
    if "Unit" in table:  # each row has a unit and a scale of its own
        kept = [
            (header, series) for header, series in table.items() if header != "Unit" or any(series)
        ]
        return [_column(str(header), series, None) for header, series in kept]
    return [_column(str(header), series, unit) for header, series in table.items()]


def summary_columns(table: pd.DataFrame, unit: str) -> list[Column]:
    """The key figures, each in the format of its kind, with what it means."""
    figures, values, kinds = (table[header].tolist() for header in ("Figure", "Value", "Kind"))
    names = [
        with_unit(figure, unit * (kind == "target"))
        for figure, kind in zip(figures, kinds, strict=True)
    ]
    formats = [_KINDS.get(kind) or digits(value) for kind, value in zip(kinds, values, strict=True)]
    meanings = Column.of_text("Meaning", (MEANINGS.get(figure, "") for figure in figures))
    return [Column.of_text("Figure", names), Column("Value", values, formats), meanings]


def format_of(value: object) -> str:
    """The format of a number that stands alone."""
    if not isinstance(value, Real):
        return "General"
    if isinstance(value, Integral):
        return WHOLE
    return THOUSANDS if float(value).is_integer() else digits(float(value))


def _column(header: str, series: pd.Series, unit: str | None) -> Column:
    if series.dtype.kind not in "fi":
        values = [_plain(value) for value in series.astype(object).where(series.notna(), None)]
        return Column(
            header,
            values,
            list(map(format_of, values)),
            any(isinstance(value, str) for value in values),
        )
    values = series.astype(object).where(np.isfinite(series), None).tolist()
    if header in _SHARES | _RATIOS:
        style = SHARE if header in _SHARES else RATIO
    elif header in _SQUARED | _MEASURED and unit is not None:
        squared = f"{unit}²" if unit.isalpha() or unit == "%" else f"({unit})²"
        header = with_unit(header, squared if unit and header in _SQUARED else unit)
        sizes = series.abs()[series != 0].dropna()
        style = digits(sizes.median() if len(sizes) else 0)
    elif series.dtype.kind == "i":
        style = WHOLE
    else:
        return Column(header, values, list(map(format_of, values)))
    return Column(header, values, [style] * len(values))


def _plain(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return value if value is None or isinstance(value, Real) else str(value)
