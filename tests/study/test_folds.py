import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from xlmodels.learn.sample import Sample
from xlmodels.study.folds import TEST, folds_of, holdout_of


def sample_of(raw, groups=None):
    return Sample((), raw, np.arange(len(raw), dtype=float), groups)


def together(labels, folds):
    """Whether rows with the same label always share a fold."""
    return all(len(set(folds[labels == label])) == 1 for label in set(labels))


@given(seed=st.integers(0, 1000), distinct=st.integers(20, 200))
def test_identical_rows_share_a_fold(seed, distinct):
    random = np.random.default_rng(seed)
    rows = np.where(random.random((distinct, 3)) < 0.2, np.nan, random.random((distinct, 3)))
    picks = random.integers(distinct, size=300)
    folds = folds_of(sample_of(rows[picks]), seed)
    assert together(picks, folds)
    assert np.bincount(folds, minlength=5).min() >= 40


@given(seed=st.integers(0, 1000), studies=st.integers(2, 60))
def test_whole_studies_are_held_out(seed, studies):
    groups = np.arange(240) % studies
    sample = sample_of(np.random.default_rng(seed).random((240, 2)), groups)
    assert len(set(folds_of(sample, seed))) == min(studies, 5)
    assert together(groups, folds_of(sample, seed))
    assert together(groups, holdout_of(sample, seed) == TEST)


def test_a_test_listed_under_two_studies_keeps_them_together():
    raw = np.random.default_rng(0).random((200, 2))
    raw[1] = raw[0]
    for seed in range(10):
        folds = folds_of(sample_of(raw, np.arange(200) % 20), seed)
        assert folds[0] == folds[1]


def test_studies_that_all_share_a_control_mix_are_still_held_out():
    raw = np.random.default_rng(0).random((200, 2))
    raw[:20] = raw[0]
    folds = folds_of(sample_of(raw, np.arange(200) % 20), 0)
    assert np.bincount(folds).tolist() == [40] * 5
    assert together(np.arange(200) % 20, folds)


def test_the_holdout_is_thirty_percent():
    folds = holdout_of(sample_of(np.random.default_rng(0).random((200, 2))), 0)
    assert np.count_nonzero(folds == TEST) == 60
    assert np.bincount(folds[folds != TEST]).tolist() == [28] * 5
