"""The terms that an equation may be made of."""

from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.learn.equation.rounding import rounded, significant
from xlmodels.learn.preprocessing.encode import PLACEHOLDER
from xlmodels.learn.sample import Sample
from xlmodels.model.features import Encoding, Feature, Number
from xlmodels.model.inputs import Input

FILL_STEPS = 100  # the value for a blank is printed, so it is rounded to a hundredth of the range
FEWEST_VALUES_FOR_LOG = 3  # through two values, a logarithm fits just as the straight term does
# Where a directed input may bend, among its distinct values. Each knot is two more terms to try.
KNOT_QUANTILES = (0.2, 0.4, 0.6, 0.8)


def candidate_terms(features: list[Feature], sample: Sample, power_law: bool) -> Encoding:
    """Every way in which the features may enter a linear equation, or else a power law."""
    terms: list[Feature] = []
    for feature in features:
        if isinstance(feature, Number):
            terms += _number_terms(feature, sample, power_law)
        else:
            terms.append(feature)
    return Encoding(tuple(terms or [PLACEHOLDER]))


def _number_terms(feature: Number, sample: Sample, power_law: bool) -> list[Number]:
    values = sample.raw[:, feature.input]
    distinct = np.unique(values[~np.isnan(values)])
    # The limits' `low` and `high` bound the tested values. A term holds its input only at `least`
    # and `most`, further out, where the model refuses a row anyway.
    limits = Input.number("", values)
    fill = rounded(feature.fill, step=np.ptp(distinct) / FILL_STEPS)
    straight = Number(feature.input, fill, low=limits.least, high=limits.most)

    has_logarithm = len(distinct) >= FEWEST_VALUES_FOR_LOG and limits.low >= 0
    if not has_logarithm:
        terms = [straight]
    elif power_law and limits.least > 0:
        terms = [replace(straight, log=True)]  # a size enters a power law only by its exponent
    else:
        terms = [straight, _logarithm(straight, values, limits, power_law)]

    if feature.input in sample.directions:  # it is never split on, so it may bend instead
        terms += _bends(straight, distinct)
    return terms


def _logarithm(straight: Number, values: Floats, limits: Input, power_law: bool) -> Number:
    """The logarithm of an input that was never negative, made safe for every accepted value."""
    if limits.least > 0:
        return replace(straight, log=True)
    if power_law and limits.low > 0:
        # A floor well below the tested values keeps this a plain power of the input.
        return replace(straight, low=significant(limits.low / 2, digits=1), log=True)

    # ln(x + shift). The shift is half a typical value, so that zero does not lie far from the
    # rest. It is also twice any negative value that is accepted, which leaves room to round it.
    typical = np.median(values[values > 0])
    shift = max(typical / 2, -2 * limits.least)
    return replace(straight, log=True, shift=significant(shift, digits=1))


def _bends(straight: Number, distinct: Floats) -> list[Number]:
    """The terms max(x, knot) and min(x, knot), for a few round knots within the tested values."""
    knots = {significant(knot, digits=2) for knot in np.quantile(distinct, KNOT_QUANTILES)}
    terms = []
    for knot in sorted(knots):
        if distinct[0] < knot < distinct[-1]:
            terms += [replace(straight, low=knot), replace(straight, high=knot)]
    return terms
