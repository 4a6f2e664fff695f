"""Published models, in the form in which a user would type them into a sheet."""

from functools import cache

from xlmodels.model.model import Model
from xlmodels.workbook.typed.reading import INPUTS, RULES, TARGET, typed_model

PUBLISHED = "Published"  # the sheet on which a template shows its model

# The ranges are from the paper's Table 2, and the band from its uncertainty analysis of the linear
# model.
SPLITTING_TENSILE = (
    TARGET,
    (
        "Residual splitting tensile strength",
        "%",
        -1.56,
        12.10,
        "Sustainability 2024, 16(5), 1891, equation 13",
    ),
    (),
    (*INPUTS, "Meaning"),
    ("ET", "h", 1, 4, "Exposure time"),
    ("CC", "kg/m³", 268.2, 581, "Cement content"),
    ("MT", "°C", 20, 800, "Maximum temperature"),
    ("F/C", "%", 56.21, 88.05, "Fine to coarse aggregate"),
    ("W/C", "%", 30.98, 77.14, "Water to cement"),
    ("RCA", "%", 0, 100, "Recycled share of the aggregate"),
    (),
    RULES,
    ("always", "-2.77ET - 0.04CC - 0.09MT + 0.29F/C - 0.27W/C - 0.02RCA + 120"),
)


@cache
def shipped() -> dict[str, Model]:
    """The models that any workbook can use without training, by name."""
    return {"rac-splitting-tensile": typed_model(SPLITTING_TENSILE, PUBLISHED)}
