"""The Pearson matrix of the number inputs and the target."""

from xlmodels.study import headers
from xlmodels.study.findings import Tables
from xlmodels.study.model_choice import ModelChoice


def analyse(choice: ModelChoice) -> Tables:
    """The table's first column names the rows, and the matrix follows."""
    matrix = choice.study.number_columns().corr()
    # One of the user's columns may have the same name as the first.
    return {"correlation": matrix.reset_index(names=headers.COLUMN, allow_duplicates=True)}
