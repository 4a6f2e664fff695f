"""Analyses that any recipe can ask for, of any model. Each returns tables whose columns are listed in `Findings`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.learn.sample import Sample
from xlmodels.model.inputs import Input
from xlmodels.study.metrics import taylor
from xlmodels.study.outcome import Outcome
from xlmodels.study.validation import Trial, repeat, with_value

Tables = dict[str, pd.DataFrame]
EXPLAINED_ROWS = 200
DEPENDENCE_POINTS = 40


def statistics(outcome: Outcome) -> Tables:
    numbers = _numbers(outcome)
    columns = {
        "Column": numbers.columns,
        "Unit": [outcome.study.dataset.units.get(name, "") for name in numbers.columns],
        "Rows": numbers.count(),
        "Mean": numbers.mean(),
        "SD": numbers.std(),
        "Minimum": numbers.min(),
        "Median": numbers.median(),
        "Maximum": numbers.max(),
        "CoV": numbers.std() / numbers.mean().abs().replace(0, np.nan),
        "Skewness": numbers.skew(),
    }
    return {"statistics": pd.DataFrame(columns).reset_index(drop=True)}


def outliers(outcome: Outcome) -> Tables:
    """Values beyond Tukey's outer fences, three interquartile ranges out. They are flagged, never removed."""
    rows, found = outcome.study.dataset.rows, []
    for name, values in _numbers(outcome).items():
        # A zero means "none of this", and sizes are skewed: judge the rest by ratio.
        sizes = values.min() >= 0
        judged = np.log(values[values > 0]) if sizes else values
        first, third = judged.quantile([0.25, 0.75])
        fences = np.array([first - 3 * (third - first), third + 3 * (third - first)])
        flagged = judged.index[(judged < fences[0]) | (judged > fences[1])] if third > first else []
        found += [
            (rows[at], name, values[at], *(np.exp(fences) if sizes else fences)) for at in flagged
        ]
    return {
        "outliers": pd.DataFrame(
            sorted(found), columns=["Row", "Column", "Value", "Usual from", "Usual to"]
        )
    }


def correlation(outcome: Outcome) -> Tables:
    return {
        "correlation": _numbers(outcome).corr().reset_index(names="Column", allow_duplicates=True)
    }


def comparison(outcome: Outcome) -> Tables:
    data, rows = outcome.study.dataset, outcome.study.scored
    series = {"Observed": data.y[rows]} | {
        trial.name: trial.held_out[rows] for trial in outcome.trials
    }
    return {
        "comparison": pd.DataFrame({"Row": data.rows[rows], **series}),
        "taylor": pd.DataFrame(
            {"Model": name, **taylor(data.y[rows], values)} for name, values in series.items()
        ),
    }


def sensitivity(outcome: Outcome) -> Tables:
    """Held-out scores with one input set to its mean (a category to its commonest level), as is and retrained."""
    study, kept = outcome.study, outcome.kept
    sample = study.sample
    typical = [
        _typical(column, values)
        for column, values in zip(sample.columns, sample.raw.T, strict=True)
    ]
    variants = study.run(
        [partial(_without, kept, sample, *fixed) for fixed in enumerate(typical)], "Sensitivity"
    )
    cases = zip(
        ["(none)", *outcome.model.inputs], [(kept.held_out, kept.held_out), *variants], strict=True
    )
    records = []
    for name, predictions in cases:
        record: dict[str, Any] = {"Input": name}
        for variant, score in zip(
            ("fixed", "retrained"), map(study.score, predictions), strict=True
        ):
            record |= {f"R² {variant}": score["R²"], f"MSE {variant}": score["MSE"]}
        records.append(record)
    return {"sensitivity": pd.DataFrame(records)}


def shap(outcome: Outcome) -> Tables:
    study, model = outcome.study, outcome.model
    rows = study.some_rows(EXPLAINED_ROWS)
    parts = np.array_split(rows, min(len(rows), 4))
    tasks = [
        partial(model.fitted.contributions, study.sample.raw[part], model.background)
        for part in parts
    ]
    values = np.vstack(study.run(tasks, "Shapley values"))[:, 1:]
    size = np.abs(values).mean(axis=0)
    importance = pd.DataFrame(
        {"Input": model.inputs, "Mean |SHAP|": size, "Share": size / (size.sum() or 1)}
    )
    points = {
        "Input": np.repeat(model.inputs, len(rows)),
        "Row": np.tile(study.dataset.rows[rows], len(model.inputs)),
        "Value": study.dataset.x.iloc[rows].to_numpy(object).ravel(order="F"),
        "SHAP": values.ravel(order="F"),
    }
    return {
        "importance": importance.sort_values(
            "Mean |SHAP|", ascending=False, kind="stable", ignore_index=True
        ),
        "shap": pd.DataFrame(points),
    }


def dependence(outcome: Outcome) -> Tables:
    """Partial dependence: the mean prediction with one input set to each value in turn, the others as tested."""
    sample = outcome.study.sample
    raw = sample.raw[outcome.study.some_rows(EXPLAINED_ROWS)]
    curves = []
    for place, column in enumerate(sample.columns):
        grid = np.arange(len(column.levels), dtype=float)
        if not column.levels:
            shares = np.linspace(0, 1, DEPENDENCE_POINTS)
            grid = np.unique(np.nanquantile(sample.raw[:, place], shares, method="nearest"))
        swept = with_value(np.tile(raw, (len(grid), 1)), place, np.repeat(grid, len(raw)))
        means = outcome.model.fitted(swept).reshape(len(grid), -1).mean(axis=1)
        curves += [
            (column.name, *point)
            for point in zip(column.levels or grid.tolist(), means, strict=True)
        ]
    return {"dependence": pd.DataFrame(curves, columns=["Input", "Value", "Prediction"])}


BY_NAME: dict[str, Callable[[Outcome], Tables]] = {
    analysis.__name__: analysis
    for analysis in (statistics, outliers, correlation, comparison, sensitivity, shap, dependence)
}


def _numbers(outcome: Outcome) -> pd.DataFrame:
    """The number inputs and the target."""
    data = outcome.study.dataset
    numbers = data.x.select_dtypes("float").reset_index(drop=True)
    numbers[data.target] = data.y
    return numbers


def _without(trial: Trial, sample: Sample, place: int, value: float) -> tuple[Floats, Floats]:
    """Held-out predictions with one input fixed: by the same models, and by retrained ones."""
    raw = with_value(sample.raw, place, value)
    return trial.predict(raw), repeat(trial, replace(sample, raw=raw)).held_out


def _typical(column: Input, values: Floats) -> float:
    seen = values[~np.isnan(values)]
    return float(np.bincount(seen.astype(int)).argmax() if column.levels else seen.mean())
