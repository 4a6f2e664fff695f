import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.learn.samples import numbers
from xlmodels.learn.linear import lasso, linear, ridge


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 6)) @ (np.eye(6) + 0.5)
    return x * [1, 1e4, 1e-3, 1, 1, 1] + 5, 100 + x @ [3, -2, 1, 0, 0, 0] + random.normal(size=80)


def library(estimator, x, y):
    return make_pipeline(StandardScaler(), estimator).fit(x, y).predict(x)


@pytest.mark.parametrize("rising", [False, True])
def test_each_equals_scikit_learn(data, rising):
    x, y = data
    sample = numbers(x, y, directions=dict.fromkeys(range(6), 1) if rising else {})
    for fitted, estimator in [
        (linear(sample, 0), LinearRegression(positive=rising)),
        (ridge(sample, 0, alpha=3.0), Ridge(3.0, positive=rising, tol=1e-12)),
        (
            lasso(sample, 0, alpha=0.02),
            Lasso(0.02 * y.std(), positive=rising, tol=1e-14, max_iter=100_000),
        ),
    ]:
        np.testing.assert_allclose(
            fitted(x), library(estimator, x, y), rtol=1e-7 if rising else 1e-10
        )


def test_lasso_drops_terms_exactly(data):
    assert (lasso(numbers(*data), 0, alpha=0.1).form.slopes[0, 3:] == 0).any()


@pytest.mark.parametrize("directions", [{}, {1: 1}])
@pytest.mark.parametrize("fit", [linear, ridge, lasso])
def test_collinear_and_constant_columns_change_little(data, fit, directions):
    x, y = data
    wide = np.column_stack([x, x[:, 0] * 25.4, x[:, 3] + x[:, 4], np.full(80, 0.3)])
    fitted = fit(numbers(wide, y, directions=directions), 0)
    assert np.abs(fitted(wide) - fit(numbers(x, y, directions=directions), 0)(x)).max() < 0.3
    assert np.abs(fitted(wide * np.r_[np.ones(6), 1.001, 1.001, 1]) - fitted(wide)).max() < 0.1


@pytest.mark.parametrize("fit", [linear, ridge, lasso])
def test_more_inputs_than_rows(fit):
    x = np.random.default_rng(0).normal(size=(220, 40))
    y = 5 * x[:, 0]
    error = np.std(fit(numbers(x[:20], y[:20]), 0)(x[20:]) - y[20:])
    assert error < (0.5 if fit is lasso else 5)


@pytest.mark.parametrize("fit", [ridge, lasso])
def test_the_default_penalty_shrinks_noise(fit):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(60, 25)), random.normal(size=60)
    assert fit(numbers(x, y), 0)(x).std() < 0.5 * linear(numbers(x, y), 0)(x).std()
