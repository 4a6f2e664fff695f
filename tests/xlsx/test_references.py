import pytest

from xlmodels.xlsx.addresses import Area
from xlmodels.xlsx.references import UNKNOWN, Reference, references, sheets_in, without


@pytest.mark.parametrize(
    ("formula", "sheets"),
    [
        ("A1+SUM(B:B)", set()),
        ("Data!A1*'beam Rows'!$B$2", {"data", "beam rows"}),
        ("'it''s (1)'!A1", {"it's (1)"}),
        ('"Data!A1"&A1', set()),
        ("SUM(First:Last!A1)", {"first", "last"}),
        ("SUM(Data!A1:INDEX(Other!A:A,5))", {"data", "other"}),
        ("Data!local*2", {"data"}),
    ],
)
def test_the_sheets_that_a_formula_reads(formula, sheets):
    assert sheets_in(formula) == sheets


@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        ("Data!$B$2:C3", Reference("data", Area(top=1, left=1, bottom=3, right=3))),
        ("Beam_Lower(1,2)", Reference(name="beam_lower")),
        ("2*beam_r2", Reference(name="beam_r2")),
        ("SUM(Tests[V (kN)])", Reference(name="[v (kn)]")),
        ("ROWS(Tests[#All])", Reference(name="tests")),
        ("SUM(A1))", UNKNOWN),
    ],
)
def test_areas_names_functions_and_table_columns_are_found(formula, reference):
    assert reference in references(formula)


def test_a_deleted_sheet_leaves_errors_and_text_that_looks_like_it_stays():
    formula = "SUM('beam Rows'!A1:A9,Data!A1)&\"'beam Rows'!A1\""
    assert without(formula, {"beam rows"}) == "SUM(#REF!,Data!A1)&\"'beam Rows'!A1\""
