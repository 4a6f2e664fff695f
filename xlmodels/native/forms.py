"""The four forms as formulas.

A whole range meets only operators, MMULT and SUMPRODUCT. Outside an array formula, some engines would hand EXP, SQRT
or ABS just one of its cells.
"""

import math
from collections.abc import Sequence

import numpy as np

from xlmodels.expression.worksheet import number
from xlmodels.model.arrays import Floats
from xlmodels.model.equations import terms_of
from xlmodels.model.features import Encoding, Feature
from xlmodels.model.fitted import Blend, Fitted, Link
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.forms.network import Network
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.native.boxes import Boxes
from xlmodels.native.features import Features, times
from xlmodels.native.program import Term
from xlmodels.native.tables import Tables

# A power of 1/e that is too small to hold is an error in LibreOffice, so far from a centre the base becomes 0.
_BUMPS = {
    "gauss": "(EXP(-1)*({squared}<600))^{squared}",
    "matern32": "1+{r},(EXP(-1)*({squared}<360000))^({r})",
    "matern52": "({r}+1.5)^2/3+0.25,(EXP(-1)*({squared}<360000))^({r})",
}


def fitted_term(
    features: Features, fitted: Fitted, title: str, coefficients: Tables | None = None
) -> Term:
    """A reference to the result of `fitted`. A single tree's equations go in `coefficients`, if given."""
    program = features.program
    if isinstance(fitted, Blend):
        parts = [
            times(weight, fitted_term(features, part, f"{title}, part {place}"))
            for place, (part, weight) in enumerate(
                zip(fitted.parts, fitted.weights, strict=True), 1
            )
        ]
    elif isinstance(fitted.form, Kernel):
        parts = _kernel(features, fitted.encoding, fitted.form)
    elif isinstance(fitted.form, Network):
        parts = [_network(features, fitted.encoding, fitted.form)]
    elif not fitted.form.trees[-1]:
        parts = _tree(features, fitted.encoding, fitted.form, coefficients or program.tables)
    elif fitted.form.votes is None:
        parts = _sum(features, fitted.encoding, fitted.form)
    else:
        parts = [_median(features, fitted.encoding, fitted.form, fitted.form.votes)]
    return program.step(title, inverse(fitted.link, program.joined(title, parts)))


def forward(link: Link, y: Term) -> Term:
    text = y.text
    if link.power != 1:
        text = (
            f"LN(MAX({text},1E-300))" if link.power == 0 else f"MAX({text},0)^{number(link.power)}"
        )
    return Term(text, link.forward(y.values))


def inverse(link: Link, z: Term) -> Term:
    text = z.text
    if link.power != 1:
        text = (
            f"EXP(MIN({text},700))"
            if link.power == 0
            else f"MAX({text},0)^{number(1 / link.power)}"
        )
    for function, limit in (("MAX", link.low), ("MIN", link.high)):
        text = f"{function}({text},{number(limit)})" if math.isfinite(limit) else text
    return Term(text, link.inverse(z.values))


def rule_term(features: Features, encoding: Encoding, rules: Rules) -> Term:
    """A reference to the number of the rule that applies, in a single tree."""
    numbers = np.arange(1.0, len(rules.values) + 1)
    return features.program.step(
        "Rule", Boxes(features, encoding.features, rules, [("Rule", numbers)]).total(0)
    )


def _tree(features: Features, encoding: Encoding, rules: Rules, tables: Tables) -> list[Term]:
    terms, rule = terms_of(encoding, rules.slopes), rule_term(features, encoding, rules)
    headers = ["Rule", "Intercept", *map(features.title, terms)]
    cells = tables.add(
        "Coefficients", headers, [range(1, len(rules.values) + 1), rules.values, *terms.values()]
    )
    box = rule.values.astype(int) - 1
    found = [
        Term(f"INDEX({cells[place]},{rule.text})", column[box])
        for place, column in enumerate([rules.values, *terms.values()], 1)
    ]
    return _line(features, found, list(terms))


def _sum(features: Features, encoding: Encoding, rules: Rules) -> list[Term]:
    terms = terms_of(encoding, rules.slopes)
    amounts = [
        ("Value", rules.values),
        *((f"× {features.title(term)}", column) for term, column in terms.items()),
    ]
    boxes = Boxes(features, encoding.features, rules, amounts)
    found = [
        features.program.step(header, boxes.total(place))
        for place, (header, _) in enumerate(amounts)
    ]
    return _line(features, found, list(terms))


def _line(
    features: Features, coefficients: Sequence[Term], encoded: Sequence[Feature]
) -> list[Term]:
    """The terms of an equation whose first coefficient is the intercept."""
    pairs = zip(coefficients[1:], map(features.term, encoded), strict=True)
    return [
        coefficients[0],
        *(Term(f"{slope.text}*{x.text}", slope.values * x.values) for slope, x in pairs),
    ]


def _median(features: Features, encoding: Encoding, rules: Rules, votes: Floats) -> Term:
    """A binary search for the last of the sorted values that has less than half of the votes at or below it."""
    values, ranks = np.unique(rules.values, return_inverse=True)
    boxes = Boxes(features, encoding.features, rules, [("Votes", votes[rules.trees])], ranks + 1)
    half, below = votes.sum() / 2, Term("0", np.zeros(len(features.raw), int))
    for stride in 2 ** np.arange((len(values) - 1).bit_length())[::-1]:
        tried = Term(f"{below.text}+{stride}", below.values + stride)
        cast = boxes.total(0, tried)
        text = f"IF({cast.text}<{number(half)},{tried.text},{below.text})"
        below = features.program.step(
            "Median search", Term(text, below.values + stride * (cast.values < half))
        )
    cells = features.program.tables.add("Values by rank", ["Value"], [values])
    return Term(f"INDEX({cells[0]},{below.text}+1)", values[below.values])


def _kernel(features: Features, encoding: Encoding, kernel: Kernel) -> list[Term]:
    x, slopes = encoding(features.raw), zip(encoding.features, kernel.trend, strict=True)
    bumps = (
        _bumps(features, encoding, kernel) if kernel.scales.any() and kernel.weights.any() else None
    )
    return [
        Term(number(kernel.intercept), np.full(len(x), kernel.intercept)),
        *(times(slope, features.term(feature)) for feature, slope in slopes if slope),
        Term(
            bumps or number(kernel.weights.sum()), kernel(x) - x @ kernel.trend - kernel.intercept
        ),
    ]


def _bumps(features: Features, encoding: Encoding, kernel: Kernel) -> str:
    """Squared distances are |c|² − 2 c·x + |x|², about the middle of the centres: five times as fast as differences."""
    program, used, weighed = (
        features.program,
        np.flatnonzero(kernel.scales),
        np.flatnonzero(kernel.weights),
    )
    # Merging equal centres also sorts them, so the table does not tell the order of the data.
    centres, merged = np.unique(kernel.centres[weighed][:, used], axis=0, return_inverse=True)
    middle, scales = centres.mean(axis=0), kernel.scales[used]
    centres, weights = (
        (centres - middle) * scales,
        np.bincount(merged.ravel(), kernel.weights[weighed]),
    )
    titles = [f"{features.title(encoding.features[place])}, scaled" for place in used]
    points = program.tables.add(
        "Centres", ["Weight", "Length²", *titles], [weights, (centres**2).sum(1), *centres.T]
    )

    terms = [features.term(encoding.features[place]) for place in used]
    terms = [
        Term(f"({term.text}-{number(origin)})*{number(scale)}", (term.values - origin) * scale)
        for term, origin, scale in zip(terms, middle, scales, strict=True)
    ]
    row = program.vector(titles, terms)
    length = program.step(
        "Length²", Term(f"SUMPRODUCT({row},{row})", sum(term.values**2 for term in terms))
    )
    # TRANSPOSE would need an array formula.
    headers = ["× −2", *(f"Entry {place + 1}" for place in range(len(used)))]
    turn = program.tables.add(
        "Row to column", headers, [[-2] * len(used), *np.eye(len(used), dtype=int)]
    )
    squared = f"(MMULT({points[2:]},MMULT({turn[1:]}*{row},{turn[0]}))+{points[1]}+{length.text})"
    distance = f"({squared}^2)^0.25"  # rounding can leave a square just below zero
    return f"SUMPRODUCT({points[0]},{_BUMPS[kernel.shape].format(squared=squared, r=distance)})"


def _network(features: Features, encoding: Encoding, network: Network) -> Term:
    """One nested product. ReLU is z times (z > 0)."""
    text = features.vector(encoding.features)
    for place, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True), 1):
        units = [f"Unit {unit}" for unit in range(1, len(biases) + 1)]
        matrix = features.program.tables.add(f"Layer {place} weights", units, weights.T)
        row = features.program.tables.add(f"Layer {place} biases", units, biases[:, None])
        text = f"MMULT({text},{matrix[:]})+{row[:]}"
        text = f"({text})*({text}>0)" if place < len(network.weights) else f"SUMPRODUCT({text})"
    return Term(text, network(encoding(features.raw)))
