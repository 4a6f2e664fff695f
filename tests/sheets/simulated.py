"""Simulated results with every table, made without training, and a model tree of any size."""

import numpy as np
import pandas as pd

from xlmodels.data.dataset import Dataset
from xlmodels.model.features import Encoding, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.model.inputs import Input
from xlmodels.model.model import Model
from xlmodels.study.findings import Findings
from xlmodels.study.metrics import scores, taylor, uncertainty
from xlmodels.study.settings import Settings

ALWAYS = ("summary", "leaderboard", "folds", "uncertainty", "intervals", "rows", "ranges")
LEVELS = ("A", "B", "=C")


def tree_model(names, leaves, target="V", unit="kN"):
    """A random tree over number inputs from 0 to 1. The last input is a category that it does not use."""
    random, width = np.random.default_rng(0), len(names) - 1
    boxes = [(np.full(width, -np.inf), np.full(width, np.inf))]
    while len(boxes) < leaves:
        lower, upper = boxes.pop(random.integers(len(boxes)))
        at = random.integers(width)
        cut = np.where(np.arange(width) == at, (max(lower[at], 0) + min(upper[at], 1)) / 2, np.nan)
        boxes += [(lower, np.fmin(upper, cut)), (np.fmax(lower, cut), upper)]
    lower, upper = np.array(boxes).transpose(1, 0, 2)
    slopes, counts = random.uniform(1, 90, (leaves, width)), random.integers(4, 60, leaves)
    rules = Rules(
        lower,
        upper,
        random.uniform(20, 200, leaves),
        np.zeros(leaves, np.int64),
        slopes,
        counts=counts,
    )
    columns = [Input(name, "mm", (), 0, 1, -1, 2) for name in names[:-1]] + [
        Input(names[-1], "", LEVELS, 0, 2, 0, 2)
    ]
    fitted = Predictor(Encoding(tuple(map(Number, range(width)))), rules)
    return Model(target, unit, "m5p", tuple(columns), fitted, np.zeros((1, width + 1)))


def simulated(names=("b", "d", "fc", "kind"), rows=60, leaves=3, scale=1.0, only=None, **named):
    random, model = np.random.default_rng(0), tree_model(names, leaves, **named)
    x = pd.DataFrame(random.random((rows, len(names) - 1)), columns=names[:-1])
    numbers = x.copy()
    x[names[-1]] = random.choice(LEVELS, rows)
    y = numbers["target"] = scale * (100 + 400 * x.iloc[:, 0].to_numpy())
    noises = {"m5p": 0.08, "svr": 0.15, "linear": 0.3}
    held = {name: y * random.lognormal(0, noise, rows) for name, noise in noises.items()}
    source, kept, few = np.arange(rows) + 5, held["m5p"], min(rows, 60)
    score = scores(y, kept)
    figures = [
        ("Rows", rows, "count"),
        ("R²", score["R²"], "number"),
        ("RMSE", score["RMSE"], "target"),
    ]
    effects = random.normal(0, 1, (len(names), few)) * np.arange(1, len(names) + 1)[:, None]
    curves = [(name, value, 100 + 50 * value) for name in names[:-1] for value in (0, 0.5, 1)]
    tables = {
        "summary": pd.DataFrame(
            [*figures, ("Within ±20%", 0.9, "share")], columns=["Figure", "Value", "Kind"]
        ),
        "leaderboard": pd.DataFrame(
            {"Model": name, **scores(y, held[name]), "Note": ""} for name in held
        ),
        "folds": pd.DataFrame(
            {"Model": name, "Fold": 1, "Rows": rows, **scores(y, held[name])} for name in held
        ),
        "uncertainty": pd.DataFrame({"Model": name, **uncertainty(y, held[name])} for name in held),
        "intervals": pd.DataFrame(
            [(0.95, 0.94, 80 * scale, 0.96), (0.99, np.nan, np.nan, np.nan)],
            columns=["Level", "Coverage", "Mean width", "Above lower bound"],
        ),
        "rows": pd.DataFrame(
            {
                "Row": source,
                "Study": "=Lee",
                "Fold": 1,
                "Observed": y,
                "Predicted": kept,
                "Lower": kept * 0.8,
            }
            | {"Upper": kept * 1.2, "Error": kept - y, "Test/predicted": y / kept}
        ),
        "ranges": pd.DataFrame(
            {"Input": names, "Unit": "mm", "Tested": "0 to 1", "Accepted": "-1 to 2"}
        ),
        "outliers": pd.DataFrame(
            {"Row": source[:few], "Column": names[0], "Value": 9.5, "Usual from": 0.0}
        ),
        "correlation": numbers.corr().reset_index(names="Column"),
        "comparison": pd.DataFrame({"Row": source, "Observed": y, **held}),
        "taylor": pd.DataFrame(
            {"Model": name, **taylor(y, z)} for name, z in {"Observed": y, **held}.items()
        ),
        "sensitivity": pd.DataFrame(
            {
                "Input": ["(none)", *names],
                "R² fixed": np.linspace(0.9, -4, len(names) + 1),
                "MSE fixed": 1e4,
            }
            | {"R² retrained": np.linspace(0.9, 0.5, len(names) + 1), "MSE retrained": 2e3}
        ),
        "importance": pd.DataFrame(
            {"Input": names, "Mean |SHAP|": np.abs(effects).mean(axis=1), "Share": 0.1}
        )[::-1],
        "shap": pd.DataFrame(
            {"Input": np.repeat(names, few), "Row": np.tile(source[:few], len(names))}
            | {"Value": x[:few].to_numpy(object).ravel("F"), "SHAP": effects.ravel()}
        ),
        "dependence": pd.DataFrame(
            curves + [(names[-1], level, 90.0 + at) for at, level in enumerate(LEVELS)],
            columns=["Input", "Value", "Prediction"],
        ),
    }
    audit = {"Columns": pd.DataFrame({"Column": names, "Role": "input"})}
    dataset = Dataset(x, y, model.target, source, source="simulated rows", audit=audit)
    words = (
        ["The model predicts these simulated rows well."],
        ["These rows are simulated."],
        "Nothing was trained.",
    )
    chosen = {key: table for key, table in tables.items() if only is None or key in only}
    return Findings(Settings(recipe="hybrid"), dataset, model, None, *words, chosen)
