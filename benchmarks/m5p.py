"""Our M5P beside Weka's: the error on the reference tables, and the time to fit simulated rows.

The timing needs Java and Weka (Debian's `weka` package, or WEKA_JAR).
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks.samples import real, simulated, tables_folder
from benchmarks.timing import timed
from xlmodels.arrays import Floats, Ints
from xlmodels.learn import m5p
from xlmodels.learn.sample import Sample
from xlmodels.study.metrics import rmse

DEBIAN_WEKA_JAR = "/usr/share/java/weka.jar"


def accuracy() -> pd.Series:
    """Per table, our held-out RMSE on the random folds divided by Weka's."""
    peers = pd.read_csv(tables_folder() / "peers.csv", index_col=["peer", "split", "table"])
    ratios = {}
    for name, (sample, folds) in real().items():
        ours = rmse(sample.y, held_out_predictions(sample, folds))
        ratios[name] = ours / peers["rmse"]["weka_m5p", "fold", name]
    return pd.Series(ratios)


def held_out_predictions(sample: Sample, folds: Ints) -> Floats:
    predictions = np.empty(len(sample))
    for fold in np.unique(folds):
        held = folds == fold
        tree = m5p.fit(sample.take(np.flatnonzero(~held)), seed=0)
        predictions[held] = tree(sample.raw[held])
    return predictions


def write_arff(sample: Sample, path: Path) -> None:
    """Write a sample of numbers in Weka's file format, with the target last."""
    names = [*(column.name for column in sample.columns), "y"]
    header = ["@relation rows", *(f"@attribute {name} numeric" for name in names), "@data"]
    table = np.column_stack([sample.raw, sample.y])
    np.savetxt(path, table, fmt="%.17g", delimiter=",", header="\n".join(header), comments="")


def weka_seconds(sample: Sample) -> float:
    """The time that Weka reports for the fit, without starting Java and reading the file."""
    jar = os.environ.get("WEKA_JAR", DEBIAN_WEKA_JAR)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "rows.arff"
        write_arff(sample, path)
        command = ["java", "-cp", jar, "weka.classifiers.trees.M5P", "-t", str(path), "-no-cv"]
        printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return float(re.findall(r"Time taken to build model: ([\d.]+)", printed)[0])


@threadpool_limits.wrap(1)
def measure(rows: int = 20_000) -> pd.DataFrame:
    sample = simulated(rows)
    _, ours = timed(lambda: m5p.fit(sample, seed=0), repeats=2)
    theirs = weka_seconds(sample)
    return pd.DataFrame(
        [{"work": "m5p", "ours (s)": ours, "theirs (s)": theirs, "times faster": theirs / ours}]
    )


if __name__ == "__main__":
    ratios = accuracy()
    print(ratios.round(3).to_string())
    print(f"RMSE over Weka's, geometric mean: {gmean(ratios):.3f}")
    print(measure().round(3).to_string(index=False))
