"""Reads the trees inside scikit-learn's ensembles."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.learn.libraries import float32
from xlmodels.learn.trees.nodes import Nodes

if TYPE_CHECKING:
    from sklearn.tree import DecisionTreeRegressor


def read_trees(estimators: "Sequence[DecisionTreeRegressor]") -> tuple[Nodes, Floats]:
    """The nodes of all the trees, and the value that each node predicts."""
    trees = [estimator.tree_ for estimator in estimators]
    nodes = Nodes(
        tree_sizes=np.array([tree.node_count for tree in trees]),
        feature=np.concatenate([tree.feature for tree in trees]),
        threshold=float32.at_most(np.concatenate([tree.threshold for tree in trees])),
        left=np.concatenate([tree.children_left for tree in trees]),
        right=np.concatenate([tree.children_right for tree in trees]),
    )
    return nodes, np.concatenate([tree.value.ravel() for tree in trees])
