"""Headless training of many files, here or on a cluster. One bad file does not stop the others."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from joblib import parallel_config

from xlmodels.errors import InputError
from xlmodels.jobs.training import Trained, Training
from xlmodels.names import listed, match
from xlmodels.study.settings import Settings
from xlmodels.study.workers import Progress
from xlmodels.workbook.companion.refresh import is_companion
from xlmodels.workbook.host import FileHost
from xlmodels.workbook.naming import SUFFIXES
from xlmodels.workbook.setup.writing import read_studies
from xlmodels.workbook.typed.reading import is_typed

SOURCES = (*SUFFIXES, ".xls", ".xlsb", ".ods", ".csv", ".tsv")


@dataclass(frozen=True)
class Order:
    """What to do with each file. `given` are the fields of `Settings` that the user set."""

    given: dict[str, Any]
    out: Path | None = None
    save: Path | None = None
    figures: Path | None = None


@dataclass(frozen=True)
class Report:
    file: Path
    workbook: Path | None = None
    studies: list[Trained] = field(default_factory=list)
    error: Exception | None = None


def train_all(
    paths: Sequence[Path], order: Order, workers: int, scheduler: str | None, progress: Progress
) -> list[Report]:
    files = list(dict.fromkeys(file for path in paths for file in _files(path)))
    if len(files) > 1 and (order.out or order.save):
        raise InputError(
            "--out and --save name one file, so they cannot be used when training several."
        )
    if order.save and order.save.suffix.lower() in SOURCES:
        raise InputError(
            f"--save takes a model file such as beam.xlmodel, not '{order.save.name}'."
        )
    reports = []
    with _cluster(scheduler):
        for file in files:
            figures = (
                order.figures / file.stem if order.figures and len(files) > 1 else order.figures
            )
            try:
                reports.append(_train(file, order, figures, workers, progress))
            except Exception as error:
                reports.append(Report(file, error=error))
    return reports


def _train(
    file: Path, order: Order, figures: Path | None, workers: int, progress: Progress
) -> Report:
    host = FileHost(file, order.out)
    host.check()
    studies = _studies(host.path, order.given)
    if order.save and len(studies) > 1:
        raise InputError(
            f"--save takes one model: choose {listed([study.name for study in studies], 'or')} with --name."
        )
    trained = Training(host, bool(order.given), workers, progress, figures).run(studies)
    if order.save and trained[0].model:
        trained[0].model.save(order.save)
    return Report(file, host.out, trained)


def _studies(path: Path, given: dict[str, Any]) -> list[Settings]:
    """A target or a typed-in model sets up a study. Else the options change the listed studies, or the named one."""
    if "target" in given or ("sheet" in given and is_typed(path, given["sheet"])):
        return [Settings.of(**given)]
    studies = {study.name: study for study in read_studies(path)}
    names = [match(given["name"], studies, "study")] if "name" in given and studies else studies
    if len(names) > 1 and given.keys() & {"sheet", *Settings().columns}:
        raise InputError(
            f"Say which study that sheet or column is for: {listed(names, 'or')}, with --name."
        )
    return [Settings.of(**vars(studies[name]) | given | {"name": name}) for name in names]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in SOURCES and file.name[0] not in "~."
    ]
    if not found:
        raise InputError(f"There is no workbook or CSV file in {path}.")
    # Training beams.csv writes beams.xlsx, which is then no source of its own.
    others = [file for file in found if file.suffix.lower() not in SUFFIXES]
    return [
        file
        for file in found
        if not any(
            file.stem.startswith(other.stem) and is_companion(file, other) for other in others
        )
    ]


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. Install xlmodels with its 'cluster' extra."
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client, parallel_config(backend="dask"):
        yield
