"""Our search beside `RandomizedSearchCV`, on the same draws and folds.

The libraries run as a user would run them, with no limit on leaves. Both sides refit on the
training part, and are scored on the rest.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from scipy.stats import gmean
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, RandomizedSearchCV
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from benchmarks.samples import real
from benchmarks.timing import timed
from xlmodels.arrays import Floats, Ints
from xlmodels.learn.catalogue import learner
from xlmodels.learn.preprocessing.encode import plain
from xlmodels.learn.sample import Sample
from xlmodels.learn.search import draw, tune
from xlmodels.study.metrics import rmse

TRAINING_SHARE = 0.7  # as in the `ensemble` recipe
FOLDS = 5
LIBRARY_SETTINGS = {"max_trees": "n_estimators"}  # where our name is not the library's
LIBRARIES = {
    "forest": RandomForestRegressor(random_state=0),
    "xgboost": XGBRegressor(n_jobs=1, random_state=0),
    "adaboost": AdaBoostRegressor(DecisionTreeRegressor(max_depth=7), random_state=0),
    "lightgbm": LGBMRegressor(min_child_samples=5, n_jobs=1, verbose=-1, random_state=0),
}


def ours(name: str, training: Sample, folds: Ints, test_rows: Floats) -> Floats:
    """Search, refit and predict with our learner."""
    entry = learner(name)
    settings = tune(entry, training, folds, entry.draws, seed=0)
    fitted = entry.fit(training, 0, **settings)
    return fitted(test_rows)


def theirs(name: str, training: Sample, folds: Ints, test_rows: Floats) -> Floats:
    """Search, refit and predict with the library. Each of our draws is a grid of one point."""
    entry = learner(name)
    grids = [
        {LIBRARY_SETTINGS.get(setting, setting): [value] for setting, value in settings.items()}
        for settings in draw(entry, training, entry.draws, seed=0)
    ]
    search = RandomizedSearchCV(
        LIBRARIES[name],
        grids,
        n_iter=len(grids),
        scoring="neg_mean_absolute_error",
        cv=PredefinedSplit(folds),
    )
    encoding = plain(training)
    search.fit(encoding(training.raw), training.y)
    return search.predict(encoding(test_rows))


def compare(name: str, sample: Sample) -> dict[str, float]:
    """The seconds on each side, and our test RMSE divided by theirs."""
    rows = np.random.default_rng(0).permutation(len(sample))
    training_count = round(TRAINING_SHARE * len(rows))
    training = sample.take(rows[:training_count])
    test = sample.take(rows[training_count:])
    folds = np.arange(len(training)) % FOLDS
    our_predictions, our_seconds = timed(lambda: ours(name, training, folds, test.raw))
    their_predictions, their_seconds = timed(lambda: theirs(name, training, folds, test.raw))
    return {
        "ours (s)": our_seconds,
        "theirs (s)": their_seconds,
        "times faster": their_seconds / our_seconds,
        "RMSE ratio": rmse(test.y, our_predictions) / rmse(test.y, their_predictions),
    }


@threadpool_limits.wrap(1)
def measure(tables: Sequence[str] = ("frc_high_temp", "frp_beam_flexure")) -> pd.DataFrame:
    samples = real()
    results = []
    for table in tables:
        sample, _ = samples[table]
        results += [{"table": table, "work": name, **compare(name, sample)} for name in LIBRARIES]
    return pd.DataFrame(results)


if __name__ == "__main__":
    results = measure()
    print(results.round(3).to_string(index=False))
    print(f"In all: {results['theirs (s)'].sum() / results['ours (s)'].sum():.1f} times faster")
    print(f"Test RMSE over theirs, geometric mean: {gmean(results['RMSE ratio']):.3f}")
