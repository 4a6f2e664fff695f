import csv
import re
import shutil

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Font

from tests.workbook.support import assert_sound, edit, parts, patch, values, workbook
from xlmodels.data.table import read
from xlmodels.errors import InputError
from xlmodels.workbook.scored.writing import write_predictions
from xlmodels.xlsx import package

OURS = ["Prediction", "Lower", "Upper", "Check"]
ROWS = [["Beams"], [], ["id", "x", "z"], ["a", 1, 5], [], ["b", 2, 6], ["c", 3, 7]]


def predict(source, out, factor=0.1, sheet=None):
    """Predicts `factor` times x, and refuses x = 2."""
    table = read(source, sheet, wanted=["x"])
    x = table.frame["x"].to_numpy()
    y = np.where(x == 2, np.nan, x * factor)
    checks = ["=x <is> _x0041_ & bad" if value == 2 else "" for value in x]
    write_predictions(source, table, dict(zip(OURS, [y, y - 1, y + 1, checks], strict=True)), out)
    return out


def lines(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


@pytest.fixture
def path(tmp_path):
    return workbook(tmp_path / "rows.xlsx", Data=ROWS, Other=[["keep"]])


def test_scores_go_beside_their_rows_and_only_that_sheet_changes(path, tmp_path):
    edit(path, lambda book: setattr(book["Data"]["C3"], "font", Font(bold=True)))
    out = predict(path, tmp_path / "out.xlsx")
    assert_sound(out)
    changed = {name for name, content in parts(path).items() if parts(out)[name] != content}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/workbook.xml"}  # the latter has the seal
    scored = [row[3:] for row in values(out, "Data")]
    assert scored[2:5] == [OURS, [0.1, -0.9, 1.1, None], [None] * 4] and scored[6][0] == 3 * 0.1
    assert read(out).frame["Check"][1] == "=x <is> _x0041_ & bad"
    sheet = openpyxl.load_workbook(out)["Data"]
    assert (sheet["D6"].value, sheet["D6"].data_type, sheet["G6"].data_type) == ("#N/A", "e", "s")
    assert (
        sheet["G3"].font.bold
        and openpyxl.load_workbook(out, read_only=True)["Data"].max_column == 7
    )


@pytest.mark.parametrize(
    "written",
    [
        lambda xml: re.sub(rb'(<c) r="\w+"', rb"\1", xml),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(
            rb'<row r="(\d)">(.*?)</row>',
            rb'<row r="\1" spans="1:9">\2<c r="E\1"/><c r="I\1"/></row>',
            xml,
        ),
        lambda xml: xml.replace(
            b"<sheetData>", b'<cols><col min="2" max="99" width="5" hidden="1"/></cols><sheetData>'
        ),
        lambda xml: xml.replace(b"><row", b">\n  <row").replace(b"><c ", b">\n    <c "),
    ],
    ids=["no addresses", "prefixed", "formatted blanks", "hidden columns", "indented"],
)
def test_other_ways_to_write_a_sheet(path, tmp_path, written):
    expected = values(predict(path, tmp_path / "plain.xlsx"), "Data")
    patch(path, "xl/worksheets/sheet1.xml", written)
    assert_sound(predict(path, path))
    assert [row[:7] for row in values(path, "Data")] == expected


def test_rows_that_straddle_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "BLOCK_BYTES", 777)
    path = workbook(tmp_path / "long.xlsx", Data=[["x", "z"], *([x, 1] for x in range(3, 300))])
    assert [row[2] for row in values(predict(path, path, 2), "Data")[1:]] == list(range(6, 600, 2))


def test_our_earlier_columns_are_replaced_and_what_read_them_is_not_stale(path):
    edit(predict(path, path), lambda book: book["Other"].append(["=Data!D4", "=Data!B4"]))
    patch(
        path, "xl/worksheets/sheet2.xml", lambda xml: re.sub(rb"<v></v>|<v ?/>", b"<v>7</v>", xml)
    )
    assert values(predict(path, path, 5), "Data")[3] == ["a", 1, 5, 5, 4, 6, None]
    assert values(path, "Other")[1] == [None, 7]


@pytest.mark.parametrize(("header", "row"), [(["Lower", "z"], [8, 9]), (OURS, ["=A2*2", 1, 2, 3])])
def test_the_users_columns_of_the_same_names_stay(tmp_path, header, row):
    path = workbook(tmp_path / "own.xlsx", Data=[["x", *header], [1, *row], [3, *row]])
    sheet = openpyxl.load_workbook(predict(predict(path, path), path))["Data"]
    assert [cell.value for cell in sheet[1]] == ["x", *header, *(f"{name} 2" for name in OURS)]
    assert [cell.value for cell in sheet[2]][: len(row) + 2] == [1, *row, 0.1]


def test_text_keeps_its_dialect_and_never_becomes_a_formula(tmp_path):
    source = tmp_path / "rows.csv"
    source.write_text("=id;x;z\n007;1,5;-3\n@SUM(A1);2;-\n-2+cmd;3;+4\n", encoding="utf-8")
    out = predict(source, predict(source, tmp_path / "out.csv"), 1)
    assert lines(out, delimiter=";") == [
        ["'=id", "x", "z", *OURS],
        ["007", "1,5", "-3", "1,5", "0,5", "2,5", ""],
        ["'@SUM(A1)", "2", "-", "", "", "", "'=x <is> _x0041_ & bad"],
        ["'-2+cmd", "3", "+4", "3", "2", "4", ""],
    ]
    assert lines(predict(out, tmp_path / "again.csv", 1), delimiter=";") == lines(
        out, delimiter=";"
    )
    book = predict(source, tmp_path / "out.xlsx", 1)
    assert_sound(book)
    assert values(book, "rows")[:2] == [
        ["=id", "x", "z", *OURS],
        ["007", 1.5, -3, 1.5, 0.5, 2.5, None],
    ]


def test_a_sheet_as_text_starts_with_its_header(path, tmp_path):
    assert lines(predict(path, tmp_path / "out.csv"))[:2] == [
        ["id", "x", "z", *OURS],
        ["a", "1", "5", "0.1", "-0.9", "1.1", ""],
    ]


def test_rows_without_a_header_get_one(tmp_path):
    (source := tmp_path / "rows.data").write_text("1 2\n3 4\n5 6\n", encoding="utf-8")
    table = read(source)
    write_predictions(source, table, {"Prediction": [7.0, 8.0, 9.0]}, tmp_path / "out.csv")
    assert lines(tmp_path / "out.csv")[:2] == [[*table.columns, "Prediction"], ["1", "2", "7"]]


def test_only_an_earlier_output_is_overwritten(path, tmp_path):
    assert values(predict(path, predict(path, tmp_path / "out.xlsx"), 3), "Data")[3][3] == 3
    (tmp_path / "mine.csv").write_text("a,b\n", encoding="utf-8")
    for out in (tmp_path / "mine.csv", workbook(tmp_path / "mine.xlsx")):
        with pytest.raises(InputError, match="already exists"):
            predict(path, out)
    with pytest.raises(InputError, match=r"\.xlsx or \.csv"):
        predict(path, tmp_path / "out.xlsm")


def test_a_workbook_saved_by_excel_is_otherwise_unharmed(reference, tmp_path):
    original = reference / "workbooks" / "openxlsx_loadExample.xlsx"
    path = shutil.copyfile(original, tmp_path / "rich.xlsx")
    table = read(path, "mtcars")
    write_predictions(path, table, {"Prediction": table.rows * 1.0}, path)
    assert_sound(path)
    assert len(parts(original).items() - parts(path).items()) == 1
    column = [row[table.last_column] for row in values(path, "mtcars")]
    assert [column[row - 1] for row in table.rows] == table.rows.tolist()
