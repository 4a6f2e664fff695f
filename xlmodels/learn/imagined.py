"""Imagined specimens, on which a simple model can imitate an accurate one."""

import numpy as np

from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats

MIX = (-0.25, 0.5)  # the share of the way; moving away fills the corners of the tested ranges
SWAP = 0.15  # the share of inputs taken whole


def imagine(sample: Sample, count: int, seed: int) -> Floats:
    """Raw rows near the tested ones: each moves part of the way to another row, and takes a few of its inputs whole."""
    random = np.random.default_rng(seed)
    own = sample.raw[np.resize(random.permutation(len(sample)), count)]
    other = sample.raw[random.integers(len(sample), size=count)]
    stays = np.isnan(other) | [bool(column.levels) for column in sample.columns]
    rows = np.where(stays, own, own + random.uniform(*MIX, (count, 1)) * (other - own))
    rows = np.clip(rows, np.fmin.reduce(sample.raw), np.fmax.reduce(sample.raw))
    return np.where(random.random(rows.shape) < SWAP, other, rows)
