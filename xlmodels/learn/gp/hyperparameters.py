"""The numbers that define a Gaussian process, and what is believed of them before any data."""

from dataclasses import dataclass, fields, replace

import numpy as np

from xlmodels.arrays import Floats

# The target's power is stored in these units. A step of the search moves every stored number about
# as far, and the power, which runs only from 0 to 1, must move less than a logarithm.
POWER_UNIT = 0.25

# The prior's centre. Variances are shares of the target's, and pairs are (smooth, rough) unless
# they say otherwise. The priors are weak, so they matter most on small tables.
USUAL_SCALES = (0.8, 3.0)  # for all features together; the rough kernel takes the local detail
USUAL_KERNEL_VARIANCES = (0.3, 0.1)
USUAL_TREND_VARIANCE = 2  # for all features together; large, as the trend should explain most
USUAL_STUDY_VARIANCES = (0.05, 0.05)  # (offset, rough deviation)
USUAL_NOISE = 0.05
USUAL_POWER = 0.3  # nearer to the logarithm, because errors tend to grow with the result

# The prior's deviations, in natural logarithms but for the power. Wider ones follow the data more,
# and overfit a small table more.
SCALE_SD = 0.7
TREND_SD = 1.0
VARIANCE_SD = 1.5
BEND_SD = 2.0
POWER_SD = 0.5

# The prior forgives this share of a move that all features make together, because it is surer
# that they are alike than of their common level.
COMMON_MOVE_FORGIVEN = 0.8
# The prior has the heavy tails of Student's t, so that clear evidence can switch an input off.
PRIOR_FREEDOM = 4


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """The free numbers of a process, or anything else with one value for each, such as a gradient.

    Positive quantities are stored as logarithms, so that the search needs no bounds for them.
    """

    log_scales: Floats  # (2, features) inverse length scales of the smooth and the rough kernel
    log_kernel_variances: Floats  # (2,) of the smooth and the rough kernel
    log_trend_variances: Floats  # (features,) of the trend's slopes
    log_study_variances: Floats  # (2,) of a study's offset and of its rough deviation
    log_noise: Floats  # (1,) the variance of the noise
    log_bend_factors: Floats  # (features,) multiples of the first guess at each bend
    power_in_units: Floats  # (1,) the target's power, in POWER_UNITs

    @property
    def scales(self) -> Floats:
        return np.exp(self.log_scales)

    @property
    def kernel_variances(self) -> Floats:
        return np.exp(self.log_kernel_variances)

    @property
    def trend_variances(self) -> Floats:
        return np.exp(self.log_trend_variances)

    @property
    def study_variances(self) -> Floats:
        return np.exp(self.log_study_variances)

    @property
    def noise(self) -> Floats:
        return np.exp(self.log_noise)

    def to_vector(self) -> Floats:
        """All the numbers end to end, for arithmetic that treats them alike."""
        return np.concatenate([array.ravel() for array in self._arrays()])

    def with_vector(self, vector: Floats) -> "Hyperparameters":
        """Hyperparameters of the same shapes, filled from a vector such as `to_vector` gives."""
        arrays = []
        start = 0
        for array in self._arrays():
            arrays.append(vector[start : start + array.size].reshape(array.shape))
            start += array.size
        return Hyperparameters(*arrays)

    def _arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]


class Prior:
    """What is believed of the hyperparameters, for a table of so many rows and features."""

    def __init__(self, rows: int, width: int) -> None:
        # With few rows per feature, anything could be fitted by chance, so more noise is expected.
        noise = USUAL_NOISE + min(width / rows, 1) ** 2
        self.centre = Hyperparameters(
            log_scales=np.log(np.outer(USUAL_SCALES, np.full(width, width**-0.5))),
            log_kernel_variances=np.log(USUAL_KERNEL_VARIANCES),
            log_trend_variances=np.full(width, np.log(USUAL_TREND_VARIANCE / width)),
            log_study_variances=np.log(USUAL_STUDY_VARIANCES),
            log_noise=np.log([noise]),
            log_bend_factors=np.zeros(width),
            power_in_units=np.array([USUAL_POWER / POWER_UNIT]),
        )
        self._deviations = Hyperparameters(
            log_scales=np.full((2, width), SCALE_SD),
            log_kernel_variances=np.full(2, VARIANCE_SD),
            log_trend_variances=np.full(width, TREND_SD),
            log_study_variances=np.full(2, VARIANCE_SD),
            log_noise=np.full(1, VARIANCE_SD),
            log_bend_factors=np.full(width, BEND_SD),
            power_in_units=np.full(1, POWER_SD / POWER_UNIT),
        ).to_vector()

    def gradient(self, at: Hyperparameters) -> Floats:
        """The gradient of the negative log prior, as a vector."""
        moves = at.with_vector(at.to_vector() - self.centre.to_vector())
        counted_moves = replace(
            moves,
            log_scales=_forgive_common_move(moves.log_scales),
            log_trend_variances=_forgive_common_move(moves.log_trend_variances),
        ).to_vector()
        return counted_moves / (self._deviations**2 + counted_moves**2 / PRIOR_FREEDOM)


def _forgive_common_move(moves: Floats) -> Floats:
    return moves - COMMON_MOVE_FORGIVEN * moves.mean(axis=-1, keepdims=True)
