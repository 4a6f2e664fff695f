"""A one-row XM_PREDICT beside the usual body of a UDF, for one LightGBM model of simulated data.

Both go from plain cell values to the result. The trip between Excel and Python is in neither.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor

from benchmarks.timing import MICROSECONDS, timed
from xlmodels.addin.server import evaluate
from xlmodels.learn.libraries.lightgbm import lightgbm_rules
from xlmodels.model.features import Encoding, Number
from xlmodels.model.fitted import Predictor
from xlmodels.model.inputs import Input
from xlmodels.model.model import Model
from xlmodels.workbook import embedded

Range = tuple[tuple[float, ...], ...]  # as Excel hands one over

BOOK = "Book1"
TRAINING_ROWS = 1000


def serve(model_cells: embedded.Cells) -> str:
    """Hand the server BOOK's sheet of models, as the first cell would. Returns its fingerprint."""
    fingerprint = model_cells[0][0]
    evaluate("XM_MODELS", (), BOOK, fingerprint, model_cells)
    return fingerprint


def training_rows(inputs: int) -> tuple[pd.DataFrame, pd.Series]:
    """A sum of sines, so that every input matters."""
    random = np.random.default_rng(0)
    names = [f"x{place}" for place in range(inputs)]
    x = pd.DataFrame(random.random((TRAINING_ROWS, inputs)), columns=names)
    y = np.sin(6 * x).sum(axis=1) + random.normal(0, 0.1, len(x))
    return x, y


def as_our_model(regressor: LGBMRegressor, x: pd.DataFrame) -> Model:
    width = x.shape[1]
    encoding = Encoding(tuple(Number(place) for place in range(width)))
    fitted = Predictor(encoding, lightgbm_rules(regressor.booster_, width))
    columns = tuple(Input.number(name, x[name].to_numpy()) for name in x)
    return Model("y", "", "lightgbm", columns, fitted, background=x.to_numpy()[:1])


def microseconds_per_call(body: Callable[[Range], float], ranges: list[Range]) -> float:
    _, seconds = timed(lambda: [body(cells) for cells in ranges])
    return seconds / len(ranges) * MICROSECONDS


def measure(
    trees: int = 300, inputs: int = 8, calls: int = 200, rounds: int = 9
) -> dict[str, float]:
    """Microseconds of CPU per call in each side's best round, and their ratio."""
    x, y = training_rows(inputs)
    regressor = LGBMRegressor(n_estimators=trees, n_jobs=1, verbose=-1).fit(x, y)
    fingerprint = serve(embedded.encode({"m": as_our_model(regressor, x).to_bytes()}))

    def ours(cells: Range) -> float:
        [reply] = evaluate("XM_PREDICT", ("m", cells), BOOK, fingerprint)
        return reply[-1]

    def theirs(cells: Range) -> float:
        return float(regressor.predict(pd.DataFrame(cells, columns=x.columns))[0])

    ranges = [(tuple(row),) for row in x.to_numpy()[:calls].tolist()]
    np.testing.assert_allclose(list(map(ours, ranges)), list(map(theirs, ranges)), atol=1e-9)

    # The sides take turns, so that a busy spell of the machine slows both.
    our_times = []
    their_times = []
    for _ in range(rounds):
        our_times.append(microseconds_per_call(ours, ranges))
        their_times.append(microseconds_per_call(theirs, ranges))
    return {
        "XM_PREDICT, µs": min(our_times),
        "DataFrame and LGBMRegressor, µs": min(their_times),
        "times faster": min(their_times) / min(our_times),
    }


if __name__ == "__main__":
    for figure, value in measure().items():
        print(f"{figure}: {value:.1f}")
