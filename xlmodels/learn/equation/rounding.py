"""Rounds an equation's numbers to the digits that matter. The rounded numbers are the model."""

import math

FEWEST_DIGITS = 2  # one digit would look like a guess, and save next to nothing
MOST_DIGITS = 15  # all that Excel keeps
LARGEST_EXPONENT = 700  # e to a power much beyond this, either way, does not fit in a double


def significant(value: float, digits: int) -> float:
    """`value` to so many significant digits."""
    return float(f"{value:.{digits}g}")


def rounded(value: float, step: float) -> float:
    """Zero, or else the shortest rounding of `value`, that lies within half a `step` of it."""
    if abs(value) <= step / 2:
        return 0.0
    for digits in range(FEWEST_DIGITS, MOST_DIGITS):
        candidate = significant(value, digits)
        if abs(candidate - value) <= step / 2:
            return candidate
    return significant(value, MOST_DIGITS)


def rounded_as_factor(logarithm: float, step: float) -> float:
    """A logarithm within about half a `step` of this one, whose exponential is a round number.

    A power law's intercept is printed as a factor, so that is what must be round.
    """
    if abs(logarithm) < LARGEST_EXPONENT:
        factor = math.exp(logarithm)
        relative_step = min(step, 1)  # so that the factor is never rounded to zero
        return math.log(rounded(factor, relative_step * factor))
    return rounded(logarithm, step)
