"""The jobs behind the command line, the ribbon and the Python calls.

Each imports what it needs when it runs, so that loading a model does not wait for the training libraries.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlmodels.errors import InputError
from xlmodels.files import read_file
from xlmodels.model.model import Model
from xlmodels.names import listed, match
from xlmodels.study.settings import Settings
from xlmodels.workbook.naming import BESIDE, SUFFIXES, study_name

if TYPE_CHECKING:
    import pandas as pd

    from xlmodels.data.dataset import Dataset
    from xlmodels.data.table import Table
    from xlmodels.study.workers import Progress
    from xlmodels.workbook.host import Host


@dataclass(frozen=True, eq=False)
class Trained:
    """What became of one study. Without a `model` it was passed over, and the verdict says why."""

    settings: Settings
    model: Model | None
    verdict: list[str]
    cautions: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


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
    import warnings

    from xlmodels.data.table import Table
    from xlmodels.study import recipes

    settings = Settings.of(target=target, inputs=inputs, group=group, models=model, seed=seed, **options)
    dataset = _select(Table.from_frame(table), settings)
    for warning in dataset.warnings:
        warnings.warn(warning, stacklevel=2)
    return recipes.fit(dataset, settings, jobs)


def load(path: str | Path, name: str | None = None) -> Model:
    """A model from a model file, or from a workbook. `name` is needed if the workbook holds several studies."""
    return load_named(Path(path), name)[1]


def load_named(path: Path, name: str | None = None) -> tuple[str, Model]:
    if path.suffix.lower() not in SUFFIXES:
        return name or path.stem, Model.from_bytes(read_file(path))
    from xlmodels.workbook.embedded import read_models

    models = read_models(path)
    studies = [key for key in models if key == key.removesuffix(BESIDE) or key.removesuffix(BESIDE) not in models]
    if not studies:
        raise InputError(f"{path.name} holds no model. Train one first.")
    if name is None and len(studies) > 1:
        raise InputError(f"{path.name} holds the models {listed(models)}. Name one.")
    name = studies[0] if name is None else match(name, models, "model")
    return name, Model.from_bytes(models[name])


def train(
    host: Host,
    settings: Settings | None = None,
    *,
    jobs: int = -1,
    progress: Progress | None = None,
    figures: Path | None = None,
) -> list[Trained]:
    """Run one study and record it in the setup sheet, or with None run all that are listed there."""
    from xlmodels.workbook.setup import read_studies

    host.check()
    studies = [settings] if settings else read_studies(host.path)
    return train_each(host, studies, bool(settings), jobs, progress, figures)


def train_each(
    host: Host, studies: Sequence[Settings], record: bool, jobs: int, progress: Progress | None, figures: Path | None
) -> list[Trained]:
    from xlmodels.report.calculator import check_previous
    from xlmodels.workbook import update

    if not studies:
        raise InputError("No study is listed in the setup sheet. Name a target column to set one up.")
    # Every study is read before any is trained, so that a slip in the last does not surface after minutes.
    prepared = [_prepare(host, study.checked(), alone=len(studies) == 1) for study in studies]
    if all(source is None for _, source in prepared):
        raise InputError("No listed study has any test result yet. Fill in the data sheet first.")
    for study, _ in prepared:
        update.check(host, study.name)
        check_previous(host.path, study.name)
    return [_run(host, study, source, record, jobs, progress, figures) for study, source in prepared]


def inspect(path: Path, sheet: str | None = None, target: str | None = None) -> dict[str, pd.DataFrame]:
    """The data audit by title. With a `target`, it shows the choice of inputs and rows too."""
    from xlmodels.data import audit
    from xlmodels.data.table import read

    table = read(path, sheet, wanted=(target,) if target else ())
    return _select(table, Settings(target=target)).audit if target else audit.inspect(table)


def score(model: Model, rows: Any, level: float = 0.95) -> dict[str, Any]:
    """The columns Prediction, Lower, Upper and Check."""
    from xlmodels.model.intervals import checked_level

    prediction = model.predict(rows)
    bounds = np.full((len(prediction), 2), np.nan)
    checked_level(level)
    with suppress(InputError):  # a model with no band, or too few rows for the level, still predicts
        bounds = model.interval(rows, level)
    return {"Prediction": prediction, "Lower": bounds[:, 0], "Upper": bounds[:, 1], "Check": model.check(rows)}


def predict(model: Model, source: Path, out: Path, sheet: str | None = None, level: float = 0.95) -> dict[str, Any]:
    """Write the rows of `source` with their scores to `out`, and return the scores."""
    from xlmodels.data.table import read
    from xlmodels.workbook.predictions import write_predictions

    table = read(source, sheet, wanted=model.inputs)
    columns = score(model, table.cells_for(model.columns), level)
    write_predictions(source, table, columns, out)
    return columns


def export(model: Model, out: Path, rows: Any = None, name: str | None = None) -> None:
    """Write a workbook of native formulas. `rows`, a file or cells, are put in its Calculator."""
    from xlmodels.data.table import read
    from xlmodels.report import calculator
    from xlmodels.workbook.output import save_fresh

    if isinstance(rows, Path):
        rows = read(rows, wanted=model.inputs).cells_for(model.columns)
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


def _select(table: Table, settings: Settings) -> Dataset:
    from xlmodels.data.select import select

    roles = ("inputs", "exclude", "categories", "group", "skip", "baseline")
    return select(table, settings.target, **{role: getattr(settings, role) for role in roles})


def _prepare(host: Host, settings: Settings, alone: bool) -> tuple[Settings, Dataset | Model | None]:
    """A study's full settings, and its data or its typed-in model. None for one of several that has no results yet."""
    from xlmodels.workbook.host import read_data
    from xlmodels.workbook.typed import is_typed, read_typed
    from xlmodels.workbook.update import name_for

    with _naming(settings.name if not alone else ""):
        if settings.sheet and is_typed(host.path, settings.sheet):
            model = read_typed(host.path, settings.sheet)
            return replace(settings, name=settings.name or name_for(host, settings.sheet, model.target)), model
        table = read_data(host, settings.sheet, (settings.target, *settings.inputs))
        if not alone and not _has_results(table, settings.target):
            return settings, None
        dataset = _select(table, settings)
    sheet = settings.sheet or table.sheet
    name = settings.name or name_for(host, sheet, dataset.target)
    return replace(settings, name=name, sheet=sheet, target=dataset.target), dataset


def _has_results(table: Table, target: str) -> bool:
    from xlmodels.data.select import LEAST_ROWS

    column = table.column(target)
    return bool((column.filled | column.unreadable).sum() >= LEAST_ROWS)


def _run(
    host: Host,
    settings: Settings,
    source: Dataset | Model | None,
    record: bool,
    jobs: int,
    progress: Progress | None,
    figures: Path | None,
) -> Trained:
    from xlmodels.report.calculator import add_calculator
    from xlmodels.report.draft import Draft
    from xlmodels.report.report import add_report
    from xlmodels.study import recipes
    from xlmodels.workbook import update

    name, draft, equation = settings.name, Draft(), None
    if source is None:
        return Trained(settings, None, [f"Passed over: '{settings.target}' has too few results yet."])
    if isinstance(source, Model):
        model = source
        trained = Trained(settings, model, ["The typed-in model was stored. It has not been tested against data here."])
    else:
        results = recipes.run(source, settings, jobs, progress)
        # An equation that wins goes under both names, so that formulas which call either survive retraining.
        model = results.model
        equation = model if model.learner == "equation" else results.equation
        trained = Trained(settings, model, results.verdict, results.cautions, results.tables)
        if progress:
            progress(0, 1, "Writing the report")
        add_report(draft, name, results)
        if figures:
            from xlmodels.report.figures import save_figures

            save_figures(results, figures, name)
    add_calculator(draft, name, model, level=settings.level, previous=host.path, equation=equation)
    models = {name: model} | ({name + BESIDE: equation} if equation else {})
    update.store(host, name, draft, models, settings if record else None)
    return trained


@contextmanager
def _naming(study: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Study '{study}': {error}" if study else str(error)) from error
