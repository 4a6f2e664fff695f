"""The limits that the manual states. Those that take gigabytes to reach are lowered."""

import pytest

from tests.data.formats import ods, ods_row, xlsb
from tests.data.sheets import HEADER, beams, package, parts_of, rewrite, text_file, workbook
from xlmodels.data.readers import limits
from xlmodels.data.readers.workbooks import Workbook
from xlmodels.data.table import read, read_table, read_workbook
from xlmodels.errors import InputError

ROWS = beams()


@pytest.fixture
def book(tmp_path):
    return workbook(tmp_path / "t.xlsx", [HEADER, *ROWS])


def with_last_row(path, cells):
    end = f'<row r="1048576">{cells}</row></sheetData>'.encode()
    return rewrite(path, lambda xml: xml.replace(b"</sheetData>", end))


@pytest.mark.parametrize("address", ["XFD1048576", "A1048576"])
def test_a_stray_cell_far_out_is_passed_over(book, address):
    with_last_row(book, f'<c r="{address}"><v>1</v></c>')
    with pytest.warns(UserWarning, match=f"stray cell {address}"):
        assert read_table(book).to_numpy().tolist() == ROWS


def test_passing_over_a_stray_cell_does_not_change_the_workbook(book):
    opened = Workbook.open(with_last_row(book, '<c r="XFD1048576"><v>1</v></c>'))
    read_workbook(opened)
    assert b"XFD1048576" in opened.book.read(opened.book.part("Data"))


def test_stray_cells_that_cannot_be_passed_over_are_named(book, tmp_path):
    columns = [f"X{middle}{last}" for middle in "ABCDEF" for last in "AD"]
    with_last_row(book, "".join(f'<c r="{column}1048576"><v>1</v></c>' for column in columns))
    far_row = ods_row('<table:table-cell table:number-columns-repeated="16383"/>', 1)
    open_document = ods(tmp_path / "t.ods", ods_row("a"), ods_row(repeated=1048574), far_row)
    binary = xlsb(tmp_path / "t.xlsb", {0: {0: "a"}, 1048575: {16383: 1}})
    for path in (book, open_document, binary):
        with pytest.raises(InputError, match="XFD1048576"):
            read(path)


def test_formatting_in_the_far_corner_is_harmless(book):
    with_last_row(book, '<c r="XFD1048576" s="0"/><c r="XFC1048576" s="0"></c>')
    assert len(read_table(book)) == len(ROWS)


def test_a_text_file_that_is_nearly_all_gaps_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("a" + "," * 1000 + "\n1" * 10_000, encoding="utf-8")
    with pytest.raises(InputError, match="Clear the stray cells"):
        read(tmp_path / "t.csv")


@pytest.mark.parametrize(("save", "name"), [(workbook, "t.xlsx"), (text_file, "t.csv")])
def test_too_many_cells_are_refused(tmp_path, monkeypatch, save, name):
    monkeypatch.setattr(limits, "MOST_CELLS", 100)
    with pytest.raises(InputError, match="reaches row 25 and column E"):
        read(save(tmp_path / name, [HEADER, *ROWS]))


def test_too_large_a_text_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TEXT_FILE_BYTES", 100)
    with pytest.raises(InputError, match="is larger than"):
        read(text_file(tmp_path / "t.csv", [HEADER, *ROWS]))


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/styles.xml", "_rels/.rels"])
def test_a_zip_that_expands_enormously_is_refused(book, part):
    rewrite(book, lambda xml: xml + b" " * 25_000_000, part)
    with pytest.raises(InputError, match="would expand to 25 MB"):
        read(book)


def test_only_a_sheet_may_be_larger_than_other_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PART_BYTES", 50_000)
    path = workbook(tmp_path / "t.xlsx", [HEADER, *beams(1000)])
    assert len(read_table(path)) == 1000
    rewrite(path, lambda xml: xml + b" " * 50_000, "xl/styles.xml")
    with pytest.raises(InputError, match=r"styles\.xml would expand"):
        read(path)


def test_a_long_text_shared_by_very_many_cells_is_refused(tmp_path):
    row = b"<row>" + b'<c t="s"><v>0</v></c>' * 20 + b"</row>"
    path = workbook(tmp_path / "t.xlsx", [HEADER])
    rewrite(path, lambda xml: xml.replace(b"</row>", b"</row>" + row * 1000))
    strings = b"<sst><si><t>%s</t></si></sst>" % (b"a" * 30_000)
    package(path, parts_of(path) | {"xl/sharedStrings.xml": strings})
    with pytest.raises(InputError, match="500 MB of text"):
        read(path)
