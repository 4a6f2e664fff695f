"""Every model's held-out predictions side by side, and their Taylor statistics."""

import pandas as pd

from xlmodels.study import headers
from xlmodels.study.findings import Tables
from xlmodels.study.metrics import taylor
from xlmodels.study.model_choice import ModelChoice


def analyse(choice: ModelChoice) -> Tables:
    """In both tables the test results come first, and then each model under its name."""
    data = choice.study.dataset
    rows = choice.study.scored_rows
    observed = data.y[rows]
    series = {headers.OBSERVED: observed}
    for trial in choice.trials:
        series[trial.name] = trial.held_out[rows]
    points = [{headers.MODEL: name, **taylor(observed, values)} for name, values in series.items()]
    return {
        "comparison": pd.DataFrame({headers.ROW: data.rows[rows], **series}),
        "taylor": pd.DataFrame(points),
    }
