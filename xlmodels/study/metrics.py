"""Scores of predictions against test results. A score that is undefined for the data is NaN.

An error is always the prediction minus the test result. docs/report.md defines each score.
"""

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.study import headers

Scores = dict[str, float]  # by header

# These two numbers are part of the definitions, and stand in the headers too.
TOLERANCE = 0.2  # of "Within ±20%"
NORMAL_95 = 1.96  # standard deviations on each side of the mean hold 95% of a normal distribution


def rmse(observed: Floats, predicted: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - observed) ** 2)))


def scores(observed: Floats, predicted: Floats) -> Scores:
    """Every score that the report gives for a model."""
    errors = predicted - observed
    mse = float(np.mean(errors**2))
    nonzero = observed != 0
    relative_errors = np.abs(errors[nonzero] / observed[nonzero])
    ratios = _test_over_predicted(observed, predicted)
    return {
        headers.R2: 1 - mse / observed.var() if _varies(observed) else np.nan,
        headers.PEARSON_R2: _correlation(observed, predicted) ** 2,
        headers.RMSE: mse**0.5,
        headers.MSE: mse,
        headers.MAE: _mean(np.abs(errors)),
        headers.MAPE: _mean(relative_errors),
        headers.MEAN_RATIO: _mean(ratios),
        headers.COV_RATIO: _coefficient_of_variation(ratios),
        headers.WITHIN_20: _mean(relative_errors <= TOLERANCE),
    }


def uncertainty(observed: Floats, predicted: Floats) -> Scores:
    """The band that holds 95% of the errors if they are normal, and the share that it did hold."""
    errors = predicted - observed
    mean = errors.mean()
    margin = NORMAL_95 * errors.std(ddof=1) if len(errors) > 1 else np.nan
    return {
        headers.MEAN_ERROR: mean,
        headers.ERROR_MARGIN: margin,
        headers.LOWER_LIMIT: mean - margin,
        headers.UPPER_LIMIT: mean + margin,
        headers.COVERAGE: np.mean(np.abs(errors - mean) <= margin),
    }


def taylor(observed: Floats, predicted: Floats) -> Scores:
    """A model's place in a Taylor diagram."""
    return {
        headers.SD: predicted.std(),
        headers.CORRELATION: _correlation(observed, predicted),
        headers.CENTRED_RMSE: (predicted - observed).std(),
    }


def _test_over_predicted(observed: Floats, predicted: Floats) -> Floats:
    if observed.min() < 0:
        return np.empty(0)  # a ratio says nothing about a quantity that can change sign
    positive = predicted > 0
    return observed[positive] / predicted[positive]


def _correlation(observed: Floats, predicted: Floats) -> float:
    if _varies(observed) and _varies(predicted):
        return float(np.corrcoef(observed, predicted)[0, 1])
    return np.nan


def _coefficient_of_variation(values: Floats) -> float:
    if len(values) < 2 or not values.any():
        return np.nan
    return values.std(ddof=1) / values.mean()


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values))
