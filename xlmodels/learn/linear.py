"""The models of one equation: `linear`, `ridge` and `lasso`.

Penalties apply to standardised features and a standardised target, so units do not matter.
"""

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.importing import IMPORTING
from xlmodels.learn.lasso_solver import lasso_slopes
from xlmodels.learn.preprocessing.encode import Scale, plain, signs, slope_bounds
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

COLLINEAR = 1e-6  # a mix of features with this share of the largest spread holds only rounding
LEAST_BOUNDED_PENALTY = (
    1e-10  # per row; gives the bounded solver one answer if inputs are collinear
)
BOUNDED_STEPS_PER_FEATURE = 20  # SciPy's default of one can stop short of the optimum

# Ridge's default penalty is the best of these, which run from next to none to nearly flat slopes.
RIDGE_PENALTY_COUNT = 40
LEAST_RIDGE_PENALTY = 1e-4
MOST_RIDGE_PENALTY_PER_ROW = 10
LEAST_FREEDOM = 1e-12  # avoids dividing by zero for a row that is fitted exactly

LASSO_PENALTIES = np.geomspace(1, 1e-4, 25)  # from dropping every term to dropping next to none
LASSO_FOLDS = 5  # as in a study's own validation
SEARCH_TOLERANCE = 1e-4  # enough to rank the penalties
FINAL_TOLERANCE = 1e-12  # so that every printed digit is settled


class _Problem:
    """A sample as standardised features `x`, (rows, features), and a standardised target `y`."""

    def __init__(self, sample: Sample) -> None:
        self._encoding = plain(sample, reference=True)
        features = self._encoding(sample.raw)
        self._inputs = Scale.of(features)
        self._target = Scale.of(sample.y)
        self.x = self._inputs(features)
        self.y = self._target(sample.y)
        self.signs = signs(sample, self._encoding)

    def equation(self, standardised_slopes: Floats) -> Predictor:
        """The model with these slopes, in the user's units."""
        slopes = standardised_slopes * self._target.sd / self._inputs.sd
        intercept = float(self._target.mean - slopes @ self._inputs.mean)
        return Predictor(self._encoding, Rules.line(intercept, slopes, len(self.y)))


def linear(sample: Sample, seed: int) -> Predictor:
    """Least squares. If many sets of slopes fit equally well, it takes the smallest."""
    problem = _Problem(sample)
    return problem.equation(_ridge_slopes(problem, alpha=0.0))


def ridge(sample: Sample, seed: int, alpha: float | None = None) -> Predictor:
    """Minimise SSE + alpha Σ slope². The default alpha has the least leave-one-out error."""
    problem = _Problem(sample)
    if alpha is None:
        alpha = _best_ridge_alpha(problem.x, problem.y)
    return problem.equation(_ridge_slopes(problem, alpha))


def lasso(sample: Sample, seed: int, alpha: float | None = None) -> Predictor:
    """Minimise MSE / 2 + alpha Σ |slope|. The default alpha has the least five-fold error."""
    problem = _Problem(sample)
    if alpha is None:
        alpha = _best_lasso_alpha(problem)
    (slopes,) = _lasso_path(problem.x, problem.y, problem.signs, np.array([alpha]), FINAL_TOLERANCE)
    return problem.equation(slopes)


def _ridge_slopes(problem: _Problem, alpha: float) -> Floats:
    """The ridge solution in which no slope goes against its sign."""
    rows, width = problem.x.shape
    # The triangle of a QR decomposition has the same least-squares solutions, in far fewer rows.
    triangle = np.asarray(np.linalg.qr(np.column_stack([problem.x, problem.y]), mode="r"))

    matrix, right_side = _with_penalty_rows(triangle, alpha)
    slopes = np.linalg.lstsq(matrix, right_side, rcond=COLLINEAR)[0].astype(float)
    if (slopes * problem.signs >= 0).all():
        return slopes

    with IMPORTING:
        from scipy.optimize import lsq_linear

    matrix, right_side = _with_penalty_rows(triangle, max(alpha, LEAST_BOUNDED_PENALTY * rows))
    bounds = slope_bounds(problem.signs)
    most_steps = BOUNDED_STEPS_PER_FEATURE * width
    solution = lsq_linear(matrix, right_side, bounds, method="bvls", max_iter=most_steps)
    return solution.x.clip(*bounds)  # rounding can leave a slope a hair beyond zero


def _with_penalty_rows(table: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Ridge on a table's features and, last, its target, as a plain least-squares problem."""
    width = table.shape[1] - 1
    matrix = np.vstack([table[:, :-1], np.sqrt(alpha) * np.eye(width)])
    right_side = np.pad(table[:, -1], (0, width))
    return matrix, right_side


def _best_ridge_alpha(x: Floats, y: Floats) -> float:
    """The alpha with the least leave-one-out error. One decomposition gives that for all alphas."""
    rows = len(y)
    most = MOST_RIDGE_PENALTY_PER_ROW * rows
    alphas = np.geomspace(LEAST_RIDGE_PENALTY, most, RIDGE_PENALTY_COUNT)

    basis, singular_values, _ = np.linalg.svd(x, full_matrices=False)
    variances = singular_values[:, None] ** 2
    kept_share = variances / (variances + alphas)  # (components, alphas)
    residuals = y[:, None] - basis @ (kept_share * (y @ basis)[:, None])  # (rows, alphas)
    leverage = basis**2 @ kept_share + 1 / rows  # the last term is the intercept's
    left_out_errors = residuals / np.maximum(1 - leverage, LEAST_FREEDOM)
    return float(alphas[(left_out_errors**2).sum(axis=0).argmin()])


def _best_lasso_alpha(problem: _Problem) -> float:
    x, y = problem.x, problem.y
    folds = np.arange(len(y)) % LASSO_FOLDS
    squared_errors = np.zeros(len(LASSO_PENALTIES))
    for fold in range(LASSO_FOLDS):
        held = folds == fold
        if held.all():  # a table of one row
            continue
        x_mean = x[~held].mean(axis=0)
        y_mean = y[~held].mean()
        slopes = _lasso_path(
            x[~held] - x_mean, y[~held] - y_mean, problem.signs, LASSO_PENALTIES, SEARCH_TOLERANCE
        )
        predictions = slopes @ (x[held] - x_mean).T + y_mean  # (alphas, held rows)
        squared_errors += ((predictions - y[held]) ** 2).sum(axis=1)
    return float(LASSO_PENALTIES[squared_errors.argmin()])


def _lasso_path(x: Floats, y: Floats, signs: Ints, alphas: Floats, tolerance: float) -> Floats:
    """The slopes for each alpha, (alphas, features), from a centred `x` and `y`."""
    gram = x.T @ x / len(y)
    moment = y @ x / len(y)
    return lasso_slopes(gram, moment, alphas, tolerance, signs)
