"""The findings in plain words: a verdict on the kept model, and cautions about using it."""

from collections.abc import Iterator

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.model import Model
from xlmodels.study import headers
from xlmodels.study.assessment import Assessment, Role, SmoterEffect
from xlmodels.study.metrics import Scores
from xlmodels.study.model_choice import ModelChoice

# The limits in this module are judgements, and affect only what is said. A stricter one warns of
# more weak models, and troubles the users of more sound ones.

# The least held-out R² for each grade. Below the last, the user is told not to design with it.
GOOD_R2 = 0.9
FAIR_R2 = 0.7
USEFUL_R2 = 0.3
# R² is ruled by the large results, so a mean relative miss above this gets a caution of its own.
LARGE_MAPE = 0.4
# With fewer scored rows than this, a few of them decide the scores.
FEW_ROWS = 30
# Coverage scatters by chance, so it may fall this far short of the level without a caution.
COVERAGE_SLACK = 0.05
# A model that was not kept is mentioned if its RMSE is below this share of the kept model's.
CLEARLY_BETTER = 0.95
# A smaller relative difference would be printed as 0%.
NO_DIFFERENCE = 0.005


def verdict(choice: ModelChoice, assessment: Assessment) -> list[str]:
    """How well the kept model predicts, most important first. The first entry is the headline."""
    sentences = [_headline(choice, assessment.scores)]
    sentences += _on_intervals(choice, assessment)
    if assessment.known_study_scores is not None:
        sentences.append(_on_known_studies(choice.model, assessment.known_study_scores))
    sentences += _on_other_models(choice, assessment)
    if choice.disputed:
        sentences.append(
            "The best model differed from fold to fold, and the scores above allow for the luck of "
            "the choice."
        )
    if choice.kept.name in assessment.smoter:
        sentences.append(_on_smoter(assessment.smoter[choice.kept.name]))
    return sentences + choice.study.notes


def cautions(choice: ModelChoice, assessment: Assessment) -> list[str]:
    """What a user should know before relying on the model. There may be nothing."""
    return [
        *_accuracy_cautions(choice, assessment.scores),
        *_data_cautions(choice),
        *_interval_cautions(choice, assessment),
    ]


def _headline(choice: ModelChoice, scores: Scores) -> str:
    study = choice.study
    model = choice.model
    r2 = scores[headers.R2]
    tests = "tests" if study.dataset.groups is None else "tests from studies"
    return (
        f"The {model.learner} model {_grade(r2, model.target)}. "
        f"On {len(study.scored_rows):,} {tests} that it had not seen, R² is {r2:.2f}, "
        f"the average miss is {_amount(scores[headers.MAE], model.unit)}, "
        f"and {scores[headers.WITHIN_20]:.0%} of predictions are within ±20%."
    )


def _grade(r2: float, target: str) -> str:
    if r2 >= GOOD_R2:
        return f"predicts {target} well"
    if r2 >= FAIR_R2:
        return f"predicts {target} fairly well"
    if r2 >= USEFUL_R2:
        return f"predicts {target} only roughly"
    return f"does not predict {target} usefully"


def _is_useful(scores: Scores) -> bool:
    return scores[headers.R2] >= USEFUL_R2


def _on_intervals(choice: ModelChoice, assessment: Assessment) -> Iterator[str]:
    level = choice.study.settings.level
    interval = assessment.intervals[level]
    if np.isnan(interval.coverage):
        return
    sentence = (
        f"Its {level * 100:g}% interval held {interval.coverage:.0%} of those results, and is "
        f"{_amount(interval.mean_width, choice.model.unit)} wide on average."
    )
    if _is_useful(assessment.scores):
        sentence += " For design, use the lower bound, not the prediction."
    yield sentence


def _on_known_studies(model: Model, scores: Scores) -> str:
    return (
        f"For a new specimen from a known study, R² is {scores[headers.R2]:.2f} and the average "
        f"miss is {_amount(scores[headers.MAE], model.unit)}. "
        "The intervals are set for a new study."
    )


def _on_other_models(choice: ModelChoice, assessment: Assessment) -> Iterator[str]:
    """A sentence on the baseline, on the equation, and on any model that beat the kept one."""
    kept = next(standing for standing in assessment.leaderboard if standing.role is Role.KEPT)
    for other in assessment.leaderboard:
        if other.role is Role.BASELINE and other.scores:
            subject = f"The baseline, {other.name},"
        elif other.role is Role.KEPT_BESIDE:
            subject = "The equation, which can be worked by hand,"
        elif other.role is Role.TRIED and other.rmse < CLEARLY_BETTER * kept.rmse:
            subject = f"For comparison, {other.name}"
        else:
            continue
        compared = _compared(other.rmse, assessment.scores[headers.RMSE])
        yield (
            f"{subject} has R² {other.r2:.2f}. "
            f"Its RMSE is {compared} the {choice.model.learner} model's."
        )


def _on_smoter(effect: SmoterEffect) -> str:
    if not effect.rows_added:
        return "SMOTER found no rare results, so it added no rows."
    if effect.used:
        result = "They always helped, and were used"
    else:
        result = "They did not always help, so were not used"
    return (
        f"SMOTER added about {effect.rows_added} synthetic rows to each training fold. {result}: "
        f"RMSE {_amount(effect.rmse_with)} with them and {_amount(effect.rmse_without)} without."
    )


def _accuracy_cautions(choice: ModelChoice, scores: Scores) -> Iterator[str]:
    always_positive = choice.study.sample.y.min() > 0
    if not _is_useful(scores):
        yield (
            "Do not design with this model: it does little or no better than the average of the "
            "tests."
        )
    elif always_positive and scores[headers.MAPE] > LARGE_MAPE:
        yield (
            f"Predictions miss by {scores[headers.MAPE]:.0%} of the result on average. "
            "R² hides the misses on small results."
        )
    not_positive = np.count_nonzero(choice.held_out <= 0)
    if always_positive and not_positive:
        yield (
            "Every test result is positive, yet the model gives zero or less for "
            f"{not_positive} of them."
        )


def _data_cautions(choice: ModelChoice) -> Iterator[str]:
    yield from choice.study.dataset.warnings
    scored = len(choice.study.scored_rows)
    if scored < FEW_ROWS:
        yield f"The scores rest on only {scored} rows, so they are themselves uncertain."


def _interval_cautions(choice: ModelChoice, assessment: Assessment) -> Iterator[str]:
    level = choice.study.settings.level
    band = choice.model.band
    if band is not None:
        try:
            band.offsets(level)
        except InputError as too_few_rows:
            yield f"There is no interval. {too_few_rows}"
        else:
            if caveat := band.caveat(level):
                yield caveat
    coverage = assessment.intervals[level].coverage
    if coverage < level - COVERAGE_SLACK:
        yield (
            f"The interval held only {coverage:.0%} of held-out results, so treat it as too narrow."
        )


def _amount(value: float, unit: str = "") -> str:
    """A value to three significant digits, with no exponent unless it is tiny: 12,300 kN."""
    rounded = float(f"{value:.3g}")
    number = f"{rounded:,.15g}"
    return f"{number} {unit}" if unit else number


def _compared(value: float, reference: float) -> str:
    """Words that fit "A is ... B", such as "12% above" or "2.5 times"."""
    change = value / reference - 1 if reference else 0.0
    if abs(change) < NO_DIFFERENCE:
        return "the same as"
    if change >= 1:
        return f"{change + 1:.1f} times"
    side = "above" if change > 0 else "below"
    return f"{abs(change):.0%} {side}"
