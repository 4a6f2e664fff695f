"""Thresholds between tested values. People read them in rules, so they are short decimals."""

import numpy as np

from xlmodels.arrays import Bools, Floats

# Values that differ by less than this share are one number. Excel keeps only 15 digits, so a
# threshold needs room on both sides to give the same branch in a worksheet.
LEAST_RELATIVE_GAP = 2e-11
TINY_GAP = 1e-290  # keeps the logarithm finite where two values are equal
DOUBLE_DIGITS = 17  # significant digits that tell any two doubles apart


def apart(low: Floats, high: Floats) -> Bools:
    """Whether a threshold may go between two values. It may not between 0.3 and 0.1 + 0.2."""
    return high - low > LEAST_RELATIVE_GAP * np.abs(low)


def midpoints(low: Floats, high: Floats) -> Floats:
    """The midpoints of values that are `apart`, rounded to one digit finer than their gap.

    So they print exactly: 0.4, and not 0.39999999999999997.
    """
    gap_exponent = np.floor(np.log10(high - low + TINY_GAP))
    decimals = np.maximum(1 - gap_exponent, 0)
    shift = 10.0**decimals
    return np.round((low + high) / 2 * shift) / shift


def shortest_between(low: float, high: float) -> float:
    """The shortest rounding of the midpoint that still sends `low` left and `high` right.

    It may lie further from the middle than `midpoints`, which suits a tree meant for print.
    """
    midpoint = (low + high) / 2
    for digits in range(1, DOUBLE_DIGITS + 1):
        threshold = float(f"{midpoint:.{digits}g}")
        if low <= threshold < high:
            return threshold
    return low
