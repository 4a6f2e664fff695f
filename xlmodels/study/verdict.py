"""The findings in plain words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from xlmodels.errors import InputError
from xlmodels.study.outcome import Outcome

GRADES = (
    (0.9, "predicts {} well"),
    (0.7, "predicts {} fairly well"),
    (0.3, "predicts {} only roughly"),
)
FEW_ROWS = 30


def verdict(outcome: Outcome, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    study, model = outcome.study, outcome.model
    score = study.score(outcome.held_out)
    unit = f" {model.unit}" if model.unit else ""
    unseen = (
        "tests that it had not seen"
        if study.dataset.groups is None
        else "tests from studies that it had not seen"
    )
    grade = next(
        (words for least, words in GRADES if score["R²"] >= least), "does not predict {} usefully"
    )
    yield (
        f"The {model.learner} model {grade.format(model.target)}. On {len(study.scored):,} {unseen}, R² is "
        f"{score['R²']:.2f}, the average miss is {rounded(score['MAE'])}{unit}, and {score['Within ±20%']:.0%} of "
        "predictions are within ±20%."
    )
    level = study.settings.level
    interval = tables["intervals"].set_index("Level").loc[level]
    if np.isfinite(interval["Coverage"]):
        advice = (
            " For design, use the lower bound, not the prediction."
            if score["R²"] >= GRADES[-1][0]
            else ""
        )
        yield (
            f"Its {level * 100:g}% interval held {interval['Coverage']:.0%} of those results, and is "
            f"{rounded(interval['Mean width'])}{unit} wide on average.{advice}"
        )
    if "generalisation" in tables:
        known = tables["generalisation"].iloc[0]
        yield (
            f"For a new specimen from a known study, R² is {known['R²']:.2f} and the average miss is "
            f"{rounded(known['MAE'])}{unit}. The intervals are set for a new study."
        )
    board = tables["leaderboard"]
    for other in board.to_dict("records"):
        gap = f"R² {other['R²']:.2f}. Its RMSE is {_compared(other['RMSE'], score['RMSE'])} the {model.learner} model's"
        if other["Note"] == "Baseline":
            yield f"The baseline, {other['Model']}, has {gap}."
        elif other["Model"] == "equation" and outcome.equation:
            yield f"The equation, which can be worked by hand, has {gap}."
        elif (
            not other["Note"]
            and other["RMSE"] < 0.95 * board["RMSE"][board["Note"] == "Kept"].iloc[0]
        ):
            yield f"For comparison, {other['Model']} has {gap}."
    if outcome.disputed:
        yield "The best model differed from fold to fold, and the scores above allow for the luck of the choice."
    if "smoter" in tables:
        smoter = tables["smoter"].set_index("Model").loc[model.learner]
        change = f"RMSE {rounded(smoter['RMSE with'])} with them and {rounded(smoter['RMSE without'])} without"
        result = (
            "always helped, and were"
            if outcome.kept.plan.smoter
            else "did not always help, so were not"
        )
        yield (
            f"SMOTER added about {smoter['Rows added']} synthetic rows to each training fold. "
            f"They {result} used: {change}."
            if smoter["Rows added"]
            else "SMOTER found no rare results, so it added no rows."
        )
    yield from study.notes


def cautions(outcome: Outcome, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    study, band = outcome.study, outcome.model.band
    score, positive = study.score(outcome.held_out), study.sample.y.min() > 0
    if not score["R²"] >= GRADES[-1][0]:
        yield "Do not design with this model: it does little or no better than the average of the tests."
    elif positive and score["MAPE"] > 0.4:
        yield f"Predictions miss by {score['MAPE']:.0%} of the result on average. R² hides the misses on small results."
    if positive and (negative := np.sum(outcome.held_out <= 0)):
        yield f"Every test result is positive, yet the model gives zero or less for {negative} of them."
    yield from study.dataset.warnings
    if len(study.scored) < FEW_ROWS:
        yield f"The scores rest on only {len(study.scored)} rows, so they are themselves uncertain."
    if band:
        try:
            band.offsets(study.settings.level)
            yield from filter(None, [band.caveat(study.settings.level)])
        except InputError as error:
            yield f"There is no interval. {error}"
    coverage = tables["intervals"].set_index("Level").loc[study.settings.level, "Coverage"]
    if coverage < study.settings.level - 0.05:
        yield f"The interval held only {coverage:.0%} of held-out results, so treat it as too narrow."


def rounded(value: float) -> str:
    """Three significant digits, written out unless the value is tiny."""
    return f"{float(f'{value:.3g}'):,.15g}"


def _compared(value: float, reference: float) -> str:
    change = value / reference - 1 if reference else 0.0
    if abs(change) < 0.005:
        return "the same as"
    return (
        f"{change + 1:.1f} times"
        if change >= 1
        else f"{abs(change):.0%} {'above' if change > 0 else 'below'}"
    )
