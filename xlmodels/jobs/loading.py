"""Finding a stored model: in a model file, or among those of a workbook."""

from pathlib import Path

from xlmodels.errors import InputError
from xlmodels.files import read_file
from xlmodels.model.model import Model
from xlmodels.names import listed, match
from xlmodels.xlsx.suffixes import is_xlsx


def load(path: str | Path, name: str | None = None) -> Model:
    """Load a model from a model file, or from a workbook that was trained. No code is run from it.

    Parameters
    ----------
    path : str or Path
        An .xlmodel, .xlsx or .xlsm file.
    name : str, optional
        The study, if the workbook holds several. The equation that is kept beside the model of a
        study "beam" is "beam_equation".

    Returns
    -------
    Model

    Examples
    --------
    >>> model.save("shear.xlmodel")
    >>> xlmodels.load("shear.xlmodel").target
    'V (kN)'
    """
    _, model = load_named(Path(path), name)
    return model


def load_named(path: Path, name: str | None = None) -> tuple[str, Model]:
    """What `load` gives, with its name."""
    if not is_xlsx(path):
        return name or path.stem, Model.from_bytes(read_file(path))

    # A model file need not wait for these.
    from xlmodels.data.readers.workbooks import Workbook
    from xlmodels.workbook import embedded

    workbook = Workbook.open(path)
    has_models = embedded.SHEET in workbook.sheets
    models = embedded.decode(workbook.cells(embedded.SHEET)) if has_models else {}
    if not models:
        raise InputError(f"{path.name} holds no model. Train one first.")
    name = embedded.only_study(models) if name is None else match(name, models, "model")
    if name is None:
        raise InputError(f"{path.name} holds the models {listed(models)}. Name one.")
    return name, Model.from_bytes(models[name])
