"""Picks between trials by their held-out errors, and scores the picking itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.sample import Sample
from xlmodels.study.folds import TEST, training_rows
from xlmodels.study.metrics import rmse
from xlmodels.study.validation import Trial, repeat


def best(trials: Sequence[Trial], y: Floats, rows: Ints) -> Trial:
    """The trial with the least RMSE on `rows`. Of equals, the first wins."""
    return min(trials, key=lambda trial: rmse(y[rows], trial.held_out[rows]))


def best_per_fold(trials: Sequence[Trial], y: Floats) -> Floats:
    """Each fold's predictions by the trial that did best on the other folds.

    The winner's own score is flattered, because it was picked for that score. These predictions
    are not, since no fold has a say in which model predicts it, or in whether SMOTER is used.
    """
    folds = trials[0].folds
    predicted = np.empty(len(y))
    for fold in trials[0].fits:
        other_folds = set(trials[0].fits) - {fold, TEST}
        settled = [_settle_smoter(trial, y, other_folds) for trial in trials]
        winner = best(settled, y, training_rows(folds, fold))
        rows = folds == fold
        predicted[rows] = winner.held_out[rows]
    return predicted


def with_or_without_smoter(trial: Trial, sample: Sample) -> Trial:
    """Repeat a trial without its SMOTER, and return the better one with the other as its rival."""
    if not trial.plan.smoter:
        return trial
    paired = replace(trial, rival=repeat(trial, sample, smoter=False))
    return _settle_smoter(paired, sample.y, set(trial.fits) - {TEST})


def smoter_pair(trial: Trial, rival: Trial) -> tuple[Trial, Trial]:
    """The one without SMOTER, and then the one with it."""
    return (rival, trial) if trial.plan.smoter else (trial, rival)


def _settle_smoter(trial: Trial, y: Floats, folds: set[int]) -> Trial:
    """The trial or its rival. Synthetic rows can ruin a model, so they must help in all `folds`."""
    if trial.rival is None:
        return trial
    without_smoter, with_smoter = smoter_pair(trial, trial.rival)
    for fold in folds:
        rows = np.flatnonzero(trial.folds == fold)
        if best([without_smoter, with_smoter], y, rows) is without_smoter:
            return replace(without_smoter, rival=with_smoter)
    return replace(with_smoter, rival=without_smoter)
