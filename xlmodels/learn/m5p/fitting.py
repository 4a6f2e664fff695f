"""M5P: a tree with a linear equation in each leaf (Quinlan 1992; Wang and Witten 1997), after Weka's version."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from xlmodels.learn.libraries.conversion import Nodes
from xlmodels.learn.linear import lasso_slopes
from xlmodels.learn.m5p.growing import Level, grow
from xlmodels.learn.preprocessing.encode import Scale, ranked
from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Bools, Floats, Ints
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

Leaf = Literal["ols", "lasso", "ridge"]
SMOOTHING = 15.0
ALPHAS = {"lasso": 0.15, "ridge": 0.3}


@dataclass(frozen=True, eq=False)
class _Subtrees:
    """What the nodes of a level hand to their parents.

    `means` and `scatter` (sums of centred products) cover the features and, last, the target. `tested` marks the
    features split on at or below a node. `sse` and `parameters` are those of the pruned subtree.
    """

    sizes: Ints
    means: Floats
    scatter: Floats
    tested: Bools
    sse: Floats
    parameters: Ints


def fit(
    sample: Sample,
    seed: int,
    leaf: Leaf = "ols",
    alpha: float | None = None,
    min_samples_split: int = 4,
    smoothing: float = SMOOTHING,
) -> Predictor:
    """`alpha` is the penalty of lasso or ridge leaves. `smoothing` is a parent's weight in rows; 0 turns it off."""
    encoding = ranked(sample)
    x, target = encoding(sample.raw), Scale.of(sample.y)
    y = target(sample.y)
    levels = grow(
        x, y, max(min_samples_split, len(y) // 5000)
    )  # a huge table still gives a tree that fits a sheet
    penalty = 0.0 if leaf == "ols" else ALPHAS[leaf] if alpha is None else alpha
    unsmoothed, split = _prune(levels, np.column_stack([x, y]), leaf == "lasso", penalty)
    equations = _smooth(levels, unsmoothed, smoothing) * target.sd

    grown, sizes, feature, threshold = (
        np.concatenate([getattr(level, name) for level in levels])
        for name in ("split", "sizes", "feature", "threshold")
    )
    left = np.where(split, 2 * grown.cumsum() - 1, -1)
    lower, upper, leaves, trees = Nodes(
        np.array([len(left)]), feature, threshold, left, left + 1
    ).boxes(x.shape[1])
    order = _first_rows(levels)[leaves].argsort()
    leaves = leaves[order]
    intercepts, slopes = equations[leaves, -1] + target.mean, equations[leaves, :-1]
    return Predictor(
        encoding, Rules(lower[order], upper[order], intercepts, trees, slopes, counts=sizes[leaves])
    )


def _prune(
    levels: list[Level], table: Floats, lasso: bool, alpha: float
) -> tuple[list[Floats], Bools]:
    """Each level's equations (slopes, then the intercept), and which nodes stay split."""
    equations, stays = [], []
    below = None
    for level in reversed(levels):
        nodes, split = _gather(level, below, table), level.split.copy()
        slopes = np.zeros(nodes.tested.shape)
        if split.any():
            inner, sizes = np.flatnonzero(split), level.sizes[split]
            slopes[inner], sse = _regress(
                nodes.scatter[inner], nodes.tested[inner], sizes, lasso, alpha
            )
            parameters = np.count_nonzero(slopes[inner], axis=1) + 1
            alone = _expected_error(sse, sizes, parameters)
            cut = (alone <= _expected_error(nodes.sse[inner], sizes, nodes.parameters[inner])) | (
                alone < 1e-5
            )
            nodes.sse[inner[cut]], nodes.parameters[inner[cut]], split[inner[cut]] = (
                sse[cut],
                parameters[cut],
                False,
            )
        equations.append(
            np.column_stack(
                [slopes, nodes.means[:, -1] - (slopes * nodes.means[:, :-1]).sum(axis=1)]
            )
        )
        stays.append(split)
        below = nodes
    return equations[::-1], np.concatenate(stays[::-1])


def _gather(level: Level, below: _Subtrees | None, table: Floats) -> _Subtrees:
    """Only leaves look at their rows. Other nodes add up their two children."""
    count, width, split = len(level.sizes), table.shape[1], level.split
    means, scatter = np.empty((count, width)), np.empty((count, width, width))
    ends = level.sizes.cumsum()
    for node in np.flatnonzero(~split):
        rows = table[level.rows[ends[node] - level.sizes[node] : ends[node]]]
        means[node] = rows.sum(axis=0) / len(rows)
        rows -= means[node]
        scatter[node] = rows.T @ rows
    tested, sse, parameters = (
        np.zeros((count, width - 1), bool),
        scatter[:, -1, -1].copy(),
        np.ones(count, np.int64),
    )
    if below:
        share, gap = below.sizes[1::2] / level.sizes[split], below.means[1::2] - below.means[::2]
        means[split] = below.means[::2] + share[:, None] * gap
        between = np.einsum("n,ni,nj->nij", below.sizes[::2] * share, gap, gap)
        scatter[split] = below.scatter[::2] + below.scatter[1::2] + between
        tested[split] = below.tested[::2] | below.tested[1::2]
        tested[split, level.feature[split]] = True
        sse[split] = below.sse[::2] + below.sse[1::2]
        parameters[split] = below.parameters[::2] + below.parameters[1::2] + 1
    return _Subtrees(level.sizes, means, scatter, tested, sse, parameters)


def _expected_error(sse: Floats, rows: Ints, parameters: Ints) -> Floats:
    """The training RMSE, inflated for what was fitted."""
    inflation = np.where(
        rows > parameters, (rows + 2 * parameters) / np.maximum(rows - parameters, 1), 10
    )
    return np.sqrt(sse / rows) * inflation


def _regress(
    scatter: Floats, tested: Bools, rows: Ints, lasso: bool, alpha: float
) -> tuple[Floats, Floats]:
    """Each node's slopes on its `tested` features, and its SSE."""
    nodes = np.arange(len(rows))[:, None]
    places = np.argsort(~tested, axis=1, kind="stable")[
        :, : tested.sum(axis=1).max()
    ]  # deep nodes test few
    terms = tested[nodes, places]
    total = scatter[:, -1, -1]
    per_sd = terms / np.sqrt(np.where(terms, scatter[nodes, places, places], 1))
    gram = (
        scatter[nodes[..., None], places[..., None], places[:, None]]
        * per_sd[..., None]
        * per_sd[:, None]
    )
    moment = scatter[nodes, places, -1] * per_sd / np.sqrt(total)[:, None]
    if lasso:
        beta = lasso_slopes(gram, moment, alpha / np.sqrt(rows), 0, tolerance=1e-4)
    else:
        beta = _stepwise(gram, moment, terms, rows, np.maximum(alpha / rows, 1e-11))
    slopes = np.zeros(tested.shape)
    slopes[nodes, places] = beta * per_sd * np.sqrt(total)[:, None]
    return slopes, _unexplained(gram, moment, beta) * total


def _stepwise(gram: Floats, moment: Floats, terms: Bools, rows: Ints, ridge: Floats) -> Floats:
    """Standardised slopes, after dropping collinear terms and then those that Akaike's criterion does not want."""

    def solve(nodes: Ints) -> Floats:
        on = terms[nodes]
        system = gram[nodes] * (on[..., None] & on[:, None]) + ridge[nodes, None, None] * np.eye(
            on.shape[1]
        )
        return np.linalg.solve(system, (moment[nodes] * on)[..., None])[..., 0].astype(float)

    beta = solve(np.arange(len(rows)))
    while len(nodes := np.flatnonzero(np.abs(beta).max(axis=1) > 1.5)):
        terms[nodes, np.abs(beta[nodes]).argmax(axis=1)] = False
        beta[nodes] = solve(nodes)

    error = _unexplained(gram, moment, beta)
    weight = (rows - terms.sum(axis=1) - 1) / error
    nodes = np.arange(len(rows))
    while len(nodes := nodes[terms[nodes].any(axis=1)]):
        terms[nodes, np.where(terms[nodes], np.abs(beta[nodes]), np.inf).argmin(axis=1)] = False
        trial = solve(nodes)
        trial_error = _unexplained(gram[nodes], moment[nodes], trial)
        better = (trial_error - error[nodes]) * weight[nodes] < 2
        nodes = nodes[better]
        beta[nodes], error[nodes] = trial[better], trial_error[better]
    return beta


def _unexplained(gram: Floats, moment: Floats, beta: Floats) -> Floats:
    """1 − R², kept above rounding."""
    return np.maximum(
        1 + (beta * ((gram @ beta[..., None])[..., 0] - 2 * moment)).sum(axis=1), 1e-13
    )


def _smooth(levels: list[Level], equations: list[Floats], smoothing: float) -> Floats:
    """The equation that each node would have as a leaf, blended with those of its ancestors."""
    inherited, own_share = np.zeros(equations[0].shape), np.ones((1, 1))
    smoothed = [equations[0]]
    for above, level, parents, own in zip(
        levels, levels[1:], equations, equations[1:], strict=False
    ):
        parent = np.flatnonzero(above.split).repeat(2)
        trust = (level.sizes / (level.sizes + smoothing))[:, None]
        inherited = inherited[parent] + own_share[parent] * (1 - trust) * parents[parent]
        own_share = own_share[parent] * trust
        smoothed.append(inherited + own_share * own)
    return np.concatenate(smoothed)


def _first_rows(levels: list[Level]) -> Ints:
    """Per node, how many training rows lie to its left. It puts the leaves in reading order."""
    firsts = [np.zeros(1, np.int64)]
    for above, level in pairwise(levels):
        firsts.append(firsts[-1][above.split].repeat(2))
        firsts[-1][1::2] += level.sizes[::2]
    return np.concatenate(firsts)
