"""What each template holds: its columns, studies and notes. `templates` writes the workbooks."""

from dataclasses import dataclass

from xlmodels.examples.published import SPLITTING_TENSILE
from xlmodels.workbook.typed.tables import Cells


@dataclass(frozen=True)
class TemplateColumn:
    """A column of the data sheet.

    Its cells take a number within `limits`, or one of `choices`, or with neither, anything. Limits
    are wide: they are only there to catch slips.
    """

    header: str
    meaning: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


REFERENCE = TemplateColumn(
    "Reference", "The paper or test series. Whole series are then held out in validation."
)
LEAVE_OUT = TemplateColumn(
    "Leave out", "Choose yes to keep a row out of training.", choices=("yes",)
)
HOW_TO = (
    "Type one test to a row on the Data sheet. Leave a cell empty if its value is not known. "
    "Then press Train on the xlmodels ribbon, or run: xlmodels train FILE"
)


@dataclass(frozen=True)
class Template:
    """An empty workbook for one kind of test, with a study for each of its `targets`."""

    title: str
    recipe: str
    inputs: tuple[TemplateColumn, ...]
    targets: dict[str, TemplateColumn]  # by the study's name
    notes: tuple[str, ...]
    published: Cells = ()  # a paper's model, for a sheet of its own
    lists_inputs: bool = True  # if the studies do not list them, training chooses them

    @property
    def columns(self) -> list[TemplateColumn]:
        """Every column of the data sheet, from the left."""
        return [*self.inputs, *self.targets.values(), REFERENCE, LEAVE_OUT]


_ANY_NUMBER = (-1e15, 1e15)

_BLANK = Template(
    title="Your tests",
    recipe="standard",
    inputs=tuple(
        TemplateColumn(f"Input {number}", "Rename it, with its unit in brackets: b (mm).")
        for number in (1, 2, 3, 4, 5)
    ),
    targets={
        "study": TemplateColumn(
            "Result",
            "What was measured. If you rename it, do so on the setup sheet too.",
            _ANY_NUMBER,
        )
    },
    notes=("Add or delete input columns freely. An input may hold numbers or category names.",),
    lists_inputs=False,  # they are there to be renamed
)


def _residual(header: str, quantity: str) -> TemplateColumn:
    """What is left of a quantity after heating, in percent."""
    return TemplateColumn(header, f"Residual {quantity}, of the unheated", limits=(0, 300))


_RAC_FIRE = Template(
    title="Recycled-aggregate concrete after fire",
    recipe="hybrid",
    inputs=(
        TemplateColumn("ET (h)", "Exposure time", (0, 48)),
        TemplateColumn("CC (kg/m³)", "Cement content", (50, 1500)),
        TemplateColumn("MT (°C)", "Maximum temperature", (0, 1500)),
        TemplateColumn("F/C (%)", "Fine to coarse aggregate: 65, not 0.65", (5, 500)),
        TemplateColumn("W/C (%)", "Water to cement: 45, not 0.45", (5, 200)),
        TemplateColumn("RCA (%)", "Recycled share of the aggregate", (0, 100)),
    ),
    targets={
        "compressive": _residual("Compressive (%)", "compressive strength"),
        "flexural": _residual("Flexural (%)", "flexural strength"),
        "splitting": _residual("Splitting tensile (%)", "splitting strength"),
        "modulus": _residual("Elastic modulus (%)", "elastic modulus"),
    },
    notes=(
        (
            "The columns follow Sustainability 2024, 16(5), 1891, doi:10.3390/su16051891. "
            "Its data is not public, so none is included. "
            "Each of the four results is trained on the rows that have it."
        ),
        (
            "The sheet Published holds the paper's splitting-tensile equation. "
            "For a Calculator of it, add a row to the setup sheet with Published as its data "
            "sheet. Copy the sheet to type in another paper's model."
        ),
        (
            "The paper's other three printed models are unsafe or incomplete, and are not "
            "included. The flexural equation gives −711% at the mean inputs. The compressive and "
            "modulus trees have misprinted leaves, and their splits are only in figures that we "
            "lack. A correction exists (Sustainability 2024, 16(9), 3760), which we have not seen. "
            "Do not judge a structure with any of the three."
        ),
    ),
    published=SPLITTING_TENSILE,
)

_ALUMINIUM_BEAM = Template(
    title="Concrete beams strengthened with aluminium alloy",
    recipe="ensemble",
    inputs=(
        TemplateColumn("b (mm)", "Section width", (20, 5000)),
        TemplateColumn("h (mm)", "Section height", (20, 5000)),
        TemplateColumn("l (mm)", "Beam length", (100, 50_000)),
        TemplateColumn("fc (MPa)", "Concrete strength", (5, 250)),
        TemplateColumn(
            "fy (MPa)",
            "Tensile strength of the longitudinal bars, as the paper defines it",
            (100, 2500),
        ),
        TemplateColumn(
            "fs (MPa)",
            "Yield strength of the longitudinal bars, as the paper defines it",
            (100, 2500),
        ),
        TemplateColumn("ρ (%)", "Longitudinal reinforcement ratio: 0.72, not 0.0072", (0.05, 10)),
        TemplateColumn("fa (MPa)", "Tensile strength of the alloy", (30, 1000)),
        TemplateColumn(
            "Ea (GPa)",
            "Elastic modulus of the alloy. The paper's 6.99 × 10⁴ MPa is 69.9.",
            (10, 150),
        ),
        TemplateColumn("η (%)", "Alloy plate ratio", (0, 20)),
        TemplateColumn(
            "Method",
            "How the alloy is fixed",
            choices=("externally bonded", "end-anchored", "embedded"),
        ),
    ),
    targets={"moment": TemplateColumn("M (kN·m)", "Mid-span moment at failure", (0, 20_000))},
    notes=(
        "The columns follow Symmetry 2025, 17(6), 944, doi:10.3390/sym17060944: rectangular beams "
        "in three-point bending. Its data is not public, so none is included.",
    ),
)

TEMPLATES = {"blank": _BLANK, "rac-fire": _RAC_FIRE, "aluminium-beam": _ALUMINIUM_BEAM}
