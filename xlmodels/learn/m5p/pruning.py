"""Gives every node an equation, and cuts off the subtrees that do no better than it."""

from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.learn.m5p.growing import LEFT, RIGHT, Level
from xlmodels.learn.m5p.regression import LeafKind, regress

# As in Weka, a training RMSE from n rows and v parameters is inflated by (n + 2v) / (n - v), or
# tenfold if there are no more rows than parameters.
PARAMETER_COST = 2
OVERFITTED_INFLATION = 10
EXACT_ERROR = 1e-5  # of the whole table's deviation; an equation this good needs no subtree


@dataclass(frozen=True, eq=False)
class Pruned:
    """The outcome of pruning, for every node of the grown tree."""

    equations: list[Floats]  # per level, (nodes, features + 1): the slopes, then the intercept
    stays_split: Bools  # per node, numbered level by level


@dataclass(frozen=True, eq=False)
class _Subtrees:
    """What the nodes of a level hand to their parents.

    `means` and `scatter` cover the features and, last, the target.
    """

    sizes: Ints  # (nodes,)
    means: Floats  # (nodes, features + 1)
    scatter: Floats  # (nodes, features + 1, features + 1) sums of centred products
    tested: Bools  # (nodes, features) the features split on at or below the node, before pruning
    sse: Floats  # (nodes,) the sum of squared errors of the pruned subtree
    parameters: Ints  # (nodes,) the coefficients and thresholds of the pruned subtree


def prune(levels: list[Level], table: Floats, leaf: LeafKind, alpha: float) -> Pruned:
    """Prune from the deepest level up. `table` holds the features and, last, the target."""
    equations = []
    stays_split = []
    children = None
    for level in reversed(levels):
        subtrees = _leaves_of(level, table)
        slopes = np.zeros(subtrees.tested.shape)  # a grown leaf is a constant
        is_split = level.is_split.copy()
        if children is not None:  # only the deepest level has no splits
            _add_up_children(subtrees, level, children)
            inner = np.flatnonzero(is_split)
            slopes[inner], sse = regress(
                subtrees.scatter[inner], subtrees.tested[inner], level.sizes[inner], leaf, alpha
            )
            collapsed = _collapse_where_no_worse(subtrees, inner, slopes[inner], sse)
            is_split[collapsed] = False

        intercepts = subtrees.means[:, -1] - (slopes * subtrees.means[:, :-1]).sum(axis=1)
        equations.append(np.column_stack([slopes, intercepts]))
        stays_split.append(is_split)
        children = subtrees
    return Pruned(equations[::-1], np.concatenate(stays_split[::-1]))


def _leaves_of(level: Level, table: Floats) -> _Subtrees:
    """The level's subtrees, with only its leaves filled in. No other node looks at its rows."""
    count = len(level.sizes)
    width = table.shape[1]
    means = np.empty((count, width))
    scatter = np.empty((count, width, width))
    ends = level.sizes.cumsum()
    starts = ends - level.sizes
    for node in np.flatnonzero(~level.is_split):
        rows = table[level.rows[starts[node] : ends[node]]]
        means[node] = rows.sum(axis=0) / len(rows)
        rows -= means[node]
        scatter[node] = rows.T @ rows
    return _Subtrees(
        sizes=level.sizes,
        means=means,
        scatter=scatter,
        tested=np.zeros((count, width - 1), bool),
        sse=scatter[:, -1, -1].copy(),
        parameters=np.ones(count, np.int64),
    )


def _add_up_children(subtrees: _Subtrees, level: Level, children: _Subtrees) -> None:
    """Fill in the subtrees of the level's split nodes from those of their two children."""
    split = level.is_split
    right_share = children.sizes[RIGHT] / level.sizes[split]
    gap = children.means[RIGHT] - children.means[LEFT]
    subtrees.means[split] = children.means[LEFT] + right_share[:, None] * gap

    scatter_between = np.einsum("n,ni,nj->nij", children.sizes[LEFT] * right_share, gap, gap)
    subtrees.scatter[split] = children.scatter[LEFT] + children.scatter[RIGHT] + scatter_between

    subtrees.tested[split] = children.tested[LEFT] | children.tested[RIGHT]
    subtrees.tested[split, level.feature[split]] = True
    subtrees.sse[split] = children.sse[LEFT] + children.sse[RIGHT]
    subtrees.parameters[split] = children.parameters[LEFT] + children.parameters[RIGHT] + 1


def _collapse_where_no_worse(subtrees: _Subtrees, nodes: Ints, slopes: Floats, sse: Floats) -> Ints:
    """Put each node's own equation in place of its subtree, if it is expected to do as well.

    `slopes` and `sse` are those of the equations of `nodes`. Returns the nodes that become leaves.
    """
    sizes = subtrees.sizes[nodes]
    parameters = np.count_nonzero(slopes, axis=1) + 1
    equation_error = _expected_error(sse, sizes, parameters)
    subtree_error = _expected_error(subtrees.sse[nodes], sizes, subtrees.parameters[nodes])
    no_worse = (equation_error <= subtree_error) | (equation_error < EXACT_ERROR)

    collapsed = nodes[no_worse]
    subtrees.sse[collapsed] = sse[no_worse]
    subtrees.parameters[collapsed] = parameters[no_worse]
    return collapsed


def _expected_error(sse: Floats, rows: Ints, parameters: Ints) -> Floats:
    """The RMSE to expect on new rows: the training RMSE, inflated for what was fitted."""
    spare_rows = rows - parameters
    inflation = (rows + PARAMETER_COST * parameters) / np.maximum(spare_rows, 1)
    inflation = np.where(spare_rows > 0, inflation, OVERFITTED_INFLATION)
    return np.sqrt(sse / rows) * inflation
