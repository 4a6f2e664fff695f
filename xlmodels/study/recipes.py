"""The recipes: which models are tried, how one is kept, and which analyses follow."""

from functools import partial

from xlmodels.data.dataset import Dataset
from xlmodels.model.model import Model
from xlmodels.study import analyses
from xlmodels.study.findings import Findings
from xlmodels.study.folds import TEST
from xlmodels.study.methods import methods
from xlmodels.study.outcome import Outcome, keep
from xlmodels.study.settings import ANALYSES, Settings
from xlmodels.study.study import Study
from xlmodels.study.tables import validation_tables
from xlmodels.study.validation import chosen_blind, training_rows
from xlmodels.study.verdict import cautions, verdict
from xlmodels.study.workers import Progress, workers

LINEAR = ("linear", "lasso", "ridge")


def standard(study: Study) -> Outcome:
    return keep(
        study, study.validate(study.plans(["linear", "m5p", "lightgbm", "equation", "blend"]))
    )


def hybrid(study: Study) -> Outcome:
    """Sustainability 2024, 16(5), 1891: linear models if they are good enough, else model trees."""
    plans = study.plans(
        [*LINEAR, "m5p", "m5p-lasso", "m5p-ridge", "svr", "mlp"], tuned=True, smoter=True
    )
    trials = study.validate([plan for plan in plans if plan.learner.name in LINEAR])
    rest = [plan for plan in plans if plan.learner.name not in LINEAR]
    if trials and rest:
        r2, gate = study.score(chosen_blind(trials, study.sample.y))["R²"], study.settings.gate
        result = (
            "passes the gate of {:g}, so no other model was tried"
            if r2 >= gate
            else "misses the gate of {:g}"
        )
        study.notes.append(f"The best linear model has R² {r2:.3f}, which {result.format(gate)}.")
        rest = [] if r2 >= gate else rest
    trials += study.validate(rest)
    return keep(study, trials, among=[trial for trial in trials if trial.plan.learner.readable])


def ensemble(study: Study) -> Outcome:
    """Symmetry 2025, 17(6), 944: four tree ensembles, tuned on 70% of the rows and tested on the rest."""
    training = study.sample.take(training_rows(study.folds, TEST))
    plans = study.plans(["forest", "xgboost", "adaboost", "lightgbm"], tuned=True)
    return keep(
        study,
        study.validate(study.run([partial(plan.tuned, training) for plan in plans], "Tuning")),
    )


RECIPES = {
    "standard": (standard, ()),
    "hybrid": (hybrid, ("statistics", "comparison", "sensitivity")),
    "ensemble": (
        ensemble,
        ("statistics", "outliers", "correlation", "comparison", "shap", "dependence"),
    ),
}


def run(
    dataset: Dataset, settings: Settings, jobs: int = -1, progress: Progress | None = None
) -> Findings:
    """The whole study: its models, tables and verdict."""
    settings = settings.checked()
    recipe, usual = RECIPES[settings.recipe]
    with workers(jobs, processes=recipe is not standard or bool(settings.draws)):
        outcome = recipe(Study(dataset, settings, progress, holdout=recipe is ensemble))
        tables = validation_tables(outcome)
        for name in ANALYSES:
            if name in usual or name in settings.analyses:
                tables |= analyses.BY_NAME[name](outcome)
    words = (
        list(verdict(outcome, tables)),
        list(cautions(outcome, tables)),
        methods(outcome, tables),
    )
    return Findings(settings, dataset, outcome.model, outcome.equation, *words, tables)


def fit(dataset: Dataset, settings: Settings, jobs: int = -1) -> Model:
    """The model alone, validated only so far as its intervals need."""
    with workers(jobs, processes=bool(settings.draws)):
        return standard(Study(dataset, settings.checked())).model
