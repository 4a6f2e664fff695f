"""Array types, and the checks that keep a damaged model from being built."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# An unreadable cell is a NaN with bits of its own. They follow the cell through any sorting or filtering of a
# DataFrame, so that it is not taken for a blank, and filled in, when the frame comes back to be trained on or scored.
_UNREADABLE_BITS = 0x7FF8_0000_0BAD_CE11
UNREADABLE = np.array([_UNREADABLE_BITS]).view(float).item()


def is_marked(numbers: Floats) -> Bools:
    """Which of `numbers` are UNREADABLE."""
    return numbers.view(np.int64) == _UNREADABLE_BITS


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"expected {what}")


def require_finite(array: Floats, *shape: int) -> None:
    require(array.shape == shape and np.isfinite(array).all(), f"finite numbers of shape {shape}")


def blocks(rows: int, width: int) -> list[slice]:
    """Row slices small enough that `width` numbers per row stay in the processor's cache."""
    step = max(32, 2**16 // max(width, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]
