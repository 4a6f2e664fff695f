from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.sheets import HEADER, beams, text_file, workbook
from xlmodels.data.selection.audit import inspect
from xlmodels.data.selection.select import select
from xlmodels.data.table import read
from xlmodels.errors import InputError

ROWS = beams()
NUMBERS = np.array([row[1:] for row in ROWS])
UNITS = [None, "mm", "mm", "MPa", "kN"]
SOURCES = [
    [at + 1, f"Author {at} and others, A paper on beams, Journal of Tests, 19{50 + at}"]
    for at in range(45)
]


def beside(left, right, gap=1):
    width = max(map(len, left)) + gap
    pairs = zip_longest(left, right, fillvalue=[])
    return [[*one, *[None] * (width - len(one)), *other] for one, other in pairs]


def mean_of(rows, label="Mean"):
    return [label, *np.mean([row[1:] for row in rows], axis=0).round(1).tolist()]


LAYOUTS = {
    "title and notes": [["Shear tests"], ["Compiled in 2020, from many papers"], [], HEADER, *ROWS],
    "facts above": [["Project", "Bridge"], ["Year", 2020], ["Tests", 24], HEADER, *ROWS],
    "wide facts above": [["By:", "Lee", "Checked:", "Kim", "Rev. B"], HEADER, *ROWS],
    "wide facts apart": [["By", "Lee", "Checked", "Kim", "Rev. B"], [], HEADER, *ROWS],
    "dated title": [["Shear tests", None, None, "Year", 2020], [], HEADER, *ROWS],
    "group headings": [[None, "Geometry", None, "Concrete", "Result"], HEADER, *ROWS],
    "names that reach down": [
        ["Specimen", "Geometry", None, "fc", "V"],
        [None, "b", "d"],
        UNITS,
        *ROWS,
    ],
    "descriptions over symbols": [
        ["Name", "Width", "Depth", "Strength", "Shear"],
        HEADER,
        UNITS,
        *ROWS,
    ],
    "unit row": [HEADER, ["-", "(mm)", "[mm]", "N/mm²", "kN"], *ROWS],
    "labelled unit row": [HEADER, ["Units", "mm", "mm", "MPa", "kN"], [], *ROWS],
    "unusual units": [HEADER, [None, "mm", "mm", "N/sq.mm", "tonnef"], *ROWS],
    "units like symbols": [HEADER, [None, "m", "m", "-", "t"], *ROWS],
    "legend below": [
        HEADER,
        *ROWS,
        [],
        ["Symbol", "Meaning", "Unit"],
        ["b", "width", "mm"],
        ["V", "shear", "kN"],
    ],
    "numbered footnotes": [HEADER, *ROWS, [1, "Failed in flexure"], [2, "Estimated"]],
    "column numbers": [HEADER, ["(1)", "(2)", "(3)", "(4)", "(5)"], *ROWS],
    "line breaks and spaces": [["Specimen\n", " b", "d ", "fc\u00a0", "V\r\n"], *ROWS],
    "empty rows": [HEADER, *(line for row in ROWS for line in ([], row))],
    "section headings": [HEADER, ["Series one"], *ROWS[:9], [], ["Series two"], *ROWS[9:]],
    "repeated header": [HEADER, UNITS, *ROWS[:9], [], HEADER, UNITS, *ROWS[9:]],
    "statistics": [
        HEADER,
        *ROWS,
        mean_of(ROWS),
        ["Std. dev.", 60, 200, 11, 70],
        ["COV (%)", 28, 36, 29, 50],
    ],
    "one total": [HEADER, *ROWS, [], [None, None, None, "Total", 9999]],
    "unlabelled total": [HEADER, *ROWS, [None, *NUMBERS.sum(axis=0).tolist()]],
    "unlabelled mean": [
        HEADER,
        *ROWS,
        [],
        [None, *NUMBERS.mean(axis=0).tolist()],
        [None, 60, 200, 11, 70],
    ],
    "means of series": [HEADER, *ROWS[:9], mean_of(ROWS[:9]), *ROWS[9:], mean_of(ROWS[9:])],
    "footnotes": [
        HEADER,
        *ROWS,
        ["* estimated"],
        ["Note: b is the width", "d the depth", "and V the shear"],
    ],
    "bibliography below": [HEADER, *ROWS, [], ["References"], *SOURCES],
    "bibliography beside": beside([HEADER, *ROWS], [["No", "Paper"], *SOURCES]),
    "bibliography touching": beside([HEADER, *ROWS], [[], *SOURCES[:8]], gap=0),
    "summary beside": beside(
        [HEADER, *ROWS], [["Statistic", "Value"], ["Mean", 3.5], ["Max", 9], ["Min", 1]]
    ),
    "notes at the left": beside([["Key"], ["b: width"], ["d: depth"]], [HEADER, *ROWS]),
    "spacer column": beside(
        [row[:3] for row in [HEADER, *ROWS]], [row[3:] for row in [HEADER, *ROWS]]
    ),
    "spacer after labels": beside(
        [row[:1] for row in [HEADER, *ROWS]], [row[1:] for row in [HEADER, *ROWS]]
    ),
    "offset": [[], ["Shear tests"], [], *([None, None, *row] for row in [HEADER, *ROWS])],
    "small table above": [
        ["Bar", "fy", "Es"],
        ["T10", 500, 200],
        ["T12", 520, 205],
        [],
        HEADER,
        *ROWS,
    ],
    "small table below": [
        HEADER,
        *ROWS,
        [],
        ["Bar", "fy", "Es", "fu"],
        ["T10", 500, 200, 600],
        ["T12", 520, 205, 9],
    ],
    "stray cell below": [HEADER, *ROWS, [], [], [None, None, 2.72]],
}


@pytest.mark.parametrize("save", [workbook, text_file])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_found(tmp_path, layout, save):
    rows = LAYOUTS[layout]
    table = read(save(tmp_path / ("t.xlsx" if save is workbook else "t.csv"), rows))
    assert list(table.frame) == HEADER
    np.testing.assert_array_equal(table.frame[HEADER[1:]], NUMBERS)
    for row, name in zip(table.rows, table.frame.Specimen, strict=True):
        assert name in rows[row - 1]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("above", [[], [["New beams"], []], [["Job", 17], []]])
@pytest.mark.parametrize("units", [[], [UNITS[1:4]]])
def test_a_few_rows_to_predict(tmp_path, count, above, units):
    rows = [row[1:4] for row in ROWS[:count]]
    table = read(
        text_file(tmp_path / "t.csv", [*above, HEADER[1:4], *units, *rows]), wanted=["b", "d"]
    )
    assert table.frame.to_numpy().tolist() == rows
    assert table.header_row == len(above) + 1


@pytest.mark.parametrize(
    "rows",
    [
        [["abc", 2], [1, 2], [3, 4]],
        [[1, 2], ["abc", "def"], [3, 4]],
        [[1, 2], [3, 4], ["abc", "def"]],
        [[1, 2], [None, 4], [5, None]],
        [["#N/A", "#N/A"], [1, 2]],
        [["abc", "def"]],
        [["steel", "high"], ["glass", "Average"]],
        [["Average", 1], ["Total", 2], ["Max", 3]],
        [[1, 2], [3, 4], [2, 3]],
    ],
)
def test_odd_rows_to_predict_stay_aligned(tmp_path, rows):
    table = read(workbook(tmp_path / "t.xlsx", [["a", "b"], *rows]), wanted=["a", "b"])
    assert list(table.frame) == ["a", "b"]
    assert table.rows.tolist() == list(range(2, len(rows) + 2))


def test_a_failed_first_test_is_not_part_of_the_header(tmp_path):
    failed = ["B0", "see note", "n/a", "-", "failed early"]
    table = read(text_file(tmp_path / "t.csv", [HEADER, failed, *ROWS]))
    assert list(table.frame) == HEADER
    assert "E2 (failed early)" in table.problems[-1]


def test_a_title_over_text_separated_by_spaces(tmp_path):
    title = ["Tests of beams that were made at our own laboratory"]
    lines = [" ".join(map(str, row)) for row in [title, HEADER, *ROWS]]
    (tmp_path / "t.txt").write_bytes("\n".join(lines).encode())
    assert list(read(tmp_path / "t.txt").frame) == HEADER


def test_merged_headings_tell_equal_names_apart(tmp_path):
    header = [
        ["Mix", "Steel", None, "Strength", None],
        [None, "f", "E", "f", 28],
        [None, "MPa", "GPa", "MPa", "MPa"],
    ]
    table = read(workbook(tmp_path / "t.xlsx", [*header, *ROWS], merge=["A1:A3", "B1:C1", "D1:E1"]))
    assert table.units == {"Steel f": "MPa", "E": "GPa", "Strength f": "MPa", "Strength 28": "MPa"}
    assert table.column("steel E").name == "E"
    with pytest.raises(InputError, match="'Steel f' or 'Strength f'"):
        table.column("f")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            [["Mix", "w/c", "Strength"], [None, None, 7, 28, 90]],
            ["Mix", "w/c", "Strength 7", "Strength 28", "Strength 90"],
        ),
        ([["Mix", "w/c", 7, 28, 90]], ["Mix", "w/c", "7", "28", "90"]),
        ([["Mix", "D", "d", "h", "h"]], ["Mix", "D", "d", "h (column D)", "h (column E)"]),
        ([["", "Section", "", "", ""], ["Mix", "m", "d", "h", "t"]], ["Mix", "m", "d", "h", "t"]),
        (
            [
                ["Mix", "Width", "Depth", "Mass", "Time"],
                ["", "b (mm)", "d (mm)", "m (kg)", "t (s)"],
            ],
            ["Mix", "b (mm)", "d (mm)", "m (kg)", "t (s)"],
        ),
        ([], ["Column A", "Column B", "Column C", "Column D", "Column E"]),
    ],
)
def test_names(tmp_path, header, names):
    table = read(text_file(tmp_path / "t.csv", [*header, *ROWS]))
    assert list(table.frame) == names
    np.testing.assert_array_equal(table.frame.iloc[:, 1:], NUMBERS)


def test_case_tells_columns_apart_only_where_it_must(tmp_path):
    table = read(text_file(tmp_path / "t.csv", [["Test  name", "D", "d", "fc (MPa)", "V"], *ROWS]))
    found = [table.column(name).name for name in ("D", "d", "TESTNAME", "FC(mpa)", "fc", "E")]
    assert found == ["D", "d", "Test name", "fc (MPa)", "fc (MPa)", "V"]
    with pytest.raises(InputError, match="Did you mean 'Test name'"):
        table.column("Tset name")


def test_merged_cells_hold_for_their_rows(tmp_path):
    rows = [["Lee", 150, 300, 30, 0.5, 2, 80], *[[None] * 6 + [load] for load in (81, 82)]]
    merge = [f"{letter}2:{letter}4" for letter in "ABCDEF"]
    frame = read(workbook(tmp_path / "t.xlsx", [["Study", *"bdfrnV"], *rows], merge=merge)).frame
    assert frame.to_numpy().tolist() == [
        ["Lee", 150, 300, 30, 0.5, 2, load] for load in (80, 81, 82)
    ]


def test_a_category_called_average_or_total_is_data(tmp_path):
    rows = [[("Poor", "Average", "Total")[at % 3], *row[1:]] for at, row in enumerate(ROWS)]
    assert len(read(text_file(tmp_path / "t.csv", [HEADER, *rows])).rows) == len(rows)


def test_another_table_is_pointed_out_and_can_be_wanted(tmp_path):
    path = workbook(tmp_path / "t.xlsx", LAYOUTS["small table below"])
    assert read(path).problems == ["Another table, in A27:E29, was not read."]
    assert read(path, wanted=["fy"]).frame.fy.tolist() == [500, 520]


@pytest.mark.parametrize("name", ["fy", "FY", "fy (MPa)"])
def test_a_table_is_wanted_by_any_name_that_finds_its_column(tmp_path, name):
    bars = [["Bar", "fy (MPa)", "Es", "fu"], ["T10", 500, 200, 600], ["T12", 520, 205, 610]]
    table = read(workbook(tmp_path / "t.xlsx", [HEADER, *ROWS, [], *bars]), wanted=[name])
    assert table.column(name).numbers.tolist() == [500, 520]


TITLES = [[], ["Tests on beams"], ["Note: sizes in mm"], ["Date:", "2020-01-02"]]
FOOTNOTES = [[], ["* estimated"], ["Source: a paper of 2001"]]
FEATURES = ["labels", "groups", "units", "total", "gaps", "commas"]


def decorated(numbers, names, margin, features):
    """The rows of a table of `numbers`, with some of the FEATURES that people add."""
    mark = "," if "commas" in features else "."

    def line(label, cells):
        labels = [label] if "labels" in features else []
        texts = ["-" if cell != cell else str(cell).replace(".", mark) for cell in cells]
        return [""] * margin + labels + texts

    if "groups" in features:
        yield line("", ["Inputs", *[""] * (len(names) - 2), "Result"])
    yield line("Name", names)
    if "units" in features:
        yield line("", ["mm"] * len(names))
    for at, row in enumerate(numbers.tolist()):
        if "gaps" in features and at % 7 == 6:
            yield []
        yield line(f"T{at}", row)
    if "total" in features:
        yield line("Total", np.nansum(numbers, axis=0).round(2).tolist())


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(10, 40), st.integers(2, 9)),
    margin=st.integers(0, 2),
    above=st.lists(st.sampled_from(TITLES), max_size=3),
    below=st.lists(st.sampled_from(FOOTNOTES), max_size=3),
    features=st.sets(st.sampled_from(FEATURES)),
)
def test_any_decoration_leaves_the_numbers_alone(
    tmp_path_factory, seed, shape, margin, above, below, features
):
    random = np.random.default_rng(seed)
    numbers = (random.random(shape) * 10.0 ** random.integers(0, 5, shape[1])).round(2)
    numbers[:, 1:][random.random(numbers[:, 1:].shape) < 0.1] = np.nan
    names = [f"x{at}" for at in range(shape[1])]
    rows = [*above, *decorated(numbers, names, margin, features), *below]
    delimiter = ";" if "commas" in features else ","

    table = read(text_file(tmp_path_factory.getbasetemp() / "decorated.csv", rows, delimiter))
    np.testing.assert_array_equal(table.frame[names], numbers)
    assert table.units == (dict.fromkeys(names, "mm") if "units" in features else {})


ANY_CELL = st.sampled_from(
    ["", "", 1, 2, 2.5, "a", "y", "mm", "-", "Total", "#N/A", "1,234", "3-4"]
)


@settings(max_examples=200)
@given(st.lists(st.lists(ANY_CELL, max_size=5), max_size=14))
def test_any_cells_give_a_table_or_a_message(tmp_path_factory, rows):
    try:
        table = read(text_file(tmp_path_factory.getbasetemp() / "any.csv", rows), wanted=["y"])
        assert len(table.frame) == len(table.rows)
        assert (np.diff([table.header_row, *table.rows]) > 0).all()
        assert inspect(table)
        assert np.isfinite(select(table, "A").y).all()
    except InputError as error:
        assert str(error).endswith((".", "?"))
