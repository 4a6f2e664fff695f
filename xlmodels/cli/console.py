"""What the command line prints. Results go to stdout; progress and errors go to stderr."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlmodels.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from xlmodels.jobs.batch import Report
    from xlmodels.jobs.training import Trained
    from xlmodels.study.workers import Progress


def prepare() -> None:
    """A pipe on Windows defaults to a code page that has no ρ."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")


def complain(error: Exception, file: Path | None = None) -> None:
    if not isinstance(error, InputError):
        from traceback import print_exception

        print_exception(error)
    print("Error: ", f"{file}: " if file else "", error, sep="", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal, and a line per step in a log."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    screen = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def report(done: int, total: int, text: str) -> None:
            bar.update(
                task, completed=done, total=total + 1, description=text
            )  # never complete, so the clock runs on
            if not done and not screen.is_terminal:
                print(text, file=sys.stderr)

        yield report


def show_table(title: str, table: pd.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    screen = Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200
    )
    sides: list[Any] = ["right" if kind.kind in "fiu" else "left" for kind in table.dtypes]
    columns = (
        Column(str(name), justify=side, overflow="fold")
        for name, side in zip(table, sides, strict=True)
    )
    shown = Table(
        *columns, title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD
    )
    for row in table.astype(object).where(table.notna(), "").itertuples(index=False):
        shown.add_row(
            *(f"{value:.6g}" if isinstance(value, float) else str(value) for value in row)
        )
    screen.print(shown)


def show_study(trained: Trained) -> None:
    print(f"Study '{trained.settings.name}'")
    print(
        *trained.verdict,
        *(f"Caution: {caution}" for caution in trained.cautions),
        sep="\n",
        end="\n\n",
    )
    if "leaderboard" in trained.tables:
        board = trained.tables["leaderboard"][["Model", "R²", "RMSE", "MAE", "Note"]]
        show_table(
            "Held-out scores",
            board.map(lambda cell: float(f"{cell:.4g}") if isinstance(cell, float) else cell),
        )


def show_reports(reports: Sequence[Report]) -> None:
    for report in reports:
        for trained in report.studies:
            show_study(trained)
        if report.error:
            complain(report.error, report.file if len(reports) > 1 else None)
        else:
            print(f"Written to {report.workbook}")
    if len(reports) > 1:
        failed = [str(report.file) for report in reports if report.error]
        print(
            f"\n{len(reports) - len(failed)} of {len(reports)} files trained.",
            end=" " if failed else "\n",
        )
        if failed:
            print("Failed:", ", ".join(failed))


def show_json(reports: Sequence[Report]) -> None:
    studies = [_record(report, trained) for report in reports for trained in report.studies]
    failed = [
        {"file": str(report.file), "error": str(report.error)} for report in reports if report.error
    ]
    print(json.dumps({"studies": studies, "failed": failed}, indent=2))
    for report in reports:
        if report.error:
            complain(report.error, report.file)


def show_scores(columns: dict[str, Any], out: Path | None) -> None:
    import numpy as np

    refused = np.isnan(columns["Prediction"])
    doubtful = np.count_nonzero(columns["Check"]) - refused.sum()
    parts = [f"{np.sum(~refused):,} of {len(refused):,} rows predicted"]
    if doubtful:
        parts.append(f"{doubtful:,} of them outside what was tested (see Check)")
    if refused.any():
        parts.append(f"the first refused because {columns['Check'][refused.argmax()]}")
    if (np.isnan(columns["Lower"]) & ~refused).any():
        parts.append("the model has no interval at this level")
    print(
        "; ".join(parts) + (f".\nWritten to {out}" if out else "."),
        file=sys.stdout if out else sys.stderr,
    )


def _record(report: Report, trained: Trained) -> dict[str, Any]:
    tables = {
        name: table
        for name, table in trained.tables.items()
        if name not in ("rows", "comparison", "shap")
    }
    return {
        "file": str(report.file),
        "workbook": str(report.workbook),
        "name": trained.settings.name,
        "target": trained.settings.target,
        "model": trained.model and trained.model.learner,
        "inputs": trained.model and trained.model.inputs,
        "verdict": trained.verdict,
        "cautions": trained.cautions,
        "tables": {
            name: json.loads(table.to_json(orient="records")) for name, table in tables.items()
        },
    }
