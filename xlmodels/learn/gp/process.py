"""The Gaussian process's covariance, and the search for the settings under which the data is most probable.

The covariance is the sum of a linear trend, a smooth and a rough kernel with a length scale per input, a term shared
only within a study, and noise. The search also bends each input, chooses the target's power, and discounts outliers.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import get_lapack_funcs

from xlmodels.learn.preprocessing.encode import Scale
from xlmodels.learn.preprocessing.warp import Warp
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.forms.kernel import Points, Shape

SHAPES: tuple[Shape, ...] = ("matern52", "matern32")
MOST_SEARCHED = 2_500  # rows
STEPS = 70
BATCH = 256  # rows per step, so that a step costs the same on any table
RATE = 0.18
FREEDOM = 10  # of the Student's t noise
LEAST_NOISE = 1e-6  # of the target's variance
POWER_UNIT = 0.25  # the power moves this much as far as the logarithms in a step

Vector = dict[str, Floats]


def prior(rows: int, width: int) -> tuple[Vector, dict[str, float]]:
    """The mean and deviation of each setting. All but `power` are logarithms."""
    table = {
        "scales": (np.log(np.outer([0.8, 3.0], np.full(width, width**-0.5))), 0.7),
        "kernels": (np.log([0.3, 0.1]), 1.5),
        "trend": (np.full(width, np.log(2 / width)), 1.0),
        "study": (np.log([0.05, 0.05]), 1.5),
        "noise": (
            np.log([0.05 + min(width / rows, 1) ** 2]),
            1.5,
        ),  # few rows per input could be fitted by chance
        "bends": (np.zeros(width), 2.0),
        "power": (np.array([0.3 / POWER_UNIT]), 0.5 / POWER_UNIT),
    }
    return {name: mean for name, (mean, _) in table.items()}, {
        name: sd for name, (_, sd) in table.items()
    }


@dataclass(frozen=True, eq=False)
class Process:
    """Training rows under one choice of `settings`. `doubt` multiplies each row's noise.

    If `sized`, then `y` is positive and is raised to a power.
    """

    start: Warp
    y: Floats
    sized: bool
    groups: Ints | None
    settings: Vector
    doubt: Floats

    @cached_property
    def warp(self) -> Warp:
        return replace(self.start, bend=self.start.bend * np.exp(self.settings["bends"]))

    @property
    def power(self) -> float:
        return round(float(self.settings["power"][0]) * POWER_UNIT, 2) if self.sized else 1.0

    def positive(self, name: str) -> Floats:
        return np.exp(self.settings[name])

    def noise(self, rows: Ints) -> Floats:
        return self.positive("noise") * self.doubt[rows] + LEAST_NOISE

    def covariance(
        self, rows: Ints, others: Ints, kind: Any = np.float64
    ) -> tuple[Any, list[tuple[Any, Any, Any]]]:
        """The covariance without noise, and per kernel the scaled inputs of `rows`, its values and its slopes."""
        z, other_z = self.warp.z[rows].astype(kind), self.warp.z[others].astype(kind)
        total = (z * self.positive("trend").astype(kind)) @ other_z.T + 1
        kernels = []
        for shape, scales, size in zip(
            SHAPES, self.positive("scales"), self.positive("kernels").tolist(), strict=True
        ):
            u = z * scales.astype(kind)
            values, slopes = _matern(shape, _squared(u, other_z * scales.astype(kind)))
            total += size * values
            kernels.append((u, values, slopes))
        if self.groups is not None:
            offset, wobble = self.positive("study").tolist()
            total += (self.groups[rows, None] == self.groups[others]) * (
                offset + wobble * values
            )  # the rough kernel's
        return total, kernels

    def gradient(self, rows: Ints, kind: Any = np.float32) -> tuple[Vector, Floats]:
        """The gradient of the rows' negative log likelihood, and the expected square of each row's noise."""
        covariance, kernels = self.covariance(rows, rows, kind)
        noise = self.noise(rows)
        inverse = _inverse(covariance, noise)
        target, moved, stretch = self._target(rows)
        alpha = inverse @ target.astype(kind)
        squares = (alpha * noise) ** 2 + np.maximum(noise - noise**2 * inverse.diagonal(), 0)

        pull = (inverse - np.outer(alpha, alpha)) / 2  # the derivative by the covariance
        z, found = (
            self.warp.z[rows],
            {name: np.zeros_like(value) for name, value in self.settings.items()},
        )
        by_z = 2 * (pull @ z.astype(kind)) * self.positive("trend")
        found["trend"] = (by_z * z).sum(axis=0) / 2
        for place, (u, values, slopes) in enumerate(kernels):
            size = float(self.positive("kernels")[place])
            found["kernels"][place] = size * np.vdot(pull, values)
            weighted = pull * size
            if self.groups is not None and place == len(kernels) - 1:
                within = pull * (self.groups[rows, None] == self.groups[rows])
                found["study"] = self.positive("study") * [within.sum(), np.vdot(within, values)]
                weighted += within * float(self.positive("study")[1])
            weighted *= slopes
            by_u = 2 * (weighted @ u - weighted.sum(axis=1)[:, None] * u)
            found["scales"][place] = (by_u * u).sum(axis=0)
            by_z += by_u * self.positive("scales")[place]
        found["noise"][0] = pull.diagonal() @ (noise - LEAST_NOISE)
        found["bends"] = (by_z * self.warp.slopes[rows]).sum(axis=0)
        found["power"][0] = (alpha @ moved + stretch) * POWER_UNIT
        return found, squares

    def _target(self, rows: Ints) -> tuple[Floats, Floats, float]:
        """The standardised target, its derivative by the power, and that of the transform's negative log Jacobian."""
        if not self.sized:
            return Scale.of(self.y)(self.y[rows]), np.zeros(len(rows)), 0.0
        power, logs = max(self.power, 1e-3), np.log(self.y) - np.log(self.y).mean()
        target = np.expm1(power * logs) / power
        moved = (np.exp(power * logs) * logs - target) / power
        scale = Scale.of(target)
        target, moved = scale(target), (moved - moved.mean()) / scale.sd
        widening = np.mean(target * moved)
        return target[rows], (moved - target * widening)[rows], float(np.sum(widening - logs[rows]))


def search(
    warp: Warp, y: Floats, sized: bool, groups: Ints | None, random: np.random.Generator
) -> Process:
    """Adam on the log posterior, a batch of the first rows at a time."""
    means, deviations = prior(*warp.x.shape)
    doubt, some = np.ones(len(y)), slice(MOST_SEARCHED)
    studies = None if groups is None else groups[some]
    process = Process(replace(warp, x=warp.x[some]), y[some], sized, studies, means, doubt[some])
    moments: dict[str, Any] = dict.fromkeys(means, (0.0, 0.0))
    for step in range(STEPS):
        rows = _batch(process, random)
        gradient, squares = process.gradient(rows)
        doubt[rows] = (FREEDOM + squares / process.positive("noise")) / (FREEDOM + 1)
        evidence = np.sqrt(
            len(process.y) / len(rows)
        )  # the other rows partly repeat what a batch says
        rate = (
            RATE
            * min(1, 2 * (1 - step / STEPS))
            * np.sqrt(1 - 0.95 ** (step + 1))
            / (1 - 0.8 ** (step + 1))
        )
        settings = {}
        for name, value in process.settings.items():
            away = value - means[name]
            if name in ("scales", "trend"):  # these may move together more freely than apart
                away -= 0.8 * away.mean(axis=-1, keepdims=True)
            # The prior has heavy tails, so that clear evidence can switch an input off.
            slope = evidence * gradient[name] + away / (deviations[name] ** 2 + away**2 / 4)
            first, second = moments[name]
            moments[name] = first, second = (
                0.8 * first + 0.2 * slope,
                0.95 * second + 0.05 * slope**2,
            )
            settings[name] = value - rate * first / (np.sqrt(second) + 1e-8)
        settings["power"] = np.clip(settings["power"], 0, 1 / POWER_UNIT)
        process = replace(process, settings=settings)
    return Process(warp, y, sized, groups, process.settings, doubt)


def _batch(process: Process, random: np.random.Generator) -> Ints:
    """The rows around three random ones. Near neighbours tell noise from signal, which a plain subset cannot."""
    count = len(process.y)
    if count <= BATCH:
        return np.arange(count)
    u = process.warp.z * process.positive("scales")[0]
    ranks = Points(u).squared(u[random.choice(count, 3, replace=False)]).argsort().argsort()
    return np.argpartition(ranks.min(axis=0), BATCH)[:BATCH]


def _squared(u: Any, v: Any) -> Any:
    """Squared distances between the rows of `u` and those of `v`, in their own precision."""
    u, v = u - v.mean(axis=0), v - v.mean(axis=0)
    left = np.column_stack([u, np.ones_like(u[:, 0]), (u * u).sum(axis=1)])
    return np.abs(left @ np.column_stack([-2 * v, (v * v).sum(axis=1), np.ones_like(v[:, 0])]).T)


def _matern(shape: Shape, squared: Any) -> tuple[Any, Any]:
    """The kernel, and minus twice its derivative by the squared distance."""
    r = np.sqrt(squared)
    decay = np.exp(-r)
    rough = (1 + r) * decay
    return (rough, decay) if shape == "matern32" else (rough + squared * decay / 3, rough / 3)


def factor(matrix: Any, diagonal: Floats | float) -> Any:
    """The lower Cholesky factor of `matrix` with `diagonal` added in place, and more if rounding calls for it."""
    (factorise,) = get_lapack_funcs(("potrf",), (matrix,))
    lift = 20 * np.finfo(matrix.dtype).eps * matrix.diagonal().max()
    matrix.flat[:: len(matrix) + 1] += diagonal + lift
    for _ in range(20):
        lower, failed = factorise(matrix.T, lower=True)
        if not failed:
            return lower
        lift *= 4
        matrix.flat[:: len(matrix) + 1] += lift
    raise np.linalg.LinAlgError("the covariance is not positive definite")


def _inverse(covariance: Any, noise: Floats) -> Any:
    (invert,) = get_lapack_funcs(("trtri",), (covariance,))
    half, _ = invert(factor(covariance, noise), lower=True, overwrite_c=True)
    return half.T @ half
