"""Which rows are held out together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.sample import Sample

FOLDS = 5
TEST = -1  # the fold of a holdout's test rows


def folds_of(sample: Sample, seed: int) -> Ints:
    """Each row's fold. There are fewer than five only if there are fewer than five studies."""
    return _deal(_units(sample), np.full(FOLDS, 1 / FOLDS), seed)


def holdout_of(sample: Sample, seed: int) -> Ints:
    """TEST for about 30% of the rows, and folds for the rest."""
    folds = np.full(len(sample), TEST)
    training = np.flatnonzero(_deal(_units(sample), np.array([0.7, 0.3]), seed) == 0)
    folds[training] = folds_of(sample.take(training), seed)
    return folds


def identical(matrix: Floats) -> Ints:
    """One number for each set of identical rows."""
    rows = np.ascontiguousarray(
        np.nan_to_num(matrix + 0.0, nan=np.inf)
    )  # adding zero turns -0.0 into 0.0
    return np.unique(rows.view(f"V{rows.strides[0]}")[:, 0], return_inverse=True)[1]


def _units(sample: Sample) -> Ints:
    """Numbers the sets of rows that stay together: a model that has seen one of them has as good as seen the rest."""
    same_inputs = identical(sample.raw)
    if sample.groups is None or len(np.unique(sample.groups)) < 2:
        return same_inputs if same_inputs.max() + 1 >= FOLDS else np.arange(len(sample))
    # Databases repeat a test under several studies. Join those, unless that leaves too little to hold out.
    for repeats in (same_inputs, identical(np.column_stack([same_inputs, sample.y]))):
        size = int(sample.groups.max() + repeats.max()) + 2
        links = coo_array(
            (np.ones(len(sample)), (sample.groups, size - 1 - repeats)), shape=(size, size)
        )
        units = connected_components(links, directed=False)[1][sample.groups]
        if len(np.unique(units)) >= FOLDS and np.bincount(units).max() <= len(sample) / 2:
            return units
    return sample.groups


def _deal(units: Ints, shares: Floats, seed: int) -> Ints:
    """Deal the units at random, each to the part furthest below its share. Large ones go first, to keep the balance."""
    _, first, units, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.random.default_rng(seed).permutation(first.argsort())
    order = order[np.argsort(sizes[order] < len(units) / 20, kind="stable")]
    filled = [0.0] * len(shares)
    parts = np.empty(len(sizes), np.int64)
    for unit in order:
        parts[unit] = part = filled.index(min(filled))
        filled[part] += sizes[unit] / shares[part]
    return parts[units]
