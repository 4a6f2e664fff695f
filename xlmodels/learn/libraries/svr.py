"""The `svr` model: scikit-learn's support vector regression, on standardised data."""

import numpy as np
from sklearn.svm import SVR

from xlmodels.learn.preprocessing.encode import Scale, at_most, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.kernel import Kernel

# Training takes the square of the rows or more, and most rows become a line in the worksheet.
MOST_ROWS = 3000
GAMMA = 0.3  # higher makes narrower bumps, which follow finer detail and carry less far
DEFAULTS = {
    "C": 30.0,  # higher follows the results more closely, noise included
    "epsilon": 0.05,  # errors under this share of the target's deviation are ignored
    "tol": 0.01,  # looser than the library's, for speed, and still well within `epsilon`
}


def fit(sample: Sample, seed: int, gamma: float = GAMMA, **settings: float) -> Predictor:
    """Fit with a Gaussian kernel. `gamma` is divided by the features, so it suits any number."""
    sample = sample.take(at_most(MOST_ROWS, len(sample), seed))
    encoding = plain(sample)
    x = encoding(sample.raw)
    inputs = Scale.of(x)
    target = Scale.of(sample.y)
    machine = SVR(gamma=gamma / x.shape[1], **(DEFAULTS | settings))
    machine.fit(inputs(x), target(sample.y))
    return Predictor(encoding, svr_kernel(machine, inputs, target))


def svr_kernel(machine: SVR, inputs: Scale, target: Scale) -> Kernel:
    """Convert an SVR with the RBF kernel and a numeric gamma, folding in the scales of its data."""
    width = len(inputs.sd)
    centres = machine.support_vectors_
    weights = machine.dual_coef_[0]
    if not len(weights):  # every row lies within `epsilon`, but a Kernel needs a centre
        centres = np.zeros((1, width))
        weights = np.zeros(1)
    return Kernel(
        "gauss",
        centres=centres * inputs.sd + inputs.mean,
        scales=np.sqrt(machine.gamma) / inputs.sd,
        weights=weights * target.sd,
        trend=np.zeros(width),
        intercept=float(machine.intercept_[0] * target.sd + target.mean),
    )
