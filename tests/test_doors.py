"""One contract for every door: the same cells under the same headers give the same answer."""

import csv
import io
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import cache

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import xlmodels
from xlmodels import InputError
from xlmodels.addin.cells.functions import call
from xlmodels.addin.cells.library import Library
from xlmodels.cli.commands import app

NAN = float("nan")
HEADERS = ["b (mm)", "Age (days)", "RCA (%)", "Grade"]


def strength(b, age, rca, grade="A"):
    return 0.1 * b + age - 0.2 * rca + {"A": 0, "01": 10, "None": 20}[grade]


@cache
def model_bytes():
    """A linear model of simulated tests that follow `strength` exactly. Some ages are blank."""
    random = np.random.default_rng(0)
    columns = [
        random.integers(100, 400, 90),
        np.tile([7.0, 28, 56], 30),
        np.linspace(0, 100, 90),
        random.choice(["A", "01", "None"], 90),
    ]
    tests = pd.DataFrame(dict(zip(HEADERS, columns, strict=True)))
    tests["fc"] = [strength(*row) for row in tests.itertuples(index=False)]
    tests.loc[1::9, "Age (days)"] = NAN  # these were 28
    return xlmodels.fit(tests, "fc", inputs=HEADERS, model="linear", jobs=1).to_bytes()


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_xlsx(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def read_quietly(path):
    with warnings.catch_warnings(action="ignore"):
        return xlmodels.read_table(path)


def in_python(model_file, rows):
    model = xlmodels.load(model_file)
    return model.predict(rows), model.check(rows)


def on_the_command_line(model_file, source):
    out = source.with_name("scored.csv")
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        CliRunner().invoke(
            app,
            ["predict", str(model_file), str(source), "--out", str(out)],
            catch_exceptions=False,
        )
    scored = pd.read_csv(out, encoding="utf-8-sig", dtype=str).fillna({"Check": ""})
    return scored["Prediction"].str.replace(",", ".").astype(float), scored["Check"].tolist()


def in_cells(model_file, rows):
    predictions = call("XM_PREDICT", Library(), str(model_file), rows)
    checks = call("XM_CHECK", Library(), str(model_file), rows)
    if not isinstance(predictions[0][0], float):  # #VALUE!
        raise InputError(checks[0][0])
    return [row[0] for row in predictions], [row[0] for row in checks]


DOORS = {
    "DataFrame": lambda model, rows, _: in_python(model, pd.DataFrame(rows[1:], columns=rows[0])),
    "read_table": lambda model, rows, folder: in_python(
        model, read_quietly(write_xlsx(folder / "new.xlsx", rows))
    ),
    "command line, csv": lambda model, rows, folder: on_the_command_line(
        model, write_csv(folder / "new.csv", rows)
    ),
    "command line, xlsx": lambda model, rows, folder: on_the_command_line(
        model, write_xlsx(folder / "new.xlsx", rows)
    ),
    "cell functions": lambda model, rows, _: in_cells(model, rows),
}


@pytest.fixture
def model_file(tmp_path):
    (tmp_path / "fc.xlmodel").write_bytes(model_bytes())
    return tmp_path / "fc.xlmodel"


@pytest.fixture(params=DOORS)
def door(request, model_file, tmp_path):
    """Gives the predictions and the checks for rows of cells, of which the first has headers."""
    return lambda *rows: DOORS[request.param](model_file, list(rows), tmp_path)


@pytest.mark.parametrize(
    "headers",
    [
        HEADERS,
        ["b", "Age", "RCA", "Grade"],
        ["B (MM)", " age  (Days)", "rca(%)", "GRADE"],
        ["b [mm]", "Age (d)", "RCA, percent", "Grade"],
    ],
)
def test_a_column_is_found_however_its_header_is_spelt(door, headers):
    predictions, checks = door(headers, [200, 28, 50, "A"], [300, 7, 0, "None"])
    np.testing.assert_allclose(predictions, [38, 57])
    assert checks == ["", ""]


def test_columns_may_come_in_any_order_and_among_others(door):
    predictions, _ = door(
        ["Grade", "Note", "RCA", "h", "b", "Age"],
        ["A", "first", 50, 1, 200, 28],
        ["None", "#N/A", 0, 2, 300, 7],
    )
    np.testing.assert_allclose(predictions, [38, 57])


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        (["b (cm)", *HEADERS[1:]], r"'b \(cm\)' is in cm, but the model takes 'b \(mm\)' in mm"),
        (["width", *HEADERS[1:]], r"There is no column 'b \(mm\)'"),
        (["b", "Age", "b", "Grade"], "could be"),
    ],
)
def test_a_column_that_does_not_fit_stops_all_rows(door, headers, message):
    with pytest.raises(InputError, match=message):
        door(headers, [200, 28, 50, "A"], [300, 7, 0, "A"])


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        (["200", 28, 50, "A"], (200, 28, 50)),
        (["200,5", 28, 50, "A"], (200.5, 28, 50)),
        (["200 mm", "31 days", 50, "A"], (200, 31, 50)),
        ([200, "-", 50, "A"], (200, 28, 50)),
        ([200, None, 50, "A"], (200, 28, 50)),
        ([200, 28, "50%", "A"], (200, 28, 50)),
        ([200, 28, 50, " a "], (200, 28, 50)),
        ([200, 28, 50, 1], (200, 28, 50, "01")),
        ([200, 28, 50, "none"], (200, 28, 50, "None")),
    ],
)
def test_a_cell_means_what_it_would_in_training(door, row, meant):
    predictions, checks = door(HEADERS, [300, 7, 0, "A"], row, [300, 56, 0, "A"])
    np.testing.assert_allclose(predictions, [37, strength(*meant), 86])
    assert checks == ["", "", ""]


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ([200, ">28", 50, "A"], "Age"),
        ([200, "4 weeks", 50, "A"], "Age"),
        ([200, "#DIV/0!", 50, "A"], "Age"),
        (["-", 28, 50, "A"], "b (mm) is blank"),
        ([0.2, 28, 50, "A"], "b (mm) is 0.2, far outside"),
        ([200, 28, 50, "B"], "Grade is 'B'"),
        ([200, 28, 50, "#N/A"], "Grade"),
    ],
)
def test_a_row_that_cannot_be_used_gets_a_reason_and_no_number(door, row, named):
    predictions, checks = door(HEADERS, [300, 7, 0, "A"], row, [300, 56, 0, "A"])
    np.testing.assert_allclose(predictions, [37, NAN, 86])
    assert checks[0] == checks[2] == "" and checks[1].startswith(named)


def test_a_number_beside_percentages_is_refused_if_it_could_be_a_fraction(door):
    rows = [[200, 28, share, "A"] for share in ("50%", "100%", 0.4, 0)]
    predictions, checks = door(HEADERS, *rows)
    np.testing.assert_allclose(predictions, [38, 28, NAN, 48])
    assert "0.4 (ambiguous)" in checks[2]


def simulated_model(path, name, values, effects):
    """Saves a model of y = b + the effect of one more input, whose `values` are repeated."""
    tests = pd.DataFrame({"b": np.arange(60.0), name: np.resize(np.array(values, object), 60)})
    tests["y"] = tests.b + np.resize(effects, 60)
    categories = name if isinstance(values[-1], str) else None
    with warnings.catch_warnings(action="ignore"):  # so exact an input looks like a leak
        model = xlmodels.fit(tests, "y", ["b", name], model="linear", categories=categories, jobs=1)
    model.save(path)


@pytest.mark.parametrize(
    ("name", "tested", "typed", "meant"),
    [
        ("Vf (%)", [0, 0.5, 1, 1.5], "1%", NAN),
        ("Vf (%)", [0, 0.5, 1, 1.5], "5%", NAN),
        ("Vf (%)", [0.5, 1, 1.2, 1.5], "1%", 1),
        ("Vf (%)", [0, 1, 2, 3], "1%", 1),
        ("RCA (%)", [0, 0.3, 0.6, 1], "50%", 0.5),
        ("rho", [0, 0.01, 0.02, 0.03], "1%", 0.01),
        ("d (mm)", [100, 200, 300, 400], "200%", NAN),
    ],
)
def test_a_percentage_is_read_on_the_tested_scale_or_refused(
    door, model_file, name, tested, typed, meant
):
    simulated_model(model_file, name, tested, tested)
    predictions, checks = door(["b", name], [10, typed], [20, typed])
    np.testing.assert_allclose(predictions, [10 + meant, 20 + meant])
    assert (typed in checks[0]) == np.isnan(meant)


@pytest.mark.parametrize("level", ["None", "-"])
def test_a_level_that_would_be_a_blank_among_numbers_is_that_level(door, model_file, level):
    simulated_model(model_file, "kind", [None, level, "1", "x"], [100, 200, 300, 400])
    predictions, _ = door(["b", "kind"], [10, level], [20, "1"])
    np.testing.assert_allclose(predictions, [210, 320])


def test_levels_that_are_one_number_are_never_taken_for_each_other(door, model_file):
    simulated_model(model_file, "clause", ["1.1", "1.10", "x"], [100, 200, 300])
    predictions, _ = door(["b", "clause"], [10, "1.1"], [20, "1.10"])
    assert np.isnan(predictions).all() or np.allclose(predictions, [110, 220])


def test_a_thousands_mark_is_settled_by_the_other_columns_or_else_refused(door):
    def first(other):
        return door([*HEADERS, "Other"], ["1,000", 28, 50, "A", other], ["1,050", 7, 0, "A", other])

    assert np.isnan(first("x")[0]).all()
    assert "b (mm) is 1000, far outside" in first("2.5 m")[1][0]


@pytest.mark.parametrize("blank", ["n.d.", "N/D"])
def test_a_blank_that_is_spelt_like_a_unit_is_no_row_of_units(door, blank):
    headers = ["b", "Age", "RCA", "Grade"]
    predictions, _ = door(headers, [200, blank, 50, "A"], [300, 7, 0, "A"], [300, 56, 0, "A"])
    np.testing.assert_allclose(predictions, [38, 37, 86])


def test_a_unit_in_a_row_of_its_own_counts(door):
    with pytest.raises(InputError, match="is in cm"):
        door(["b", "Age", "RCA", "Grade"], ["cm", "days", "%", None], *[[150, 28, 50, "A"]] * 3)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{7 + row} days" for row in range(40)],
        [*range(7, 46), "-"],
        [*map(str, range(7, 46)), "n/a"],
        [f"{7 + row},5" for row in range(40)],
        [f"{1 + 6 * row}%" for row in range(40)],
    ],
)
@pytest.mark.parametrize("from_file", [False, True])
def test_the_table_that_trained_a_model_is_read_as_it_was_then(cells, from_file, tmp_path):
    other = np.random.default_rng(0).random(40)
    table = pd.DataFrame({"x": cells, "z": other, "y": np.arange(40) + 9 * other})
    if from_file:
        table.to_csv(tmp_path / "tests.csv", index=False)
        table = xlmodels.read_table(tmp_path / "tests.csv")
    model = xlmodels.fit(table, "y", inputs=["x", "z"], model="linear", jobs=1)
    np.testing.assert_allclose(model.predict(table), table.y, atol=1e-6)
    np.testing.assert_allclose(model.predict(table[:1]), table.y[:1], atol=1e-6)


@pytest.mark.filterwarnings("ignore:Possible leak")
def test_an_input_is_named_without_its_unit_wherever_one_is_named(model_file):
    row = [[None, 28, 50, "A"]]
    assert call("XM_SOLVE", Library(), str(model_file), row, "b", 38) == [[pytest.approx(200)]]

    b = np.linspace(100, 400, 40)
    falling = pd.DataFrame({"b (mm)": b, "z": b % 7, "y": 500 - b})
    model = xlmodels.fit(falling, "y", ["b", "z"], model="linear", increasing="b", jobs=1)
    narrow, wide = model.predict([[100, 3], [400, 3]])
    assert wide >= narrow


def test_an_input_is_never_found_by_a_letter_or_by_its_twin(tmp_path):
    def predicted(inputs, headers):
        x = np.random.default_rng(0).random((20, 2))
        tests = pd.DataFrame(x, columns=inputs).assign(y=x @ [10, 1])
        xlmodels.fit(tests, "y", inputs, model="linear", jobs=1).save(tmp_path / "m.xlmodel")
        source = write_csv(tmp_path / "new.csv", [headers, [0.5, 0.25], [0.5, 0.75]])
        return on_the_command_line(tmp_path / "m.xlmodel", source)[0][0]

    with pytest.raises(InputError, match="no column 'B'"):
        predicted(["d", "B"], ["d", "x"])
    with pytest.raises(InputError, match="a column of their own"):
        predicted(["D", "d"], ["d", "x"])
    assert predicted(["d", "D"], ["D", "d (mm)"]) == pytest.approx(3)
