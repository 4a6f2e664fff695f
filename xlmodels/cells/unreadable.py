"""The NaN that `read_table` gives for an unreadable cell.

A frame's `Origin` is the record of such cells, and outlasts any change of type. But pandas drops
it when the frame is merged into another, or a column is taken out or calculated from another. For
those cases the NaN also has a tag in its spare bits, which copies and arithmetic keep.
"""

import math

import numpy as np

from xlmodels.arrays import Bools, Floats

_TAGGED_BITS = 0x7FFB_ADCE_0000_0000  # the tag is in the high bits, which a float32 has too
UNREADABLE: float = np.array(_TAGGED_BITS, np.int64).view(float).item()


def are_unreadable(numbers: Floats) -> Bools:
    return np.abs(numbers).view(np.int64) == _TAGGED_BITS


def is_unreadable(cell: object) -> bool:
    if not isinstance(cell, float | np.floating) or not math.isnan(cell):
        return False
    return bool(are_unreadable(np.array(cell, float)))
