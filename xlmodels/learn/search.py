"""Random search for a learner's settings, which drops the poor ones after each fold."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from joblib import Parallel, delayed

from xlmodels.arrays import Ints
from xlmodels.learn.catalogue import Learner
from xlmodels.learn.preprocessing.encode import at_most, plain
from xlmodels.learn.sample import Sample

MOST_ROWS = 10_000  # enough to rank settings, so a larger table need not take longer
ATTEMPTS_PER_DRAW = 20  # ends the drawing when a small space has no new settings left

# One candidate in so many goes on to the next fold. Harder cuts save fits, at the risk of losing a
# good candidate to one unlucky fold.
FIRST_CUT = 3
LATER_CUTS = 2
FINALISTS = 2  # so that the last choice rests on every fold

Candidate = dict[str, float]  # a value for each setting in a learner's space


def draw(learner: Learner, sample: Sample, count: int, seed: int) -> list[Candidate]:
    """`count` different candidates from the learner's space, or fewer if it holds too few."""
    space = _space_for(learner, sample)
    random = np.random.default_rng(seed)
    candidates: list[Candidate] = []
    for _ in range(ATTEMPTS_PER_DRAW * count):
        candidate = {name: _pick(values, random) for name, values in space.items()}
        if candidate not in candidates:
            candidates.append(candidate)
        if len(candidates) == count:
            break
    return candidates


def tune(
    learner: Learner,
    sample: Sample,
    folds: Ints,
    draws: int,
    seed: int,
    resample: Callable[[Sample], Sample] | None = None,
) -> Candidate:
    """The drawn settings with the least held-out MAE, or {} if there is nothing to compare.

    All candidates run on the largest fold, and only the best go on to the next. `folds` gives each
    row's fold. `resample` is applied to the training parts, and never to the held-out ones.
    """
    rows = at_most(MOST_ROWS, len(sample), seed)
    sample = sample.take(rows)
    folds = folds[rows]
    fold_order = _largest_first(folds)
    candidates = draw(learner, sample, draws, seed)
    if not candidates or len(fold_order) < 2:
        return {}
    if len(candidates) == 1:
        return candidates[0]

    total_errors = np.zeros(len(candidates))
    remaining = np.arange(len(candidates))
    with Parallel() as parallel:
        for turn, fold in enumerate(fold_order):
            held_out = sample.take(np.flatnonzero(folds == fold))
            training = sample.take(np.flatnonzero(folds != fold))
            if resample is not None:
                training = resample(training)
            total_errors[remaining] += parallel(
                delayed(_absolute_error)(learner, candidates[place], training, held_out, seed)
                for place in remaining
            )
            best_first = remaining[total_errors[remaining].argsort(kind="stable")]
            cut = FIRST_CUT if turn == 0 else LATER_CUTS
            survivors = max(FINALISTS, math.ceil(len(remaining) / cut))
            remaining = best_first[:survivors]
    return candidates[remaining[0]]


def _space_for(learner: Learner, sample: Sample) -> dict[str, Sequence[float]]:
    """The learner's space, without the values that ask for more features than the sample has."""
    space = dict(learner.space)
    for name in learner.feature_counts:
        available = len(plain(sample).features)
        space[name] = [count for count in space[name] if count <= available]
    return space


def _pick(values: Sequence[float], random: np.random.Generator) -> float:
    """One of the values. `random.choice` would give a NumPy number in place of the value itself."""
    return values[int(random.integers(len(values)))]


def _largest_first(folds: Ints) -> Ints:
    numbers, sizes = np.unique(folds, return_counts=True)
    return numbers[np.argsort(-sizes, kind="stable")]


def _absolute_error(
    learner: Learner, candidate: Candidate, training: Sample, held_out: Sample, seed: int
) -> float:
    """The candidate's summed absolute error on the held-out rows."""
    fit = learner.fit_for_scoring or learner.fit
    predict = fit(training, seed, **candidate)
    return float(np.abs(predict(held_out.raw) - held_out.y).sum())
