"""Our M5P beside Weka's: held-out error on the reference tables, and the time to fit simulated rows.

The timing needs Java and Weka (Debian's `weka` package, or WEKA_JAR).
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.samples import real, simulated, tables_folder, timed
from xlmodels.learn import m5p
from xlmodels.learn.sample import Sample
from xlmodels.study.metrics import rmse


def accuracy() -> pd.Series:
    """Per table, our RMSE on the random folds over Weka's."""
    peers = pd.read_csv(tables_folder() / "peers.csv").set_index(["peer", "split", "table"])["rmse"]
    ratios = {}
    for name, (sample, folds) in real().items():
        held_out = np.empty(len(sample))
        for fold in np.unique(folds):
            held_out[folds == fold] = m5p.fit(sample.take(np.flatnonzero(folds != fold)), 0)(
                sample.raw[folds == fold]
            )
        ratios[name] = rmse(sample.y, held_out) / peers["weka_m5p", "fold", name]
    return pd.Series(ratios)


def weka_seconds(sample: Sample) -> float:
    """The time that Weka reports for building the model, which leaves out starting Java and reading the file."""
    header = ["@relation rows", *(f"@attribute {column.name} numeric" for column in sample.columns)]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "rows.arff"
        text = "\n".join([*header, "@attribute y numeric", "@data"])
        np.savetxt(
            path, np.column_stack([sample.raw, sample.y]), "%.17g", ",", header=text, comments=""
        )
        jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
        command = ["java", "-cp", jar, "weka.classifiers.trees.M5P", "-t", str(path), "-no-cv"]
        printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return float(re.findall(r"Time taken to build model: ([\d.]+)", printed)[0])


@threadpool_limits.wrap(1)
def measure(rows: int = 20_000) -> pd.DataFrame:
    sample = simulated(rows)
    ours, theirs = timed(lambda: m5p.fit(sample, 0), repeats=2)[1], weka_seconds(sample)
    return pd.DataFrame(
        [{"work": "m5p", "ours (s)": ours, "theirs (s)": theirs, "times faster": theirs / ours}]
    )


if __name__ == "__main__":
    ratios = accuracy()
    print(
        ratios.round(3).to_string(),
        f"RMSE over Weka's, geometric mean: {np.exp(np.log(ratios).mean()):.3f}",
        sep="\n",
    )
    print(measure().round(3).to_string(index=False))
