"""A Gaussian process on warped inputs."""

import numpy as np

from xlmodels.learn.encode import Scale, plain
from xlmodels.learn.sample import Sample
from xlmodels.learn.warp import Warp, as_size, limited
from xlmodels.model.kernel import Kernel, Points, bump
from xlmodels.model.predictor import Fitted, Predictor


def fit(sample: Sample, seed: int) -> Fitted:
    sample = sample.take(np.random.default_rng(seed).permutation(len(sample))[:2000])
    encoding, size = plain(sample), as_size(sample.y)
    warp = Warp.of(encoding, encoding(sample.raw))
    link = limited(sample.y, 1.0 if size is None else 0.5)
    target = Scale.of(link.forward(sample.y))
    z = warp.z / np.sqrt(warp.z.shape[1])
    covariance = bump("matern32", Points(z).squared(z)) + z @ z.T + 0.02 * np.eye(len(z))
    weights = np.linalg.solve(covariance, target(link.forward(sample.y))) * target.sd
    scales = 1 / (warp.scale.sd * np.sqrt(z.shape[1]))
    trend = z.T @ weights * scales
    form = Kernel("matern32", warp.values, scales, weights, trend, float(target.mean - trend @ warp.scale.mean))
    return Predictor(warp.encoding, form, link)
