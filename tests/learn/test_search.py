from dataclasses import replace

import numpy as np
from joblib import parallel_config
from scipy.stats import randint

from tests.learn.samples import mixed
from xlmodels.learn.catalogue import CATALOGUE, learner
from xlmodels.learn.sample import Learner
from xlmodels.learn.search import default_draws, draw, tune

FOLDS = np.arange(150) % 5


def guesser(seen):
    """A learner that predicts its setting, and notes the rows that it was given."""

    def fit(sample, seed, guess):
        seen.append(sample)
        return lambda raw: np.full(len(raw), guess)

    return Learner("guess", "Guess", fit, {"guess": list(range(0, 200, 10))})


def test_exactly_the_learners_with_a_space_get_draws():
    assert all(bool(entry.space) == bool(default_draws(name)) for name, entry in CATALOGUE.items())


def test_draws_are_distinct_seeded_and_within_the_inputs():
    drawn = draw(learner("forest"), mixed(), 30, 0)
    assert len({str(settings) for settings in drawn}) == 30
    assert (
        drawn == draw(learner("forest"), mixed(), 30, 0) != draw(learner("forest"), mixed(), 30, 1)
    )
    assert max(settings["max_features"] for settings in drawn) == 7


def test_a_small_distribution_is_drawn_whole():
    drawn = draw(replace(guesser([]), space={"guess": randint(0, 3)}), mixed(), 10, 0)
    assert sorted(settings["guess"] for settings in drawn) == [0, 1, 2]


def test_the_best_is_found_with_about_a_third_of_the_fits():
    seen = []
    assert tune(guesser(seen), mixed(), FOLDS, 20, 0) == {"guess": 30}
    assert len(seen) == 20 + 7 + 4 + 2 + 2


def test_only_training_parts_are_resampled():
    seen = []
    best = tune(guesser(seen), mixed(), FOLDS, 20, 0, lambda part: replace(part, y=part.y + 100))
    assert best == {"guess": 30}
    assert all(len(part) == 120 and part.y.min() > 100 for part in seen)


def test_with_nothing_to_compare_the_defaults_stay():
    assert tune(learner("linear"), mixed(), FOLDS, 5, 0) == {}
    assert tune(learner("ridge"), mixed(), FOLDS, 0, 0) == {}
    assert tune(learner("ridge"), mixed(), FOLDS * 0, 5, 0) == {}


def test_workers_do_not_change_the_result():
    alone = tune(learner("m5p"), mixed(), FOLDS, 6, 0)
    with parallel_config(n_jobs=2):
        assert tune(learner("m5p"), mixed(), FOLDS, 6, 0) == alone
