from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed

from tests.learn.samples import mixed, numbers, of_table
from xlmodels.learn import SMOTER, m5p
from xlmodels.learn.preprocessing.smoter import describe, relevance, resample


def test_rows_are_only_added_and_only_in_the_tails(base):
    sample = of_table(base)
    larger = resample(sample, 0)
    assert np.array_equal(larger.raw[:200], sample.raw)
    assert np.array_equal(larger.y[:200], sample.y)
    assert 0.36 <= len(larger) / 200 - 1 <= 0.52
    assert (np.abs(larger.y[200:] - sample.y.mean()) > 1.2 * sample.y.std()).all()
    assert ((larger.raw >= 0) & (larger.raw <= 1)).all()


def test_relevance_is_a_sigmoid_on_each_side():
    y = np.r_[-2.4, -1.2, 0, 1.2, 2.4, np.tile([-1, 1], 10) * np.sqrt(10.6 / 20)]
    np.testing.assert_allclose(relevance(y)[:5], [0.99, 0.5, 0.01, 0.5, 0.99])


def test_a_linear_law_holds_in_the_new_rows(base):
    larger = resample(of_table(base.assign(y=3 * base.a - base.b)), 0)
    np.testing.assert_allclose(larger.y, 3 * larger.raw[:, 0] - larger.raw[:, 1], atol=1e-12)


def test_categories_blanks_and_groups_come_from_one_parent():
    sample = mixed()
    larger = resample(replace(sample, groups=np.arange(150)), 0)
    parents = sample.raw[larger.groups]
    assert len(larger) > 150
    np.testing.assert_array_equal(larger.raw[:, 2:], parents[:, 2:])
    np.testing.assert_array_equal(np.isnan(larger.raw), np.isnan(parents))
    assert np.isfinite(larger.y).all()


@pytest.mark.parametrize(
    ("y", "added", "words"),
    [
        (np.arange(200.0), 70, "35 near the 31 with results from 0 to 30, and 35 near the 31"),
        (
            np.r_[np.zeros(180), np.linspace(5, 9, 20)],
            80,
            "80 near the 20 with results from 5 to 9.",
        ),
        (np.r_[np.zeros(199), 1], 5, "5 near the 1 with"),
        (np.full(200, 0.1), 0, "added no rows"),
        (np.arange(200.0) % 2, 0, "added no rows"),
    ],
)
def test_it_says_what_it_did(base, y, added, words):
    larger = resample(of_table(base.assign(y=y)), 0)
    assert len(larger) == 200 + added
    assert np.isfinite(larger.raw).all()
    assert words in describe(y)


def test_a_filtered_frame_with_duplicates_a_constant_and_text(base):
    table = (
        pd.concat([base, base])
        .query("c > 0.3")
        .assign(fixed=7, kind=lambda t: np.where(t.c > 0.6, "Hi", "lo"))
    )
    x = table.drop(columns="y").astype({"kind": "category"})
    sampler = SMOTER()
    rows, y = sampler.fit_resample(x, table.y)
    assert len(rows) == len(y) > len(table)
    pd.testing.assert_frame_equal(rows[: len(x)], x.reset_index(drop=True).astype({"fixed": float}))
    assert rows.notna().all(axis=None)
    assert (rows.fixed == 7).all()
    assert (y.name, rows.kind.tolist()) == ("y", x.kind.iloc[sampler.origins_].tolist())
    assert sampler.summary_ == describe(table.y.to_numpy())


def test_one_seed_gives_one_result_in_any_process():
    here = resample(mixed(), 3)
    for there in Parallel(2)(delayed(resample)(mixed(), 3) for _ in range(2)):
        np.testing.assert_array_equal(np.c_[here.raw, here.y], np.c_[there.raw, there.y])
    assert not np.array_equal(here.y, resample(mixed(), 4).y)


def test_skewed_noise_is_not_learned():
    random = np.random.default_rng(0)
    sample = numbers(random.random((400, 3)), random.lognormal(size=400))
    test = sample.take(np.arange(200, 400))
    fitted = m5p.fit(resample(sample.take(np.arange(200)), 0), 0)
    assert np.mean((fitted(test.raw) - test.y) ** 2) > test.y.var()
