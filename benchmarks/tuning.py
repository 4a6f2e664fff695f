"""Our search beside `RandomizedSearchCV`, on the same draws and folds, with the error on a 30% test part.

The libraries run as a user would run them, with no cap on leaves. Both sides refit on the training part.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, RandomizedSearchCV
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.samples import real, timed
from xlmodels.arrays import Floats, Ints
from xlmodels.learn.catalogue import learner
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.sample import Sample
from xlmodels.learn.search import default_draws, draw, tune
from xlmodels.study.metrics import rmse

LIBRARIES = {
    "forest": RandomForestRegressor(random_state=0),
    "xgboost": XGBRegressor(n_jobs=1, random_state=0),
    "adaboost": AdaBoostRegressor(DecisionTreeRegressor(max_depth=7), random_state=0),
    "lightgbm": LGBMRegressor(min_child_samples=5, n_jobs=1, verbose=-1, random_state=0),
}


def ours(name: str, train: Sample, folds: Ints, test: Floats) -> Floats:
    entry = learner(name)
    return entry.fit(train, 0, **tune(entry, train, folds, default_draws(name), 0))(test)


def theirs(name: str, train: Sample, folds: Ints, test: Floats) -> Floats:
    grid: list[dict[str, Any]] = [
        {key.replace("max_trees", "n_estimators"): [value] for key, value in settings.items()}
        for settings in draw(learner(name), train, default_draws(name), 0)
    ]
    search = RandomizedSearchCV(
        LIBRARIES[name],
        grid,
        n_iter=len(grid),
        scoring="neg_mean_absolute_error",
        cv=PredefinedSplit(folds),
    )
    encoding = plain(train)
    return search.fit(encoding(train.raw), train.y).predict(encoding(test))


def compare(name: str, sample: Sample) -> dict[str, float]:
    """Seconds on each side, and our test RMSE over theirs."""
    rows = np.random.default_rng(0).permutation(len(sample))
    train, test = map(sample.take, np.split(rows, [round(0.7 * len(rows))]))
    folds = np.arange(len(train)) % 5
    mine, seconds = timed(lambda: ours(name, train, folds, test.raw))
    other, other_seconds = timed(lambda: theirs(name, train, folds, test.raw))
    return {
        "ours (s)": seconds,
        "theirs (s)": other_seconds,
        "times faster": other_seconds / seconds,
        "RMSE ratio": rmse(test.y, mine) / rmse(test.y, other),
    }


@threadpool_limits.wrap(1)
def measure(tables: Sequence[str] = ("frc_high_temp", "frp_beam_flexure")) -> pd.DataFrame:
    samples = real()
    return pd.DataFrame(
        [
            {"table": table, "work": name, **compare(name, samples[table][0])}
            for table in tables
            for name in LIBRARIES
        ]
    )


if __name__ == "__main__":
    results = measure()
    print(results.round(3).to_string(index=False))
    print(f"In all: {results['theirs (s)'].sum() / results['ours (s)'].sum():.1f} times faster")
    print(
        f"Test RMSE over theirs, geometric mean: {np.exp(np.log(results['RMSE ratio']).mean()):.3f}"
    )
