"""Grows, prunes and smooths an M5P tree, and writes it as rules."""

from itertools import pairwise

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.learn.m5p.growing import LEAST_SPLIT_ROWS, LEFT, RIGHT, Level, grow
from xlmodels.learn.m5p.pruning import prune
from xlmodels.learn.m5p.regression import DEFAULT_ALPHAS, LeafKind
from xlmodels.learn.m5p.smoothing import smooth
from xlmodels.learn.preprocessing.encode import Scale, ranked
from xlmodels.learn.sample import Sample
from xlmodels.learn.trees.nodes import NO_CHILD, Nodes
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

SMOOTHING = 15.0  # as in Weka
# A node with less than one part in so many of the rows is not split, so that even a huge table
# gives a tree that fits in a worksheet.
FINEST_PARTS = 5000


def fit(
    sample: Sample,
    seed: int,
    leaf: LeafKind = "ols",
    alpha: float | None = None,
    min_samples_split: int = LEAST_SPLIT_ROWS,
    smoothing: float = SMOOTHING,
) -> Predictor:
    """Fit a model tree. Nothing in it is random, so `seed` is not used.

    `alpha` is the penalty of lasso or ridge leaves. `smoothing` is the weight of a parent's
    equation, counted in rows, and 0 turns smoothing off.
    """
    if alpha is None or leaf == "ols":
        alpha = DEFAULT_ALPHAS[leaf]
    encoding = ranked(sample)
    x = encoding(sample.raw)
    target = Scale.of(sample.y)
    y = target(sample.y)

    levels = grow(x, y, min_rows=max(min_samples_split, len(y) // FINEST_PARTS))
    pruned = prune(levels, np.column_stack([x, y]), leaf, alpha)
    equations = smooth(levels, pruned.equations, smoothing) * target.sd
    equations[:, -1] += target.mean
    return Predictor(encoding, _rules(levels, pruned.stays_split, equations))


def _rules(levels: list[Level], stays_split: Bools, equations: Floats) -> Rules:
    """The pruned tree's leaves, from left to right.

    Nodes are numbered level by level. `equations` holds each one's slopes and then its intercept.
    """
    boxes = _nodes(levels, stays_split).boxes(width=equations.shape[1] - 1)
    order = _rows_to_the_left(levels)[boxes.nodes].argsort()
    leaves = boxes.nodes[order]
    sizes = np.concatenate([level.sizes for level in levels])
    return Rules(
        lower=boxes.lower[order],
        upper=boxes.upper[order],
        values=equations[leaves, -1],
        trees=boxes.trees,
        slopes=equations[leaves, :-1],
        counts=sizes[leaves],
    )


def _nodes(levels: list[Level], stays_split: Bools) -> Nodes:
    """All the grown nodes, in which those below a pruned one can no longer be reached."""
    was_split = np.concatenate([level.is_split for level in levels])
    # After the root come the children of the first split node, then of the second, and so on.
    left_child = 2 * was_split.cumsum() - 1
    return Nodes(
        tree_sizes=np.array([len(was_split)]),
        feature=np.concatenate([level.feature for level in levels]),
        threshold=np.concatenate([level.threshold for level in levels]),
        left=np.where(stays_split, left_child, NO_CHILD),
        right=np.where(stays_split, left_child + 1, NO_CHILD),
    )


def _rows_to_the_left(levels: list[Level]) -> Ints:
    """For each node, how many training rows lie to its left in the whole tree."""
    by_level = [np.zeros(1, np.int64)]
    for above, level in pairwise(levels):
        counts = by_level[-1][above.parent_of_child]
        counts[RIGHT] += level.sizes[LEFT]
        by_level.append(counts)
    return np.concatenate(by_level)
