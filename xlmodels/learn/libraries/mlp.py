"""The `mlp` model: scikit-learn's neural network, on standardised data."""

import math
from dataclasses import replace

import numpy as np
from sklearn.neural_network import MLPRegressor

from xlmodels.learn.preprocessing.encode import Scale, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.network import Network

HIDDEN_LAYERS = (128, 64, 32)  # as in Sustainability 2024, 16(5), 1891
DEFAULTS = {
    "alpha": 0.1,  # a far stronger penalty than the library's, because tables are small
    "learning_rate_init": 0.008,  # and longer steps, because there are few of them
}
MOST_BATCH_ROWS = 200  # the library's own batch size
# Training lasts about STEPS batches, or LEAST_EPOCHS passes over the rows if that is longer. More
# would fit the rows more closely, and a search would wait for it.
STEPS = 300
LEAST_EPOCHS = 20
UNREACHABLE_GAIN = 1e9  # no pass lowers the loss by this much


def fit(sample: Sample, seed: int, **settings: float) -> Predictor:
    """Train with Adam, in float32 for speed."""
    encoding = plain(sample)
    x = encoding(sample.raw)
    inputs = Scale.of(x)
    target = Scale.of(sample.y)
    parameters = DEFAULTS | _schedule(len(sample)) | settings
    network = MLPRegressor(hidden_layer_sizes=HIDDEN_LAYERS, random_state=seed, **parameters)
    network.fit(inputs(x).astype(np.float32), target(sample.y).astype(np.float32))

    # Scale gives a constant target a deviation of 1. Its true 0 silences the network's noise.
    true_target = replace(target, sd=sample.y.std())
    return Predictor(encoding, mlp_network(network, inputs, true_target))


def _schedule(rows: int) -> dict[str, float]:
    """The library's settings for a fixed number of passes, in batches of even size."""
    batches = math.ceil(rows / MOST_BATCH_ROWS)
    epochs = max(LEAST_EPOCHS, STEPS // batches)
    return {
        "batch_size": math.ceil(rows / batches),  # a short last batch would jolt the final weights
        # Reaching `max_iter` raises a warning, which cannot be silenced safely among threads. So
        # the test for progress is made to end the training. It counts from the second pass, and
        # stops once its count exceeds `n_iter_no_change`.
        "tol": UNREACHABLE_GAIN,
        "n_iter_no_change": epochs - 2,
        "max_iter": epochs + 1,
    }


def mlp_network(network: MLPRegressor, inputs: Scale, target: Scale) -> Network:
    """Convert a network of ReLU units, folding the scales of its data into the outer layers."""
    weights = [layer.astype(float) for layer in network.coefs_]
    biases = [layer.astype(float) for layer in network.intercepts_]
    weights[0] /= inputs.sd[:, None]
    biases[0] -= inputs.mean @ weights[0]
    weights[-1] *= target.sd
    biases[-1] = biases[-1] * target.sd + target.mean
    return Network(tuple(weights), tuple(biases))
