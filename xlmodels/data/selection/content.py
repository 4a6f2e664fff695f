"""Plain facts about what a column holds."""

import numpy as np
import pandas as pd

from xlmodels.cells.column import Column
from xlmodels.data.selection import words

# Prose has long texts, and many different ones. The labels of a category have neither.
MOST_TEXTS_OF_CATEGORY = 12
MOST_SPACES_IN_LABEL = 12


def count_distinct(column: Column) -> int:
    return len(pd.unique(column.values[column.filled]))


def has_whole_numbers(column: Column) -> bool:
    """Whether it is a column of numbers, and all are whole."""
    if not column.is_number:
        return False
    numbers = column.numbers[column.filled]
    return bool((numbers == numbers.round()).all())


def is_free_text(column: Column) -> bool:
    if column.is_number:
        return False
    if words.REMARK.occurs_in(column.name):
        return True
    if len(column.texts) <= MOST_TEXTS_OF_CATEGORY:
        return False
    return bool(np.mean([text.count(" ") for text in column.texts]) > MOST_SPACES_IN_LABEL)
