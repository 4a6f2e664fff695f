import numpy as np
import pandas as pd
import pytest

from tests.data.sheets import text_file, workbook
from xlmodels.data.table import Table, read, read_table

NAN = np.nan


def table_of(cells, name="x"):
    return Table.from_frame(pd.DataFrame({name: pd.Series(cells, dtype=object)}))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1, "-", "NA", "n/a", "—", " ", "NaN", "None", "n.d."], [1, *[NAN] * 8]),
        (["1.5", " 2 ", "'3", "+4", "−5", "1e3", "１２"], [1.5, 2, 3, 4, -5, 1000, 12]),
        (["10%", "1.25 %", 0.3], [0.1, 0.0125, 0.3]),
        (["10%", 12, 15], [10, 12, 15]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1 234", "2\u00a0000", "3'000"], [1234, 2000, 3000]),
        (["0,5", "1,234"], [0.5, 1.234]),
        ([950, 870, "1,234"], [950, 870, 1234]),
        ([1.1, 1.4, "1,234"], [1.1, 1.4, 1.234]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["7 days", "1 day", "28days"], [7, 1, 28]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    table = table_of(cells)
    np.testing.assert_array_equal(table.frame.x, expected)
    assert not table.problems


@pytest.mark.parametrize(
    "cell", ["30-40", ">50", "about 3", "#DIV/0!", "12.5¹", "(12)", "4 ksi", "1.2.3", "inf", True]
)
def test_an_unreadable_cell_is_named_and_never_a_number(tmp_path, cell):
    path = workbook(tmp_path / "t.xlsx", [["a", "fc (MPa)"], [1, 20], [2, cell], [3, 0]])
    with pytest.warns(UserWarning, match=r"'fc \(MPa\)' cannot be read in B3"):
        np.testing.assert_array_equal(read_table(path)["fc (MPa)"], [20, NAN, 0])


def test_an_ambiguous_number_is_not_guessed(tmp_path):
    table = read(text_file(tmp_path / "t.csv", [["a", "b"], [1, "1,234"], [2, "2,500"]], ";"))
    assert table.frame.b.isna().all()
    assert "B2 (1,234)" in table.problems[0] and "thousands or decimals" in table.problems[0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "N/A", "Steel", "-"], ["None", "N/A", "Steel", "-"]),
        (["Glass  fibre", "glass fibre ", "glass fibre", "GLASS FIBRE"], ["glass fibre"] * 4),
        ([1, 2.0, "A", "B", "A"], ["1", "2", "A", "B", "A"]),
        (["2D", "3D"], ["2D", "3D"]),
        (["5-10", "10-20"], ["5-10", "10-20"]),
    ],
)
def test_categories(cells, expected):
    labels = table_of(cells).frame.x.tolist()
    assert [text.lower() for text in labels] == [text.lower() for text in expected]
    assert len(set(labels)) == len(set(expected))


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("fc [MPa]", "MPa"),
        ("b, mm", "mm"),
        ("Strength_MPa", "MPa"),
        ("a_d", ""),
        ("M/Vd", ""),
        ("su(mob)", ""),
        ("V_min", ""),
    ],
)
def test_units_in_headers(name, unit):
    assert table_of([1.0], name).units.get(name, "") == unit


def test_any_kind_of_frame():
    columns = {
        0: pd.array([1, None], "Int64"),
        "c": pd.Categorical(["a", None]),
        "t": [True, False],
        "i": [np.inf, 1],
        "s": pd.array(["2", None], "string"),
    }
    typed = Table.from_frame(pd.DataFrame(columns, index=["p", "q"]))
    filled = typed.frame.fillna({"0": 0, "c": "", "i": 0, "s": 0})
    assert filled.to_numpy().tolist() == [[1, "a", "TRUE", 0, 2], [0, "", "FALSE", 1, 0]]
    assert typed.problems == ["'i' cannot be read in row 0 (inf)."]
