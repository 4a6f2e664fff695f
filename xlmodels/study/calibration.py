"""Prediction intervals from held-out errors: the scale on which they are even, and where they are larger."""

import math
from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.preprocessing.encode import Scale, plain
from xlmodels.learn.preprocessing.warp import Warp, as_size
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.intervals import Band, Conformal
from xlmodels.model.link import Link

POWERS = np.arange(9) / 8
MOST_ROWS = 10_000
MOST_CENTRES = 2_000
MOST_CELLS = 20_000  # centres times features
NEAR, NEAR_STUDY = (
    0.25,
    0.4,
)  # a row, or another study, is familiar within about this many deviations per input
DOUBT = 20.0  # a sign of larger errors is believed by half, given this many independent errors


def calibrate(
    sample: Sample, held_out: Floats, folds: Ints, seed: int, by_distance: bool = True
) -> Band:
    """The band of a model, from each row's prediction by a model that did not see its fold.

    With `by_distance` it may widen away from the tested rows, and then holds their inputs.
    """
    link = _link(sample, held_out)
    some = np.random.default_rng(seed).permutation(len(sample))[:MOST_ROWS]
    sample = sample.take(some)
    errors = link.forward(sample.y) - link.forward(held_out[some])
    spread, sizes = _spread(sample, errors, folds[some], by_distance)
    scores, studies = errors / sizes, 0 if sample.groups is None else len(np.unique(sample.groups))
    return Conformal(scores, studies, _worth(scores, sample.groups), link=link, spread=spread)


def _link(sample: Sample, held_out: Floats) -> Link:
    """The power of the target under which errors are most even. At 0 they grow in step with the prediction."""
    least, size = float(sample.y.min()), as_size(sample.y)
    if least < 0:
        return Link(high=0.0 if sample.y.max() <= 0 else math.inf)
    if size is None or held_out.min() <= 0 or np.allclose(held_out / size, 1, rtol=0, atol=1e-9):
        return Link(low=least / 100)
    worth = _worth(np.log(size / held_out), sample.groups)

    def misfit(power: float) -> float:
        """The negative log posterior, for Laplace errors. With little evidence the power stays near a square root."""
        link = Link(power)
        error = np.abs(link.forward(size) - link.forward(held_out)).mean() / (power or 1)
        return (
            worth * (math.log(error) + (1 - power) * np.log(size).mean())
            + ((power - 0.4) / 0.15) ** 2 / 2
        )

    power = float(min(POWERS if least else POWERS[1:], key=misfit))
    return Link(power, low=least / 100 if power else 0.0)


def _spread(
    sample: Sample, errors: Floats, folds: Ints, by_distance: bool
) -> tuple[Predictor | None, Floats]:
    """A model of the errors' size, and its value at each row, from two signs that were learned without the row's fold.

    One sign is having no tested row nearby. The other is a trend of the size with the inputs. The errors of nearby
    rows would be a false third: they come from models that saw this row's result.
    """
    if len(np.unique(folds)) < 2 or not errors.any():
        return None, np.ones(len(errors))
    encoding = plain(sample)
    warp = Warp.of(encoding, encoding(sample.raw))
    near = NEAR if sample.groups is None else NEAR_STUDY
    sizes = np.abs(errors / np.abs(errors).mean())
    signs = np.zeros((len(sample), 2))
    for fold in np.unique(folds):
        held, rest = folds == fold, np.flatnonzero(folds != fold)
        if by_distance:
            signs[held, 0] = _strangeness(warp, rest, near)(warp.values[held])
        signs[held, 1] = warp.z[held] @ _drift(warp, sizes, rest)

    scale = Scale.of(signs)
    slopes = (
        _size_slopes(scale(signs), sizes, DOUBT * len(sample) / _worth(errors, sample.groups))
        / scale.sd
    )
    logs = (signs - scale.mean) @ slopes
    if logs.std() < 0.03:
        return None, np.ones(len(errors))
    rows = np.arange(len(sample))
    trend = slopes[1] * _drift(warp, sizes, rows) / warp.scale.sd
    intercept = -float(scale.mean @ slopes + warp.scale.mean @ trend)
    form: Kernel | Rules = Rules.line(intercept, trend)
    if slopes[0]:
        strange = _strangeness(warp, rows, near)
        form = replace(
            strange, weights=slopes[0] * strange.weights, trend=trend, intercept=intercept
        )
    # Never narrower than was checked: a row of a known study is more familiar than any held-out one was.
    link = Link(0.0, math.exp(np.quantile(logs, 0.02)), 1.5 * math.exp(logs.max()))
    return Predictor(warp.encoding, form, link), link.inverse(logs)


def _strangeness(warp: Warp, rows: Ints, near: float) -> Kernel:
    """About -1 among `rows`, however crowded they are, and 0 away from them."""
    width = warp.x.shape[1]
    firsts = np.sort(np.unique(warp.values[rows], axis=0, return_index=True)[1])
    centres = warp.values[rows[firsts[: min(MOST_CENTRES, MOST_CELLS // width + 1)]]]
    scales = 1 / (near * warp.scale.sd * math.sqrt(width))
    crowd = Kernel("gauss", centres, scales, np.ones(len(centres)), np.zeros(width), 0.0)
    return replace(crowd, weights=-1 / crowd(centres))


def _drift(warp: Warp, sizes: Floats, rows: Ints) -> Floats:
    """The slopes of the errors' size on the standardised inputs, shrunk hard."""
    z, capped = warp.z[rows], np.minimum(sizes[rows], 6)
    return np.linalg.solve(z.T @ z + len(z) * np.eye(z.shape[1]), (capped - capped.mean()) @ z)


def _size_slopes(signs: Floats, sizes: Floats, penalty: float) -> Floats:
    """The slopes of ln(size) on the standardised `signs`, none negative, by a penalised gamma regression."""
    slopes = np.zeros(signs.shape[1])
    for _ in range(20):
        ratios = sizes / np.exp(signs @ slopes)
        ratios = np.minimum(ratios / ratios.mean(), 10)
        slopes = np.maximum(
            slopes + 0.5 * (ratios @ signs - penalty * slopes) / (len(sizes) + penalty), 0
        )
    return slopes


def _worth(errors: Floats, groups: Ints | None) -> float:
    """How many independent errors these are worth, given that a study's errors are alike."""
    if groups is None or not errors.any():
        return float(len(errors))
    counts, sums, squares = (
        np.bincount(groups, (errors / np.abs(errors).max()) ** power) for power in range(3)
    )
    pairs = counts @ (counts - 1)
    alike = np.clip(
        (sums @ sums - squares.sum()) / max(pairs, 1) / (squares.sum() / len(errors)), 0, 1
    )
    return max(float(len(errors) / (1 + alike * pairs / len(errors))), 1.0)
