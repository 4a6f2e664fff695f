from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from tests.learn.samples import mixed, numbers
from xlmodels.learn.catalogue import Learner, learner
from xlmodels.learn.search import draw, tune

ROWS = np.arange(150)
FOLDS = ROWS % 5
GUESSES = range(0, 200, 10)


def results(y):
    """A sample with these results, whose only input is the row's number."""
    return numbers(ROWS, np.broadcast_to(y, ROWS.shape))


class Guesser:
    """Predicts its one setting, and notes which rows each model was trained and scored on."""

    def __init__(self, guesses=GUESSES):
        self.learner = Learner("guess", "Guess", self.fit, {"guess": guesses})
        self.uses = []

    def fit(self, sample, seed, guess):
        def predict(raw):
            self.uses.append((sample, raw))
            return np.full(len(raw), guess)

        return predict


def test_draws_are_distinct_and_come_from_the_space():
    forest = learner("forest")
    drawn = draw(forest, mixed(), 30, seed=0)
    assert len({str(settings) for settings in drawn}) == 30
    for settings in drawn:
        assert settings.keys() == forest.space.keys()
        assert all(value in forest.space[name] for name, value in settings.items())


def test_the_seed_decides_the_draws():
    first, again, other = (draw(learner("forest"), mixed(), 30, seed) for seed in (0, 0, 1))
    assert first == again
    assert first != other


def test_a_forest_may_draw_every_feature_but_no_more():
    three_inputs = numbers(np.random.default_rng(0).random((150, 3)), ROWS)
    drawn = draw(learner("forest"), three_inputs, 30, seed=0)
    assert {settings["max_features"] for settings in drawn} == {1, 2, 3}


def test_a_small_space_is_drawn_whole():
    drawn = draw(Guesser([0, 1, 2]).learner, mixed(), 10, seed=0)
    assert sorted(settings["guess"] for settings in drawn) == [0, 1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_the_least_absolute_error_wins(seed):
    skewed = results(np.where(ROWS < 30, 180, 30))  # the median is 30, and the mean 60
    assert tune(Guesser().learner, skewed, FOLDS, 20, seed) == {"guess": 30}


def test_winning_one_fold_is_not_enough():
    one_odd_fold = results(np.where(FOLDS == 0, 40, 30))
    assert tune(Guesser().learner, one_odd_fold, FOLDS, 20, seed=0) == {"guess": 30}


def test_it_takes_about_a_third_of_the_fits_of_a_full_search():
    guesser = Guesser()
    tune(guesser.learner, results(30), FOLDS, 20, seed=0)
    full_search = 20 * 5
    assert len(guesser.uses) <= 0.35 * full_search


def test_every_row_is_scored_and_never_by_a_model_that_saw_it():
    guesser = Guesser()
    tune(guesser.learner, results(30), FOLDS, 20, seed=0)
    ever_scored = set()
    for training, scored in guesser.uses:
        assert sorted([*training.raw[:, 0], *scored[:, 0]]) == ROWS.tolist()
        ever_scored.update(scored[:, 0])
    assert ever_scored == set(ROWS)


def test_only_training_parts_are_resampled():
    def raised(part):
        return replace(part, y=part.y + 100)

    guesser = Guesser()
    best = tune(guesser.learner, results(30), FOLDS, 20, seed=0, resample=raised)
    assert best == {"guess": 30}
    assert all((training.y == 130).all() for training, _ in guesser.uses)


def test_a_quicker_fit_is_used_if_the_learner_has_one():
    full = Guesser()
    quick = Guesser()
    entry = replace(full.learner, fit_for_scoring=quick.fit)
    assert tune(entry, results(30), FOLDS, 20, seed=0) == {"guess": 30}
    assert not full.uses


def test_with_nothing_to_compare_the_defaults_stay():
    one_fold = np.zeros_like(FOLDS)
    assert tune(learner("linear"), mixed(), FOLDS, draws=5, seed=0) == {}
    assert tune(learner("ridge"), mixed(), FOLDS, draws=0, seed=0) == {}
    assert tune(learner("ridge"), mixed(), one_fold, draws=5, seed=0) == {}


def test_workers_do_not_change_the_result():
    alone = tune(learner("m5p"), mixed(), FOLDS, 6, seed=0)
    with parallel_config(n_jobs=2):
        assert tune(learner("m5p"), mixed(), FOLDS, 6, seed=0) == alone
