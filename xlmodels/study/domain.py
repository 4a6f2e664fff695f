"""Learns which combinations of inputs were tested."""

from dataclasses import replace

import numpy as np

from xlmodels.arrays import Ints
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.sample import Sample
from xlmodels.model.domain import Domain
from xlmodels.model.features import Encoding, Feature, Number
from xlmodels.study.folds import identical

MOST_ROWS = 5000
MOST_CELLS = 200_000
LEAST_VARIANCE = 0.02  # of a direction among standardised inputs; an exact relation would make any rounding look far


def learn_domain(sample: Sample, rows: Ints, seed: int) -> Domain:
    """Distances are Mahalanobis ones, so a row that breaks a relation between inputs (d above h) is far."""
    distinct = np.sort(np.unique(identical(sample.raw), return_index=True)[1])
    count = min(len(distinct), MOST_ROWS, MOST_CELLS // len(sample.columns))
    kept = np.sort(np.random.default_rng(seed).choice(distinct, count, replace=False))
    encoding = Encoding(tuple(_by_ratio(feature, sample) for feature in plain(sample).features))
    x = encoding(sample.raw[kept])
    sd = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    standard = (x - x.mean(axis=0)) / sd
    variances, directions = np.linalg.eigh(standard.T @ standard / count)
    projection = directions / np.sqrt(np.maximum(variances, LEAST_VARIANCE)) / sd[:, None]
    domain = Domain(sample.raw[kept], rows[kept], encoding, projection, 0.0)

    neighbour = domain.nearest(domain.raw, 2)[1][:, -1]
    unkept = domain.nearest(sample.raw[np.setdiff1d(distinct, kept)])[1].max(initial=0.0)
    # Tests come in tight series, so allow at least the typical distance of a row from the middle of the data.
    return replace(
        domain,
        reach=float(max(1.5 * np.quantile(neighbour, 0.99), np.sqrt(len(sd)), 1.001 * unkept)),
    )


def _by_ratio(feature: Feature, sample: Sample) -> Feature:
    """Sizes that span a wide range are compared by their logarithms."""
    if isinstance(feature, Number):
        column = sample.columns[feature.input]
        if column.least > 0 and column.high > 4 * column.low:
            return Number(feature.input, feature.fill, column.least, log=True)
    return feature
