"""The jobs behind the command line, the ribbon and the Python calls.

Each imports what it needs when it runs, so that loading a model does not wait for the training libraries.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlmodels.errors import InputError
from xlmodels.files import read_file
from xlmodels.model.intervals import checked_level
from xlmodels.model.model import Model
from xlmodels.names import listed, match
from xlmodels.study.settings import Settings
from xlmodels.workbook.naming import BESIDE, SUFFIXES, study_name

if TYPE_CHECKING:
    import pandas as pd

    from xlmodels.jobs.training import Trained
    from xlmodels.study.workers import Progress
    from xlmodels.workbook.host import Host


def fit(
    table: pd.DataFrame,
    target: str,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    model: str = "blend",
    seed: int = 0,
    jobs: int = -1,
    **options: Any,
) -> Model:
    """Train one model of `target`, with intervals calibrated on held-out rows, or on held-out studies of `group`.

    With no `inputs`, every column that can safely be one is used. `options` are further fields of `Settings`:
    exclude, categories, skip, baseline, increasing, decreasing, draws and smoter.
    """
    from xlmodels.data.selection.select import select
    from xlmodels.data.table import Table
    from xlmodels.study.run import fit_model

    if unknown := options.keys() - {
        *Settings().columns,
        "increasing",
        "decreasing",
        "draws",
        "smoter",
    }:
        raise TypeError(f"fit() has no option {listed(sorted(unknown))}")
    settings = Settings.of(
        target=target, inputs=inputs, group=group, models=model, seed=seed, **options
    )
    dataset = select(Table.from_frame(table), **settings.columns)
    for warning in dataset.warnings:
        warnings.warn(warning, stacklevel=2)
    return fit_model(dataset, settings, jobs)


def load(path: str | Path, name: str | None = None) -> Model:
    """A model from a model file, or from a workbook. `name` is needed if the workbook holds several studies."""
    return load_named(Path(path), name)[1]


def load_named(path: Path, name: str | None = None) -> tuple[str, Model]:
    if path.suffix.lower() not in SUFFIXES:
        return name or path.stem, Model.from_bytes(read_file(path))
    from xlmodels.workbook.embedded import read_models

    models = read_models(path)
    studies = [
        key
        for key in models
        if key == key.removesuffix(BESIDE) or key.removesuffix(BESIDE) not in models
    ]
    if not studies:
        raise InputError(f"{path.name} holds no model. Train one first.")
    if name is None and len(studies) > 1:
        raise InputError(f"{path.name} holds the models {listed(models)}. Name one.")
    name = studies[0] if name is None else match(name, models, "model")
    return name, Model.from_bytes(models[name])


def train(
    host: Host, settings: Settings | None = None, progress: Progress | None = None
) -> list[Trained]:
    """Run one study and record it in the setup sheet, or with None run all that are listed there."""
    from xlmodels.jobs.training import Training
    from xlmodels.workbook.setup.writing import read_studies

    host.check()
    return Training(host, bool(settings), progress=progress).run(
        [settings] if settings else read_studies(host.path)
    )


def inspect(
    path: Path, sheet: str | None = None, target: str | None = None
) -> dict[str, pd.DataFrame]:
    """The data audit by title. With a `target`, it shows the choice of inputs and rows too."""
    from xlmodels.data import audit
    from xlmodels.data.selection.select import select
    from xlmodels.data.table import read

    table = read(path, sheet, wanted=(target,) if target else ())
    return select(table, target).audit if target else audit.inspect(table)


def score(model: Model, rows: Any, level: float = 0.95) -> dict[str, Any]:
    """The columns Prediction, Lower, Upper and Check."""
    rows = model.bind(rows)
    prediction = model.predict(rows)
    bounds = np.full((len(prediction), 2), np.nan)
    checked_level(level)
    with suppress(
        InputError
    ):  # a model with no band, or too few rows for the level, still predicts
        bounds = model.interval(rows, level)
    return {
        "Prediction": prediction,
        "Lower": bounds[:, 0],
        "Upper": bounds[:, 1],
        "Check": model.check(rows),
    }


def predict(
    model: Model, source: Path, out: Path, sheet: str | None = None, level: float = 0.95
) -> dict[str, Any]:
    """Write the rows of `source` with their scores to `out`, and return the scores."""
    from xlmodels.data.table import read
    from xlmodels.workbook.predictions import write_predictions

    table = read(source, sheet, wanted=model.inputs)
    columns = score(model, table, level)
    write_predictions(source, table, columns, out)
    return columns


def export(model: Model, out: Path, rows: Any = None, name: str | None = None) -> None:
    """Write a workbook of native formulas. `rows`, a file or cells, are put in its Calculator."""
    from xlmodels.data.table import read
    from xlmodels.sheets.calculator import calculator
    from xlmodels.workbook.output import save_fresh

    if isinstance(rows, Path):
        rows = read(rows, wanted=model.inputs)
    save_fresh(calculator.export(model, study_name(name or model.target), rows), out)


def new(template: str, path: Path) -> None:
    from xlmodels.examples.templates import TEMPLATES, template_bytes
    from xlmodels.workbook.output import save_fresh

    save_fresh(template_bytes(match(template, TEMPLATES, "template")), path)


def demo(folder: Path, progress: Progress | None = None) -> tuple[Path, Trained]:
    """Train the concrete example in `folder`. An earlier demo there is retrained, and keeps what was typed in it."""
    from xlmodels.examples.demo import write_demo
    from xlmodels.workbook.host import FileHost

    path = folder / "concrete.xlsx"
    settings = None if path.exists() else write_demo(path)
    return path, train(FileHost(path), settings, progress=progress)[0]
