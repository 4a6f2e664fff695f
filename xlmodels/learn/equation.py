"""A tree of at most eight short equations, to print in a paper and work out on a calculator.

The tree imitates the blend on tested and imagined specimens, which steadies it far better than pruning does.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from xlmodels.learn import blend
from xlmodels.learn.encode import Scale, plain, signs
from xlmodels.learn.imitate import imagine
from xlmodels.learn.sample import Sample
from xlmodels.learn.stepwise import TERM_PRICE, Leaf, Problem, grow
from xlmodels.learn.warp import as_size
from xlmodels.model.arrays import Floats
from xlmodels.model.features import Encoding, Feature, Number, inputs_of
from xlmodels.model.inputs import Input
from xlmodels.model.predictor import Fitted, Link, Predictor
from xlmodels.model.rules import Rules

MOST_TESTED = 4000
IMAGINED = 3000
MOST_INPUTS = 24
TESTED_SHARE = 0.3  # of the weight
OBSERVED = 0.3
POWERS = (0.0, 0.5, 1.0)
BOTH = 1
WP = 1.0
BIAS = 0.0


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows with the results to imitate, of which the first `tested` are real, and the features to do it with.

    A row's error counts by `weights`. `noise` is the teacher's own error, counted alike.
    """

    raw: Floats
    y: Floats
    weights: Floats
    tested: int
    noise: float
    terms: Encoding
    cuttable: Encoding


def fit(sample: Sample, seed: int) -> Predictor:
    size = as_size(sample.y)
    lesson = _lesson(sample, blend.fit(replace(sample, directions={}), seed), size is not None, seed)
    floor = float(f"{sample.y.min() / 10:.1g}") if sample.y.min() >= 0 else -math.inf
    links = [Link(low=floor)] if size is None else [Link(p, floor if p else -math.inf) for p in POWERS]
    return min((_student(sample, lesson, link) for link in links), key=lambda student: _priced(student, lesson))


def _lesson(sample: Sample, teacher: Fitted, sized: bool, seed: int) -> Lesson:
    tested = sample.take(np.random.default_rng(seed).permutation(len(sample))[:MOST_TESTED])
    count = len(tested)
    raw = np.vstack([tested.raw, imagine(tested, IMAGINED, seed)])
    y = teacher(raw)
    # Between absolute errors, which only large specimens decide, and relative ones, which small specimens decide.
    weights = np.repeat([TESTED_SHARE / count, (1 - TESTED_SHARE) / IMAGINED], [count, IMAGINED]) / (
        y**WP if sized else 1
    )
    missed = tested.y - y[:count]
    y[:count] += OBSERVED * missed

    kept = _influential(teacher, tested.raw)
    terms = [
        term
        for item in plain(sample, reference=True).features
        if inputs_of(item) <= kept
        for term in _terms(item, sample)
    ]
    # A sweep of a directed input then never crosses into another leaf, where the result could jump the wrong way.
    cuttable = [item for item in plain(sample).features if inputs_of(item) <= kept - set(sample.directions)]
    noise = float(weights[:count] @ missed**2) / TESTED_SHARE
    return Lesson(raw, y, weights, count, noise, Encoding(tuple(terms)), Encoding(tuple(cuttable)))


def _influential(teacher: Fitted, raw: Floats) -> set[int]:
    """The inputs whose shuffling moves the teacher most."""
    places, rows = np.arange(raw.shape[1]), raw[:200]
    if len(places) > MOST_INPUTS:
        usual, shuffled = teacher(rows), np.roll(rows, 1, axis=0)
        places = np.argsort([-np.var(teacher(np.where(places == at, shuffled, rows)) - usual) for at in places])
    return set(places[:MOST_INPUTS].tolist())


def _terms(feature: Feature, sample: Sample) -> list[Feature]:
    """The ways in which an input may enter an equation. It is held only at values that the model refuses anyway."""
    if not isinstance(feature, Number):
        return [feature]
    values = sample.raw[:, feature.input]
    limits, distinct = Input.number("", values), np.unique(values[~np.isnan(values)])
    straight = Number(feature.input, float(f"{feature.fill:.6g}"), limits.least, limits.most)
    terms: list[Feature] = [straight]
    if len(distinct) > 2 and limits.least > 0:
        terms = [replace(straight, log=True), *terms[:BOTH]]
    elif len(distinct) > 2 and limits.low >= 0:
        shift = float(f"{max(np.median(values[values > 0]) / 2, -2 * limits.least):.1g}")
        terms.append(replace(straight, log=True, shift=shift))
    if feature.input in sample.directions:  # it cannot be split on, so it may bend instead
        knots = sorted({float(f"{knot:.2g}") for knot in np.quantile(distinct, [0.2, 0.4, 0.6, 0.8])})
        for knot in (knot for knot in knots if limits.low < knot < limits.high):
            terms += [replace(straight, low=knot), replace(straight, high=knot)]
    return terms


def _student(sample: Sample, lesson: Lesson, link: Link) -> Predictor:
    x, y = lesson.terms(lesson.raw), link.forward(lesson.y)
    stretch = lesson.y ** (1 - link.power) / (link.power or 1)  # turns an error in the link's units into the target's
    weights = lesson.weights * stretch**2
    terms, target = Scale.of(x), Scale.of(y)
    table = np.column_stack([np.ones(len(y)), terms(x), target(y)]) * np.sqrt(weights / weights.sum())[:, None]
    noise = lesson.noise / float(weights.sum() * target.sd**2)
    leaves, error = grow(Problem(table, signs(sample, lesson.terms), lesson.cuttable(lesson.raw), lesson.tested, noise))

    intercepts, slopes, slack = [], [], 0.1 * math.sqrt(error) * float(target.sd)
    for leaf in leaves:
        line = leaf.equation(error)[0][1:] * target.sd / terms.sd
        slopes.append(np.array([_rounded(slope, slack / sd) for slope, sd in zip(line, terms.sd, strict=True)]))
        level = float(np.average(y[leaf.rows] - x[leaf.rows] @ slopes[-1], weights=weights[leaf.rows]))
        intercepts.append(_rounded(level, slack) if link.power else _log_of_rounded(level, slack))
    return _lowered(sample, lesson, leaves, np.array(intercepts), np.array(slopes), link)


def _lowered(
    sample: Sample, lesson: Lesson, leaves: list[Leaf], values: Floats, slopes: Floats, link: Link
) -> Predictor:
    """The tree on just the features that it uses."""
    lower, upper = np.array([leaf.lower for leaf in leaves]), np.array([leaf.upper for leaf in leaves])
    wide = np.full(slopes.shape, np.inf)
    slopes, lower, upper = (
        np.hstack([slopes, np.zeros(lower.shape)]),
        np.hstack([-wide, lower]),
        np.hstack([wide, upper]),
    )
    used = np.flatnonzero((slopes != 0).any(axis=0) | np.isfinite(upper).any(axis=0)).tolist() or [0]
    features = lesson.terms.features + lesson.cuttable.features
    encoding = Encoding(tuple(features[place] for place in used))
    rules = Rules(lower[:, used], upper[:, used], values, np.zeros(len(leaves), np.int64), slopes[:, used])
    counts = np.bincount(rules.box(encoding(sample.raw)), minlength=len(leaves))
    return Predictor(encoding, replace(rules, counts=counts), link)


def _priced(student: Predictor, lesson: Lesson) -> float:
    """The squared error, raised by the price of the terms."""
    assert isinstance(student.form, Rules) and student.form.slopes is not None
    error = lesson.noise + lesson.weights @ (student(lesson.raw) - lesson.y) ** 2
    return float(
        error
        * (1 + BIAS * student.link.power)
        * (1 + TERM_PRICE) ** (np.count_nonzero(student.form.slopes) + len(student.form.values))
    )


def _rounded(value: float, slack: float) -> float:
    """`value` to the fewest digits, from two to six, that keep it within half of `slack`."""
    roundings = [float(f"{value:.{digits}g}") for digits in range(2, 7)]
    return next((rounded for rounded in roundings if abs(rounded - value) <= slack / 2), roundings[-1])


def _log_of_rounded(level: float, slack: float) -> float:
    """A power law's constant is printed as a factor, so that is what must be round."""
    return math.log(_rounded(math.exp(level), slack * math.exp(level))) if abs(level) < 700 else _rounded(level, slack)
