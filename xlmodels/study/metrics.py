"""Scores of predictions against test results. A score that is undefined for the data is NaN."""

import numpy as np

from xlmodels.arrays import Floats


def rmse(observed: Floats, predicted: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - observed) ** 2)))


def mae(observed: Floats, predicted: Floats) -> float:
    return float(np.mean(np.abs(predicted - observed)))


def scores(observed: Floats, predicted: Floats) -> dict[str, float]:
    """Errors in proportion to the result leave out the results of zero."""
    error = predicted - observed
    mse = float(np.mean(error**2))
    relative = np.abs(error[observed != 0] / observed[observed != 0])
    # A ratio says nothing about a quantity that changes sign.
    ratios = (
        (observed[predicted > 0] / predicted[predicted > 0]) if observed.min() >= 0 else np.empty(0)
    )
    return {
        "R²": 1 - mse / observed.var() if np.ptp(observed) else np.nan,
        "Pearson r²": correlation(observed, predicted) ** 2,
        "RMSE": mse**0.5,
        "MSE": mse,
        "MAE": mae(observed, predicted),
        "MAPE": relative.mean() if len(relative) else np.nan,
        "Mean test/predicted": ratios.mean() if len(ratios) else np.nan,
        "CoV test/predicted": ratios.std(ddof=1) / ratios.mean()
        if len(ratios) > 1 and ratios.any()
        else np.nan,
        "Within ±20%": np.mean(relative <= 0.2) if len(relative) else np.nan,
    }


def correlation(observed: Floats, predicted: Floats) -> float:
    return (
        float(np.corrcoef(observed, predicted)[0, 1])
        if np.ptp(observed) and np.ptp(predicted)
        else np.nan
    )


def uncertainty(observed: Floats, predicted: Floats) -> dict[str, float]:
    """The band that holds 95% of errors (predicted minus observed) if they are normal, and the share that it held."""
    error = predicted - observed
    mean, margin = error.mean(), 1.96 * error.std(ddof=1) if len(error) > 1 else np.nan
    return {
        "Mean error": mean,
        "1.96 sd": margin,
        "Lower limit": mean - margin,
        "Upper limit": mean + margin,
        "Coverage": np.mean(np.abs(error - mean) <= margin),
    }


def taylor(observed: Floats, predicted: Floats) -> dict[str, float]:
    """A model's place in a Taylor diagram."""
    return {
        "SD": predicted.std(),
        "Correlation": correlation(observed, predicted),
        "Centred RMSE": (predicted - observed).std(),
    }
