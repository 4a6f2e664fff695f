import re
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table as ExcelTable

from tests.data.formats import ods, ods_row, xlsb
from tests.data.sheets import HEADER, beams, package, parts_of, rewrite, text_file, workbook
from xlmodels.data.readers.workbooks import Workbook
from xlmodels.data.table import read, read_table
from xlmodels.errors import InputError
from xlmodels.xlsx.addresses import COLUMNS, column_of, letters

ROWS = beams()
COMPOUND_FILE = b"\xd0\xcf\x11\xe0" + bytes(600)


def test_an_ods(tmp_path):
    path = ods(tmp_path / "t.ods", *(ods_row(*row) for row in [HEADER, *ROWS]))
    assert read_table(path, "data").to_numpy().tolist() == ROWS


def test_an_xlsb(tmp_path):
    rows = {at: dict(enumerate(row)) for at, row in enumerate([HEADER, *ROWS])}
    assert read_table(xlsb(tmp_path / "t.xlsb", rows), "data").to_numpy().tolist() == ROWS


def test_parts_may_lie_anywhere_in_the_package(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [HEADER, *ROWS])
    moved = {}
    for name, content in parts_of(path).items():
        new_name = name.replace("xl/", "").replace("worksheets/", "tabs/")
        moved[new_name] = content.replace(b"xl/", b"").replace(b"worksheets/", b"tabs/")
    assert read_table(package(path, moved)).to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    "source", ["Tests", "block", "C3:G13", "'My data'!$C$3:$G$13", "my data!C3:G13"]
)
def test_a_table_a_name_or_a_range(tmp_path, source):
    rows = [[], [], *([None, None, *row] for row in [HEADER, *ROWS])]
    path = workbook(tmp_path / "t.xlsx", **{"My data": rows})
    book = openpyxl.load_workbook(path)
    book.active.add_table(ExcelTable(displayName="Tests", ref="C3:G14", totalsRowCount=1))
    book.defined_names["Block"] = DefinedName("Block", attr_text="'My data'!$C$3:$G$13")
    book.save(path)

    table = read(path, source)
    assert table.frame.to_numpy().tolist() == ROWS[:10]
    assert (table.sheet, table.header_row, table.rows[0], table.last_column) == ("My data", 3, 4, 7)


def test_the_sheet_of_data_is_picked(tmp_path):
    rows = [HEADER, *ROWS]
    sheets = {
        "Notes": [["Read me"], ["b", "width"]],
        "Summary": rows[:4],
        "xlmodels": rows,
        "Hidden": rows,
        "beam Tests": rows,
        "Bars": [["fy"], [500]],
    }
    path = workbook(tmp_path / "t.xlsx", **sheets)
    book = openpyxl.load_workbook(path)
    book["Hidden"].sheet_state = "hidden"
    book.save(path)

    assert read(path).sheet == read(path, wanted=["V"]).sheet == "beam Tests"
    assert read(path, wanted=["fy"]).sheet == "Bars"
    assert Workbook.open(path).sheets == list(sheets)
    with pytest.raises(InputError, match="Did you mean 'Summary'"):
        read(path, "Sumary")


def test_two_likely_sheets_are_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="The sheet 'Old' was read. Name the sheet to read 'New'"):
        read_table(workbook(tmp_path / "t.xlsx", Old=[HEADER, *ROWS], New=[HEADER, *ROWS]))


def test_raw_cells_start_at_a1(tmp_path):
    rows = [[], [None, "a", "#N/A"], [None, 1.5], [None, None, None, "=1+1"]]
    cells = Workbook.open(workbook(tmp_path / "t.xlsx", rows)).cells("Data")
    assert cells[:3] == [[None] * 4, [None, "a", "#N/A", None], [None, 1.5, None, None]]
    assert cells[3][3].startswith("#")


def test_raw_cells_need_no_pandas():
    program = "import sys, xlmodels.data.readers.workbooks; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("save", "name"), [(workbook, "t.xlsx"), (text_file, "t.csv")])
def test_reading_a_table_does_not_wait_for_openpyxl(tmp_path, save, name):
    program = (
        "import sys, xlmodels; xlmodels.read_table(sys.argv[1]);"
        "assert 'openpyxl' not in sys.modules"
    )
    path = save(tmp_path / name, [HEADER, *ROWS])
    subprocess.run([sys.executable, "-c", program, path], check=True)


def test_column_letters_agree_with_openpyxl():
    expected = [get_column_letter(column + 1) for column in range(COLUMNS)]
    assert list(map(letters, range(COLUMNS))) == expected
    assert list(map(column_of, expected)) == list(range(COLUMNS))


def with_last_cell(tmp_path, cell):
    """A workbook that asks to be recalculated, with this XML for its cell B3."""
    path = workbook(tmp_path / "t.xlsx", [["a", "y"], [1, 2], [3, 4]])
    return rewrite(path, lambda xml: re.sub(rb'<c r="B3".*?</c>', cell.encode(), xml))


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="B3"><f>A3*2</f><v/></c>',
        '<c r="B3"><f>A3*2</f></c>',
        '<c r="B3"><f>A3*2</f><v>0</v></c>',
        '<c r="B3"><f t="shared" si="0"/></c>',
        '<c r="B3" t="str"><f>A3*2</f></c>',
        "<c s='0' r='B3'>\n  <f>A3*2</f>\n</c>",
    ],
)
def test_an_uncalculated_formula_is_unreadable(tmp_path, cell):
    table = read(with_last_cell(tmp_path, cell))
    np.testing.assert_array_equal(table.frame.y, [2, np.nan])
    assert "B3 (a formula with no saved value)" in table.problems[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<c r="B3"><f>A3*2</f><v>6</v></c>', 6),
        ("<c><f>A3*2</f><v>6</v></c>", 6),
        ('<c r="B3" t="str"><f>""</f><v></v></c>', np.nan),
        ('<c t="str" r="B3"><f>""</f><v/></c>', np.nan),
    ],
)
def test_a_calculated_formula_is_its_value(tmp_path, cell, expected):
    table = read(with_last_cell(tmp_path, cell))
    np.testing.assert_array_equal(table.frame.y, [2, expected])
    assert not table.problems


def test_an_uncalculated_formula_with_no_address_is_not_taken_for_a_blank(tmp_path):
    with pytest.raises(InputError, match="'Data' has formulas with no saved value"):
        read(with_last_cell(tmp_path, "<c><f>A3*2</f></c>"))


def test_ods_merges_and_uncalculated_formulas(tmp_path):
    merged = (
        '<table:table-cell table:number-rows-spanned="2" office:value-type="float" '
        'office:value="7"/>'
    )
    rows = [
        ods_row("a", "b"),
        ods_row(merged, 1),
        ods_row("<table:covered-table-cell/>", 2),
        ods_row(8, '<table:table-cell table:formula="of:=1+1"/>'),
    ]
    table = read(ods(tmp_path / "t.ods", *rows))
    assert table.frame.a.tolist() == [7, 7, 8]
    assert "B4 (a formula with no saved value)" in table.problems[0]


def test_every_repeat_of_an_uncalculated_formula_in_an_ods_is_unreadable(tmp_path):
    formulas = '<table:table-cell table:formula="of:=1+1" table:number-columns-repeated="2"/>'
    rows = [ods_row("a", "b", "c"), ods_row(1, 2, 3), ods_row(4, formulas, repeated=2)]
    table = read(ods(tmp_path / "t.ods", *rows))
    for name in "bc":
        assert table.column(name).unreadable.tolist() == [False, True, True]


def test_bad_files_get_a_message(tmp_path):
    broken = workbook(tmp_path / "broken.xlsx", [HEADER, *ROWS])
    (tmp_path / "cut.xlsx").write_bytes(broken.read_bytes()[:2000])
    rewrite(broken, lambda xml: xml[:900] + b"<<" + xml[900:1500])
    (tmp_path / "text.xlsx").write_bytes(b"a,b")
    (tmp_path / "old.xls").write_bytes(COMPOUND_FILE)
    (tmp_path / "noise.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    package(tmp_path / "other.xlsx", {"word/document.xml": "<a/>"})
    for path in [*tmp_path.iterdir(), tmp_path / "absent.csv", tmp_path]:
        with pytest.raises(InputError, match=r"damaged|neither|no file|folder"):
            read(path)


def test_an_encrypted_workbook_is_recognised(tmp_path):
    """Simulated: the container that Excel wraps one in, with the name of its stream."""
    (tmp_path / "t.xlsx").write_bytes(COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(InputError, match=r"t\.xlsx is encrypted"):
        read(tmp_path / "t.xlsx")
