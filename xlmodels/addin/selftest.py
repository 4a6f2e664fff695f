"""A workbook that shows, in real Excel, whether each cell function works."""

import numpy as np
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font

from xlmodels.model.features import Encoding, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Normal
from xlmodels.model.model import Model
from xlmodels.sheets.style import RED, put
from xlmodels.workbook import embedded
from xlmodels.workbook.update import add_models
from xlmodels.xlsx.draft import Draft

_ROWS = [["b", "a"], [2, 1], [4, 3], [None, 3], ["=1/0", 3]]  # on the sheet Inputs, from A1
# The made-up model is y = 1 + 2a + 3b, and 10 more where a > 5. Its errors are normal, with a deviation of 1.
_CHECKS: list[tuple[str, str, float | str | bool]] = [
    ("One row", 'XM_PREDICT("test",{1,2})', 9),
    ("A block under headers in another order", 'INDEX(XM_PREDICT("test",Inputs!A1:B5),2,1)', 19),
    ("One result for each row", 'ROWS(XM_PREDICT("test",Inputs!A1:B5))', 4),
    ("A blank input is not zero", 'ISNA(INDEX(XM_PREDICT("test",Inputs!A1:B5),3,1))', True),
    (
        "An error in an input is not imputed",
        'ISNA(INDEX(XM_PREDICT("test",Inputs!A1:B5),4,1))',
        True,
    ),
    (
        "An unknown model is a real error",
        'IFERROR(SUM(XM_PREDICT("nothing",{1,2})),"error")',
        "error",
    ),
    ("The upper end of a 95% interval", 'INDEX(XM_INTERVAL("test",{1,2}),1,2)', 10.959964),
    ("The lower end of a 90% interval", 'INDEX(XM_INTERVAL("test",{1,2},0.9),1,1)', 7.355146),
    ("A row like the tested ones", 'LEN(XM_CHECK("test",{1,2}))', 0),
    ("The reason for an error", 'INDEX(XM_CHECK("test",Inputs!A1:B5),3,1)', "b is blank"),
    ("Contributions sum to the prediction", 'SUM(XM_EXPLAIN("test",{6,2}))', 29),
    ("Every rule", 'ROWS(XM_EQUATION("test"))', 2),
    ("The rule that applies", 'INDEX(XM_EQUATION("test",{6,2}),1,1)', "a > 5"),
    ("The smallest input on a slope", 'XM_SOLVE("test",{0,2},"a",13)', 3),
    ("The smallest input at a step", 'XM_SOLVE("test",{0,2},"a",20)', 5),
    ("The smallest input for a lower bound", 'XM_SOLVE("test",{0,2},"a",13,0.95)', 3.822427),
    ("A target out of reach", 'ISNA(XM_SOLVE("test",{0,2},"a",99))', True),
    ("The model's target", 'INDEX(XM_INFO("test"),1,2)', "y"),
    ("This workbook's model", "INDEX(XM_MODELS(),1,1)", "test"),
]
_FIRST = 7


def self_test_bytes() -> bytes:
    """No result is saved in the file, so nothing passes until Excel has worked it out."""
    draft = Draft()
    sheet, last = draft.book.create_sheet("Self-test"), _FIRST + len(_CHECKS) - 1
    put(sheet, 1, 1, "xlmodels self-test", "title")
    put(
        sheet,
        2,
        1,
        "Install the add-in, open this in Excel for Windows, and press Ctrl+Alt+F9.",
        "text",
    )
    put(
        sheet,
        3,
        1,
        'If all fail, =XM_CHECK("test",{1,2}) says why. #NAME? means that the add-in is not loaded.',
        "note",
    )
    put(
        sheet, 4, 1, None, "heading"
    ).value = f'=COUNTIF(E{_FIRST}:E{last},"pass")&" of {len(_CHECKS)} passed"'
    for place, (header, width) in enumerate(
        {"Check": 38, "Formula": 56, "Expected": 13, "Got": 13, "Result": 9}.items()
    ):
        sheet.column_dimensions[
            put(sheet, _FIRST - 1, place + 1, header, "header").column_letter
        ].width = width
    for row, (title, formula, expected) in enumerate(_CHECKS, _FIRST):
        agrees = (
            f"D{row}=C{row}" if isinstance(expected, str | bool) else f"ABS(D{row}-C{row})<0.000001"
        )
        for place, value in enumerate([title, formula, expected], 1):
            put(sheet, row, place, value, "body")
        put(sheet, row, 4, None, "body").value = f"={formula}"
        # Without the add-in every call is an error, and a check that expects one must not pass for that.
        works = f"D${_FIRST}=C${_FIRST}"
        put(
            sheet, row, 5, None, "body"
        ).value = f'=IFERROR(IF(AND({works},{agrees}),"pass","FAIL"),"FAIL")'
    failed = CellIsRule("equal", ['"FAIL"'], font=Font(color=RED, bold=True))
    sheet.conditional_formatting.add(f"E{_FIRST}:E{last}", failed)
    inputs = draft.book.create_sheet("Inputs")
    for cells in _ROWS:
        inputs.append(cells)
    add_models(draft, embedded.encode({"test": _model().to_bytes()}))
    return draft.to_bytes()


def _model() -> Model:
    rules = Rules(
        lower=np.array([[-np.inf, -np.inf], [5, -np.inf]]),
        upper=np.array([[5, np.inf], [np.inf, np.inf]]),
        values=np.array([1.0, 11.0]),
        trees=np.zeros(2, np.int64),
        slopes=np.array([[2.0, 3.0], [2.0, 3.0]]),
    )
    columns = tuple(Input.number(name, np.array([0.0, 10.0])) for name in "ab")
    fitted = Predictor(Encoding((Number(0), Number(1))), rules)
    return Model(
        "y",
        "",
        "made-up",
        columns,
        fitted,
        np.array([[2.0, 2.0], [8.0, 8.0]]),
        Normal(mean=0.0, sd=1.0),
    )
