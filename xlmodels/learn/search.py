"""Random search that drops poor settings after each fold."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from xlmodels.arrays import Ints
from xlmodels.learn.catalogue import Ensemble
from xlmodels.learn.preprocessing.encode import at_most, plain
from xlmodels.learn.sample import Learner, Sample

MOST_ROWS = 10_000  # enough to rank settings
# Sized so that a recipe's searches take under a minute on 700 rows.
_DRAWS = {
    "lasso": 12, "ridge": 12, "m5p": 12, "m5p-lasso": 12, "m5p-ridge": 12, "svr": 16, "mlp": 4,
    "forest": 20, "adaboost": 8, "xgboost": 20, "lightgbm": 20,
}  # fmt: skip


def default_draws(name: str) -> int:
    return _DRAWS.get(name, 0)


def draw(learner: Learner, sample: Sample, count: int, seed: int) -> list[dict[str, Any]]:
    """`count` different settings from the learner's space, or fewer if it holds too few."""
    space = dict(learner.space)
    if "max_features" in space:
        width = len(plain(sample).features)
        space["max_features"] = [
            features for features in space["max_features"] if features <= width
        ]
    random = np.random.default_rng(seed)
    drawn: list[dict[str, Any]] = []
    for _ in range(20 * count):
        settings = {name: _pick(options, random) for name, options in space.items()}
        if settings not in drawn:
            drawn.append(settings)
        if len(drawn) == count:
            break
    return drawn


def tune(
    learner: Learner,
    sample: Sample,
    folds: Ints,
    draws: int,
    seed: int,
    resample: Callable[[Sample], Sample] | None = None,
) -> dict[str, Any]:
    """The drawn settings with the least held-out MAE, or the defaults ({}) if nothing can be compared.

    All draws run on the largest fold. The best third go on to the next, and from there the best half each time, but
    never fewer than two. `folds` gives each row's fold, and `resample` is applied to the training parts only.
    """
    rows = at_most(MOST_ROWS, len(sample), seed)
    sample, folds = sample.take(rows), folds[rows]
    names, sizes = np.unique(folds, return_counts=True)
    drawn = draw(learner, sample, draws, seed)
    if not drawn or len(names) < 2:
        return {}
    if len(drawn) == 1:
        return drawn[0]
    alive, errors = np.arange(len(drawn)), np.zeros(len(drawn))
    with Parallel() as parallel:
        for turn, fold in enumerate(names[np.argsort(-sizes, kind="stable")]):
            train, held = (
                sample.take(np.flatnonzero(folds != fold)),
                sample.take(np.flatnonzero(folds == fold)),
            )
            train = resample(train) if resample else train
            errors[alive] += parallel(
                delayed(_error)(learner, train, held, seed, drawn[place]) for place in alive
            )
            survivors = max(2, -(-len(alive) // (2 if turn else 3)))
            alive = alive[errors[alive].argsort(kind="stable")[:survivors]]
    return drawn[alive[0]]


def _pick(options: Any, random: np.random.Generator) -> Any:
    if hasattr(options, "rvs"):
        return np.asarray(options.rvs(random_state=random)).item()
    return options[random.integers(len(options))]


def _error(
    learner: Learner, train: Sample, held: Sample, seed: int, settings: dict[str, Any]
) -> float:
    fit = learner.trial if isinstance(learner, Ensemble) else learner.fit
    return float(np.abs(fit(train, seed, **settings)(held.raw) - held.y).sum())
