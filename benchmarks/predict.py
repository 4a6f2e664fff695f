"""`Model.predict` beside the library that trained the very same model, on one thread and simulated rows."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.samples import simulated, timed
from xlmodels.learn import linear
from xlmodels.learn.libraries import conversion as lower
from xlmodels.learn.preprocessing.encode import Scale, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.fitted import Form, Predictor
from xlmodels.model.forms.kernel import Kernel
from xlmodels.model.model import Model


def pairs(sample: Sample, x: pd.DataFrame) -> Iterator[tuple[str, Any, Form]]:
    """Each library's fitted pipeline, and its lowered form."""
    y, width = sample.y, x.shape[1]
    scales = Scale.of(sample.raw), Scale(np.array(0.0), np.array(1.0))

    def scaled(estimator: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return make_pipeline(StandardScaler(), estimator).fit(x, y)

    library = LGBMRegressor(n_estimators=300, n_jobs=1, verbose=-1).fit(x, y)
    yield "lightgbm", library, lower.lightgbm_rules(library.booster_, width)
    library = XGBRegressor(n_estimators=300, max_depth=5, learning_rate=0.05, n_jobs=1).fit(x, y)
    yield "xgboost", library, lower.xgboost_rules(library.get_booster(), width)
    library = RandomForestRegressor(50, max_leaf_nodes=400, random_state=0).fit(x, y)
    yield "forest", library, lower.forest_rules(library, width)
    library = AdaBoostRegressor(
        DecisionTreeRegressor(max_depth=7), n_estimators=100, random_state=0
    ).fit(x, y)
    yield "adaboost", library, lower.adaboost_rules(library, width)
    yield "linear", scaled(LinearRegression()), linear.linear(sample, 0).form
    library = scaled(SVR(C=10, gamma=0.05))
    yield "svr", library, lower.svr_kernel(library[-1], *scales)
    library = scaled(MLPRegressor(hidden_layer_sizes=(128, 64, 32), max_iter=20, random_state=0))
    yield "mlp", library, lower.mlp_network(library[-1], *scales)
    library = GaussianProcessRegressor(Matern(nu=1.5), alpha=0.1, optimizer=None).fit(
        x[:500], y[:500]
    )
    yield (
        "gp",
        library,
        Kernel(
            "matern32",
            sample.raw[:500],
            np.full(width, 3**0.5),
            library.alpha_,
            np.zeros(width),
            0.0,
        ),
    )


def compare(library: Any, model: Model, rows: pd.DataFrame) -> dict[str, float]:
    repeats = 10 if model.learner == "linear" else 1  # a few milliseconds are hard to time
    mine, ours = timed(lambda: model.predict(rows), repeats)
    other, theirs = timed(lambda: library.predict(rows), repeats)
    row = rows.iloc[0].tolist()
    return {
        "ours (s)": ours,
        "theirs (s)": theirs,
        "times faster": theirs / ours,
        "one row (µs)": timed(lambda: [model.predict(row) for _ in range(1000)], repeats=3)[1]
        * 1000,
        "difference": np.abs(mine - other).max() / np.abs(other).max(),
    }


@threadpool_limits.wrap(1)
def measure(training_rows: int = 2000, rows: int = 100_000) -> pd.DataFrame:
    sample = simulated(training_rows)
    names = [column.name for column in sample.columns]
    new = pd.DataFrame(simulated(rows, seed=1).raw.clip(sample.raw.min(axis=0)), columns=names)
    results = []
    for name, library, form in pairs(sample, pd.DataFrame(sample.raw, columns=names)):
        model = Model("y", "", name, sample.columns, Predictor(plain(sample), form), sample.raw[:1])
        results.append({"work": name, **compare(library, model, new)})
    return pd.DataFrame(results)


if __name__ == "__main__":
    print(measure().to_string(index=False, float_format="{:.3g}".format))
