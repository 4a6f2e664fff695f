"""Real and simulated training rows for the learners' benchmarks, and a stopwatch."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from xlmodels.arrays import Ints
from xlmodels.learn.sample import Sample
from xlmodels.model.inputs import Input

T = TypeVar("T")


def tables_folder() -> Path:
    return Path(os.environ["XLMODELS_DATA"]) / "tables"


def real() -> dict[str, tuple[Sample, Ints]]:
    """Each reference table with its fixed random folds."""
    tables = {}
    for entry in json.loads((tables_folder() / "catalog.json").read_text(encoding="utf-8")):
        frame = pd.read_csv(
            tables_folder() / f"{entry['name']}.csv", keep_default_na=False, na_values=[""]
        )
        columns = tuple(
            Input.category(name, sorted(frame[name].dropna().astype(str).unique()))
            if name in entry["categorical"]
            else Input(name)
            for name in entry["inputs"]
        )
        raw = np.column_stack([column.read_column(frame[column.name]) for column in columns])
        tables[entry["name"]] = (
            Sample(columns, raw, frame[entry["target"]].to_numpy(float)),
            frame["fold"].to_numpy(),
        )
    return tables


def simulated(rows: int, inputs: int = 10, seed: int = 0) -> Sample:
    """Friedman's first problem: five inputs matter, and the rest are idle."""
    random = np.random.default_rng(seed)
    x = random.random((rows, inputs)).round(4)
    a, b, c, d, e = x.T[:5]
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + random.normal(size=rows)
    return Sample(
        tuple(Input.number(f"x{place}", values) for place, values in enumerate(x.T)), x, y
    )


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result, and the least CPU seconds of the repeats."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)
