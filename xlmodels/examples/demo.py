"""The demo's workbook: real tests of concrete, ready to train."""

import csv
from importlib.resources import files
from pathlib import Path

from openpyxl.utils import get_column_letter

from xlmodels.examples.sheets import DATA, add_data
from xlmodels.files import replace_file
from xlmodels.sheets.style import put
from xlmodels.study.settings import Settings
from xlmodels.workbook.setup.writing import add_setup
from xlmodels.xlsx.draft import Draft

CREDIT = (
    "Data: I-Cheng Yeh, Concrete Compressive Strength, UCI Machine Learning Repository.",
    "Licence: CC BY 4.0. The numbers are those of the R package modeldata; the headers are reworded.",
)


def write_demo(path: Path) -> None:
    """Write the 1,030 tests and a setup sheet that lists the study."""
    headers, *rows = csv.reader(
        files(__package__).joinpath("concrete.csv").read_text(encoding="utf-8").splitlines()
    )
    draft = Draft()
    sheet = add_data(draft, headers)
    for cells in rows:
        sheet.append([float(cell) for cell in cells])
    for row, line in enumerate(CREDIT, 2):
        put(sheet, row, len(headers) + 2, line, "note")
    sheet.column_dimensions[get_column_letter(len(headers) + 2)].width = 70
    settings = Settings(name="concrete", sheet=DATA, target=headers[-1])
    add_setup(draft, [settings])
    replace_file(path, draft.to_bytes())
