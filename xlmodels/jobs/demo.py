"""Training the concrete example."""

from pathlib import Path

from xlmodels.examples.demo import write_demo
from xlmodels.jobs.training import StudySummary, train
from xlmodels.progress import Progress
from xlmodels.workbook.file_host import FileHost


def run(folder: Path, progress: Progress | None = None) -> tuple[Path, StudySummary]:
    """Train the demo's workbook in `folder`. An earlier one there keeps what was typed in it."""
    path = folder / "concrete.xlsx"
    if not path.exists():
        write_demo(path)
    return path, train(FileHost(path), progress=progress)[0]
