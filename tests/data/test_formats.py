import re
import struct
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table as ExcelTable

from tests.data.sheets import HEADER, beams, package, rewrite, text_file, workbook
from tests.stored import read_cells, sheet_names
from xlmodels.data.readers import delimited
from xlmodels.data.table import read, read_table
from xlmodels.errors import InputError

ROWS = beams()


def ods(path, rows):
    names = {
        key: f"urn:oasis:names:tc:opendocument:xmlns:{key}:1.0"
        for key in ("office", "table", "text")
    }
    spaces = " ".join(f'xmlns:{key}="{value}"' for key, value in names.items())
    body = f'<office:body><office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}>{body}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return package(
        path, {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def ods_row(*cells, attributes=""):
    def cell(value):
        if isinstance(value, str) and value.startswith("<"):
            return value
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    return f"<table:table-row {attributes}>{''.join(map(cell, cells))}</table:table-row>"


def xlsb(path, rows):
    """The least that makes a binary workbook. `rows` maps a row's place to its cells by place."""

    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128])
            + bytes([len(body)])
            + body
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def cell(column, value):
        place = struct.pack("<II", column, 0)
        return (
            record(6, place + wide(value))
            if isinstance(value, str)
            else record(5, place + struct.pack("<d", value))
        )

    cells = b"".join(
        record(0, struct.pack("<I", row) + bytes(13))
        + b"".join(cell(*item) for item in line.items())
        for row, line in rows.items()
    )
    link = '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/></Relationships>'
    parts = {
        "xl/workbook.bin": record(143)
        + record(156, bytes(8) + wide("rId1") + wide("Data"))
        + record(144)
        + record(132),
        "xl/_rels/workbook.bin.rels": link,
        "xl/worksheets/sheet1.bin": record(129)
        + record(148, bytes(16))
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    return package(path, parts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("delimiter", "mark"), [",.", ";.", ";,", "\t.", "\t,", " .", " ,", ",,", "|."]
)
def test_delimited_text(tmp_path, encoding, delimiter, mark):
    header = ["Épreuve", "b", "d", "fc (N/mm²)", "V, °C"]
    rows = [[str(cell).replace(".", mark) for cell in row] for row in ROWS]
    table = read(text_file(tmp_path / "t.txt", [header, *rows], delimiter, encoding))
    assert [list(table.frame), *table.frame.to_numpy().tolist()] == [header, *ROWS]
    assert (table.dialect.delimiter, table.dialect.decimal) == (delimiter, mark)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sep=;\nρ;σ0\n1;2\n", {"ρ": [1], "σ0": [2]}),
        ("Stone,σ0 [MPa]\nC,0.5\n", {"Stone": ["C"], "σ0 [MPa]": [0.5]}),
        ('\ufeff"b, mm",d\n1,2\n', {"b, mm": [1], "d": [2]}),
        ("   a    b\n 1.5   20\n10.5    2\n", {"a": [1.5, 10.5], "b": [20, 2]}),
        ("# a b\n1 2\n3 4\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\n1,5\n2,7", {"a": [1, 2], "b": [5, 7]}),
        ("span (m)\n1,5\n2,25\n", {"span (m)": [1.5, 2.25]}),
        (
            "Mix type\nHigh strength\nLight weight\n",
            {"Mix type": ["High strength", "Light weight"]},
        ),
        ("a, b\r1, 2\r3, 4\r", {"a": [1, 3], "b": [2, 4]}),
        ("a;b\n1.234;0,5\n2.000;1\n", {"a": [1234, 2000], "b": [0.5, 1]}),
    ],
)
def test_small_texts(tmp_path, text, expected):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "t.csv").to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1.5,2\n1,5,2\n3,4\n", "Row 3 of t.csv has 3 values for 2 columns"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "Row 3 of t.csv has 2 values for 3 columns"),
        ('a,b\n1,2\n3,"4\n5,6\n', "Row 3 of t.csv has a quotation mark"),
        ("", "is empty"),
        ("\n,,\n", "is empty"),
    ],
)
def test_broken_text_is_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv")


def test_ods_and_xlsb(tmp_path):
    rows = [HEADER, *ROWS]
    books = (
        ods(tmp_path / "t.ods", "".join(ods_row(*row) for row in rows)),
        xlsb(tmp_path / "t.xlsb", {at: dict(enumerate(row)) for at, row in enumerate(rows)}),
    )
    for path in books:
        assert read_table(path, "data").to_numpy().tolist() == ROWS


def test_ods_merges_and_uncalculated_formulas(tmp_path):
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="7"/>'
    rows = ods_row("a", "b") + ods_row(merged, 1)
    rows += ods_row("<table:covered-table-cell/>", 2) + ods_row(
        8, '<table:table-cell table:formula="of:=1+1"/>'
    )
    table = read(ods(tmp_path / "t.ods", rows))
    assert table.frame.a.tolist() == [7, 7, 8]
    assert "B4 (a formula with no saved value)" in table.problems[0]


@pytest.mark.parametrize(
    "source", ["Tests", "block", "C3:G13", "'My data'!$C$3:$G$13", "my data!C3:G13"]
)
def test_a_table_a_name_or_a_range(tmp_path, source):
    rows = [[], [], *([None, None, *row] for row in [HEADER, *ROWS])]
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", **{"My data": rows}))
    book.active.add_table(ExcelTable(displayName="Tests", ref="C3:G14", totalsRowCount=1))
    book.defined_names["Block"] = DefinedName("Block", attr_text="'My data'!$C$3:$G$13")
    book.save(tmp_path / "t.xlsx")
    table = read(tmp_path / "t.xlsx", source)
    assert table.frame.to_numpy().tolist() == ROWS[:10]
    assert (table.sheet, table.header_row, table.rows[0], table.last_column) == ("My data", 3, 4, 7)


def test_the_sheet_of_data_is_picked(tmp_path):
    rows = [HEADER, *ROWS]
    made = {
        "xlmodels": rows,
        "Hidden": rows,
        "beam Tests": rows,
    }
    sheets = {
        "Notes": [["Read me"], ["b", "width"]],
        "Summary": rows[:4],
        **made,
        "Bars": [["fy"], [500]],
    }
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", **sheets))
    book["Hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    assert read(path).sheet == read(path, wanted=["V"]).sheet == "beam Tests"
    assert read(path, wanted=["fy"]).sheet == "Bars"
    assert sheet_names(path) == list(sheets)
    with pytest.raises(InputError, match="Did you mean 'Summary'"):
        read(path, "Sumary")


def test_two_likely_sheets_are_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="The sheet 'Old' was read. Name the sheet to read 'New'"):
        read_table(workbook(tmp_path / "t.xlsx", Old=[HEADER, *ROWS], New=[HEADER, *ROWS]))


def test_raw_cells_start_at_a1_and_need_no_pandas(tmp_path):
    path = workbook(
        tmp_path / "t.xlsx", [[], [None, "a", "#N/A"], [None, 1.5], [None, None, None, "=1+1"]]
    )
    cells = read_cells(path, "Data")
    assert cells[:3] == [[None] * 4, [None, "a", "#N/A", None], [None, 1.5, None, None]]
    assert cells[3][3].startswith("#")
    code = "import sys, xlmodels.data.readers.workbooks; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("saved", "expected"),
    [(b"<v/>", np.nan), (b"", np.nan), (b"<v>0</v>", np.nan), (b"<v>6</v>", 6)],
)
def test_a_formula_counts_only_if_it_was_calculated(tmp_path, saved, expected):
    path = workbook(tmp_path / "t.xlsx", [["a", "y"], [1, 2], [3, "=A3*2"]])
    table = read(rewrite(path, lambda xml: re.sub(rb"</f><v ?(/>|></v>)", b"</f>" + saved, xml)))
    np.testing.assert_array_equal(table.frame.y, [2, expected])
    assert ("B3" in "".join(table.problems)) == np.isnan(expected)


def test_bad_files_get_a_message(tmp_path):
    good = workbook(tmp_path / "good.xlsx", [HEADER, *ROWS])
    (tmp_path / "cut.xlsx").write_bytes(good.read_bytes()[:2000])
    (tmp_path / "text.xlsx").write_bytes(b"a,b")
    (tmp_path / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (tmp_path / "noise.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    package(tmp_path / "other.xlsx", {"word/document.xml": "<a/>"})
    rewrite(good, lambda xml: xml[:900] + b"<<" + xml[900:1500])
    for name in (
        "cut.xlsx",
        "text.xlsx",
        "old.xls",
        "noise.csv",
        "other.xlsx",
        "good.xlsx",
        "absent.csv",
        "",
    ):
        with pytest.raises(InputError, match=r"damaged|neither|no file|folder"):
            read(tmp_path / name)


@pytest.mark.parametrize("address", ["XFD1048576", "A1048576"])
def test_a_stray_cell_far_out_is_passed_over(tmp_path, address):
    stray = f'<row r="1048576"><c r="{address}"><v>1</v></c></row></sheetData>'.encode()
    path = rewrite(
        workbook(tmp_path / "t.xlsx", [HEADER, *ROWS]),
        lambda xml: xml.replace(b"</sheetData>", stray),
    )
    with pytest.warns(UserWarning, match=f"stray cell {address}"):
        assert read_table(path).to_numpy().tolist() == ROWS


def test_stray_cells_that_cannot_be_passed_over_are_named(tmp_path):
    cells = "".join(
        f'<c r="X{letter}D1048576"><v>1</v></c><c r="X{letter}A1048576"><v>1</v></c>'
        for letter in "ABCDEF"
    )
    stray = f'<row r="1048576">{cells}</row></sheetData>'.encode()
    far = ods_row(attributes='table:number-rows-repeated="1048574"')
    far += ods_row('<table:table-cell table:number-columns-repeated="16383"/>', 1)
    books = (
        rewrite(
            workbook(tmp_path / "t.xlsx", [HEADER, *ROWS]),
            lambda xml: xml.replace(b"</sheetData>", stray),
        ),
        ods(tmp_path / "t.ods", ods_row("a") + far),
        xlsb(tmp_path / "t.xlsb", {0: {0: "a"}, 1048575: {16383: 1}}),
    )
    for path in books:
        with pytest.raises(InputError, match="XFD1048576"):
            read(path)


def test_formatting_in_the_far_corner_is_harmless(tmp_path):
    styled = (
        b'<row r="1048576"><c r="XFD1048576" s="0"/><c r="XFC1048576" s="0"></c></row></sheetData>'
    )
    path = rewrite(
        workbook(tmp_path / "t.xlsx", [HEADER, *ROWS]),
        lambda xml: xml.replace(b"</sheetData>", styled),
    )
    assert len(read_table(path)) == len(ROWS)


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/styles.xml"])
def test_a_zip_that_expands_enormously_is_refused(tmp_path, part):
    path = rewrite(
        workbook(tmp_path / "t.xlsx", [HEADER, *ROWS]), lambda xml: xml + b" " * 25_000_000, part
    )
    with pytest.raises(InputError, match="would expand to 25 MB"):
        read(path)


def test_an_encrypted_workbook_is_recognised(tmp_path):
    """Simulated: the container that Excel wraps an encrypted workbook in, with the name of its stream."""
    (tmp_path / "t.xlsx").write_bytes(
        b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    )
    with pytest.raises(InputError, match=r"t\.xlsx is encrypted"):
        read(tmp_path / "t.xlsx")


def test_a_long_text_shared_by_very_many_cells_is_refused(tmp_path):
    cells = b"<row>" + b'<c t="s"><v>0</v></c>' * 20 + b"</row>"
    path = rewrite(
        workbook(tmp_path / "t.xlsx", [HEADER]),
        lambda xml: xml.replace(b"</row>", b"</row>" + cells * 1000),
    )
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    package(
        path, parts | {"xl/sharedStrings.xml": b"<sst><si><t>%s</t></si></sst>" % (b"a" * 30_000)}
    )
    with pytest.raises(InputError, match="500 MB of text"):
        read(path)


@pytest.mark.parametrize(
    "odd", [None, "nan", "inf", "1e999", "-", "30-40", "1_0", " 7 ", "1,234", "two\nlines", "#1"]
)
@pytest.mark.parametrize("column", [0, 2])
def test_the_quick_reading_of_regular_lines_changes_nothing(tmp_path, monkeypatch, odd, column):
    rows = [[f"Lee, {row[0]}", *row[1:4], row[4] / 7] for row in beams(40)]
    rows[22][column] = odd
    path = text_file(tmp_path / "t.csv", [HEADER, *rows[:30], [], *rows[30:]])
    whole = read(path)
    monkeypatch.setattr(delimited, "BLOCK", 4)
    quick = read(path)
    pd.testing.assert_frame_equal(quick.frame, whole.frame, check_exact=True)
    assert (quick.rows.tolist(), quick.problems) == (whole.rows.tolist(), whole.problems)


def test_a_range_of_a_text_file(tmp_path):
    assert read_table(text_file(tmp_path / "t.csv", [HEADER, *ROWS]), "B1:C11").shape == (10, 2)


@pytest.mark.parametrize("delimiter", ["\t", ", ", "; "])
@pytest.mark.parametrize("author", ["Lee", "Lee 1999"])
def test_spaces_in_names_are_no_delimiter(tmp_path, delimiter, author):
    rows = [["Author", "b (mm)", "d", "fc (MPa)", "V"], *([author, *row[1:]] for row in beams(60))]
    (path := tmp_path / "t.txt").write_text(
        "\n".join(delimiter.join(map(str, row)) for row in rows), encoding="utf-8"
    )
    frame = read_table(path)
    assert [list(frame), *frame.to_numpy().tolist()] == rows
