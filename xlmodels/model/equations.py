"""A linear model or a model tree as rules and equations that a checker can follow, in the user's units."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.features import Blank, Combination, Encoding, Feature, Indicator, Number
from xlmodels.model.fitted import Link, Predictor
from xlmodels.model.forms.rules.rules import Rules

if TYPE_CHECKING:
    import pandas as pd

    from xlmodels.model.inputs import Input
    from xlmodels.model.model import Model

Term = Number | Indicator | Blank
Split = tuple[int, float, bool]  # a feature, a threshold, and whether the leaf lies above it
_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


@dataclass(frozen=True)
class PrintedRule:
    """`conditions` lead from the root to the leaf. `condition` joins them, less those that later ones tighten."""

    conditions: list[str]
    condition: str
    equation: str
    latex: str
    rows: int | None


def readable(model: Model) -> bool:
    """Whether the model is one equation, or one tree of them."""
    fitted = model.fitted
    return (
        isinstance(fitted, Predictor)
        and isinstance(fitted.form, Rules)
        and not fitted.form.trees[-1]
    )


def rule_of(model: Model, raw: Floats) -> Ints:
    """Per row, the place in `printed_rules` of the rule that applies. Printed rules are numbered from 1."""
    predictor, rules = tree_of(model)
    return rules.box(predictor.encoding(raw))


def tree_of(model: Model) -> tuple[Predictor, Rules]:
    if not readable(model):
        raise InputError(
            f"A {model.learner} model has no equations. Train 'equation', 'm5p' or 'linear' for those."
        )
    return model.fitted, model.fitted.form  # type: ignore[return-value, union-attr]


def terms_of(encoding: Encoding, slopes: Floats | None) -> dict[Term, Floats]:
    """Each simple feature that some equation uses, with its coefficient in every equation."""
    terms: dict[Term, Floats] = {}
    for feature, column in zip(encoding.features, () if slopes is None else slopes.T, strict=False):
        parts = (
            zip(feature.parts, feature.weights, strict=True)
            if isinstance(feature, Combination)
            else [(feature, 1)]
        )
        for part, weight in parts:
            terms[part] = terms.get(part, 0.0) + weight * column
    return {term: column for term, column in terms.items() if column.any()}


def cuts(feature: Number, thresholds: Floats) -> Floats:
    """Per threshold t, the largest input whose feature is at most t, so that no rounded logarithm picks a rule."""
    alone = Number(0, 0.0, feature.low, feature.high, feature.log, feature.shift)
    low, high = np.full(len(thresholds), -1e150), np.full(len(thresholds), 1e150)
    never, always = alone(low[:, None]) > thresholds, alone(high[:, None]) <= thresholds
    found = thresholds
    if feature.log:
        guess = np.exp(np.where(never | always, 0, thresholds))
        reach = 1e-12 * (guess + abs(feature.shift))
        found, high = guess - feature.shift - reach, guess - feature.shift + reach
        for _ in range(64):
            middle = (found + high) / 2
            below = alone(middle[:, None]) <= thresholds
            found, high = np.where(below, middle, found), np.where(below, high, middle)
    return np.where(always, np.inf, np.where(never, -np.inf, found))


def printed_rules(model: Model) -> list[PrintedRule]:
    """The model's rules, in order."""
    predictor, rules = tree_of(model)
    terms = terms_of(predictor.encoding, rules.slopes)
    digits = _digits(model, terms)
    text, latex = Text(model.columns, digits), _Latex(model.columns, digits)
    found = []
    for box, path in sorted(_paths(rules).items()):
        said = {
            split: text.condition(predictor.encoding.features[split[0]], *split[1:])
            for split in path
        }
        tight = [
            said[at, t, above]
            for at, t, above in path
            if t == (rules.lower if above else rules.upper)[box, at]
        ]
        line = {term: float(column[box]) for term, column in terms.items() if column[box]}
        equations = [
            style.equation(model.target, rules.values[box], line, predictor.link)
            for style in (text, latex)
        ]
        rows = None if rules.counts is None else int(rules.counts[box])
        found.append(
            PrintedRule(list(said.values()), _all_of(tight), equations[0], equations[1], rows)
        )
    return found


def equation_table(model: Model) -> pd.DataFrame:
    """Rule, Condition, Equation, Rows and LaTeX, then the unrounded coefficients of the transformed target."""
    import pandas as pd

    predictor, rules = tree_of(model)
    rows = [
        (at, leaf.condition, leaf.equation, leaf.rows, leaf.latex)
        for at, leaf in enumerate(printed_rules(model), 1)
    ]
    table = pd.DataFrame(rows, columns=["Rule", "Condition", "Equation", "Rows", "LaTeX"]).assign(
        Intercept=rules.values
    )
    for term, column in terms_of(predictor.encoding, rules.slopes).items():
        header = Text(model.columns).feature(term)
        while header in table:
            header = f"({header})"
        table = pd.concat([table, pd.Series(column, name=header)], axis=1)
    return table


def _all_of(conditions: list[str]) -> str:
    if len(conditions) > 1:
        conditions = [
            f"({text})" if " or " in text or ", with " in text else text for text in conditions
        ]
    return " and ".join(conditions) or "always"


def _paths(rules: Rules) -> dict[int, list[Split]]:
    """The splits that lead to each box. Boxes that no single cut divides just list their bounds."""
    paths: dict[int, list[Split]] = {}
    pending: list[tuple[Ints, list[Split]]] = [(np.arange(len(rules.values)), [])]
    while pending:
        boxes, path = pending.pop()
        if split := _dividing(rules.lower[boxes], rules.upper[boxes]):
            above = rules.lower[boxes, split[0]] >= split[1]
            pending += [
                (boxes[~above], [*path, (*split, False)]),
                (boxes[above], [*path, (*split, True)]),
            ]
            continue
        for box in boxes.tolist():
            sides = ((rules.lower[box], True), (rules.upper[box], False))
            own = [
                (at, t, above)
                for side, above in sides
                for at, t in enumerate(side.tolist())
                if math.isfinite(t)
            ]
            paths[box] = list(dict.fromkeys(path + own))
    return paths


def _dividing(lower: Floats, upper: Floats) -> tuple[int, float] | None:
    """The cut that passes through no box and divides them most evenly."""
    order = lower.argsort(axis=0)
    reached = np.maximum.accumulate(np.take_along_axis(upper, order, 0))[:-1]
    counts, features = np.nonzero(reached <= np.take_along_axis(lower, order, 0)[1:])
    if not len(counts):
        return None
    best = np.abs(counts + 1 - len(lower) / 2).argmin()
    return int(features[best]), float(reached[counts[best], features[best]])


def _digits(model: Model, terms: dict[Term, Floats]) -> int:
    """Six significant digits, and one more for each that large terms of opposite sign cancel."""
    predictor, rules = tree_of(model)
    raw, box = model.background, rule_of(model, model.background)
    parts = np.array(
        [rules.values[box], *(column[box] * term(raw) for term, column in terms.items())]
    )
    scale = 1.0 if predictor.link.power == 0 else np.abs(parts.sum(axis=0)).mean()
    return min(17, 6 + int(math.log10(max(1, np.abs(parts).sum(axis=0).max() / (scale or 1)))))


class Text:
    """Writes features, conditions and equations. [k is A] stands for 1 where that holds, and 0 elsewhere."""

    times, minus = " · ", "−"

    def __init__(self, columns: Sequence[Input], digits: int = 6) -> None:
        self.columns, self.digits = columns, digits

    def words(self, text: str) -> str:
        return text

    def call(self, function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{exponent}"

    def number(self, value: float) -> str:
        return f"{value + 0.0:.{self.digits}g}".replace("-", self.minus, int(value < 0))

    def total(self, terms: Sequence[tuple[float, str]]) -> str:
        """A sum of coefficients, each times its text, if any."""
        text = ""
        for value, factor in terms:
            factors = (
                [factor]
                if factor and abs(value) == 1
                else filter(None, [self.number(abs(value)), factor])
            )
            sign = self.minus if value < 0 else "+"
            text += (f" {sign} " if text else sign.strip("+")) + self.times.join(factors)
        return text

    def held(self, text: str, low: float, high: float) -> str:
        for function, limit in (("max", low), ("min", high)):
            text = self.call(function, text, self.number(limit)) if math.isfinite(limit) else text
        return text

    def argument(self, term: Number, enclosed: bool = False) -> str:
        """The input, held within its limits and shifted, before any logarithm. The caller brackets it if `enclosed`."""
        column = self.columns[term.input]
        # A limit beyond the accepted values never acts.
        low = term.low if term.low > column.least else -math.inf
        high = term.high if term.high < column.most else math.inf
        shifted, limited = term.log and term.shift, math.isfinite(low) or math.isfinite(high)
        bare = limited or (enclosed and not shifted)
        text = self.held(self.words(column.name) if bare else self.name(column.name), low, high)
        return self.total([(1, text), (term.shift, "")]) if shifted else text

    def name(self, name: str) -> str:
        """Brackets keep a name such as a/d in one piece."""
        bare = re.sub(r"\(.*?\)|\[.*?\]", "", name)
        return self.words(f"({name})" if re.search(r"[-+*/^·×−]|^\d", bare) else name)

    def feature(self, feature: Feature) -> str:
        if isinstance(feature, Combination):
            return self.total(
                [
                    (w, self.feature(part))
                    for part, w in zip(feature.parts, feature.weights, strict=True)
                ]
            )
        if isinstance(feature, Number):
            return (
                self.call("ln", self.argument(feature, True))
                if feature.log
                else self.argument(feature)
            )
        column = self.columns[feature.input]
        levels = (
            ["blank"]
            if isinstance(feature, Blank)
            else [column.levels[code] for code in feature.levels]
        )
        return self.words(f"[{column.name} is {' or '.join(levels)}]")

    def fills(self, terms: Sequence[Term]) -> str:
        """What stands in for a blank, where blanks are accepted."""
        notes = []
        for term in terms:
            name = self.columns[term.input].name
            if not isinstance(term, Blank) and self.columns[term.input].blank:
                subject = self.name(name) if isinstance(term, Number) else self.feature(term)
                notes.append(
                    f"{subject} = {self.number(term.fill)}{self.words(f' if {name} is blank')}"
                )
        return self.words(", with ") + self.words(", ").join(dict.fromkeys(notes)) if notes else ""

    def equation(self, target: str, intercept: float, line: dict[Term, float], link: Link) -> str:
        logs = {
            term: value
            for term, value in line.items()
            if isinstance(term, Number) and term.log and not link.power
        }
        rest = [(value, self.feature(term)) for term, value in line.items() if term not in logs]
        if link.power == 0 and abs(intercept) < 700:
            factors = [self.number(math.exp(intercept))]
            for term, value in logs.items():
                base, name = self.argument(term), self.columns[term.input].name
                if term.shift or (
                    " " in name and base == self.words(name)
                ):  # or the power seems to be the unit's
                    base = f"({base})"
                factors.append(self.power(base, self.number(value)))
            text = self.times.join(factors + ([self.call("exp", self.total(rest))] if rest else []))
        else:
            text = self.total(
                [(intercept, ""), *((value, self.feature(term)) for term, value in line.items())]
            )
            if link.power == 0:
                text = self.call("exp", text)
            elif link.power != 1:
                text = self.power(self.call("max", text, "0"), self.number(1 / link.power))
        return (
            f"{self.words(target)} = {self.held(text, link.low, link.high)}{self.fills(list(line))}"
        )

    def condition(self, feature: Feature, threshold: float, above: bool) -> str:
        """One side of a split. A threshold keeps every digit that it needs."""
        sign = ">" if above else "≤"
        if isinstance(feature, Combination):
            if tuple(feature.weights) == (-1,):  # how a typed-in x < 400 is stored
                feature, threshold, sign = (
                    replace(feature, weights=(1.0,)),
                    0 - threshold,
                    "<" if above else "≥",
                )
            return f"{self.feature(feature)} {sign} {_exact(threshold)}{self.fills(feature.parts)}"
        column = self.columns[feature.input]

        def at(value: float) -> float:
            return float(feature(np.full((1, len(self.columns)), value))[0])

        blank = ["blank"] if column.blank and (at(math.nan) > threshold) == above else []
        if column.levels:
            levels = [
                level for code, level in enumerate(column.levels) if (at(code) > threshold) == above
            ]
            return f"{column.name} is {' or '.join(levels + blank) or 'none of its levels'}"
        if not isinstance(feature, Number):
            return f"{column.name} is {'blank' if (at(math.nan) > threshold) == above else 'not blank'}"
        cut = float(cuts(feature, np.array([threshold]))[0])
        if math.isfinite(cut) and at(short := float(f"{cut:.14g}")) == at(cut):
            cut = short
        return " or ".join([f"{column.name} {sign} {_exact(cut)}", *blank])


class _Latex(Text):
    times, minus = r" \cdot ", "-"

    def words(self, text: str) -> str:
        return (
            r"\text{"
            + re.sub(r"[\\^~{}$&#%_]", lambda found: _ESCAPES.get(found[0], "\\" + found[0]), text)
            + "}"
        )

    def call(self, function: str, *arguments: str) -> str:
        return rf"\{function}\left({', '.join(arguments)}\right)"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{{{exponent}}}"

    def number(self, value: float) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", super().number(value))


def _exact(value: float) -> str:
    return repr(float(value)).removesuffix(".0").replace("-", "−", int(value < 0))
