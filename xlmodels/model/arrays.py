"""Array types, and the checks that keep a damaged model from being built."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"expected {what}")


def require_finite(array: Floats, *shape: int) -> None:
    require(array.shape == shape and np.isfinite(array).all(), f"finite numbers of shape {shape}")


def blocks(rows: int, width: int) -> list[slice]:
    """Row slices small enough that `width` numbers per row stay in the processor's cache."""
    step = max(32, 2**16 // max(width, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]
