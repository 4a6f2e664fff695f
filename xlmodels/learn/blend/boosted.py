"""The blend's second part: a trend, with LightGBM's trees on what the trend leaves.

Trees alone cannot follow a power law to a new study's sizes.
"""

from dataclasses import replace

import numpy as np

from xlmodels.learn.blend.trend import fit_trend
from xlmodels.learn.gp import Process
from xlmodels.learn.libraries import lightgbm
from xlmodels.learn.preprocessing.warp import limited
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Blend

# Few and small trees. Each leaf is a line in the worksheet, and the blend is trained in every fold.
TREE_SETTINGS = {
    "n_estimators": 150,
    "learning_rate": 0.1,
    "min_data_in_leaf": 3,  # the library's 20 would leave a small table unsplit
    # Against overfitting, each tree sees a fresh draw of most rows, and leaf values are shrunk.
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 1.0,
}
# Trees grow with the table. More leaves find finer detail, and more noise.
ROWS_PER_LEAF = 35
LEAF_LIMITS = (6, 24)
# Each split chooses among a few random inputs. The trees then differ, and their noise averages out.
INPUTS_PER_SPLIT = 3
INPUT_SHARE_LIMITS = (0.3, 1.0)

# The process cannot use every row of a large table fully, so there the trees must find the detail.
LARGE_ROWS = 8000
LARGE_TABLE_SETTINGS = {
    "n_estimators": 300,
    "num_leaves": 40,
    "min_data_in_leaf": 20,
    "feature_fraction_bynode": 0.6,
}


def fit_boosted(sample: Sample, process: Process, seed: int) -> Blend:
    """Fit the trend and its trees, on the scale of the target that `process` has found."""
    link = limited(process.y, process.power)
    y = sample.y
    if process.is_size:
        y = np.maximum(y, process.y.min())  # lifts a stray zero, as the process did
    transformed = replace(sample, y=link.forward(y))

    trend = fit_trend(transformed, process.first_warp)
    left_over = replace(transformed, y=transformed.y - trend(sample.raw))
    trees = lightgbm.fit(left_over, seed, **_tree_settings(sample))
    return Blend((trend, trees), (1.0, 1.0), link)


def _tree_settings(sample: Sample) -> dict[str, float]:
    rows, inputs = sample.raw.shape
    if rows > LARGE_ROWS:
        return TREE_SETTINGS | LARGE_TABLE_SETTINGS

    leaves = int(np.clip(rows // ROWS_PER_LEAF, *LEAF_LIMITS))
    if sample.directions:
        input_share = 1.0  # then most rows are imagined, and have no noise to average out
    else:
        input_share = float(np.clip(INPUTS_PER_SPLIT / inputs, *INPUT_SHARE_LIMITS))
    return TREE_SETTINGS | {"num_leaves": leaves, "feature_fraction_bynode": input_share}
