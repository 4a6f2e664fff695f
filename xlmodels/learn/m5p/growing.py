"""Where thresholds go, and the unpruned M5P tree, grown a whole level at a time."""

from dataclasses import dataclass

import numpy as np

from xlmodels.model.arrays import Bools, Floats, Ints, blocks

QUIET = 0.05  # a node whose deviation is under this share of the root's is not split


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes at one depth. The children of the i-th node that is `split` are nodes 2i and 2i + 1 of the next.

    `rows` lists the training rows node by node, and `sizes` counts them.
    """

    rows: Ints
    sizes: Ints
    split: Bools
    feature: Ints
    threshold: Floats


def grow(x: Floats, y: Floats, min_rows: int) -> list[Level]:
    """The levels from the root down, for a standardised `y`. Nodes with fewer than `min_rows` are not split."""
    columns = np.ascontiguousarray(x.T)
    order = columns.argsort(
        axis=1, kind="stable"
    )  # per feature: the rows node by node, sorted within each node
    sizes, levels = np.array([len(y)]), []
    while len(sizes):
        rows, node = order[0].copy(), np.repeat(np.arange(len(sizes)), sizes)
        centred = y[rows] - (np.bincount(node, y[rows]) / sizes)[node]
        sd = np.sqrt(np.bincount(node, centred**2) / sizes)
        split = (sizes >= max(min_rows, 4)) & (sd >= QUIET)
        feature, threshold = np.full(len(sizes), -1), np.zeros(len(sizes))
        if split.any():
            scores = np.empty(len(y))
            scores[rows] = centred / np.maximum(sd, QUIET)[node]
            feature[split], threshold[split] = _best(
                columns, scores, order[:, split[node]], sizes[split]
            )
        split = feature >= 0
        levels.append(Level(rows, sizes, split, feature, threshold))

        children = 2 * split.sum()
        child = np.empty(len(y), np.min_scalar_type(children))  # small integers sort in linear time
        goes_right = columns[feature[node], rows] > threshold[node]
        child[rows] = np.where(split[node], 2 * (split.cumsum() - 1)[node] + goes_right, children)
        sizes = np.bincount(child[rows], minlength=children)[:children]
        order = np.take_along_axis(
            order, child[order].argsort(axis=1, kind="stable")[:, : sizes.sum()], axis=1
        )
    return levels


def _best(columns: Floats, scores: Floats, order: Ints, sizes: Ints) -> tuple[Ints, Floats]:
    """Per node, the feature (-1 if none will do) and threshold that leave the least spread in the children.

    `scores` has mean 0 and variance 1 in every node, so running sums need not restart at each.
    """
    node, starts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
    left = np.arange(len(node)) - starts[node] + 1
    cuts = np.flatnonzero(np.minimum(left, sizes[node] - left) > np.maximum(1, sizes // 5)[node])
    node, left, size = node[cuts], left[cuts], sizes[node[cuts]]
    spread = np.empty((len(columns), len(cuts)))
    for block in blocks(len(columns), order.shape[1]):
        z, values = scores[order[block]], np.take_along_axis(columns[block], order[block], axis=1)
        total, squares = z.cumsum(axis=1)[:, cuts], (z * z).cumsum(axis=1)[:, cuts] - starts[node]
        both = (_spread(total, squares, left) + _spread(total, size - squares, size - left)) / size
        spread[block] = np.where(apart(values[:, cuts], values[:, cuts + 1]), both, np.inf)

    # Ties go to the first feature and the lowest threshold.
    firsts = node.searchsorted(np.arange(len(sizes)))
    least = np.minimum.reduceat(spread, firsts, axis=1)
    feature = (least <= least.min(axis=0) + 1e-6).argmax(axis=0)
    least = least[feature, np.arange(len(sizes))]
    winners = np.flatnonzero(spread[feature[node], np.arange(len(cuts))] <= least[node] + 1e-9)
    cut = cuts[winners[winners.searchsorted(firsts)]]
    threshold = midpoints(
        columns[feature, order[feature, cut]], columns[feature, order[feature, cut + 1]]
    )
    return np.where(least < np.inf, feature, -1), threshold


def _spread(total: Floats, squares: Floats, count: Ints) -> Floats:
    """Rows times the fifth root of their variance, as in Weka. The root would magnify rounding, so that is cut off."""
    return count * np.maximum((squares - total * total / count) / count - 1e-9, 0) ** 0.2


def apart(low: Floats, high: Floats) -> Bools:
    """Whether a threshold may go between two values. 0.3 and 0.1 + 0.2 are one number to Excel and to its user."""
    return high - low > 2e-11 * np.abs(low)


def midpoints(low: Floats, high: Floats) -> Floats:
    """Thresholds that print exactly, between values that are `apart`: 0.4, not 0.39999999999999997."""
    shift = 10.0 ** np.maximum(
        1 - np.floor(np.log10(high - low + 1e-290)), 0
    )  # a digit finer than the gap
    return np.round((low + high) / 2 * shift) / shift
