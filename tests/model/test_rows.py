"""A slip of the hand must not give a plausible number."""

import numpy as np
import pandas as pd
import pytest

import xlmodels
from xlmodels import InputError
from xlmodels.model.inputs import Input


@pytest.fixture(scope="module")
def model():
    """Simulated beams. d follows h closely, and cover is sometimes blank."""
    random = np.random.default_rng(1)
    h = random.uniform(200, 1200, 200).round()
    table = pd.DataFrame(
        {
            "h": h,
            "d": h - random.uniform(30, 60, 200).round(),
            "cover": np.where(random.random(200) < 0.1, np.nan, random.uniform(20, 50, 200)),
            "grade": random.choice(["1", "None", "High Bond"], 200),
        }
    )
    table["M"] = 0.3 * table.d + 20 * (table.grade == "1") + random.normal(0, 5, 200)
    return xlmodels.fit(table, "M", inputs=["h", "d", "cover", "grade"], model="linear", jobs=1)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ([0.5, 0.45, 30, "None"], "h is 0.5, far outside the tested range"),
        ([50, 45, 30, "None"], "h is 50, far outside"),
        ([500_000, 450, 30, "None"], "far outside"),
        ([None, 450, 30, "None"], "h is blank"),
        (["", 450, 30, "None"], "h is blank"),
        (["tall", 450, 30, "None"], "text, not a number"),
        ([True, 450, 30, "None"], "not a number"),
        ([np.inf, 450, 30, "None"], "not a number"),
        ([500, 450, "#DIV/0!", "None"], "cover is '#DIV/0!'"),
        ([500, 450, 30, "smooth"], "grade is 'smooth', not one of"),
        ([500, 450, 30, None], "grade is blank"),
        ([None, None, None, None], "the row is empty"),
    ],
)
def test_a_slip_gives_no_number_and_a_reason(model, row, reason):
    lists = [[500, 450, 30, "None"], row]
    for rows in (lists, pd.DataFrame(lists, columns=model.inputs, dtype=object)):
        assert np.isnan(model.predict(rows)).tolist() == [False, True]
        assert np.isnan(model.interval(rows)).tolist() == [[False, False], [True, True]]
        assert np.isnan(model.lower_bound(rows)[1])
        assert model.explain(rows).iloc[1].isna().all()
        assert model.check(rows)[0] == ""
        assert reason in model.check(rows)[1]
        assert np.isfinite(model.predict(rows, strict=False)).all()
        assert np.isfinite(model.interval(rows, strict=False)).all()


def test_a_bare_row_takes_no_text_for_a_number(model):
    row = ["500", 450, 30, "None"]
    assert np.isnan(model.predict(row)).all()
    assert model.check(row) == ["h is '500', which is text, not a number"]


def test_a_row_a_little_outside_gives_a_number_and_a_reason(model):
    row = [[1250, 1200, 30, "None"]]
    assert model.predict(row)[0] == pytest.approx(360, abs=5)
    assert model.check(row)[0].startswith("h is 1250, outside the tested range")


def test_a_blank_is_taken_where_training_had_some_and_is_not_zero(model):
    rows = [[500, 450, cover, "None"] for cover in (None, " ", 35)]
    blank, empty_text, usual = model.predict(rows)
    assert blank == empty_text == pytest.approx(usual, abs=3)


def test_categories_match_whatever_their_spelling(model):
    ones = model.predict([[500, 450, 30, grade] for grade in ("1", 1, 1.0)])
    bonded = model.predict([[500, 450, 30, grade] for grade in ("High Bond", " high  BOND ")])
    assert len(set(ones)) == len(set(bonded)) == 1
    assert ones[0] - bonded[0] == pytest.approx(20, abs=3)


def test_an_untested_combination_is_noticed_and_names_the_nearest_rows(model):
    row = [[1100, 250, 30, "None"]]
    assert np.isfinite(model.predict(row)).all()
    nearest = model.nearest(row)[0][0]
    assert f"far from all tested ones (nearest rows: {nearest}," in model.check(row)[0]


def test_a_frame_is_matched_by_name_and_left_unchanged(model):
    frame = pd.DataFrame(
        {"note": "x", "GRADE ": "None", "cover": [30.0, 1e9], "d": 450.0, "h": 500.0}
    )
    before = frame.copy()
    [in_order] = model.predict([500, 450, 30, "None"])
    assert model.predict(frame)[0] == pytest.approx(in_order, rel=1e-12)
    pd.testing.assert_frame_equal(frame, before)


def test_no_rows_give_no_results(model):
    assert model.predict([]).shape == (0,)
    assert model.interval(pd.DataFrame(columns=model.inputs)).shape == (0, 2)
    assert model.check([]) == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[500, 450]], "needs 4 values, not 2"),
        (pd.DataFrame({"h": [1], "d": 1, "covers": 1, "grade": 1}), "Did you mean 'covers'"),
        (pd.DataFrame([[1, 1, 1, 1, 1]], columns=["h", "h", "d", "cover", "grade"]), "could be"),
        ("beams.csv", "DataFrame"),
    ],
)
def test_rows_of_the_wrong_shape_are_refused(model, rows, message):
    with pytest.raises(InputError, match=message):
        model.predict(rows)


@pytest.mark.parametrize("level", [95, 0.0, 1.0, "0.95", float("nan")])
def test_a_level_is_a_fraction(model, level):
    with pytest.raises(InputError, match="between 0 and 1"):
        model.interval([[500, 450, 30, "None"]], level)


@pytest.mark.parametrize(
    ("tested", "accepted", "refused"),
    [
        (np.geomspace(100, 2000, 50), [80, 2500], [0, 0.3, 30, 5000]),
        (np.geomspace(5, 9000, 50), [2, 10_000], [0.001, -1]),
        (np.linspace(0.01, 0.99, 50), [0, -0.02, 1.2], [-1, 5]),
        (np.linspace(230, 4900, 50), [150], [3.5, -1]),
        (np.linspace(-200, 360, 50).clip(0), [0], [-1]),
        (np.linspace(200, 210, 50), [190, 225], [0.2, 200_000]),
        (np.linspace(-5, 5, 50), [-7, 7], [-50, 50]),
    ],
)
def test_limits_tell_a_small_step_from_a_unit_slip(tested, accepted, refused):
    limits = Input.number("x", tested)
    assert all(limits.least <= value <= limits.most for value in accepted)
    assert not any(limits.least <= value <= limits.most for value in refused)


def test_a_cell_that_could_not_be_read_is_not_taken_for_a_blank(model, tmp_path):
    path = tmp_path / "rows.csv"
    lines = ["h,d,cover,grade", "500,450,30,None", "500,450,,None", "500,450,#REF!,None"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    with pytest.warns(UserWarning, match="C4"):
        table = xlmodels.read_table(path)
    for rows in (table, table.to_numpy().tolist()):
        assert np.isnan(model.predict(rows)).tolist() == [False, False, True]
        assert model.check(rows)[2] == "cover could not be read from its file"


def test_the_frame_that_trained_a_model_can_be_predicted(base):
    table = base.assign(a=base.a.astype(str), c=pd.Categorical((base.c * 3).round()))
    model = xlmodels.fit(table, "y", model="linear", jobs=1)
    assert [column.levels for column in model.columns] == [(), (), ("0", "1", "2", "3")]
    assert (model.predict(table) == model.predict(table.assign(a=base.a))).all()
    assert model.check(table.head(1).assign(a="1.1"))[0].startswith("a is 1.1, outside")
