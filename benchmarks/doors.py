"""Each feature through Python, the command line and the cell functions, beside what a user would write instead.

Times are wall-clock seconds, and both sides may use every core. The rows are simulated, with ten inputs.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
import shap
from lightgbm import LGBMRegressor
from sklearn.neighbors import NearestNeighbors

import xlmodels
from benchmarks import usual
from benchmarks.samples import simulated
from xlmodels.addin.server import evaluate
from xlmodels.workbook.embedded import read_grid

Work = Callable[[], object]
Pair = tuple[str, Work, Work | None]  # what is done, our way, and the usual way if there is one
SIZES = (100, 2_000, 20_000)
ROW = [0.5] * 10


def frame(rows: int, seed: int = 0) -> pd.DataFrame:
    sample = simulated(rows, seed=seed)
    return pd.DataFrame(sample.raw, columns=[column.name for column in sample.columns]).assign(
        y=sample.y
    )


def process(*arguments: object) -> Work:
    return lambda: subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True
    )


def command(*arguments: object) -> Work:
    return process("-m", "xlmodels", *arguments)


def same_size_lightgbm(table: pd.DataFrame, **settings: object) -> LGBMRegressor:
    """As many trees and leaves as our `lightgbm` grows."""
    library = LGBMRegressor(
        n_estimators=300, num_leaves=16, min_child_samples=2, verbose=-1, **settings
    )
    return library.fit(table.drop(columns="y"), table["y"])


def python_calls(table: pd.DataFrame, folder: Path) -> Iterator[Pair]:
    x, new, book = (
        table.drop(columns="y"),
        frame(100_000, seed=1).drop(columns="y"),
        folder / "data.xlsx",
    )
    yield (
        "read_table",
        lambda: xlmodels.read_table(book),
        lambda: pd.read_excel(book, engine="openpyxl"),
    )
    yield (
        "fit blend",
        lambda: xlmodels.fit(table, "y"),
        lambda: usual.search_lightgbm(x, table["y"], jobs=-1),
    )
    ours, theirs = xlmodels.fit(table, "y", model="lightgbm"), same_size_lightgbm(table)
    bounds = [
        same_size_lightgbm(table, objective="quantile", alpha=alpha) for alpha in (0.025, 0.975)
    ]
    yield "predict 100,000", lambda: ours.predict(new), lambda: theirs.predict(new)
    yield (
        "interval 100,000",
        lambda: ours.interval(new),
        lambda: [bound.predict(new) for bound in bounds],
    )
    yield (
        "check 10,000",
        lambda: ours.check(new[:10_000]),
        lambda: NearestNeighbors().fit(x).kneighbors(new[:10_000]),
    )
    explainer = shap.TreeExplainer(theirs, x[: len(ours.background)])
    yield (
        "explain 200",
        lambda: ours.explain(new[:200]),
        lambda: explainer.shap_values(new[:200], check_additivity=False),
    )


def commands(table: pd.DataFrame, folder: Path) -> Iterator[Pair]:
    data, ours, theirs, pickled = (
        folder / name for name in ("data.xlsx", "ours.xlsx", "theirs.xlsx", "model.joblib")
    )
    shutil.copy(data, theirs)
    describe = (
        "import sys, pandas; print(pandas.read_excel(sys.argv[1], engine='openpyxl').describe())"
    )
    yield "inspect", command("inspect", data), process("-c", describe, data)
    yield (
        "train",
        command("train", data, "--target", "y", "--out", ours),
        process(usual.__file__, theirs, pickled),
    )
    yield "export", command("export", ours, "--out", folder / "export.xlsx"), None

    xlmodels.fit(table, "y", model="lightgbm").save(saved := folder / "model.xlmodel")
    joblib.dump(same_size_lightgbm(table), pickled)
    yield (
        "new process to first prediction",
        process("-c", f"import sys, xlmodels; xlmodels.load(sys.argv[1]).predict([{ROW}])", saved),
        process(
            "-c",
            f"import sys, joblib, lightgbm, pandas; joblib.load(sys.argv[1]).predict([{ROW}])",
            pickled,
        ),
    )


def cell_functions(table: pd.DataFrame, folder: Path) -> Iterator[Pair]:
    """From plain cell values to the result. The trip between Excel and Python is on neither side."""
    book = folder / "cells.xlsx"
    command("train", folder / "data.xlsx", "--target", "y", "--model", "lightgbm", "--out", book)()
    sheet, names, theirs = (
        tuple(map(tuple, read_grid(book))),
        table.columns[:-1],
        same_size_lightgbm(table),
    )
    evaluate("XM_MODELS", (), "Book", sheet[0][0], sheet)
    row, block = (tuple(ROW),), tuple(map(tuple, frame(1000, seed=1)[names].to_numpy().tolist()))
    swept = [[*ROW[:3], value, *ROW[4:]] for value in np.linspace(0, 1, 1000)]
    explainer, near = (
        shap.TreeExplainer(theirs, table[names][:32]),
        NearestNeighbors().fit(table[names]),
    )

    def cell(name: str, *arguments: object) -> Work:
        return lambda: evaluate(name, ("y", *arguments), "Book", sheet[0][0])

    def body(call: Callable[[pd.DataFrame], object], cells: object) -> Work:
        return lambda: call(pd.DataFrame(cells, columns=names))

    yield "XM_PREDICT, a row", cell("XM_PREDICT", row), body(theirs.predict, row)
    yield "XM_PREDICT, 1,000 rows", cell("XM_PREDICT", block), body(theirs.predict, block)
    yield (
        "XM_INTERVAL",
        cell("XM_INTERVAL", row),
        body(lambda x: [theirs.predict(x) for _ in range(2)], row),
    )
    yield "XM_CHECK", cell("XM_CHECK", row), body(near.kneighbors, row)
    yield (
        "XM_EXPLAIN",
        cell("XM_EXPLAIN", row),
        body(lambda x: explainer.shap_values(x, check_additivity=False), row),
    )
    yield (
        "XM_SOLVE",
        cell("XM_SOLVE", row, "x3", 16.0),
        body(lambda x: (theirs.predict(x) >= 16).argmax(), swept),
    )


def seconds(work: Work) -> float:
    """The best of as many runs as fit in a second."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(sizes: tuple[int, ...] = SIZES) -> pd.DataFrame:
    records = []
    with TemporaryDirectory() as scratch:
        for rows in sizes:
            (folder := Path(scratch, str(rows))).mkdir()
            (table := frame(rows)).to_excel(folder / "data.xlsx", index=False)
            for door in (python_calls, commands, cell_functions):
                for work, ours, theirs in door(table, folder):
                    records.append(
                        (
                            work,
                            rows,
                            took := seconds(ours),
                            seconds(theirs) / took if theirs else np.nan,
                        )
                    )
        records += [
            (work, 0, seconds(command(*work.split(), *more)), np.nan)
            for work, more in (("--help", []), ("demo", [scratch]))
        ]
    return pd.DataFrame(records, columns=["work", "training rows", "ours (s)", "times faster"])


if __name__ == "__main__":
    print(
        measure(tuple(map(int, sys.argv[1:])) or SIZES).to_string(
            index=False, float_format="{:.3g}".format
        )
    )
