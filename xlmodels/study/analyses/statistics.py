"""Descriptive statistics of each number input and of the target."""

import numpy as np
import pandas as pd

from xlmodels.study import headers
from xlmodels.study.findings import Tables
from xlmodels.study.model_choice import ModelChoice


def analyse(choice: ModelChoice) -> Tables:
    numbers = choice.study.number_columns()
    units = choice.study.dataset.units
    columns = {
        headers.COLUMN: numbers.columns,
        headers.UNIT: [units.get(name, "") for name in numbers.columns],
        headers.ROWS: numbers.count(),
        "Mean": numbers.mean(),
        headers.SD: numbers.std(),
        "Minimum": numbers.min(),
        "Median": numbers.median(),
        "Maximum": numbers.max(),
        headers.COV: numbers.std() / numbers.mean().abs().replace(0, np.nan),
        headers.SKEWNESS: numbers.skew(),
    }
    return {"statistics": pd.DataFrame(columns).reset_index(drop=True)}
