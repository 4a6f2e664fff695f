"""Cross-validation. Whatever is learned, tuning and resampling included, is learned from the training rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from xlmodels.learn.preprocessing.smoter import resample
from xlmodels.learn.sample import Learner, Sample
from xlmodels.learn.search import tune
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.fitted import Fitted
from xlmodels.study.folds import TEST, folds_of, training_rows
from xlmodels.study.metrics import rmse
from xlmodels.study.workers import Progress, run_all


@dataclass(frozen=True)
class Plan:
    """All that turns training rows into a model. While `draws` is above zero, the settings are still to be found."""

    learner: Learner
    seed: int
    draws: int = 0
    smoter: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    def tuned(self, sample: Sample) -> "Plan":
        if not self.draws:
            return self
        balance = partial(resample, seed=self.seed) if self.smoter else None
        settings = tune(
            self.learner, sample, folds_of(sample, self.seed), self.draws, self.seed, balance
        )
        return replace(self, draws=0, settings=settings)

    def fit(self, sample: Sample) -> "Fit":
        plan = self.tuned(sample)
        training = resample(sample, self.seed) if self.smoter else sample
        return Fit(
            plan,
            self.learner.fit(training, self.seed, **plan.settings),
            len(training) - len(sample),
        )


@dataclass(frozen=True)
class Fit:
    """A model, the tuned plan that made it, and the number of synthetic rows that it saw."""

    plan: Plan
    fitted: Fitted
    added: int


@dataclass(frozen=True, eq=False)
class Trial:
    """A plan's model for each fold, and each row's prediction by the model that did not see it.

    Where SMOTER was tried, this is the trial with it or the one without it, and `rival` is the other.
    """

    plan: Plan
    folds: Ints
    fits: dict[int, Fit]
    held_out: Floats
    rival: "Trial | None" = None

    @property
    def name(self) -> str:
        return self.plan.learner.name

    def predict(self, raw: Floats) -> Floats:
        """Held-out predictions for an altered copy of the rows."""
        result = np.empty(len(raw))
        for fold, fit in self.fits.items():
            result[self.folds == fold] = fit.fitted(raw[self.folds == fold])
        return result


def fit_fold(plan: Plan, sample: Sample, folds: Ints, fold: int) -> tuple[Fit, Floats]:
    """The model made without `fold`, and its predictions for it."""
    fit = plan.fit(sample.take(training_rows(folds, fold)))
    return fit, fit.fitted(sample.raw[folds == fold])


def validate(
    plans: Sequence[Plan], sample: Sample, folds: Ints, progress: Progress | None = None
) -> list[Trial]:
    numbers: list[int] = np.unique(folds).tolist()
    tasks = [partial(fit_fold, plan, sample, folds, fold) for plan in plans for fold in numbers]
    done = iter(
        run_all(tasks, "Validating " + ", ".join(plan.learner.name for plan in plans), progress)
    )
    return [_trial(plan, folds, {fold: next(done) for fold in numbers}) for plan in plans]


def repeat(trial: Trial, sample: Sample, **changes: Any) -> Trial:
    """The trial again on `sample`, with the settings that each fold found, and `changes` to the plan."""
    plans = {fold: replace(fit.plan, **changes) for fold, fit in trial.fits.items()}
    done = {fold: fit_fold(plan, sample, trial.folds, fold) for fold, plan in plans.items()}
    return _trial(replace(trial.plan, **changes), trial.folds, done)


def with_or_without_smoter(trial: Trial, sample: Sample) -> Trial:
    if not trial.plan.smoter:
        return trial
    return _settled(
        replace(trial, rival=repeat(trial, sample, smoter=False)),
        sample.y,
        set(trial.fits) - {TEST},
    )


def without_and_with(trial: Trial, rival: Trial) -> tuple[Trial, Trial]:
    """The one without SMOTER, then the one with it."""
    return (rival, trial) if trial.plan.smoter else (trial, rival)


def _settled(trial: Trial, y: Floats, folds: set[int]) -> Trial:
    """The trial or its rival. Synthetic rows can ruin a model, so they stay only if they help in each of `folds`."""
    if trial.rival is None:
        return trial
    without, with_it = without_and_with(trial, trial.rival)
    helps = all(
        best([without, with_it], y, np.flatnonzero(trial.folds == fold)) is with_it
        for fold in folds
    )
    return replace(with_it, rival=without) if helps else replace(without, rival=with_it)


def _trial(plan: Plan, folds: Ints, done: dict[int, tuple[Fit, Floats]]) -> Trial:
    fits, held_out = {}, np.empty(len(folds))
    for fold in done:
        fits[fold], held_out[folds == fold] = done[fold]
    return Trial(plan, folds, fits, held_out)


def with_value(raw: Floats, place: int, value: float | Floats) -> Floats:
    changed = raw.copy()
    changed[:, place] = value
    return changed


def best(trials: Sequence[Trial], y: Floats, rows: Ints) -> Trial:
    return min(trials, key=lambda trial: rmse(y[rows], trial.held_out[rows]))


def chosen_blind(trials: Sequence[Trial], y: Floats) -> Floats:
    """Each fold's predictions by the trial that did best on the other folds.

    The winner's own score is flattered by having been picked for it. This one scores the picking too.
    """
    folds = trials[0].folds
    result = np.empty(len(y))
    for fold in trials[0].fits:
        settled = [_settled(trial, y, set(trial.fits) - {fold, TEST}) for trial in trials]
        result[folds == fold] = best(settled, y, training_rows(folds, fold)).held_out[folds == fold]
    return result
