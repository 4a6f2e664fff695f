"""`xlmodels predict`, from .xlsx to .xlsx, beside pandas with openpyxl. The rows are simulated.

Each runs in a new process, so that its imports count and its peak memory is its own. Not for Windows.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import xlmodels
from benchmarks.samples import simulated

OURS = """
import sys, pathlib, xlmodels.jobs as jobs
jobs.predict(jobs.load(sys.argv[1]), pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3]))
"""
THEIRS = """
import sys, pandas, xlmodels.jobs as jobs
rows = pandas.read_excel(sys.argv[2], engine="openpyxl")
rows.assign(**jobs.score(jobs.load(sys.argv[1]), rows)).to_excel(sys.argv[3], engine="openpyxl", index=False)
"""
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-c", *sys.argv[1:]], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def run(program: str, *paths: Path) -> tuple[float, float]:
    """CPU seconds and peak memory."""
    seconds, memory = subprocess.check_output(
        [sys.executable, "-c", METER, program, *paths]
    ).split()
    return float(seconds), float(memory)


def measure(rows: int = 100_000) -> dict[str, float]:
    sample = simulated(1000)
    names = [column.name for column in sample.columns]
    model = xlmodels.fit(
        pd.DataFrame(sample.raw, columns=names).assign(y=sample.y), "y", model="lightgbm", jobs=1
    )
    with TemporaryDirectory() as scratch:
        saved, source = Path(scratch, "model.xlmodel"), Path(scratch, "rows.xlsx")
        model.save(saved)
        pd.DataFrame(simulated(rows, seed=1).raw, columns=names).to_excel(source, index=False)
        ours = run(OURS, saved, source, Path(scratch, "ours.xlsx"))
        theirs = run(THEIRS, saved, source, Path(scratch, "theirs.xlsx"))
    return {
        "seconds": ours[0],
        "times faster": theirs[0] / ours[0],
        "share of the memory": ours[1] / theirs[1],
    }


if __name__ == "__main__":
    for figure, value in measure().items():
        print(f"{figure}: {value:.2f}")
