import io
import re
from dataclasses import replace
from decimal import Decimal
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from openpyxl.formula.translate import Translator

import xlmodels
from tests.native.engines import Cached, IronCalc, numbers
from tests.native.limits import assert_within_limits
from tests.native.models import COLUMNS, cells, made, model_of, raw_rows, simulated, trees
from xlmodels.expression.worksheet import Error
from xlmodels.model.features import Encoding, Indicator, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Conformal
from xlmodels.sheets.calculator.calculator import add_calculator, export
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.naming import defined_name

MADE = made()
ROW = [0.5, 1.0, "Ab", 200]


def edited(content, edit):
    book, out = load_workbook(io.BytesIO(content)), io.BytesIO()
    edit(book)
    book.save(out)
    return out.getvalue()


def parts(content):
    with ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


def test_a_whole_row_fills_down_and_part_of_one_gives_no_number(tmp_path):
    def fill(book):
        sheet = book["m Calculator"]
        for row, last in ((38, sheet.max_column), (39, 10)):
            for cell in sheet[37][:last]:
                moved = cell.value and Translator(cell.value, cell.coordinate).translate_formula(
                    row_delta=row - 37
                )
                sheet.cell(
                    row, cell.column, ROW[cell.column - 1] if cell.column <= len(ROW) else moved
                )

    table = IronCalc(edited(export(MADE["tree"], "m"), fill), tmp_path).table("m Calculator")
    assert table.Prediction[30] == pytest.approx(MADE["tree"].predict(ROW)[0], rel=1e-9)
    assert table.Prediction[29] == table.Check[29] == ""
    assert table.Prediction[31] == "#N/A" and table.Check[31].startswith("Fill the whole row")


def test_the_curves_follow_the_base_case(tmp_path):
    def change(book):
        for column, value in enumerate([0.3, 0, "1.5", 150], 1):
            book["m What-if"].cell(8, column).value = value
        del book["m What-if"]["B8"]

    model, content = MADE["matern"], export(MADE["matern"], "m")
    table = IronCalc(edited(content, change), tmp_path).table("m Curves")
    assert (table.D == 0.3).sum() > len(table) / 2 and (table.d == "").any()
    np.testing.assert_allclose(
        numbers(table.Upper), model.interval(table[model.inputs])[:, 1], rtol=1e-9, equal_nan=False
    )
    charts = [xml for name, xml in parts(content).items() if "charts/chart" in name]
    assert len(charts) == 4 and all(xml.count("'m Curves'!") == 6 for xml in charts)


def test_a_lambda_refuses_a_range_of_rows(tmp_path):
    draft = Draft()
    add_calculator(draft, "yield", MADE["line"], rows=[ROW, ROW])
    arguments = ",".join(f"'yield Calculator'!{column}8:{column}9" for column in "ABCD")
    draft.add_sheet("Calls").put(1, 1, None, formula=f"yield_({arguments})", array="A1")
    assert IronCalc(draft.to_bytes(), tmp_path).rows("Calls") == [["#VALUE!"]]
    assert draft.book.defined_names["yield_"].comment.startswith(
        "Predicts y_1 & <M> (kN·m). One value each for: D (mm)"
    )


@pytest.mark.parametrize(
    ("band", "why"), [(None, "no error band"), (Conformal(np.ones(9)), "needs 19 rows")]
)
def test_missing_bounds_show_an_error_and_the_reason(band, why, tmp_path):
    content = export(replace(MADE["line"], band=band), "m", [ROW])
    for engine in (Cached(content), IronCalc(content, tmp_path)):
        first = engine.table("m Calculator").iloc[0]
        assert first.Lower == first.Upper == first.Characteristic == "#N/A" and isinstance(
            first.Prediction, float
        )
        assert why in engine.rows("m Calculator")[2][0]


def test_rows_may_be_a_table_with_bad_cells_or_none_at_all():
    bad = [
        [*ROW[:3], cell] for cell in (200, pd.NA, pd.Timestamp("2026-01-01"), "=1+1", Decimal(150))
    ]
    rows = pd.DataFrame(bad, columns=MADE["line"].inputs).iloc[:, ::-1]
    table = Cached(export(MADE["line"], "m", rows)).table("m Calculator")
    np.testing.assert_allclose(numbers(table.Prediction[:5]), MADE["line"].predict(rows))
    assert table.iloc[3, 3] == "=1+1"
    assert (
        Cached(export(MADE["line"], "m", rows[:0])).table("m Calculator").Prediction == ""
    ).all()


def test_input_cells_have_units_ranges_and_drop_downs():
    book = load_workbook(io.BytesIO(export(MADE["line"], "m")))
    sheet = book["m Calculator"]
    assert [sheet[address].value for address in ("A5", "A6", "A7")] == ["0.1 to 0.9", "mm", "D"]
    (listed,) = [check for check in sheet.data_validations.dataValidation if check.type == "list"]
    levels = book["m Parameters"][listed.formula1.partition("!")[2]]
    assert "C8" in listed.sqref and [cell.value for (cell,) in levels] == [
        "A*",
        "Ab",
        'say "?"',
        1.5,
        "=1+1",
        True,
    ]
    assert levels[4][0].data_type == "s"
    assert [sheet.column_dimensions[letter].number_format for letter in "BC"] == ["General", "@"]


def test_the_formula_reads_the_table_of_coefficients(tmp_path):
    def add_one(book):
        sheet = book["m Rules"]
        (header,) = [cell for cell in sheet["B"] if cell.value == "Intercept"]
        header.offset(1).value += 1

    content = export(MADE["line"], "m", [ROW])
    found = IronCalc(edited(content, add_one), tmp_path).table("m Calculator").Prediction[0]
    assert found == pytest.approx(MADE["line"].predict(ROW)[0] + 1)
    printed, (table,) = (
        {cell for row in Cached(content).rows("m Rules") for cell in row},
        MADE["line"].equations().itertuples(),
    )
    assert {table.Equation, table.LaTeX} <= printed


@pytest.mark.parametrize(
    ("learner", "holds"), [("gp", True), ("lightgbm", False), ("equation", False)]
)
def test_an_export_holds_only_what_its_formulas_need(learner, holds):
    table = simulated(60).assign(
        source=[f"Secret {at % 6}" for at in range(60)], unused_column=123456.0
    )
    model = xlmodels.fit(
        table, target="y", inputs=["a", "b", "kind"], group="source", model=learner, jobs=1
    )
    content = export(
        replace(model, provenance={"source": "Secret.xlsx"}, band=replace(model.band, spread=None)),
        "m",
    )
    everything = "".join(parts(content).values())
    assert not re.search(
        '(?i)secret|unused_column|hidden="1"[^>]*r:id|state="(very)?hidden', everything
    )
    assert not any(f"<v>{y!r}</v>" in everything for y in table.y.tolist())
    assert ("holds training inputs" in everything) == holds
    assert (Cached(content).table("m Calculator").Prediction != "").sum() == 1


def test_an_export_says_when_its_interval_holds_training_inputs():
    band = Conformal(np.ones(40), spread=MADE["matern"].fitted)
    assert (
        "holds training inputs"
        in Cached(export(replace(MADE["line"], band=band), "m")).rows("m Calculator")[1][0]
    )


def wide(width, count, leaves, slopes=False):
    random = np.random.default_rng(0)
    raw = random.random((400, width)).round(3)
    columns = tuple(
        Input.number(f"a rather long name of input {at}", raw[:, at]) for at in range(width)
    )
    fitted = Predictor(
        Encoding(tuple(map(Number, range(width)))), trees(raw, count, leaves, random, slopes)
    )
    return model_of(fitted, columns=columns, background=raw), raw[:6]


def deep():
    """A chain of 70 splits, each on another of 150 levels."""
    lower, upper = np.full((71, 150), -np.inf), np.full((71, 150), np.inf)
    for box in range(71):
        upper[box, :box], lower[box, box : min(box + 1, 70)] = 0.5, 0.5
    encoding = Encoding(tuple(Indicator(0, (code,)) for code in range(150)))
    rules = Rules(
        lower, upper, np.arange(71.0), np.zeros(71, int), np.random.default_rng(0).random((71, 150))
    )
    raw = np.array([[0.0], [55], [69], [70], [149]])
    columns = (Input.category("kind", [f"level {code}" for code in range(150)]),)
    return model_of(Predictor(encoding, rules), columns=columns, background=raw), raw


LARGE = {
    "500 trees": lambda: wide(8, 500, 8),
    "60 leaves of 15 terms": lambda: wide(15, 1, 60, slopes=True),
    "70 deep": deep,
    "80 inputs": lambda: wide(80, 40, 12),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_models_are_exact_and_within_limits(name, tmp_path):
    model, raw = LARGE[name]()
    draft, rows = Draft(), cells(model.columns, raw)
    add_calculator(draft, "eighteen_letters_x", model, rows=rows)
    del draft.book["eighteen_letters_x What-if"], draft.book["eighteen_letters_x Curves"]
    arguments = ",".join(f'"{cell}"' if isinstance(cell, str) else repr(cell) for cell in rows[1])
    draft.add_sheet("Calls").put(1, 1, None, formula=f"eighteen_letters_x({arguments})")
    engine = IronCalc(draft.to_bytes(), tmp_path)
    found = numbers(engine.table("eighteen_letters_x Calculator").Prediction[: len(rows)])
    np.testing.assert_allclose(found, model.predict(rows), rtol=1e-9, equal_nan=False)
    assert engine.rows("Calls")[0][0] == pytest.approx(found[1], rel=1e-12)
    del draft.book["Calls"]
    assert_within_limits(draft.to_bytes())


def test_a_model_too_wide_for_a_lambda_still_has_its_calculator(monkeypatch):
    monkeypatch.setattr("xlmodels.native.lambdas.MOST_PARAMETERS", len(COLUMNS))
    cached = Cached(export(MADE["line"], "m", cells(COLUMNS, raw_rows(1))))
    assert not cached.book.defined_names and "too many inputs" in cached.rows("m Calculator")[3][0]
    assert cached.table("m Calculator").Prediction[0] == pytest.approx(
        MADE["line"].fitted(raw_rows(1))[0]
    )


@pytest.mark.parametrize(
    ("name", "suffix", "wanted"),
    [
        ("beam", "", "beam"), ("deep beam", "lower", "deep_beam_lower"), ("fc1", "", "fc1_"),
        ("fc1", "rows", "fc1_rows"), ("R", "", "R_"), ("r2c3", "", "_r2c3"), ("C30", "lower", "_C30_lower"),
        ("rc", "", "rc_"), ("Result", "", "Result_"), ("28 day", "", "_28_day"),
        ("slope", "", "slope_"), ("true", "", "true_"), ("f'c σ²", "", "f_c_σ_"),
    ],
)  # fmt: skip
def test_defined_names_are_valid(name, suffix, wanted):
    assert defined_name(name, suffix) == wanted


def test_a_draft_keeps_every_digit_and_keeps_text_as_text():
    draft, values = Draft(), [0.1 + 0.2, "=1+1", "#N/A", Error("#N/A"), " <a> & b ", True]
    draft.book.create_sheet("Plain")["A1"] = np.float64(0.1) + 0.2
    grid = draft.add_sheet("Fast")
    for column, value in enumerate(values, 1):
        grid.put(1, column, value)
    for _ in range(2):
        book = load_workbook(io.BytesIO(draft.to_bytes()))
        assert book["Plain"]["A1"].value == draft.book["Plain"]["A1"].value == 0.1 + 0.2
        assert [(cell.value, cell.data_type) for cell in book["Fast"][1]] == list(
            zip(values, "nssesb", strict=True)
        )
