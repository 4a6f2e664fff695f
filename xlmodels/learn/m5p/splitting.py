"""Finds the best split of every node in a level at once."""

from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats, Ints, blocks
from xlmodels.learn.trees.thresholds import apart, midpoints

NO_FEATURE = -1

SMALLEST_CHILD_PARTS = 5  # as in Weka, a child needs over a fifth of its parent's rows
VARIANCE_POWER = 0.2  # Weka takes the fifth root of the variance, and not the paper's square root
ROUNDING = 1e-9  # smaller variances, and differences of spread, come from the running sums
FEATURE_TIE = 1e-6  # as in Weka, a later feature must win by this much


@dataclass(frozen=True, eq=False)
class _Cuts:
    """The places where a node may be cut, whatever the feature. Each array has an entry per cut."""

    position: Ints  # of the last row on the left, among the level's sorted rows
    node: Ints
    node_start: Ints  # the position of the node's first row
    node_rows: Ints
    left_rows: Ints


def node_of_each_row(sizes: Ints) -> Ints:
    """For rows that are listed node by node, each one's node."""
    return np.repeat(np.arange(len(sizes)), sizes)


def best_splits(
    columns: Floats, scores: Floats, sorted_rows: Ints, sizes: Ints
) -> tuple[Ints, Floats]:
    """For each node, the feature and the threshold that leave the least spread in its children.

    `columns` is (features, all rows). `scores` holds each row's result, standardised within its
    node. `sorted_rows` lists the nodes' rows once per feature, sorted by it within each node. A
    node that cannot be split gets NO_FEATURE. Ties go to the first feature and the lowest cut.
    """
    nodes = np.arange(len(sizes))
    cuts = _allowed_cuts(sizes)
    spreads = _spreads(columns, scores, sorted_rows, cuts)
    first_cut = cuts.node.searchsorted(nodes)

    least_by_feature = np.minimum.reduceat(spreads, first_cut, axis=1)  # (features, nodes)
    is_best_feature = least_by_feature <= least_by_feature.min(axis=0) + FEATURE_TIE
    feature = is_best_feature.argmax(axis=0)
    least = least_by_feature[feature, nodes]

    spreads_of_feature = spreads[feature[cuts.node], np.arange(len(cuts.node))]
    best_cuts = np.flatnonzero(spreads_of_feature <= least[cuts.node] + ROUNDING)
    lowest_best_cut = best_cuts[best_cuts.searchsorted(first_cut)]
    position = cuts.position[lowest_best_cut]

    below = columns[feature, sorted_rows[feature, position]]
    above = columns[feature, sorted_rows[feature, position + 1]]
    return np.where(least < np.inf, feature, NO_FEATURE), midpoints(below, above)


def _allowed_cuts(sizes: Ints) -> _Cuts:
    """The cuts that leave enough rows on both sides. A node of four rows or more has one."""
    node = node_of_each_row(sizes)
    starts = sizes.cumsum() - sizes
    left_rows = np.arange(len(node)) - starts[node] + 1
    smaller_side = np.minimum(left_rows, sizes[node] - left_rows)
    too_few = np.maximum(1, sizes // SMALLEST_CHILD_PARTS)
    position = np.flatnonzero(smaller_side > too_few[node])
    cut_node = node[position]
    return _Cuts(position, cut_node, starts[cut_node], sizes[cut_node], left_rows[position])


def _spreads(columns: Floats, scores: Floats, sorted_rows: Ints, cuts: _Cuts) -> Floats:
    """The children's mean spread, (features, cuts). It is infinite between equal values."""
    right_rows = cuts.node_rows - cuts.left_rows
    spreads = np.empty((len(columns), len(cuts.position)))
    for features in blocks(len(columns), sorted_rows.shape[1]):
        # A node's scores sum to 0, and their squares to its number of rows. So the running sums
        # need not restart at each node, and the right child's follow from the left's.
        z = scores[sorted_rows[features]]
        left_sum = z.cumsum(axis=1)[:, cuts.position]
        left_squares = (z * z).cumsum(axis=1)[:, cuts.position] - cuts.node_start
        left = _weighted_spread(left_sum, left_squares, cuts.left_rows)
        right = _weighted_spread(-left_sum, cuts.node_rows - left_squares, right_rows)

        values = np.take_along_axis(columns[features], sorted_rows[features], axis=1)
        can_cut = apart(values[:, cuts.position], values[:, cuts.position + 1])
        spreads[features] = np.where(can_cut, (left + right) / cuts.node_rows, np.inf)
    return spreads


def _weighted_spread(total: Floats, squares: Floats, rows: Ints) -> Floats:
    """A child's rows times their spread, from the sums of its scores and of their squares."""
    variance = (squares - total * total / rows) / rows
    # The root would magnify rounding, so that is cut off first.
    return rows * np.maximum(variance - ROUNDING, 0) ** VARIANCE_POWER
