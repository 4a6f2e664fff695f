"""Thresholds for libraries that round a value to float32 before they compare it.

Our rules and Excel compare doubles, so a threshold must move to where the rounding changes.
"""

import numpy as np
from numpy.typing import NDArray

from xlmodels.arrays import Floats

Singles = NDArray[np.float32]


def at_most(thresholds: Floats) -> Floats:
    """The t for which `x <= t` says what `float32(x) <= threshold` says."""
    nearest = thresholds.astype(np.float32)
    rounded_down = np.where(nearest > thresholds, _previous(nearest), nearest)
    return _last_double_rounding_to(rounded_down)


def below(thresholds: Singles) -> Floats:
    """The t for which `x <= t` says what `float32(x) < threshold` says."""
    return _last_double_rounding_to(_previous(thresholds))


def _previous(singles: Singles) -> Singles:
    return np.nextafter(singles, np.float32(-np.inf))


def _last_double_rounding_to(singles: Singles) -> Floats:
    following = np.nextafter(singles, np.float32(np.inf))
    halfway = (singles.astype(float) + following) / 2
    halfway_rounds_down = halfway.astype(np.float32) == singles
    return np.where(halfway_rounds_down, halfway, np.nextafter(halfway, -np.inf))
