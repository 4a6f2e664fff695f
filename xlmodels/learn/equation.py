"""A tree of at most eight short equations, to print in a paper and work out on a calculator."""

import numpy as np

from xlmodels.learn.encode import Scale, plain
from xlmodels.learn.sample import Sample
from xlmodels.learn.warp import Warp, as_size
from xlmodels.model.predictor import Fitted, Link, Predictor
from xlmodels.model.rules import Rules


def fit(sample: Sample, seed: int) -> Fitted:
    encoding, size = plain(sample, reference=True), as_size(sample.y)
    warp = Warp.of(encoding, encoding(sample.raw))
    target = sample.y if size is None else np.log(size)
    scale, z = Scale.of(target), warp.z
    slopes = np.linalg.solve(z.T @ z + np.eye(z.shape[1]), z.T @ scale(target)) * scale.sd / warp.scale.sd
    line = Rules.line(float(scale.mean - slopes @ warp.scale.mean), slopes, len(sample))
    return Predictor(warp.encoding, line, Link(1.0 if size is None else 0.0))
