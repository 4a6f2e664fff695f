"""The smooth learners from scikit-learn: a support vector machine and a neural network, on standardised data."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR

from xlmodels.learn.libraries.conversion import mlp_network, svr_kernel
from xlmodels.learn.preprocessing.encode import Scale, at_most, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Predictor

MOST_CENTRES = 3000  # training takes the square of the rows or more, and most rows become a line in the worksheet


def svr(sample: Sample, seed: int, gamma: float = 0.3, **settings: Any) -> Predictor:
    """`gamma` multiplies the mean squared difference over the features, so it suits any number of them."""
    sample = sample.take(at_most(MOST_CENTRES, len(sample), seed))
    encoding = plain(sample)
    x = encoding(sample.raw)
    inputs, target = Scale.of(x), Scale.of(sample.y)
    machine = SVR(gamma=gamma / x.shape[1], **{"C": 30.0, "epsilon": 0.05, "tol": 0.01} | settings)
    return Predictor(encoding, svr_kernel(machine.fit(inputs(x), target(sample.y)), inputs, target))


def mlp(sample: Sample, seed: int, **settings: Any) -> Predictor:
    """Adam, in float32 for speed. A small table gets about 300 steps, and a large one 20 passes."""
    encoding = plain(sample)
    x = encoding(sample.raw)
    inputs, target = Scale.of(x), Scale.of(sample.y)
    batches = -(-len(x) // 200)
    epochs = max(20, 300 // batches)
    defaults = {
        "alpha": 0.1,
        "learning_rate_init": 0.008,
        "batch_size": -(-len(x) // batches),  # a short last batch would jolt the final weights
        # No pass counts as an improvement, so training ends after `epochs`. Reaching `max_iter` would raise a warning.
        "tol": 1e9,
        "n_iter_no_change": epochs - 2,
        "max_iter": epochs + 1,
    }
    network = MLPRegressor(
        hidden_layer_sizes=(128, 64, 32), random_state=seed, **defaults | settings
    )
    network.fit(inputs(x).astype(np.float32), target(sample.y).astype(np.float32))
    return Predictor(
        encoding, mlp_network(network, inputs, replace(target, sd=sample.y.std()))
    )  # 0 for a constant
