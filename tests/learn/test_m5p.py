import numpy as np
import pytest

from benchmarks.m5p import accuracy
from tests.learn.samples import numbers, of_table
from xlmodels.learn import m5p
from xlmodels.learn.m5p.growing import grow


def best_split(x, y):
    """Every candidate in turn."""
    best, least = None, np.inf
    for feature, values in enumerate(x.T):
        for threshold in np.unique(values)[:-1]:
            sides = y[values <= threshold], y[values > threshold]
            spread = sum(len(side) * side.var() ** 0.2 for side in sides)
            if min(map(len, sides)) > max(1, len(y) // 5) and spread < least * (1 - 1e-6):
                best, least = (feature, len(sides[0])), spread
    return best


def test_each_split_is_the_best(base):
    x, y = base[["a", "b", "c"]].to_numpy(), (base.y / base.y.std(ddof=0)).to_numpy()
    for level in grow(x, y, 4):
        for node, rows in enumerate(np.split(level.rows, level.sizes.cumsum()[:-1])):
            expected = best_split(x[rows], y[rows]) if y[rows].std() >= 0.05 else None
            if level.is_split[node]:
                feature = level.feature[node]
                left_rows = (x[rows, feature] <= level.threshold[node]).sum()
                assert (feature, left_rows) == expected
            else:
                assert expected is None


def test_a_plane_is_one_equation(base):
    rules = m5p.fit(of_table(base.assign(y=3 + 2 * base.a - 5 * base.b)), 0).form
    np.testing.assert_allclose([*rules.values, *rules.slopes.ravel()], [3, 2, -5, 0], atol=1e-8)


@pytest.fixture
def step():
    x = np.r_[np.linspace(0, 0.1, 50), np.linspace(0.7, 0.8, 50)]
    return numbers(x, np.where(x < 0.4, 100 * x, 90 - 50 * x))


def test_two_lines_are_found_with_a_tidy_threshold(step):
    rules = m5p.fit(step, 0, smoothing=0).form
    assert rules.upper.ravel().tolist() == [0.4, np.inf]
    np.testing.assert_allclose([rules.values, rules.slopes[:, 0]], [[0, 90], [100, -50]], atol=1e-6)
    assert rules(np.array([[0.4]])) == pytest.approx(40)


def test_smoothing_is_folded_into_the_leaves(step):
    root = np.polyval(np.polyfit(step.raw[:, 0], step.y, 1), step.raw[:, 0])
    np.testing.assert_allclose(
        m5p.fit(step, 0)(step.raw), (50 * step.y + 15 * root) / 65, atol=1e-6
    )


def test_leaves_are_in_reading_order():
    x = np.linspace(0, 1, 400)
    upper = m5p.fit(numbers(x, np.sin(20 * x)), 0).form.upper[:, 0]
    assert len(upper) > 6
    assert (np.diff(upper) > 0).all()


@pytest.mark.parametrize("leaf", ["lasso", "ridge"])
def test_a_penalty_shrinks_the_slopes(base, leaf):
    sample = of_table(base.assign(y=10 * base.a))
    weak, strong = (
        m5p.fit(sample, 0, leaf, alpha, min_samples_split=200).form.slopes[0, 0]
        for alpha in (0.01, 2)
    )
    assert 5 < strong < weak < 10


@pytest.mark.parametrize("leaf", ["ols", "lasso", "ridge"])
def test_duplicate_columns_and_large_offsets_do_no_harm(base, leaf):
    sample = of_table(base)
    wide = numbers(np.column_stack([sample.raw + 1e6, sample.raw]), sample.y + 1e8)
    np.testing.assert_allclose(
        m5p.fit(wide, 0, leaf)(wide.raw) - 1e8, m5p.fit(sample, 0, leaf)(sample.raw), atol=1e-3
    )


@pytest.mark.usefixtures("reference")
def test_it_is_as_accurate_as_weka():
    assert np.exp(np.log(accuracy()).mean()) < 1.03
