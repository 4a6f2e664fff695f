"""Values so far from the rest of their column that they may be in another unit."""

from typing import NamedTuple

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.cells.column import Column

LEAST_VALUES = 10  # fewer do not show what is usual
VALUES_PER_SLIP = 5  # slips are the exception: at most one value in so many, at either end

# Sizes are compared in powers of ten. A slip lies beyond a gap in the sorted sizes.
LEAST_GAP = 0.65  # a factor of 4.5: a slip of ten leaves that much, even beside some scatter
GAP_GROWTH = 1.2  # for each power of ten from the median, since a column's tails thin out
ALIKE = 0.6  # sizes within a factor of 4


class Slips(NamedTuple):
    """The `places` of a column's odd values, and the range of its others apart from zero."""

    column: Column
    places: Ints
    least_other: float
    most_other: float


def find_slips(column: Column, kept: Bools) -> Slips | None:
    """The slips among the `kept` rows, if there are any."""
    if not column.is_number:
        return None
    values = np.where(kept, column.numbers, np.nan)
    is_slip = _stand_apart(values)
    if not is_slip.any():
        return None
    others = values[~is_slip & (np.abs(values) > 0)]
    return Slips(column, np.flatnonzero(is_slip), others.min(), others.max())


def _stand_apart(values: Floats) -> Bools:
    sizes = np.abs(values)
    ordered = np.sort(sizes[sizes > 0])
    if len(ordered) < LEAST_VALUES:
        return np.zeros(len(sizes), bool)
    powers = np.log10(ordered / np.median(ordered))
    gaps = _gaps(powers)
    few = len(ordered) // VALUES_PER_SLIP

    low_gaps = gaps[gaps < few]
    high_gaps = gaps[gaps >= len(ordered) - 1 - few]
    least_usual = ordered[low_gaps + 1].max(initial=0)
    most_usual = ordered[high_gaps].min(initial=np.inf)

    # Where a column reaches zero, any small amount is natural, unless the others are much alike.
    reaches_zero = np.nanmin(values) <= 0 <= np.nanmax(values)
    if reaches_zero and powers[-1] - powers[few] > ALIKE:
        least_usual = 0
    return (sizes > 0) & ((sizes < least_usual) | (sizes > most_usual))


def _gaps(powers: Floats) -> Ints:
    """The places in the sorted `powers` after which a gap follows. The median is at 0."""
    from_median = np.minimum(np.abs(powers[:-1]), np.abs(powers[1:]))
    return np.flatnonzero(np.diff(powers) > LEAST_GAP + GAP_GROWTH * from_median)
