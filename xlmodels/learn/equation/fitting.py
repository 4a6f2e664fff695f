"""A tree of at most eight short equations, to print in a paper and work out on a calculator.

The tree imitates the blend on tested and imagined specimens, which steadies it far better than pruning does.
"""

import math
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from xlmodels.learn import blend
from xlmodels.learn.equation.tree import Leaf, Problem, grow, price
from xlmodels.learn.imagined import imagine
from xlmodels.learn.preprocessing.encode import Scale, plain, signs
from xlmodels.learn.preprocessing.warp import as_size
from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats
from xlmodels.model.features import Blank, Encoding, Feature, Number, inputs_of
from xlmodels.model.fitted import Fitted, Link, Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input

MOST_TESTED = 4000
IMAGINED = 3000
MOST_INPUTS = 24
CLEAR_LEAD = 3  # times less squared error, beyond what its terms could gain by luck
LEAST_NOISE = 1e-4  # of the variance: finer detail in the teacher is its own error
TESTED_SHARE = 0.3  # of the weight, beside the imagined rows


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows with the results to imitate, of which the first `tested` are real, and the inputs to do it with.

    A row's squared error counts by `weights`. `noise` is the teacher's own squared error, counted alike.
    """

    raw: Floats
    y: Floats
    weights: Floats
    tested: int
    noise: float
    inputs: set[int]

    def usable(self, encoding: Encoding) -> list[Feature]:
        return [feature for feature in encoding.features if inputs_of(feature) <= self.inputs]

    def error(self, fitted: Fitted) -> float:
        return self.noise + float(self.weights @ (fitted(self.raw) - self.y) ** 2)


def fit(sample: Sample, seed: int) -> Predictor:
    """Linear equations or power laws, whichever imitate better for their length."""
    size, least = as_size(sample.y), sample.y.min()
    teacher = blend.fit(replace(sample, directions={}), seed)
    lesson, observed = _lessons(
        sample if size is None else replace(sample, y=size), teacher, size is not None, seed
    )
    straight = Link(low=float(f"{least / 10:.1g}") if least >= 0 else -math.inf)
    students = [
        _student(sample, lesson, link)
        for link in ([straight] if size is None else [straight, Link(0.0)])
    ]
    taught = min(
        students,
        key=lambda student: lesson.error(student) * (1 + price(lesson.tested)) ** _length(student),
    )
    # Results that really come from a few formulas are matched far better without the teacher, which blurs their edges.
    direct = _student(sample, observed, taught.link)
    luck = math.exp(min(6 * _length(direct) / max(observed.tested - 2 * _length(direct), 1), 50))
    return direct if CLEAR_LEAD * luck * observed.error(direct) < observed.error(taught) else taught


def _lessons(sample: Sample, teacher: Fitted, sized: bool, seed: int) -> tuple[Lesson, Lesson]:
    """The teacher's results for tested and imagined rows, and the observed results alone."""
    tested = sample.take(np.random.default_rng(seed).permutation(len(sample))[:MOST_TESTED])
    count, inputs = len(tested), _influential(teacher, tested.raw)
    raw = np.vstack([tested.raw, imagine(tested, IMAGINED, seed)])
    y = teacher(raw)
    # Halfway between absolute errors, which large specimens decide, and relative ones.
    weights = 1 / y if sized else np.ones(len(y))
    observed = Lesson(tested.raw, tested.y, weights[:count] / count, count, 0.0, inputs)
    shares = np.repeat([TESTED_SHARE / count, (1 - TESTED_SHARE) / IMAGINED], [count, IMAGINED])
    return Lesson(raw, y, weights * shares, count, observed.error(teacher), inputs), observed


def _length(student: Predictor) -> int:
    rules = cast(Rules, student.form)
    return len(rules.values) + int(np.count_nonzero(cast(Floats, rules.slopes)))


def _influential(teacher: Fitted, raw: Floats) -> set[int]:
    """The inputs whose shuffling moves the teacher most."""
    places, rows = np.arange(raw.shape[1]), raw[:200]
    if len(places) > MOST_INPUTS:
        usual, shuffled = teacher(rows), np.roll(rows, 1, axis=0)
        places = np.argsort(
            [-np.var(teacher(np.where(places == at, shuffled, rows)) - usual) for at in places]
        )
    return set(places[:MOST_INPUTS].tolist())


def _terms(feature: Feature, sample: Sample, link: Link) -> list[Feature]:
    """The ways in which an input may enter an equation. Mostly it is held only where the model refuses it anyway."""
    if not isinstance(feature, Number):
        return [feature]
    values = sample.raw[:, feature.input]
    limits, distinct = Input.number("", values), np.unique(values[~np.isnan(values)])
    straight = Number(
        feature.input, _rounded(feature.fill, np.ptp(distinct) / 100), limits.least, limits.most
    )
    terms: list[Feature] = [straight]
    if len(distinct) > 2 and limits.low >= 0:
        if limits.least > 0:
            terms = [*terms[: bool(link.power)], replace(straight, log=True)]
        elif limits.low > 0 and not link.power:
            terms.append(replace(straight, low=float(f"{limits.low / 2:.1g}"), log=True))
        else:
            shift = float(f"{max(np.median(values[values > 0]) / 2, -2 * limits.least):.1g}")
            terms.append(replace(straight, log=True, shift=shift))
    if feature.input in sample.directions:  # it is never split on, so it may bend instead
        knots = sorted(
            {float(f"{knot:.2g}") for knot in np.quantile(distinct, [0.2, 0.4, 0.6, 0.8])}
        )
        for knot in (knot for knot in knots if limits.low < knot < limits.high):
            terms += [replace(straight, low=knot), replace(straight, high=knot)]
    return terms


def _student(sample: Sample, lesson: Lesson, link: Link) -> Predictor:
    features = lesson.usable(plain(sample, reference=True))
    terms = Encoding(
        tuple(term for feature in features for term in _terms(feature, sample, link)) or (Blank(0),)
    )
    # A sweep of a directed input must not cross into another leaf, where the result could jump the wrong way.
    cuttable = Encoding(
        tuple(
            item
            for item in lesson.usable(plain(sample))
            if not inputs_of(item) & set(sample.directions)
        )
    )

    x, y = terms(lesson.raw), link.forward(lesson.y)
    weights = (
        lesson.weights if link.power else lesson.weights * lesson.y**2
    )  # errors in ln y, in the target's units
    columns, target = Scale.of(x), Scale.of(y)
    table = (
        np.column_stack([np.ones(len(y)), columns(x), target(y)])
        * np.sqrt(weights / weights.sum())[:, None]
    )
    noise = lesson.noise / float(weights.sum() * target.sd**2)
    problem = Problem(
        table, signs(sample, terms), cuttable(lesson.raw), lesson.tested, max(noise, LEAST_NOISE)
    )
    leaves, error = grow(problem)

    intercepts, slopes, slack = [], [], 0.1 * math.sqrt(error) * float(target.sd)
    for leaf in leaves:
        line = leaf.equation(error)[0][1:] * target.sd / columns.sd
        slopes.append(
            np.array(
                [_rounded(slope, slack / sd) for slope, sd in zip(line, columns.sd, strict=True)]
            )
        )
        level = float(
            np.average(y[leaf.rows] - x[leaf.rows] @ slopes[-1], weights=weights[leaf.rows])
        )
        intercepts.append(_rounded(level, slack) if link.power else _log_of_rounded(level, slack))
    encoding, rules = _lowered(terms, cuttable, leaves, np.array(intercepts), np.array(slopes))
    counts = np.bincount(rules.box(encoding(sample.raw)), minlength=len(leaves))
    return Predictor(encoding, replace(rules, counts=counts), link)


def _lowered(
    terms: Encoding, cuttable: Encoding, leaves: list[Leaf], intercepts: Floats, slopes: Floats
) -> tuple[Encoding, Rules]:
    """The tree on just the features that it uses."""
    wide = np.full(slopes.shape, np.inf)
    lower, upper = (
        np.hstack([-wide, [leaf.lower for leaf in leaves]]),
        np.hstack([wide, [leaf.upper for leaf in leaves]]),
    )
    slopes = np.pad(slopes, ((0, 0), (0, len(cuttable.features))))
    used = np.flatnonzero((slopes != 0).any(axis=0) | np.isfinite(upper).any(axis=0)).tolist() or [
        0
    ]
    features = terms.features + cuttable.features
    rules = Rules(
        lower[:, used], upper[:, used], intercepts, np.zeros(len(leaves), np.int64), slopes[:, used]
    )
    return Encoding(tuple(features[place] for place in used)), rules


def _rounded(value: float, slack: float) -> float:
    """Zero, or `value` to the fewest digits from two up, whichever keeps it within half of `slack`."""
    roundings = [0.0, *(float(f"{value:.{digits}g}") for digits in range(2, 16))]
    return next(
        (rounded for rounded in roundings if abs(rounded - value) <= slack / 2), roundings[-1]
    )


def _log_of_rounded(level: float, slack: float) -> float:
    """A power law's constant is printed as a factor, so that is what must be round."""
    return (
        math.log(_rounded(math.exp(level), min(slack, 1) * math.exp(level)))
        if abs(level) < 700
        else _rounded(level, slack)
    )
