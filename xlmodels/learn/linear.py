"""One equation: least squares."""

import numpy as np

from xlmodels.learn.encode import Scale, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.predictor import Predictor
from xlmodels.model.rules import Rules


def linear(sample: Sample, seed: int) -> Predictor:
    encoding = plain(sample, reference=True)
    x = encoding(sample.raw)
    scale = Scale.of(x)
    slopes = np.linalg.lstsq(scale(x), sample.y - sample.y.mean(), rcond=1e-6)[0] / scale.sd
    return Predictor(encoding, Rules.line(sample.y.mean() - slopes @ scale.mean, slopes, len(sample)))
