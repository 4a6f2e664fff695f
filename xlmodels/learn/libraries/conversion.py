"""Each library's fitted model as a plain form."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlmodels.learn.preprocessing.encode import Scale
from xlmodels.model.arrays import Floats, Ints, require
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.network import Network
from xlmodels.model.forms.rules.rules import Rules

LIGHTGBM_ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes of all trees, end to end. A row goes `left` when `x[feature] <= threshold`; a leaf's `left` is -1.

    Children are numbered within their own tree, whose root comes first. `sizes` counts each tree's nodes.
    """

    sizes: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints

    def boxes(self, width: int) -> tuple[Floats, Floats, Ints, Ints]:
        """Each leaf's lower and upper bounds, its node and its tree, walking all trees at once, level by level."""
        roots = np.cumsum(self.sizes) - self.sizes
        tree = np.repeat(np.arange(len(roots)), self.sizes)
        nodes, upper = roots, np.full((len(roots), width), np.inf)
        lower, found = -upper, []
        while len(nodes):
            leaf = self.left[nodes] < 0
            found.append((lower[leaf], upper[leaf], nodes[leaf]))
            nodes, twice = nodes[~leaf], np.tile(np.flatnonzero(~leaf), 2)
            lower, upper = lower[twice], upper[twice]
            lefts, feature, threshold = (
                np.arange(len(nodes)),
                self.feature[nodes],
                self.threshold[nodes],
            )
            rights = lefts + len(nodes)
            upper[lefts, feature] = np.minimum(upper[lefts, feature], threshold)
            lower[rights, feature] = np.maximum(lower[rights, feature], threshold)
            nodes = (roots[tree[nodes]] + np.array([self.left[nodes], self.right[nodes]])).ravel()
        lower, upper, leaves = map(np.concatenate, zip(*found, strict=True))
        order = leaves.argsort()
        order = order[(lower[order] < upper[order]).all(axis=1)]
        return lower[order], upper[order], leaves[order], tree[leaves[order]]


def lightgbm_rules(booster: Any, width: int) -> Rules:
    """A `lightgbm.Booster` that sums constant leaves, trained on numbers without NaN."""
    text = booster.model_to_string()

    def field(name: str, kind: type = int) -> Any:
        return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype=kind)

    # A decision type of 0 or 2 is a plain comparison.
    require(
        np.isin(field("decision_type"), (0, 2)).all() and not field("is_linear").any(),
        "plain splits and leaves",
    )
    # LightGBM numbers splits and leaves apart. Here a tree's leaves follow its splits.
    splits = field("num_leaves") - 1
    is_split = np.repeat(
        np.tile([True, False], len(splits)), np.column_stack([splits, splits + 1]).ravel()
    )

    def spread(values: Any) -> Any:
        by_node = np.full(len(is_split), -1, values.dtype)
        by_node[is_split] = values
        return by_node

    first_leaf = np.repeat(splits, splits)
    left, right = (
        spread(np.where(c < 0, first_leaf + ~c, c))
        for c in (field("left_child"), field("right_child"))
    )
    threshold = field("threshold", float)
    threshold[threshold == -LIGHTGBM_ZERO] = np.nextafter(-LIGHTGBM_ZERO, -1)
    values = np.zeros(len(is_split))
    values[~is_split] = field("leaf_value", float)
    return _summed(
        Nodes(2 * splits + 1, spread(field("split_feature")), spread(threshold), left, right),
        values,
        width,
    )


def xgboost_rules(booster: Any, width: int) -> Rules:
    """An `xgboost.Booster` with the squared error, trained on numbers without NaN."""
    model = json.loads(booster.save_raw("json"))["learner"]
    trees = model["gradient_booster"]["model"]["trees"]
    feature, condition, left, right = (
        np.concatenate([tree[name] for tree in trees])
        for name in ("split_indices", "split_conditions", "left_children", "right_children")
    )
    sizes = np.array([len(tree["left_children"]) for tree in trees])
    condition = condition.astype(np.float32)  # a split's threshold, or a leaf's value
    threshold = _without_cast(
        np.nextafter(condition, np.float32(-np.inf))
    )  # XGBoost goes left when x < condition
    start = float(np.float32(model["learner_model_param"]["base_score"].strip("[]")))
    return _summed(
        Nodes(sizes, feature, threshold, left, right), condition.astype(float), width, start
    )


def forest_rules(forest: Any, width: int) -> Rules:
    """A scikit-learn `RandomForestRegressor`."""
    nodes, values = _scikit_nodes(forest.estimators_)
    return _summed(nodes, values / len(nodes.sizes), width)


def adaboost_rules(boosted: Any, width: int) -> Rules:
    """A scikit-learn `AdaBoostRegressor` of trees."""
    nodes, values = _scikit_nodes(boosted.estimators_)
    lower, upper, leaves, trees = nodes.boxes(width)
    return Rules(
        lower, upper, values[leaves], trees, votes=boosted.estimator_weights_[: len(nodes.sizes)]
    )


def svr_kernel(machine: Any, inputs: Scale, target: Scale) -> Kernel:
    """A scikit-learn `SVR` with the RBF kernel and a numeric gamma, trained on standardised data."""
    centres, weights = machine.support_vectors_, machine.dual_coef_[0]
    if not len(weights):  # every row lies within the tube
        centres, weights = np.zeros((1, len(inputs.sd))), np.zeros(1)
    return Kernel(
        "gauss",
        centres=centres * inputs.sd + inputs.mean,
        scales=np.sqrt(machine.gamma) / inputs.sd,
        weights=weights * target.sd,
        trend=np.zeros(len(inputs.sd)),
        intercept=float(machine.intercept_[0] * target.sd + target.mean),
    )


def mlp_network(network: Any, inputs: Scale, target: Scale) -> Network:
    """A scikit-learn `MLPRegressor` with ReLU units, trained on standardised data."""
    weights, biases = (
        [layer.astype(float) for layer in part] for part in (network.coefs_, network.intercepts_)
    )
    weights[0] /= inputs.sd[:, None]
    biases[0] -= inputs.mean @ weights[0]
    weights[-1] *= target.sd
    biases[-1] = biases[-1] * target.sd + target.mean
    return Network(tuple(weights), tuple(biases))


def _scikit_nodes(estimators: Sequence[Any]) -> tuple[Nodes, Floats]:
    feature, threshold, left, right, values = (
        np.concatenate([getattr(estimator.tree_, name).ravel() for estimator in estimators])
        for name in ("feature", "threshold", "children_left", "children_right", "value")
    )
    single = threshold.astype(np.float32)
    last_left = np.where(single > threshold, np.nextafter(single, np.float32(-np.inf)), single)
    sizes = np.array([estimator.tree_.node_count for estimator in estimators])
    return Nodes(sizes, feature, _without_cast(last_left), left, right), values


def _without_cast(last_left: Any) -> Floats:
    """The thresholds t for which `x <= t` says in doubles what `float32(x) <= last_left` says."""
    middle = (last_left.astype(float) + np.nextafter(last_left, np.float32(np.inf))) / 2
    return np.where(middle.astype(np.float32) == last_left, middle, np.nextafter(middle, -np.inf))


def _summed(nodes: Nodes, values: Floats, width: int, start: float = 0.0) -> Rules:
    """`start` plus the trees' sum. Trees that cut the same boxes become one."""
    lower, upper, leaves, trees = nodes.boxes(width)
    values = values[leaves] + start * (trees == 0)
    ends = np.bincount(trees).cumsum().tolist()
    kept = np.ones(len(values), bool)
    seen: dict[bytes, slice] = {}
    for tree in map(slice, [0, *ends], ends):
        first = seen.setdefault(lower[tree].tobytes() + upper[tree].tobytes(), tree)
        if first is not tree:
            values[first] += values[tree]
            kept[tree] = False
    return Rules(
        lower[kept], upper[kept], values[kept], np.unique(trees[kept], return_inverse=True)[1]
    )
