"""Learns a correction to a baseline, such as a design code's or a theory's prediction."""

from dataclasses import replace
from functools import wraps

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.preprocessing.warp import ZERO_MARGIN, Warp, limited
from xlmodels.learn.sample import FitFunction, Sample
from xlmodels.model.features import Encoding, Number, inputs_of
from xlmodels.model.fitted import Blend, Fitted, Predictor
from xlmodels.model.forms.rules.rules import Rules

# The ridge penalty per row on the other inputs, while the baseline's slope is found. A baseline is
# mostly a function of those inputs, so without a penalty its slope would be ill-determined.
OTHER_INPUTS_PENALTY = 0.05


def correcting(fit: FitFunction) -> FitFunction:
    """Make `fit` learn only what the sample's baseline leaves over, if it has a usable one.

    The correction is a factor if the baseline and the results are positive, and else a difference.
    """

    @wraps(fit)
    def fit_with_baseline(sample: Sample, seed: int) -> Fitted:
        baseline = _baseline_feature(sample)
        if baseline is None:
            return fit(sample, seed)

        link = limited(sample.y, power=0.0 if baseline.log else 1.0)
        target = link.forward(sample.y)
        baseline_values = baseline(sample.raw)
        slope = _baseline_slope(sample, baseline_values, target)
        baseline_part = Predictor(Encoding((baseline,)), Rules.line(0.0, np.array([slope])))

        left_over = replace(sample, y=target - slope * baseline_values, baseline=None)
        correction = fit(left_over, seed)
        return Blend((baseline_part, correction), (1.0, 1.0), link)

    return fit_with_baseline


def _baseline_feature(sample: Sample) -> Number | None:
    """The baseline as a feature, logged if the correction is a factor. None if it is of no use."""
    place = sample.baseline
    if place is None:
        return None
    if sample.directions.get(place, 0) < 0:  # its slope is never negative, so it could not obey
        return None
    values = sample.raw[:, place]
    known = values[~np.isnan(values)]
    if len(np.unique(known)) < 2:
        return None

    fill = float(np.median(known))
    if known.min() > 0 and sample.y.min() > 0:
        return Number(place, fill, low=float(known.min()) / ZERO_MARGIN, log=True)
    return Number(place, fill)


def _baseline_slope(sample: Sample, baseline_values: Floats, target: Floats) -> float:
    """The baseline's slope in a regression beside the other inputs, and never below zero.

    It is near 1 for a good theory, and near 0 for one that adds nothing.
    """
    features = plain(sample).features
    others = Encoding(tuple(item for item in features if sample.baseline not in inputs_of(item)))
    z = Warp.of(others, others(sample.raw)).z
    rows, width = z.shape

    # Take out of both what the other inputs explain, and regress one remainder on the other.
    centred = np.column_stack([baseline_values - baseline_values.mean(), target - target.mean()])
    gram = z.T @ z + OTHER_INPUTS_PENALTY * rows * np.eye(width)
    unexplained = centred - z @ np.linalg.solve(gram, z.T @ centred)
    covariance = centred[:, 0] @ unexplained[:, 1]
    variance = centred[:, 0] @ unexplained[:, 0]
    return max(float(covariance / variance), 0.0)
