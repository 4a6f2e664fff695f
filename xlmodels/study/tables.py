"""The validation tables. Their columns are listed in `Findings`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.errors import InputError
from xlmodels.model.inputs import Input
from xlmodels.study.folds import TEST
from xlmodels.study.metrics import scores, uncertainty
from xlmodels.study.outcome import Outcome
from xlmodels.study.validation import training_rows, without_and_with

LEVELS = (0.8, 0.9, 0.95, 0.99)
BLIND = "best per fold"


def validation_tables(outcome: Outcome) -> dict[str, pd.DataFrame]:
    study = outcome.study
    y = study.sample.y[study.scored]
    bounds = _held_out_bounds(outcome)
    intervals = pd.DataFrame(
        [{"Level": level, **_coverage(y, found)} for level, found in bounds.items()]
    )
    tables = {
        "summary": _summary(outcome, _coverage(y, bounds[study.settings.level])),
        "leaderboard": _leaderboard(outcome),
        "folds": pd.DataFrame(_folds(outcome)),
        "uncertainty": pd.DataFrame(
            {"Model": trial.name, **uncertainty(y, trial.held_out[study.scored])}
            for trial in outcome.trials
        ),
        "intervals": intervals,
        "rows": _rows(outcome, bounds[study.settings.level]),
        "ranges": pd.DataFrame(map(_range, study.sample.columns)),
        "generalisation": pd.DataFrame(_generalisation(outcome)),
        "split": pd.DataFrame(_split(outcome)),
        "hyperparameters": pd.DataFrame(_hyperparameters(outcome)),
        "smoter": pd.DataFrame(_smoter(outcome)),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _held_out_bounds(outcome: Outcome) -> dict[float, Floats]:
    """Per level, each scored row's lower, upper and one-sided bound, from a band calibrated without its fold."""
    study, held_out = outcome.study, outcome.held_out
    sample, folds = study.sample, study.folds
    bounds = {
        level: np.full((len(sample), 3), np.nan)
        for level in sorted({*LEVELS, study.settings.level})
    }
    for fold in np.unique(folds[study.scored]):
        band, rows = study.band(outcome.fit, held_out, training_rows(folds, fold)), folds == fold
        for level, found in bounds.items():
            with suppress(InputError):  # too few rows for this level: the bounds stay blank
                offsets = (*band.offsets(level), band.lower_offset(level))
                found[rows] = band.bounds(sample.raw[rows], held_out[rows], *offsets)
    return {level: found[study.scored] for level, found in bounds.items()}


def _coverage(y: Floats, bounds: Floats) -> dict[str, float]:
    lower, upper, one_sided = bounds.T
    figures = {
        "Coverage": np.mean((lower <= y) & (y <= upper)),
        "Mean width": np.mean(upper - lower),
        "Above lower bound": np.mean(y >= one_sided),
    }
    return dict.fromkeys(figures, np.nan) if np.isnan(bounds).any() else figures


def _summary(outcome: Outcome, coverage: dict[str, float]) -> pd.DataFrame:
    study = outcome.study
    score = study.score(outcome.held_out)
    kinds = {
        "R²": "number",
        "RMSE": "target",
        "MAE": "target",
        "MAPE": "share",
        "Within ±20%": "share",
    }
    kinds |= {"Mean test/predicted": "number", "CoV test/predicted": "share"}
    figures = [
        ("Rows", len(study.sample), "count"),
        *((name, score[name], kind) for name, kind in kinds.items()),
        ("Interval coverage", coverage["Coverage"], "share"),
        ("Mean interval width", coverage["Mean width"], "target"),
    ]
    return pd.DataFrame(figures, columns=["Figure", "Value", "Kind"])


def _leaderboard(outcome: Outcome) -> pd.DataFrame:
    study = outcome.study
    notes = {"equation": "Also kept" if outcome.equation else "", outcome.kept.name: "Kept"}
    entries = [(trial.name, trial.held_out, notes.get(trial.name, "")) for trial in outcome.trials]
    if outcome.disputed:
        entries.append((BLIND, outcome.held_out, "Score to quote"))
    if study.sample.baseline is not None:
        entries.append(
            (str(study.dataset.baseline), study.sample.raw[:, study.sample.baseline], "Baseline")
        )
    table = pd.DataFrame(
        {"Model": name, **study.score(values), "Note": note} for name, values, note in entries
    )
    return table.sort_values("RMSE", kind="stable", ignore_index=True)


def _fold_name(fold: int, holdout: bool) -> str | int:
    return "Test" if fold == TEST else f"Tuning {fold + 1}" if holdout else fold + 1


def _folds(outcome: Outcome) -> Iterator[dict[str, Any]]:
    study = outcome.study
    for trial in outcome.trials:
        for fold in sorted(trial.fits, key=lambda fold: fold == TEST):
            rows = trial.folds == fold
            figures = scores(study.sample.y[rows], trial.held_out[rows])
            yield {
                "Model": trial.name,
                "Fold": _fold_name(fold, study.holdout),
                "Rows": rows.sum(),
                **figures,
            }


def _rows(outcome: Outcome, bounds: Floats) -> pd.DataFrame:
    study, data = outcome.study, outcome.study.dataset
    rows = study.scored
    observed, predicted = data.y[rows], outcome.held_out[rows]
    columns = {
        "Row": data.rows[rows],
        **({} if data.groups is None else {"Study": data.groups.to_numpy()[rows]}),
        "Fold": [_fold_name(fold, study.holdout) for fold in study.folds[rows].tolist()],
        "Observed": observed,
        "Predicted": predicted,
        "Lower": bounds[:, 0],
        "Upper": bounds[:, 1],
        "Error": predicted - observed,
        "Test/predicted": observed / np.where(predicted == 0, np.nan, predicted),
    }
    return pd.DataFrame(columns)


def _range(column: Input) -> dict[str, str]:
    accepted = "those tested" if column.levels else f"{column.least:.6g} to {column.most:.6g}"
    blank = ", or blank" if column.blank else ""
    return {
        "Input": column.name,
        "Unit": column.unit,
        "Tested": column.tested + blank,
        "Accepted": accepted + blank,
    }


def _generalisation(outcome: Outcome) -> Iterator[dict[str, Any]]:
    study, name = outcome.study, outcome.kept.name
    if study.sample.groups is not None:
        known = study.validate_on_known_studies(outcome.kept.plan).held_out
        yield {"Model": name, "Case": "New specimen from a known study", **study.score(known)}
        yield {"Model": name, "Case": "New study", **study.score(outcome.held_out)}


def _split(outcome: Outcome) -> Iterator[dict[str, Any]]:
    study, sample = outcome.study, outcome.study.sample
    for trial in outcome.trials if study.holdout else ():
        for part, rows in (("Training", training_rows(study.folds, TEST)), ("Test", study.scored)):
            figures = scores(sample.y[rows], trial.fits[TEST].fitted(sample.raw[rows]))
            yield {"Model": trial.name, "Part": part, "Rows": len(rows), **figures}


def _hyperparameters(outcome: Outcome) -> Iterator[dict[str, Any]]:
    for trial in outcome.trials:
        # A model that was not kept has only its folds' choices.
        fits = [outcome.fit] if trial is outcome.kept else list(trial.fits.values())
        for setting in fits[0].plan.settings:
            chosen = dict.fromkeys(_shown(fit.plan.settings[setting]) for fit in fits)
            searched = _searched(trial.plan.learner.space[setting])
            yield {
                "Model": trial.name,
                "Setting": setting,
                "Searched": searched,
                "Chosen": "; ".join(chosen),
            }


def _searched(options: Any) -> str:
    return f"{_shown(min(options))} to {_shown(max(options))}"


def _shown(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _smoter(outcome: Outcome) -> Iterator[dict[str, Any]]:
    study = outcome.study
    for trial in outcome.trials:
        if trial.rival:
            without, with_it = without_and_with(trial, trial.rival)
            before, after = (study.score(each.held_out)["RMSE"] for each in (without, with_it))
            yield {
                "Model": trial.name,
                "Rows added": round(np.mean([fit.added for fit in with_it.fits.values()])),
                "RMSE without": before,
                "RMSE with": after,
                "Helped": "Yes" if trial.plan.smoter else "Not always" if after < before else "No",
            }
