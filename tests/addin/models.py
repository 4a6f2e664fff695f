"""Small made-up models whose answers are known."""

import numpy as np

from xlmodels.addin.cells.library import Library
from xlmodels.model.features import Encoding, Indicator, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.intervals import Normal
from xlmodels.model.model import Model
from xlmodels.workbook import embedded, update
from xlmodels.xlsx.draft import Draft


def model_of(fitted, names="abc", band=Normal(mean=0.0, sd=1.0)):  # noqa: B008
    columns = tuple(Input.number(name, np.array([0.0, 10.0])) for name in names)
    return Model("y", "kN", "made-up", columns, fitted, np.full((1, len(names)), 5.0), band)


def plain(width):
    return Encoding(tuple(map(Number, range(width))))


def line(*slopes, names="abc"):
    return model_of(
        Predictor(plain(len(slopes)), Rules.line(0, np.array(slopes, float))), names[: len(slopes)]
    )


def graded():
    """y = a, and 100 more for the grade "1"."""
    columns = (Input.number("a", np.array([0.0, 10.0])), Input.category("grade", ["1", "a"]))
    fitted = Predictor(
        Encoding((Number(0), Indicator(1, (0,)))), Rules.line(0, np.array([1.0, 100.0]))
    )
    return Model("y", "", "made-up", columns, fitted, np.zeros((1, 2)))


def draft_with(**models):
    draft = Draft()
    draft.book.create_sheet("Data")
    files = {name: model.to_bytes() for name, model in models.items()}
    update.add_models(draft, embedded.encode(files))
    return draft


def sheet_of(**models):
    return tuple(draft_with(**models).book[embedded.SHEET].values)


def library_of(full_name="Book1", **models):
    sheet = sheet_of(**models)
    return Library(full_name, sheet[0][0], sheet)
