"""1,000 Calculator rows of the demo data in LibreOffice: the time to recalculate them, and the size of the file.

Times are CPU seconds of all LibreOffice's threads. Recalculating is the difference between opening the file with and
without trusting its cached results.
"""

import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import xlmodels
from xlmodels.examples.demo import write_demo
from xlmodels.sheets.calculator.calculator import export

_SETTINGS = """<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>{mode}</value></prop></item></oor:items>"""


def convert(path: Path, kind: str, recalculate: bool = True) -> Path:
    """Have LibreOffice open `path`, recalculate every formula or none, and save it as `kind`."""
    program = shutil.which("soffice")
    if program is None:
        raise FileNotFoundError("Install LibreOffice Calc, with soffice on the PATH.")
    profile, out = path.parent / "profile", path.parent / "converted"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    settings = _SETTINGS.format(mode=0 if recalculate else 1)
    (profile / "user" / "registrymodifications.xcu").write_text(settings, encoding="utf-8")
    options = [
        f"-env:UserInstallation={profile.as_uri()}",
        "--headless",
        "--convert-to",
        kind,
        "--outdir",
        str(out),
    ]
    subprocess.run([program, *options, str(path)], check=True, capture_output=True, timeout=600)
    return out / f"{path.stem}.{kind}"


def measure(
    learners: tuple[str, ...] = ("equation", "blend"), rows: int = 1000, rounds: int = 2
) -> pd.DataFrame:
    found = {}
    with TemporaryDirectory() as folder:
        data, path = Path(folder, "demo.xlsx"), Path(folder, "export.xlsx")
        settings = write_demo(data)
        table = xlmodels.read_table(data, settings.sheet)
        for learner in learners:
            model = xlmodels.fit(table, target=settings.target, model=learner)
            start = time.process_time()
            path.write_bytes(export(model, "concrete", table[:rows]))
            writing = time.process_time() - start
            trusting, whole = np.min(
                [[_seconds(path, mode) for mode in (False, True)] for _ in range(rounds)], axis=0
            )
            found[learner] = {
                "Recalculate, s": whole - trusting,
                "Start, open, recalculate and save, s": whole,
                "Write, s": writing,
                "File, MB": path.stat().st_size / 1e6,
            }
    return pd.DataFrame(found)


def _seconds(path: Path, recalculate: bool) -> float:
    before = os.times()
    convert(path, "csv", recalculate)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


if __name__ == "__main__":
    print(measure().round(2))
