import re

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import xlmodels
from tests.native.models import COLUMNS, made, model_of, on_thresholds, raw_rows, simulated
from xlmodels.errors import InputError
from xlmodels.model.features import Combination, Encoding, Indicator, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.link import Link

INF = np.inf


def by_hand(model, row):
    """What a checker gets from the printed rules alone: the number of the one that applies, and its result."""
    named = dict(zip(model.inputs, row, strict=True))
    levels = {column.name: column.levels for column in model.columns}

    def holds(text):
        name, options = text.split(" is ")
        if np.isnan(named[name]):
            return "blank" in options.split(" or ")
        return options == "not blank" or (
            bool(levels[name]) and levels[name][int(named[name])] in options.split(" or ")
        )

    def value(text):
        text, _, fills = text.partition(", with ")
        known = dict(named)
        for subject, fill, name in re.findall(r"(?:^|, )(.+?) = (\S+) if (\w+) is blank", fills):
            if np.isnan(named[name]) and subject == name:
                known[name] = value(fill)
            elif np.isnan(named[name]):
                text = text.replace(subject, fill)
        text = re.sub(r"\[(.+?)\]", lambda found: str(int(holds(found[1]))), text)
        text = text.translate(str.maketrans({"·": "*", "−": "-", "^": "**", "≤": "<="}))
        return eval(text, {"ln": np.log, "exp": np.exp}, known)

    def applies(text):
        text = text[1:-1] if text.startswith("(") else text
        if text == "always" or re.match(r"\w+ is ", text):
            return text == "always" or holds(text)
        return value(text.removesuffix(" or blank")) or (
            text.endswith(" or blank") and holds(f"{text.split()[0]} is blank")
        )

    found = [
        (at, leaf)
        for at, leaf in enumerate(model.printed_rules)
        if all(map(applies, leaf.condition.split(" and ")))
    ]
    ((place, leaf),) = found
    return place, value(leaf.equation.partition(" = ")[2])


def assert_reproduced(model, raw):
    raw = np.vstack([raw, on_thresholds(model, raw, most=4)])
    for feature in model.fitted.encoding.features:
        if (
            isinstance(feature, Number) and feature.log
        ):  # neighbouring floats share a logarithm: try what can be typed
            raw[:, feature.input] = [float(f"{value:.14g}") for value in raw[:, feature.input]]
    places, results = zip(*(by_hand(model, row) for row in raw), strict=True)
    assert list(places) == model.rules.rule_of(raw).tolist()
    np.testing.assert_allclose(results, model.fitted(raw), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", ["line", "tree", "steps", "constant"])
def test_printed_rules_give_the_predictions(name):
    columns = (
        *COLUMNS[:2],
        Input.category("kind", "ABCDEF", blank=True),
        Input.number("rho", np.array([100.0, 400])),
    )
    assert_reproduced(model_of(made()[name].fitted, columns=columns), raw_rows(20))


@pytest.mark.parametrize("learner", ["lasso", "m5p", "equation"])
def test_printed_rules_of_trained_models_give_the_predictions(learner):
    table = simulated()
    model = xlmodels.fit(table, target="y", model=learner, jobs=1)
    assert_reproduced(model, model.read(table[:12])[0])


def test_large_terms_that_cancel_get_more_digits():
    year = Input.number("year", np.array([1990.0, 2020.0]))
    fitted = Predictor(Encoding((Number(0),)), Rules.line(-2469135.1, np.array([1234.56789])))
    raw = np.array([[2000.0], [2000.001]])
    assert_reproduced(model_of(fitted, columns=(year,), background=raw), raw)


def power_law():
    columns = (
        Input.number("b", np.array([100.0, 300.0])),
        Input.category("end_type", ["bonded", "anchored & glued"]),
    )
    cut = np.log(150.0)
    rules = Rules(
        np.array([[-INF, -INF], [cut, -INF], [cut, 0.5]]),
        np.array([[cut, INF], [INF, 0.5], [INF, INF]]),
        np.log([0.52, 2.0, 3.0]),
        np.zeros(3, int),
        np.array([[0.9, 0.3], [-0.5, 0.0], [0.0, 0.0]]),
        counts=np.array([30, 20, 10]),
    )
    encoding = Encoding((Number(0, 200.0, 1.0, 400.0, log=True), Indicator(1, (1,))))
    return model_of(
        Predictor(encoding, rules, Link(0)), columns=columns, background=np.array([[120.0, 0.0]])
    )


def test_a_log_link_prints_as_a_power_law():
    table = power_law().equations()
    assert list(table)[:6] == ["Rule", "Condition", "Equation", "Rows", "LaTeX", "Intercept"]
    assert (
        table.Equation[0]
        == "y_1 & <M> = 0.52 · min(b, 400)^0.9 · exp(0.3 · [end_type is anchored & glued])"
    )
    assert table.Condition.tolist()[:2] == ["b ≤ 150", "b > 150 and end_type is bonded"]
    assert table.Rows.tolist() == [30, 20, 10] and table["ln(min(b, 400))"].tolist() == [
        0.9,
        -0.5,
        0.0,
    ]


def test_a_strict_bound_and_an_alternative_read_as_they_would_be_written():
    columns = (
        Input.number("MT", np.array([20.0, 800.0])),
        Input.number("x", np.array([1.0, 5.0, np.nan])),
    )
    lower, upper = (
        np.array([[-400, -INF], [-400, 3], [-INF, -INF]]),
        np.array([[INF, 3], [INF, INF], [-400, INF]]),
    )
    encoding = Encoding((Combination((Number(0),), (-1.0,)), Number(1, 2.0)))
    fitted = Predictor(encoding, Rules(lower, upper, np.ones(3), np.zeros(3, int)))
    found = model_of(fitted, columns=columns, background=np.array([[100.0, 2.0]])).printed_rules
    assert [leaf.condition for leaf in found] == [
        "MT < 400 and (x ≤ 3 or blank)",
        "MT < 400 and x > 3",
        "MT ≥ 400",
    ]


@pytest.mark.parametrize(
    ("name", "power", "wanted"),
    [
        ("a/d", 1, "ln(a/d)"),
        ("a/d", 0, "(a/d)^2"),
        ("c (kg/m³)", 1, "ln(c (kg/m³))"),
        ("c (kg/m³)", 0, "(c (kg/m³))^2"),
    ],
)
def test_a_name_is_bracketed_once(name, power, wanted):
    fitted = Predictor(
        Encoding((Number(0, 1.0, 1e-9, log=True),)), Rules.line(0.0, np.array([2.0])), Link(power)
    )
    model = model_of(
        fitted, columns=(Input.number(name, np.array([1.0, 5.0])),), background=np.array([[2.0]])
    )
    assert model.printed_rules[0].equation.endswith(f" · {wanted}")


def test_latex_escapes_names_and_can_be_typeset():
    latex = power_law().printed_rules[1].latex
    assert latex == r"\text{y\_1 \& <M>} = 2 \cdot \min\left(\text{b}, 400\right)^{-0.5}"
    assert MathTextParser("path").parse(f"${latex.partition(' = ')[2]}$").width > 0


def test_a_cut_is_the_last_input_on_its_side():
    feature = Number(0, 1.0, 0.5, 900.0, log=True, shift=0.25)
    thresholds = feature(np.random.default_rng(0).uniform(0.6, 800, (200, 1)))
    found = feature.cuts(thresholds)
    assert (feature(found[:, None]) <= thresholds).all()
    assert (feature(np.nextafter(found, INF)[:, None]) > thresholds).all()
    assert feature.cuts(np.array([-5.0, 9.0])).tolist() == [-INF, INF]


def test_other_models_say_that_they_have_no_equations():
    for name in ("lines", "matern", "it's Σ 1"):
        assert not made()[name].is_readable
        with pytest.raises(InputError, match="has no equations"):
            made()[name].equations()
