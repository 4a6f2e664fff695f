"""The gradient of the loss, which is the negative log likelihood of a batch of rows.

Here `by_x` is the derivative of the loss by x. With the noisy covariance K, the standardised
target t and the weights w = K⁻¹ t, the derivative by K is (K⁻¹ - w wᵀ) / 2. The chain rule carries
that to each hyperparameter.
"""

from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.gp import matrices
from xlmodels.learn.gp.hyperparameters import POWER_UNIT, Hyperparameters
from xlmodels.learn.gp.matrices import Matrix, Precision
from xlmodels.learn.gp.process import LEAST_NOISE, ROUGH, KernelTerm, Process, same_study
from xlmodels.learn.preprocessing.encode import Scale

LEAST_POWER = 1e-3  # as good as the logarithm, and it can be divided by


@dataclass(frozen=True, eq=False)
class BatchScore:
    """What a batch of rows says about a process."""

    gradient: Hyperparameters
    squared_noise: Floats  # (rows,) the expected square of each row's noise


@dataclass(frozen=True, eq=False)
class _Target:
    """A batch's results, raised to the process's power and standardised."""

    values: Floats
    slopes: Floats  # the derivative of `values` by the power
    jacobian_slope: float  # that of the transform's negative log Jacobian, a part of the loss


def assess(process: Process, rows: Ints, precision: Precision = np.float32) -> BatchScore:
    """The gradient of the loss on `rows`, and how much noise each of them seems to hold."""
    covariance = process.covariance(rows, rows, precision)
    noise = process.noise(rows)
    inverse = matrices.inverse(covariance.total, noise)
    target = _transformed_target(process, rows)
    weights = inverse @ target.values.astype(precision)

    by_covariance = (inverse - np.outer(weights, weights)) / 2
    by_power = float(weights @ target.slopes) + target.jacobian_slope
    gradient = _gradient(process, rows, covariance.kernels, by_covariance, by_power)

    noise_means = weights * noise
    noise_variances = np.maximum(noise - noise**2 * inverse.diagonal(), 0)
    return BatchScore(gradient, squared_noise=noise_means**2 + noise_variances)


def _gradient(
    process: Process, rows: Ints, kernels: list[KernelTerm], by_covariance: Matrix, by_power: float
) -> Hyperparameters:
    """Carry the derivative by the covariance to each of its terms in turn."""
    hyper = process.hyperparameters

    # The trend. `by_z` goes on to gather all the ways in which the features move the loss.
    z = process.warp.z[rows]
    by_z = 2 * (by_covariance @ z.astype(by_covariance.dtype)) * hyper.trend_variances
    by_log_trend_variances = (by_z * z).sum(axis=0) / 2

    # The variances of the kernels and of the studies, whose deviation uses the rough kernel too.
    variances = hyper.kernel_variances.tolist()
    by_log_kernel_variances = [
        variance * np.vdot(by_covariance, kernel.values)
        for variance, kernel in zip(variances, kernels, strict=True)
    ]
    by_kernel_values = [by_covariance * variance for variance in variances]
    by_log_study_variances = np.zeros(2)
    if process.groups is not None:
        by_study_term = by_covariance * same_study(process.groups, rows, rows)
        by_offset_variance = by_study_term.sum()
        by_deviation_variance = np.vdot(by_study_term, kernels[ROUGH].values)
        by_log_study_variances = hyper.study_variances * [by_offset_variance, by_deviation_variance]
        _, deviation_variance = hyper.study_variances.tolist()
        by_kernel_values[ROUGH] += by_study_term * deviation_variance

    # The length scales.
    by_log_scales = []
    for kernel, by_values, scales in zip(kernels, by_kernel_values, hyper.scales, strict=True):
        by_points = _by_points(kernel, by_values)
        by_log_scales.append((by_points * kernel.points).sum(axis=0))
        by_z += by_points * scales

    by_log_noise = by_covariance.diagonal() @ (process.noise(rows) - LEAST_NOISE)
    return Hyperparameters(
        log_scales=np.array(by_log_scales, dtype=float),
        log_kernel_variances=np.array(by_log_kernel_variances, dtype=float),
        log_trend_variances=by_log_trend_variances,
        log_study_variances=by_log_study_variances,
        log_noise=np.array([by_log_noise]),
        log_bend_factors=(by_z * process.warp.z_by_log_bend[rows]).sum(axis=0),
        power_in_units=np.array([by_power * POWER_UNIT]),
    )


def _by_points(kernel: KernelTerm, by_values: Matrix) -> Matrix:
    """The derivative by a kernel's points, (rows, features), from that by its values."""
    pair_weights = by_values * kernel.decline
    points = kernel.points
    # Row i gets 2 Σⱼ pair_weights[i, j] (points[j] - points[i]).
    return 2 * (pair_weights @ points - pair_weights.sum(axis=1)[:, None] * points)


def _transformed_target(process: Process, rows: Ints) -> _Target:
    """The Box-Cox transform, standardised over all the process's rows, and taken at `rows`."""
    if not process.is_size:
        standardised = Scale.of(process.y)(process.y[rows])
        return _Target(standardised, slopes=np.zeros(len(rows)), jacobian_slope=0.0)

    power = max(process.power, LEAST_POWER)
    logs = np.log(process.y)
    logs -= logs.mean()
    powered = np.expm1(power * logs) / power
    powered_slopes = (np.exp(power * logs) * logs - powered) / power

    # Standardising takes out the change in the mean, and then the change in the deviation.
    scale = Scale.of(powered)
    standardised = scale(powered)
    centred_slopes = (powered_slopes - powered_slopes.mean()) / scale.sd
    widening = np.mean(standardised * centred_slopes)
    slopes = centred_slopes - standardised * widening
    jacobian_slope = float(np.sum(widening - logs[rows]))
    return _Target(standardised[rows], slopes[rows], jacobian_slope)
