"""The encoding that the learners share, and the scaling that they fold back into their forms."""

from dataclasses import dataclass

import numpy as np

from xlmodels.learn.sample import Sample
from xlmodels.model.arrays import Floats, Ints
from xlmodels.model.features import Blank, Encoding, Feature, Indicator, Number

MOST_DUMMIES = 100  # per input; rarer levels share "none of these"


def plain(sample: Sample, reference: bool = False) -> Encoding:
    """Numbers with the median for a blank, a dummy per level, and a flag for each input that has blanks.

    Only features that vary in the sample are kept. The commonest level gets no dummy if there are just two, or with
    `reference`, which equations want.
    """
    features: list[Feature] = []
    for place, (column, values) in enumerate(zip(sample.columns, sample.raw.T, strict=True)):
        seen = values[~np.isnan(values)]
        if len(seen) and seen.min() < seen.max():
            features += _dummies(place, seen, reference) if column.levels else [Number(place, float(np.median(seen)))]
        if 0 < len(seen) < len(values):
            features.append(Blank(place))
    return Encoding(tuple(features) or (Blank(0),))  # a form needs one column, even a constant


def _dummies(place: int, codes: Floats, reference: bool) -> list[Indicator]:
    levels, counts = np.unique(codes, return_counts=True)
    ranked = levels[np.argsort(-counts, kind="stable")]
    kept = ranked[int(reference or len(levels) == 2) : MOST_DUMMIES]
    return [Indicator(place, (int(level),)) for level in sorted(kept)]


def signs(sample: Sample, encoding: Encoding) -> Ints:
    """Per feature, +1 or -1 where the result must rise or fall with it, else 0. Flags and dummies are free."""
    return np.array([sample.directions.get(f.input, 0) if isinstance(f, Number) else 0 for f in encoding.features])


@dataclass(frozen=True, eq=False)
class Scale:
    """The mean and standard deviation of a target, or of each column of a matrix. A constant has a deviation of 1."""

    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        varies = np.ptp(values, axis=0) > 0
        return cls(np.where(varies, values.mean(axis=0), values[0]), np.where(varies, values.std(axis=0), 1.0))

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) / self.sd
