"""What a user would write instead of xlmodels. As a script, it trains BOOK and saves MODEL."""

import sys

import joblib
import pandas as pd
from lightgbm import LGBMRegressor
from scipy.stats import randint, uniform
from sklearn.model_selection import KFold, RandomizedSearchCV, cross_val_predict

# The search is the one that gave LightGBM's stored scores, as docs/accuracy.md describes it.
DRAWS = 20
FOLDS = KFold(5, shuffle=True, random_state=0)
SEARCHED = {
    "num_leaves": randint(20, 201),
    "max_depth": randint(3, 21),
    "learning_rate": uniform(0.01, 0.29),
    "n_estimators": randint(100, 501),
}


def search_lightgbm(x: pd.DataFrame, y: pd.Series, jobs: int = 1) -> LGBMRegressor:
    """The best LightGBM of a random search, refitted to all the rows."""
    search = RandomizedSearchCV(
        LGBMRegressor(n_jobs=1, verbose=-1),
        SEARCHED,
        n_iter=DRAWS,
        scoring="neg_mean_absolute_error",
        cv=FOLDS,
        random_state=0,
        n_jobs=jobs,
    )
    search.fit(pd.get_dummies(x).to_numpy(float), y)
    return search.best_estimator_


def train(book: str, saved: str) -> None:
    """Search for a model of the column y, add a sheet of its held-out predictions, and save it."""
    table = pd.read_excel(book, engine="openpyxl")
    x = table.drop(columns="y")
    y = table["y"]
    model = search_lightgbm(x, y, jobs=-1)
    predicted = cross_val_predict(model, x, y, cv=FOLDS, n_jobs=-1)
    with pd.ExcelWriter(book, engine="openpyxl", mode="a", if_sheet_exists="replace") as writer:
        pd.DataFrame({"Observed": y, "Predicted": predicted}).to_excel(writer, sheet_name="Rows")
    joblib.dump(model, saved)


if __name__ == "__main__":
    train(*sys.argv[1:])
