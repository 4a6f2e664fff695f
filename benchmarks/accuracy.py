"""`blend` and `equation`, at their defaults, beside the peers' stored scores on the reference tables' fixed folds.

Every model comes from `xlmodels.fit` on four folds and predicts the fifth. The LightGBM search is timed in the same
run, on the same rows as the first fold's `fit`. Name tables on the command line to run only those.
"""

import json
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import xlmodels
from benchmarks.samples import tables_folder, timed
from benchmarks.usual import search_lightgbm
from xlmodels.study.metrics import rmse

SPLITS = {"fold": None, "study_fold": "study"}  # with the group that `fit` is told of


def compare(entry: dict[str, Any], split: str, peers: pd.DataFrame) -> dict[str, Any]:
    table = pd.read_csv(
        tables_folder() / f"{entry['name']}.csv", keep_default_na=False, na_values=[""]
    )
    target, inputs = entry["target"], entry["inputs"]
    fit = partial(xlmodels.fit, target=target, inputs=inputs, group=SPLITS[split], jobs=1)
    found, seconds, rules = np.empty((len(table), 4)), [], []
    for fold in np.unique(table[split]):
        held = (table[split] == fold).to_numpy()
        blend, took = timed(partial(fit, table[~held]))
        equation, rows = fit(table[~held], model="equation"), table[held]
        predictions = [model.predict(rows, strict=False) for model in (blend, equation)]
        found[held] = np.column_stack([*predictions, blend.interval(rows, strict=False)])
        seconds.append(took)
        rules.append(len(equation.equations()))
    first = table[table[split] != table[split].min()]
    _, searched = timed(partial(search_lightgbm, first[inputs], first[target]))

    y, (blended, equated, lower, upper) = table[target].to_numpy(), found.T
    missed = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return {
        "split": split,
        "table": entry["name"],
        "best peer": peers["rmse"].idxmin(),
        "blend RMSE": rmse(y, blended),
        "blend / best": rmse(y, blended) / peers["rmse"].min(),
        "equation / M5P": rmse(y, equated) / peers["rmse"]["weka_m5p"],
        "rules": np.mean(rules),
        "coverage": np.mean(missed == 0),
        "interval / LightGBM": np.mean(upper - lower + 40 * missed)
        / peers["interval_score"]["lightgbm_search"],
        "time / LightGBM": seconds[0] / searched,
    }


@threadpool_limits.wrap(1)
def measure(tables: Sequence[str] = ()) -> pd.DataFrame:
    catalogue = json.loads((tables_folder() / "catalog.json").read_text(encoding="utf-8"))
    entries = {entry["name"]: entry for entry in catalogue}
    peers = pd.read_csv(tables_folder() / "peers.csv", index_col="peer").groupby(["split", "table"])
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # the audit's remarks on the tables
        return pd.DataFrame(
            compare(entries[name], split, scores)
            for (split, name), scores in peers
            if name in tables or not tables
        )


def summary(results: pd.DataFrame) -> pd.DataFrame:
    """Per split, the geometric mean of each ratio, and the mean coverage."""
    return results.groupby("split").agg(
        {name: gmean for name in results if " / " in name} | {"coverage": "mean"}
    )


if __name__ == "__main__":
    results = measure(sys.argv[1:])
    print(
        results.round(3).to_string(index=False), summary(results).round(3).to_string(), sep="\n\n"
    )
