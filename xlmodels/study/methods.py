"""The methods paragraph, written from what was run."""

from collections.abc import Iterator
from importlib.metadata import packages_distributions, version
from platform import python_version

import pandas as pd

from xlmodels import __version__
from xlmodels.study.folds import TEST
from xlmodels.study.outcome import Outcome

_ANALYSES = {
    "outliers": "Values beyond Tukey's outer fences (on a log scale for sizes) were flagged but not removed.",
    "sensitivity": "Sensitivity was found by setting each input to its mean, with and without retraining.",
    "shap": "Interventional Shapley values were taken against a random background of tested rows.",
    "dependence": "Partial dependence was averaged over a random sample of tested rows.",
}


def methods(outcome: Outcome, tables: dict[str, pd.DataFrame]) -> str:
    analyses = [text for name, text in _ANALYSES.items() if name in tables]
    study = outcome.study
    closing = (
        f"Seed {study.settings.seed}; data fingerprint {study.fingerprint}; {_versions(outcome)}."
    )
    return " ".join([*_training(outcome), *analyses, closing])


def _training(outcome: Outcome) -> Iterator[str]:
    study, data = outcome.study, outcome.study.dataset
    titles = ", ".join(trial.plan.learner.title for trial in outcome.trials)
    yield f"{data.target} was modelled from {data.x.shape[1]} inputs on {len(data.y):,} tests. Models tried: {titles}."
    together = "rows with identical inputs"
    if data.groups is not None:
        together = f"each of the {data.groups.nunique()} studies ({data.groups.name})"
    folds = len(set(outcome.kept.fits) - {TEST})
    if study.holdout:
        yield (
            f"{len(study.scored):,} rows were set aside for testing, keeping {together} on one side. Tuning and the "
            f"choice of model used {folds}-fold cross-validation of the rest; the scores are from the test rows."
        )
    else:
        yield f"Scores are from {folds}-fold cross-validation, keeping {together} within one fold."
    yield "Filling of blanks, scaling and every other learned step saw training rows only."
    if outcome.kept.rival:
        yield (
            "Training folds were balanced by SMOTER with a sigmoid relevance, which was kept for each model whose RMSE "
            "it lowered in every fold; no synthetic row was scored."
        )
    if draws := [
        f"{trial.name} {count}" for trial in outcome.trials if (count := study.draws[trial.name])
    ]:
        yield (
            "Settings were tuned for the least held-out MAE, by random search with successive halving "
            f"(draws: {', '.join(draws)})."
        )
    for words, names in (("fall", study.settings.increasing), ("rise", study.settings.decreasing)):
        if names:
            yield f"The prediction was made never to {words} with {', '.join(names)}."
    if len(outcome.trials) > 1 and not study.holdout:
        yield "The model was chosen by RMSE, and its score takes each fold from the model that won on the other folds."
    yield (
        f"The {outcome.model.learner} model was then fitted to all rows. Its prediction intervals are conformal, "
        "calibrated on held-out errors; their coverage was measured on rows left out of the calibration."
    )


def _versions(outcome: Outcome) -> str:
    libraries = ["numpy", "scipy", "scikit-learn", "lightgbm"]
    if any(trial.name == "xgboost" for trial in outcome.trials):
        libraries.append(packages_distributions()["xgboost"][0])
    found = (f"{name} {version(name)}" for name in libraries)
    return ", ".join([f"xlmodels {__version__}", f"Python {python_version()}", *found])
