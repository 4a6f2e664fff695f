import csv
import re
import shutil

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Font

from tests.workbook.support import (
    assert_sound,
    changed_parts,
    edit,
    parts,
    patch,
    values,
    with_prefixes,
    with_results,
    workbook,
)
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
    scores = {"Prediction": y, "Lower": y - 1, "Upper": y + 1, "Check": checks}
    write_predictions(source, table, scores, out)
    return out


def lines(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


@pytest.fixture
def path(tmp_path):
    return workbook(tmp_path / "rows.xlsx", Data=ROWS, Other=[["keep"]])


def test_scores_go_beside_their_rows_and_only_that_sheet_changes(path, tmp_path):
    def embolden_last_header(book):
        book["Data"]["C3"].font = Font(bold=True)

    edit(path, embolden_last_header)
    out = predict(path, tmp_path / "out.xlsx")
    assert_sound(out)
    changed = changed_parts(parts(path), parts(out))
    assert changed == {"xl/worksheets/sheet1.xml", "xl/workbook.xml"}  # the latter has the seal

    scored = [row[3:] for row in values(out, "Data")]
    assert scored[2:5] == [OURS, [0.1, -0.9, 1.1, None], [None] * 4]
    assert scored[6][0] == 3 * 0.1
    assert read(out).frame["Check"][1] == "=x <is> _x0041_ & bad"

    sheet = openpyxl.load_workbook(out)["Data"]
    assert sheet["D6"].value == "#N/A"
    assert sheet["D6"].data_type == "e"
    assert sheet["G6"].data_type == "s"
    assert sheet["G3"].font.bold
    # A read-only workbook believes the size that the sheet declares.
    assert openpyxl.load_workbook(out, read_only=True)["Data"].max_column == 7


def without_addresses(xml):
    return re.sub(rb'(<c) r="\w+"', rb"\1", xml)


def with_formatted_blanks(xml):
    padded = rb'<row r="\1" spans="1:9">\2<c r="E\1"/><c r="I\1"/></row>'
    return re.sub(rb'<row r="(\d)">(.*?)</row>', padded, xml)


def with_hidden_columns(xml):
    columns = b'<cols><col min="2" max="99" width="5" hidden="1"/></cols>'
    return xml.replace(b"<sheetData>", columns + b"<sheetData>")


def indented(xml):
    return xml.replace(b"><row", b">\n  <row").replace(b"><c ", b">\n    <c ")


@pytest.mark.parametrize(
    "written",
    [without_addresses, with_prefixes, with_formatted_blanks, with_hidden_columns, indented],
)
def test_other_ways_to_write_a_sheet(path, tmp_path, written):
    expected = values(predict(path, tmp_path / "plain.xlsx"), "Data")
    patch(path, "xl/worksheets/sheet1.xml", written)
    assert_sound(predict(path, path))
    assert [row[:7] for row in values(path, "Data")] == expected


def test_rows_that_straddle_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "BLOCK_BYTES", 777)
    rows = [[x, 1] for x in range(3, 300)]
    path = workbook(tmp_path / "long.xlsx", Data=[["x", "z"], *rows])
    _, *scored = values(predict(path, path, factor=2), "Data")
    assert [row[2] for row in scored] == list(range(6, 600, 2))


def test_our_earlier_columns_are_replaced_and_what_read_them_is_not_stale(path):
    edit(predict(path, path), lambda book: book["Other"].append(["=Data!D4", "=Data!B4"]))
    patch(path, "xl/worksheets/sheet2.xml", lambda xml: with_results(xml, 7))
    assert values(predict(path, path, factor=5), "Data")[3] == ["a", 1, 5, 5, 4, 6, None]
    assert values(path, "Other")[1] == [None, 7]


@pytest.mark.parametrize(("header", "row"), [(["Lower", "z"], [8, 9]), (OURS, ["=A2*2", 1, 2, 3])])
def test_the_users_columns_of_the_same_names_stay(tmp_path, header, row):
    path = workbook(tmp_path / "own.xlsx", Data=[["x", *header], [1, *row], [3, *row]])
    for _ in range(2):
        predict(path, path)
    sheet = openpyxl.load_workbook(path)["Data"]
    assert [cell.value for cell in sheet[1]] == ["x", *header, *(f"{name} 2" for name in OURS)]
    assert [cell.value for cell in sheet[2]][: len(row) + 2] == [1, *row, 0.1]


def test_text_keeps_its_dialect_and_never_becomes_a_formula(tmp_path):
    source = tmp_path / "rows.csv"
    source.write_text("=id;x;z\n007;1,5;-3\n@SUM(A1);2;-\n-2+cmd;3;+4\n", encoding="utf-8")
    out = predict(source, tmp_path / "out.csv")
    predict(source, out, factor=1)
    assert lines(out, delimiter=";") == [
        ["'=id", "x", "z", *OURS],
        ["007", "1,5", "-3", "1,5", "0,5", "2,5", ""],
        ["'@SUM(A1)", "2", "-", "", "", "", "'=x <is> _x0041_ & bad"],
        ["'-2+cmd", "3", "+4", "3", "2", "4", ""],
    ]
    again = predict(out, tmp_path / "again.csv", factor=1)
    assert lines(again, delimiter=";") == lines(out, delimiter=";")

    book = predict(source, tmp_path / "out.xlsx", factor=1)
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
    source = tmp_path / "rows.data"
    source.write_text("1 2\n3 4\n5 6\n", encoding="utf-8")
    table = read(source)
    write_predictions(source, table, {"Prediction": [7.0, 8.0, 9.0]}, tmp_path / "out.csv")
    assert lines(tmp_path / "out.csv")[:2] == [[*table.columns, "Prediction"], ["1", "2", "7"]]


def test_only_an_earlier_output_is_overwritten(path, tmp_path):
    earlier = predict(path, tmp_path / "out.xlsx")
    assert values(predict(path, earlier, factor=3), "Data")[3][3] == 3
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
