"""Grows the unpruned tree, a whole level at a time."""

from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.learn.m5p.splitting import NO_FEATURE, best_splits, node_of_each_row

LEAST_SPLIT_ROWS = 4  # each child needs two
LEAST_SPLIT_SD = 0.05  # of the whole table's deviation; a node with less has little left to explain

# Below the root, a level's nodes come in pairs. These pick the left and the right children.
LEFT = slice(0, None, 2)
RIGHT = slice(1, None, 2)


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes at one depth, from left to right.

    `rows` lists the training rows node by node, and the other arrays have an entry per node. The
    children of the i-th node that is split are nodes 2i and 2i + 1 of the next level.
    """

    rows: Ints
    sizes: Ints
    feature: Ints  # NO_FEATURE for a leaf
    threshold: Floats

    @property
    def is_split(self) -> Bools:
        return self.feature != NO_FEATURE

    @property
    def parent_of_child(self) -> Ints:
        """For each node of the next level, its parent in this one."""
        return np.flatnonzero(self.is_split).repeat(2)


def grow(x: Floats, y: Floats, min_rows: int) -> list[Level]:
    """The levels from the root down, for features `x` and a standardised `y`.

    A node with fewer than `min_rows` rows is not split.
    """
    columns = np.ascontiguousarray(x.T)
    # For each feature, the level's rows node by node, and sorted by that feature within each node.
    # The values are sorted only here. Each level hands the order on to the next.
    sorted_rows = columns.argsort(axis=1, kind="stable")
    sizes = np.array([len(y)])
    levels = []
    while len(sizes):
        level = _split_nodes(columns, y, sorted_rows, sizes, max(min_rows, LEAST_SPLIT_ROWS))
        levels.append(level)
        sorted_rows, sizes = _hand_to_children(level, columns, sorted_rows)
    return levels


def _split_nodes(
    columns: Floats, y: Floats, sorted_rows: Ints, sizes: Ints, min_rows: int
) -> Level:
    """The level of these nodes, with the best split for each that is worth splitting."""
    rows = sorted_rows[0].copy()
    node = node_of_each_row(sizes)
    means = np.bincount(node, weights=y[rows]) / sizes
    centred = y[rows] - means[node]
    sd = np.sqrt(np.bincount(node, weights=centred**2) / sizes)
    eligible = (sizes >= min_rows) & (sd >= LEAST_SPLIT_SD)

    feature = np.full(len(sizes), NO_FEATURE)
    threshold = np.zeros(len(sizes))
    if eligible.any():
        scores = np.empty(len(y))
        scores[rows] = centred / np.maximum(sd, LEAST_SPLIT_SD)[node]
        feature[eligible], threshold[eligible] = best_splits(
            columns, scores, sorted_rows[:, eligible[node]], sizes[eligible]
        )
    return Level(rows, sizes, feature, threshold)


def _hand_to_children(level: Level, columns: Floats, sorted_rows: Ints) -> tuple[Ints, Ints]:
    """The sorted rows and the node sizes of the next level. The rows of leaves drop out."""
    is_split = level.is_split
    child_count = 2 * is_split.sum()
    left_child = 2 * (is_split.cumsum() - 1)
    node = node_of_each_row(level.sizes)
    goes_right = columns[level.feature[node], level.rows] > level.threshold[node]

    # Rows of leaves get a number after the last child's, so that they sort to the end. The
    # smallest integer type is used because NumPy sorts small integers in linear time.
    child = np.empty(columns.shape[1], np.min_scalar_type(child_count))
    child[level.rows] = np.where(is_split[node], left_child[node] + goes_right, child_count)
    sizes = np.bincount(child[level.rows], minlength=child_count)[:child_count]

    by_child = child[sorted_rows].argsort(axis=1, kind="stable")
    return np.take_along_axis(sorted_rows, by_child[:, : sizes.sum()], axis=1), sizes
