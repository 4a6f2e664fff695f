"""Prediction intervals from held-out errors."""

import numpy as np

from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.intervals import Band, Conformal
from xlmodels.model.predictor import Link


def calibrate(sample: Sample, held_out: Floats, folds: Ints, seed: int) -> Band:
    """The band of a model, from each row's held-out prediction."""
    positive = sample.y.min() > 0 and held_out.min() > 0
    links = [Link(power, low=0.0) for power in (0.0, 0.5, 1.0)] if positive else [Link()]

    def width(link: Link) -> float:
        centre = link.forward(held_out)
        half = np.quantile(np.abs(link.forward(sample.y) - centre), 0.95)
        return float(np.mean(link.inverse(centre + half) - link.inverse(centre - half)))

    link = min(links, key=width)
    return Conformal(link.forward(sample.y) - link.forward(held_out), link=link)
