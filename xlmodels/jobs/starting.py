"""New workbooks to start from."""

from pathlib import Path

from xlmodels.examples.demo import write_demo
from xlmodels.examples.templates import TEMPLATES, template_bytes
from xlmodels.jobs.training import StudySummary, train
from xlmodels.names import match
from xlmodels.progress import Progress
from xlmodels.workbook.file_host import FileHost
from xlmodels.workbook.output import save_new


def new(template: str, path: Path) -> None:
    save_new(template_bytes(match(template, TEMPLATES, "template")), path)


def demo(folder: Path, progress: Progress | None = None) -> tuple[Path, StudySummary]:
    """Train the concrete example in `folder`. An earlier demo there keeps what was typed in it."""
    path = folder / "concrete.xlsx"
    if not path.exists():
        write_demo(path)
    return path, train(FileHost(path), progress=progress)[0]
