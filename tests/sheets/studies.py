"""Real findings from small studies of simulated rows, and a model tree of any size.

The findings are shared between tests. A test that needs an edge case alters a copy.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from xlmodels.data.dataset import Dataset
from xlmodels.model.features import Encoding, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.model import Model
from xlmodels.study.analysis_catalogue import ANALYSES
from xlmodels.study.run import run_study
from xlmodels.study.settings import Settings

# Names that a sheet could take for a formula or an error, and a picture for markup.
AWKWARD_NAMES = ("=SUM(A1)", "$\\oops$ ρ <d> & \x07", "ρ_η " + "very long header " * 12, "#N/A")


@cache
def plain_findings(rows=60, scale=1.0):
    """One linear model and no analysis, so the report has no picture."""
    dataset = _dataset(("b", "d", "fc", "kind"), target="V", unit="kN", rows=rows, scale=scale)
    return run_study(dataset, Settings(models=("linear",)), jobs=1)


@cache
def full_findings():
    """Three models, of which a tree is kept, with studies, every analysis and awkward names."""
    dataset = _dataset(AWKWARD_NAMES, target="=V", unit="kN·m", rows=60, scale=1.0)
    dataset.x.iloc[0, 2] = 0.01  # an outlier
    authors = pd.Series([f"=Lee {row // 5}" for row in range(60)], name="Author")
    settings = Settings(
        recipe="hybrid",
        models=("linear", "m5p", "svr"),
        analyses=tuple(ANALYSES),
        draws=1,
        gate=1,
    )
    return run_study(replace(dataset, groups=authors), settings, jobs=1)


def with_tables(findings, **tables):
    return replace(findings, tables=findings.tables | tables)


def _dataset(names, target, unit, rows, scale):
    """Three number inputs and a category. The result rises with the first input, with a jump."""
    random = np.random.default_rng(0)
    *number_names, category_name = names
    x = pd.DataFrame(random.uniform(1, 2, (rows, len(number_names))), columns=number_names)
    x[category_name] = random.choice(["A", "B", "=C"], rows)
    first = x[names[0]].to_numpy()
    truth = 100 * first + np.where(first > 1.5, 200, 0)
    return Dataset(
        x=x,
        y=scale * truth * random.lognormal(0, 0.05, rows),
        target=target,
        rows=np.arange(rows) + 5,
        units={target: unit} | dict.fromkeys(number_names, "mm"),
        source="simulated rows",
        warnings=["These rows are simulated."],
        audit={"Columns": pd.DataFrame({"Column": names, "Use": "input"})},
    )


def tree_model(names, leaves):
    """A random model tree over number inputs that run from 0 to 1."""
    random = np.random.default_rng(0)
    inputs = len(names)
    boxes = [(np.full(inputs, -np.inf), np.full(inputs, np.inf))]
    while len(boxes) < leaves:
        lower, upper = boxes.pop(random.integers(len(boxes)))
        boxes += _halves(lower, upper, place=random.integers(inputs))
    rules = Rules(
        np.array([lower for lower, _ in boxes]),
        np.array([upper for _, upper in boxes]),
        random.uniform(20, 200, leaves),
        np.zeros(leaves, np.int64),
        random.uniform(1, 90, (leaves, inputs)),
        counts=random.integers(4, 60, leaves),
    )
    encoding = Encoding(tuple(Number(place) for place in range(inputs)))
    return Model(
        target="V",
        unit="kN",
        learner="m5p",
        columns=tuple(Input(name, "mm", low=0, high=1, least=-1, most=2) for name in names),
        fitted=Predictor(encoding, rules),
        background=np.zeros((1, inputs)),
    )


def _halves(lower, upper, place):
    middle = (max(lower[place], 0) + min(upper[place], 1)) / 2
    end_of_first = upper.copy()
    start_of_second = lower.copy()
    end_of_first[place] = start_of_second[place] = middle
    return [(lower, end_of_first), (start_of_second, upper)]
