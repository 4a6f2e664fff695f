"""The most accurate model: a Gaussian process averaged with boosted trees."""

from xlmodels.learn import gp, trees
from xlmodels.learn.sample import Sample
from xlmodels.model.predictor import Blend, Fitted


def fit(sample: Sample, seed: int) -> Fitted:
    boosted = trees.lightgbm(sample, seed, n_estimators=200)
    return boosted if sample.directions else Blend((gp.fit(sample, seed), boosted), (0.7, 0.3))
