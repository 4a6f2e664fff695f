"""Solves many small lasso problems at once, for the `lasso` model and for M5P's leaves."""

import numpy as np

from xlmodels.arrays import Floats, Ints

# The solver's step sets only how fast it converges. It follows the root of the penalty, but is
# never so small that collinear features would leave the matrix singular.
STEP_LIMITS = (1e-3, 1)
MOST_ITERATIONS = 20_000  # a safeguard: the tolerance is meant to end the loop


def lasso_slopes(
    gram: Floats, moment: Floats, alphas: Floats, tolerance: float, signs: Ints | int = 0
) -> Floats:
    """For each alpha, the b that minimises `b @ gram @ b / 2 - moment @ b + alpha Σ |b|`.

    `gram` is (features, features) and `moment` is (features,), or both have a first axis with an
    entry per alpha. `signs` is +1 or -1 for a slope that may have only that sign. The result is
    (alphas, features). The method is ADMM, which lets all the problems iterate in step.
    """
    alphas = alphas[:, None]
    step = np.sqrt(alphas).clip(*STEP_LIMITS)
    inverse = np.linalg.inv(gram + step[..., None] * np.eye(gram.shape[-1]))

    # Soft thresholding takes away the part of a slope that lies within these limits. A slope of a
    # forbidden sign is taken away whole.
    least_taken = np.where(signs > 0, -np.inf, -alphas / step)
    most_taken = np.where(signs < 0, np.inf, alphas / step)

    slopes = np.zeros(inverse.shape[:2])
    taken = np.zeros(inverse.shape[:2])  # ADMM's scaled dual variable
    for _ in range(MOST_ITERATIONS):
        before = slopes + taken
        right_side = moment + step * (slopes - taken)
        unshrunk = (inverse @ right_side[..., None])[..., 0] + taken
        taken = np.minimum(np.maximum(unshrunk, least_taken), most_taken)
        slopes = unshrunk - taken
        if np.abs(unshrunk - before).max() < tolerance:
            break
    return slopes
