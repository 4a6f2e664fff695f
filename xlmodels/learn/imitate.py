"""Imagined specimens, on which a simple model can imitate an accurate one."""

import numpy as np

from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats
from xlmodels.model.inputs import Input

MIX = 0.6
SWAP = 0.15
BEYOND = 0.0


def imagine(sample: Sample, count: int, seed: int) -> Floats:
    """Raw rows near the tested ones: each moves part of the way to another row, and takes a few of its inputs whole."""
    random = np.random.default_rng(seed)
    own = sample.raw[np.resize(random.permutation(len(sample)), count)]
    other = sample.raw[random.integers(len(sample), size=count)]
    stays = np.isnan(other) | [bool(column.levels) for column in sample.columns]
    rows = np.where(stays, own, own + random.uniform(0, MIX, (count, 1)) * (other - own))
    rows = np.where(random.random(rows.shape) < SWAP, other, rows)
    for place, values in enumerate(sample.raw.T):
        if not sample.columns[place].levels:
            limits = Input.number("", values)
            far = (random.random(count) < BEYOND) & ~np.isnan(rows[:, place])
            rows[far, place] = random.uniform(limits.least, limits.most, far.sum())
    return rows
