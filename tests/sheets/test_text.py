import pytest

from xlmodels.sheets import text


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.0012345, "0.00123"),
        (1.2345, "1.23"),
        (123.46, "123.5"),
        (143895.2, "143,895"),
        (1.2345e-7, "1.23E-07"),
    ],
)
def test_a_number_is_shown_to_a_sensible_number_of_digits(value, shown):
    assert text.shown(value, text.digits(value)) == shown


@pytest.mark.parametrize(
    ("name", "unit", "shown"),
    [
        ("V", "kN", "V (kN)"),
        ("V", "", "V"),
        ("V [kN]", "kN", "V [kN]"),
        ("fc(MPa, cube)", "MPa", "fc(MPa, cube)"),
        ("beam", "m", "beam (m)"),
    ],
)
def test_a_unit_is_given_once(name, unit, shown):
    assert text.with_unit(name, unit) == shown


def test_names_that_differ_only_in_the_middle_stay_apart_when_shortened():
    names = [
        f"Reinforcement ratio of layer {layer} measured at the critical section"
        for layer in range(12)
    ]
    short = text.shorten_all([*names, "b"], 24)
    assert len(set(short.values())) == 13
    assert max(map(len, short.values())) == 24
    assert short["b"] == "b"


@pytest.mark.parametrize(
    "lines",
    [
        ["V = 3", "− 0.5 · f c", "+ 2e-05 · ln(d + 4)"],
        ["V = 0.2", "· (b + 1)^−0.5", "· d^1.2", "· exp(0.1 · a)"],
    ],
)
def test_an_equation_breaks_only_before_a_term(lines):
    equation = " ".join(lines)
    term_by_term = "\n".join(lines).replace("\n·", "\n×")
    assert text.wrap_equation(equation, fits=lambda line: False) == term_by_term
    assert text.wrap_equation(equation, fits=lambda line: True) == equation


def test_wrapped_lines_count_breaks_long_words_and_wide_letters():
    assert text.lines("a\nb", size=10, room=500) == 2
    # A digit of Calibri at 10 points is 7 pixels wide, and a Chinese character twice that.
    assert text.lines("0" * 100, size=10, room=100) >= 7
    assert text.lines("梁" * 100, size=10, room=100) >= 14
