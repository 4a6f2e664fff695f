"""Learning a correction to a design code's or a theory's prediction."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.preprocessing.warp import Warp, limited
from xlmodels.learn.sample import Sample
from xlmodels.model.features import Encoding, Number, inputs_of
from xlmodels.model.fitted import Blend, Fitted, Predictor
from xlmodels.model.forms.rules.rules import Rules

Fit = Callable[[Sample, int], Fitted]


def correcting(fit: Fit) -> Fit:
    """Makes `fit` learn what the sample's baseline leaves over: a factor where both are positive, else a difference."""

    @wraps(fit)
    def corrected(sample: Sample, seed: int) -> Fitted:
        place = sample.baseline
        known = np.empty(0) if place is None else sample.raw[~np.isnan(sample.raw[:, place]), place]
        if place is None or len(np.unique(known)) < 2 or sample.directions.get(place, 0) < 0:
            return fit(sample, seed)
        ratio = bool(known.min() > 0 and sample.y.min() > 0)
        link = limited(sample.y, 0.0 if ratio else 1.0)
        feature = Number(
            place, float(np.median(known)), float(known.min()) / 10 if ratio else -np.inf, log=ratio
        )
        target, theory = link.forward(sample.y), feature(sample.raw)
        trust = _trust(sample, theory, target)
        correction = fit(replace(sample, y=target - trust * theory, baseline=None), seed)
        trusted = Predictor(Encoding((feature,)), Rules.line(0.0, np.array([trust])))
        return Blend((trusted, correction), (1.0, 1.0), link)

    return corrected


def _trust(sample: Sample, theory: Floats, target: Floats) -> float:
    """The baseline's slope beside the other inputs: near 1 for a good theory, and near 0 for one that adds nothing."""
    others = Encoding(
        tuple(item for item in plain(sample).features if sample.baseline not in inputs_of(item))
    )
    z = Warp.of(others, others(sample.raw)).z
    pair = np.column_stack([theory - theory.mean(), target - target.mean()])
    left = pair - z @ np.linalg.solve(z.T @ z + 0.05 * len(z) * np.eye(z.shape[1]), z.T @ pair)
    return max(float(pair[:, 0] @ left[:, 1] / (pair[:, 0] @ left[:, 0])), 0.0)
