"""Unusual values of the number inputs and of the target. They are flagged, and never removed."""

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.study import headers
from xlmodels.study.findings import Tables
from xlmodels.study.model_choice import ModelChoice

FENCE = 3  # Tukey's outer fences lie so many interquartile ranges beyond the quartiles


def analyse(choice: ModelChoice) -> Tables:
    source_rows = choice.study.dataset.rows
    records = []
    for name, values in choice.study.number_columns().items():
        places, (usual_from, usual_to) = _unusual(values)
        for place in places:
            records.append((source_rows[place], name, values[place], usual_from, usual_to))
    columns = [headers.ROW, headers.COLUMN, headers.VALUE, "Usual from", "Usual to"]
    return {"outliers": pd.DataFrame(sorted(records), columns=columns)}


def _unusual(values: pd.Series) -> tuple[list[int], Floats]:
    """The places of a column's unusual values, and the two ends of its usual range."""
    if values.min() >= 0:
        # Sizes are skewed, so they are judged by ratio. A zero only means "none of this".
        places, log_fences = _beyond_fences(np.log(values[values > 0]))
        return places, np.exp(log_fences)
    return _beyond_fences(values)


def _beyond_fences(values: pd.Series) -> tuple[list[int], Floats]:
    first_quartile, third_quartile = values.quantile([0.25, 0.75])
    margin = FENCE * (third_quartile - first_quartile)
    low = first_quartile - margin
    high = third_quartile + margin
    beyond = (values < low) | (values > high)
    # Where most values are one and the same, every other value would be flagged.
    places = values.index[beyond].tolist() if margin > 0 else []
    return places, np.array([low, high])
