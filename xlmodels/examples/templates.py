"""Empty workbooks to start from: columns with units and validation, a filled-in setup sheet, and notes."""

import math
from dataclasses import dataclass

from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from xlmodels.examples.published import SPLITTING_TENSILE
from xlmodels.examples.sheets import DATA, add_data
from xlmodels.sheets.style import fit_to_page, put
from xlmodels.study.settings import Settings
from xlmodels.workbook.setup.writing import add_setup
from xlmodels.xlsx.draft import Draft

_LAST_ROW = 10_000


@dataclass(frozen=True)
class Column:
    """A cell takes a number within `limits`, which are wide and only catch slips; or one of `choices`; or anything."""

    header: str
    meaning: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Template:
    """`targets` has a column for each study, by the study's name. With no `inputs`, training chooses them."""

    title: str
    recipe: str
    inputs: tuple[Column, ...]
    targets: dict[str, Column]
    notes: tuple[str, ...]
    published: tuple[tuple[object, ...], ...] = ()


_REFERENCE = Column(
    "Reference", "The paper or test series. Whole series are then held out in validation."
)
_LEAVE_OUT = Column("Leave out", "Choose yes to keep a row out of training.", choices=("yes",))
_HOW_TO = (
    "Type one test to a row on the Data sheet. Leave a cell empty if its value is not known. Then press Train on the"
    " xlmodels ribbon, or run: xlmodels train FILE"
)
_RESIDUAL = (0, 300)

TEMPLATES = {
    "blank": Template(
        "Your tests",
        "standard",
        tuple(
            Column(f"Input {number}", "Rename it, with its unit in brackets: b (mm).")
            for number in range(1, 6)
        ),
        {
            "study": Column(
                "Result",
                "What was measured. If you rename it, do so on the setup sheet too.",
                (-1e15, 1e15),
            )
        },
        ("Add or delete input columns freely. An input may hold numbers or category names.",),
    ),
    "rac-fire": Template(
        "Recycled-aggregate concrete after fire",
        "hybrid",
        (
            Column("ET (h)", "Exposure time", (0, 48)),
            Column("CC (kg/m³)", "Cement content", (50, 1500)),
            Column("MT (°C)", "Maximum temperature", (0, 1500)),
            Column("F/C (%)", "Fine to coarse aggregate: 65, not 0.65", (5, 500)),
            Column("W/C (%)", "Water to cement: 45, not 0.45", (5, 200)),
            Column("RCA (%)", "Recycled share of the aggregate", (0, 100)),
        ),
        {
            "compressive": Column(
                "Compressive (%)", "Residual compressive strength, of the unheated", _RESIDUAL
            ),
            "flexural": Column(
                "Flexural (%)", "Residual flexural strength, of the unheated", _RESIDUAL
            ),
            "splitting": Column(
                "Splitting tensile (%)", "Residual splitting strength, of the unheated", _RESIDUAL
            ),
            "modulus": Column(
                "Elastic modulus (%)", "Residual elastic modulus, of the unheated", _RESIDUAL
            ),
        },
        (
            "The columns follow Sustainability 2024, 16(5), 1891, doi:10.3390/su16051891. Its data is not public, so"
            " none is included. Each of the four results is trained on the rows that have it.",
            "The sheet Published holds the paper's splitting-tensile equation. For a Calculator of it, add a row to the"
            " setup sheet with Published as its data sheet. Copy the sheet to type in another paper's model.",
            "The paper's other three printed models are unsafe or incomplete, and are not included. The flexural"
            " equation gives −711% at the mean inputs. The compressive and modulus trees have misprinted leaves, and"
            " their splits are only in figures that we lack. A correction exists (Sustainability 2024, 16(9), 3760),"
            " which we have not seen. Do not judge a structure with any of the three.",
        ),
        SPLITTING_TENSILE,
    ),
    "aluminium-beam": Template(
        "Concrete beams strengthened with aluminium alloy",
        "ensemble",
        (
            Column("b (mm)", "Section width", (20, 5000)),
            Column("h (mm)", "Section height", (20, 5000)),
            Column("l (mm)", "Beam length", (100, 50_000)),
            Column("fc (MPa)", "Concrete strength", (5, 250)),
            Column(
                "fy (MPa)",
                "Tensile strength of the longitudinal bars, as the paper defines it",
                (100, 2500),
            ),
            Column(
                "fs (MPa)",
                "Yield strength of the longitudinal bars, as the paper defines it",
                (100, 2500),
            ),
            Column("ρ (%)", "Longitudinal reinforcement ratio: 0.72, not 0.0072", (0.05, 10)),
            Column("fa (MPa)", "Tensile strength of the alloy", (30, 1000)),
            Column(
                "Ea (GPa)",
                "Elastic modulus of the alloy. The paper's 6.99 × 10⁴ MPa is 69.9.",
                (10, 150),
            ),
            Column("η (%)", "Alloy plate ratio", (0, 20)),
            Column(
                "Method",
                "How the alloy is fixed",
                choices=("externally bonded", "end-anchored", "embedded"),
            ),
        ),
        {"moment": Column("M (kN·m)", "Mid-span moment at failure", (0, 20_000))},
        (
            "The columns follow Symmetry 2025, 17(6), 944, doi:10.3390/sym17060944: rectangular beams in three-point"
            " bending. Its data is not public, so none is included.",
        ),
    ),
}


def template_bytes(name: str) -> bytes:
    template, draft = TEMPLATES[name], Draft()
    columns = [*template.inputs, *template.targets.values(), _REFERENCE, _LEAVE_OUT]
    sheet = add_data(draft, [column.header for column in columns])
    for place, column in enumerate(columns, 1):
        sheet.add_data_validation(_validation(column, get_column_letter(place)))
    if template.published:
        _write_published(draft.book.create_sheet("Published"), template.published)
    # The blank template's inputs are there to be renamed, so its study does not list them.
    inputs = tuple(column.header for column in template.inputs if column.limits or column.choices)
    studies = [
        Settings(
            study,
            DATA,
            target.header,
            inputs,
            group=_REFERENCE.header,
            skip=_LEAVE_OUT.header,
            recipe=template.recipe,
        )
        for study, target in template.targets.items()
    ]
    add_setup(draft, studies)
    _write_notes(draft.book.create_sheet("Notes"), template, columns)
    return draft.to_bytes()


def _validation(column: Column, letter: str) -> DataValidation:
    validation = DataValidation(
        sqref=f"{letter}2:{letter}{_LAST_ROW}", allow_blank=True, showErrorMessage=True
    )
    validation.promptTitle, validation.prompt, validation.showInputMessage = (
        column.header,
        column.meaning,
        True,
    )
    if column.choices:
        validation.type, validation.formula1 = "list", f'"{",".join(column.choices)}"'
    elif column.limits:
        validation.type, validation.operator = "decimal", "between"
        validation.formula1, validation.formula2 = (
            f"{limit:.0f}" if limit % 1 == 0 else limit for limit in column.limits
        )
        validation.error = "Type a number from {:g} to {:g}, in the header's unit.".format(
            *column.limits
        )
    return validation


def _write_published(sheet: Worksheet, rows: tuple[tuple[object, ...], ...]) -> None:
    """Three tables, each starting after an empty row."""
    put(sheet, 1, 1, "A typed-in model", "title")
    put(
        sheet,
        2,
        1,
        "One rule to a row. Conditions read: MT <= 400 and ET > 2. Error is predicted − observed.",
        "note",
    )
    for row, (above, values) in enumerate(zip([(), *rows], rows, strict=False), 4):
        for column, value in enumerate(values, 1):
            cell = put(sheet, row, column, value, "input" if above else "header")
            cell.alignment = Alignment(horizontal="left")
    for (
        letter
    ) in "AB":  # as text, or Excel takes an equation that starts with a minus for a formula
        sheet.column_dimensions[letter].number_format = "@"
        for cell in sheet[letter]:
            cell.number_format = "@"
    for letter, width in zip("ABCDE", (32, 58, 12, 12, 42), strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.sheet_view.showGridLines, sheet.page_setup.orientation = False, "landscape"
    fit_to_page(sheet)


def _write_notes(sheet: Worksheet, template: Template, columns: list[Column]) -> None:
    put(sheet, 1, 1, template.title, "title")
    notes = [_HOW_TO, *template.notes]
    for row, note in enumerate(notes, 2):
        put(sheet, row, 1, note, "text").alignment = Alignment(vertical="center", wrap_text=True)
        sheet.merge_cells(f"A{row}:B{row}")
        sheet.row_dimensions[row].height = 15 * math.ceil(len(note) / 95) + 10
    table = [("Column", "Meaning"), *((column.header, column.meaning) for column in columns)]
    for at, values in enumerate(table):
        for column, value in enumerate(values, 1):
            put(sheet, len(notes) + 3 + at, column, value, "body" if at else "header")
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 24, 76
    sheet.sheet_view.showGridLines = False
    fit_to_page(sheet)
