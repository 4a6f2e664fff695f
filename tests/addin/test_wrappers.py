"""The cell functions from VBA to Python and back."""

import io
import re

import openpyxl
import pytest

from tests.addin.excel import NA, VALUE
from tests.addin.models import draft_with, line
from tests.stored import change
from xlmodels.addin.cells.functions import FUNCTIONS
from xlmodels.addin.selftest import self_test_bytes


@pytest.fixture
def book(excel, tmp_path):
    return opened(excel, tmp_path / "first.xlsx", m=line(1, 10))


def opened(excel, path, **models):
    draft = draft_with(**models)
    for row in ([1, 2], [3, "=1/0"], [5, None]):
        draft.book["Data"].append(row)
    draft.book.save(path)
    return excel.open(path)


def test_values_and_real_errors_come_back(excel, book):
    assert excel.cell('XM_PREDICT("m", Range("A1:B1"))') == 21
    assert excel.cell('XM_PREDICT("m", Range("A1:B3"))') == [[21], [NA], [NA]]
    [interval] = excel.cell('XM_INTERVAL("m", Array(1, 2), 0.9)')
    assert interval == pytest.approx([21 - 1.644854, 21 + 1.644854])
    assert excel.cell('XM_PREDICT("nothing", Range("A1:B1"))') == VALUE
    assert excel.cell('XM_PREDICT("m", Range("A1:B1,A3:B3"))') == VALUE
    assert excel.cell('XM_CHECK("m", Range("A1:B3"))') == [
        [""],
        ["b is '#DIV/0!', which is not a number"],
        ["b is blank"],
    ]
    assert excel.cell('TypeName(XM_EQUATION("m"))') == "String()"


def test_a_blank_cell_is_not_an_omitted_level(excel, book):
    assert excel.cell('XM_SOLVE("m", Range("A1:B1"), "a", 24)') == pytest.approx(4)
    assert excel.cell('XM_SOLVE("m", Range("A1:B1"), "a", 24, Range("B3"))') == VALUE


def test_python_starts_once_and_the_models_cross_once(excel, book, loads):
    for _ in range(3):
        excel.cell('XM_PREDICT("m", Range("A1:B1"))')
    assert excel.starts == 1
    assert len(loads) == 1
    # A fifth argument is the sheet of models.
    assert [len(arguments) for arguments in excel.calls] == [4, 5, 4, 4]


def test_models_come_from_the_calling_cell_s_workbook_not_the_active_one(excel, book, tmp_path):
    other = opened(excel, tmp_path / "second.xlsx", m=line(2, 20))
    call = 'XM_PREDICT("m", Array(1, 2))'
    assert [excel.cell(call, caller) for caller in (book, other, book)] == [21, 42, 21]
    assert excel.cell(call, excel.app.add_workbook()) == VALUE


def test_a_retrain_changes_the_cache_and_recalculates(excel, book, monkeypatch):
    assert excel.cell('XM_PREDICT("m", Array(1, 2))') == 21
    excel.begin(monkeypatch).put(change(draft_with(m=line(2, 20))))
    assert excel.full_calculations == 1
    assert excel.cell('XM_PREDICT("m", Array(1, 2))') == 42


@pytest.mark.parametrize(
    "event", ["AfterCalculate", "SheetSelectionChange ActiveSheet, ActiveCell"]
)
def test_a_rewritten_model_file_recalculates(excel, book, tmp_path, event):
    excel.do(f"host_{event}")
    assert excel.starts == 0
    line(1).save(tmp_path / "m.xlmodel")
    assert excel.cell('XM_PREDICT("m.xlmodel", 3)') == 3
    excel.do(f"host_{event}")
    assert excel.full_calculations == 0
    line(2).save(tmp_path / "m.xlmodel")
    excel.do(f"host_{event}", f"host_{event}")
    assert excel.full_calculations == 1
    assert excel.cell('XM_PREDICT("m.xlmodel", 3)') == 6


def test_opening_a_workbook_that_uses_the_functions_relinks_and_recalculates(excel, book):
    excel.links[book] = {"C:\\data\\prices.xlsx"}
    excel.do("host_WorkbookOpen ActiveWorkbook")
    assert excel.full_calculations == 0
    excel.links[book].add("C:\\Users\\author\\XLSTART\\xlmodels.xlam")
    excel.do("host_WorkbookOpen ActiveWorkbook")
    assert excel.full_calculations == 1
    assert excel.links[book] == {"C:\\data\\prices.xlsx"}


def test_loading_the_add_in_registers_each_function_s_help_and_hides_it_again(excel, book):
    excel.do("Workbook_Open")
    assert excel.described == {name: function.paragraphs[0] for name, function in FUNCTIONS.items()}
    assert excel.hidden


def test_a_failed_start_is_an_error_with_a_reason_and_is_not_repeated_for_every_cell(excel, book):
    excel.start_failure = "Python process exited"
    assert excel.cell('XM_PREDICT("m", Array(1, 2))') == VALUE
    assert excel.cell('XM_CHECK("m", Array(1, 2))') == "Python process exited"
    assert excel.starts == 1


@pytest.mark.parametrize("interpreter", ["", "python"])
def test_no_python_is_searched_for(excel, book, interpreter):
    excel.interpreter = interpreter
    assert "xlmodels addin install" in excel.cell('XM_CHECK("m", Array(1, 2))')
    excel.press("train")
    assert "xlmodels addin install" in excel.app.dialogs[0][1]
    assert not excel.starts
    assert not excel.commands


def test_the_self_test_covers_every_function_and_claims_nothing_until_calculated():
    content = self_test_bytes()
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    formulas = " ".join(str(cell.value) for cell in sheet["D"])
    assert set(re.findall(r"XM_[A-Z]+", formulas)) == set(FUNCTIONS)
    saved = openpyxl.load_workbook(io.BytesIO(content), data_only=True).active
    assert "pass" not in [cell.value for cell in saved["E"]]


def as_vba(call):
    """A call of the self-test, with its ranges and arrays as VBA writes them."""
    call = re.sub(r"Inputs!([\w:]+)", r'Worksheets("Inputs").Range("\1")', call)
    return re.sub(r"\{(.*?)\}", r"Array(\1)", call)


def as_constant(result):
    """A result from VBA, as a formula writes it."""
    if isinstance(result, list):
        rows = [",".join(as_constant(cell) for cell in row) for row in result]
        return "{" + ";".join(rows) + "}"
    if isinstance(result, str):
        return f'"{result}"'
    return {NA: "#N/A", VALUE: "#VALUE!"}.get(result, repr(result))


def test_the_self_test_passes_through_the_wrappers_and_fails_without_them(excel, tmp_path):
    path = tmp_path / "self-test.xlsx"
    path.write_bytes(self_test_bytes())
    excel.open(path)
    sheet = excel.app.sheet("Self-test")
    column = {f"D{row}": sheet.formula(f"D{row}") for row in range(1, 40)}
    checks = {address: text for address, text in column.items() if text.startswith("=")}

    def summary(answer):
        """The stand-in's cells cannot call VBA, so `answer` is put in the place of each call."""
        for address, formula in checks.items():
            sheet.set_value(address, re.sub(r"XM_[A-Z]+\([^()]*\)", answer, formula))
        return sheet.value("A4")

    def through_vba(call):
        return as_constant(excel.cell(as_vba(call[0])))

    assert summary(through_vba) == f"{len(checks)} of {len(checks)} passed"
    assert summary("#NAME?") == f"0 of {len(checks)} passed"
