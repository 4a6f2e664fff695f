"""The `forest` model: scikit-learn's random forest."""

from functools import partial
from typing import TYPE_CHECKING

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.importing import IMPORTING
from xlmodels.learn.libraries import ensemble
from xlmodels.learn.libraries.scikit_trees import read_trees
from xlmodels.learn.trees.nodes import summed_rules
from xlmodels.model.forms.rules.rules import Rules

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestRegressor

# A forest gains more from deep trees than from many. So to keep within the limit on leaves, trees
# are given up first, down to this number, and only then are the trees made smaller.
FEWEST_TREES = 50
DISTINCT_SHARE = 0.65  # a bootstrap draw holds about 63% of the rows, which bounds the leaves
FEWEST_LEAVES = 2  # scikit-learn accepts no lower limit


def _train(
    x: Floats,
    y: Floats,
    signs: Ints,
    seed: int,
    max_trees: int = 100,
    max_features: float = 0.5,
    max_depth: int = 50,
    min_samples_leaf: int = 1,
    **settings: float,
) -> ensemble.LibraryModel:
    """As in scikit-learn, `max_features` is a count if it is an int, and a share if a float."""
    with IMPORTING:
        from sklearn.ensemble import RandomForestRegressor

    width = x.shape[1]
    rows_per_tree = min(len(y), ensemble.MOST_ROWS_PER_TREE)
    leaves_per_tree = _leaves_per_tree(rows_per_tree, max_depth, min_samples_leaf)
    forest = RandomForestRegressor(
        n_estimators=min(max_trees, ensemble.MOST_LEAVES // leaves_per_tree),
        max_features=min(max_features, width),
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        max_leaf_nodes=leaves_per_tree,
        max_samples=rows_per_tree,
        monotonic_cst=signs if signs.any() else None,
        random_state=seed,
        **settings,
    )
    forest.fit(x, y)
    return ensemble.LibraryModel(forest.predict, partial(forest_rules, forest, width))


fit = partial(ensemble.fit, _train)
fit_for_scoring = partial(ensemble.fit_for_scoring, _train)


def _leaves_per_tree(rows: int, max_depth: int, min_samples_leaf: int) -> int:
    """The most leaves that one tree may have. The fewer they are, the more trees there can be."""
    by_size_limit = ensemble.MOST_LEAVES // FEWEST_TREES
    by_depth = 2**max_depth
    by_rows = int(DISTINCT_SHARE * rows / min_samples_leaf)
    return max(FEWEST_LEAVES, min(by_size_limit, by_depth, by_rows))


def forest_rules(forest: "RandomForestRegressor", width: int) -> Rules:
    """Convert a forest that was trained on `width` features. It gives the mean of its trees."""
    nodes, values = read_trees(forest.estimators_)
    return summed_rules(nodes, values / len(forest.estimators_), width)
