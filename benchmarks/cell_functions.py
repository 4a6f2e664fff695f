"""A one-row XM_PREDICT against the usual UDF body, for one LightGBM model of simulated data.

Both go from plain cell values to the result. The trip between Excel and Python is in neither.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from xlmodels.addin.server import evaluate
from xlmodels.learn.libraries.lightgbm import lightgbm_rules
from xlmodels.model.features import Encoding, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.inputs import Input
from xlmodels.model.model import Model
from xlmodels.workbook import embedded
from xlmodels.xlsx.draft import Draft


def measure(
    trees: int = 300, inputs: int = 8, calls: int = 200, rounds: int = 9
) -> dict[str, float]:
    """Microseconds of CPU per call in the best round, and their ratio."""
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.random((1000, inputs)), columns=[f"x{at}" for at in range(inputs)])
    y = np.sin(6 * x).sum(axis=1) + random.normal(0, 0.1, len(x))
    regressor = LGBMRegressor(n_estimators=trees, n_jobs=1, verbose=-1).fit(x, y)

    fitted = Predictor(
        Encoding(tuple(map(Number, range(inputs)))), lightgbm_rules(regressor.booster_, inputs)
    )
    columns = tuple(Input.number(name, x[name].to_numpy()) for name in x)
    draft = Draft()
    embedded.add_models(
        draft, {"m": Model("y", "", "lightgbm", columns, fitted, x.to_numpy()[:1]).to_bytes()}
    )
    sheet = tuple(draft.book[embedded.SHEET].values)
    evaluate("XM_MODELS", (), "Book1", sheet[0][0], sheet)

    def ours(cells: tuple) -> float:
        return evaluate("XM_PREDICT", ("m", cells), "Book1", sheet[0][0])[0][-1]

    def usual(cells: tuple) -> float:
        return float(regressor.predict(pd.DataFrame(cells, columns=x.columns))[0])

    rows = [(tuple(row),) for row in x.to_numpy()[:calls].tolist()]
    np.testing.assert_allclose(list(map(ours, rows)), list(map(usual, rows)), atol=1e-9)

    def microseconds(body: Callable[[tuple], float]) -> float:
        start = time.process_time()
        for cells in rows:
            body(cells)
        return (time.process_time() - start) / len(rows) * 1e6

    best = np.min(
        [(microseconds(ours), microseconds(usual)) for _ in range(rounds)], axis=0
    ).tolist()
    return {
        "XM_PREDICT, µs": best[0],
        "DataFrame and LGBMRegressor, µs": best[1],
        "times faster": best[1] / best[0],
    }


if __name__ == "__main__":
    for name, value in measure().items():
        print(f"{name}: {value:.1f}")
