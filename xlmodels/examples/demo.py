"""The demo's workbook: real tests of concrete, ready to train."""

import csv
from importlib.resources import files
from pathlib import Path

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.examples.sheets import DATA, add_data
from xlmodels.files import replace_file
from xlmodels.sheets.style import put
from xlmodels.study.settings import Settings
from xlmodels.workbook.setup.writing import add_setup
from xlmodels.xlsx.draft import Draft

_CREDIT = (
    "Data: I-Cheng Yeh, Concrete Compressive Strength, UCI Machine Learning Repository.",
    "Licence: CC BY 4.0. The numbers are those of the R package modeldata; "
    "the headers are reworded.",
)
_CREDIT_WIDTH = 70  # characters


def write_demo(path: Path) -> None:
    """Write the 1,030 tests and a setup sheet that lists the study."""
    text = files(__package__).joinpath("concrete.csv").read_text(encoding="utf-8")
    headers, *rows = csv.reader(text.splitlines())
    draft = Draft()
    sheet = add_data(draft, headers)
    for cells in rows:
        sheet.append([float(cell) for cell in cells])
    # An empty column keeps the credit apart from the table.
    _write_credit(sheet, column=len(headers) + 2)
    add_setup(draft, [Settings(name="concrete", sheet=DATA, target=headers[-1])])
    replace_file(path, draft.to_bytes())


def _write_credit(sheet: Worksheet, column: int) -> None:
    for row, line in enumerate(_CREDIT, 2):
        put(sheet, row, column, line, "note")
    sheet.column_dimensions[get_column_letter(column)].width = _CREDIT_WIDTH
