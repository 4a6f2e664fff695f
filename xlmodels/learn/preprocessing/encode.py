"""The encoding that the learners share, and the scaling that they fold back into their forms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.sample import Sample
from xlmodels.model.features import Blank, Encoding, Feature, Indicator, Number

MOST_DUMMIES = 100  # per input; rarer levels share "none of these"


def plain(sample: Sample, reference: bool = False) -> Encoding:
    """Numbers with the median for a blank, a dummy per level, and a flag for each input that has blanks.

    Only features that vary in the sample are kept. The commonest level gets no dummy if there are just two, or with
    `reference`, which equations want.
    """

    def dummies(place: int, codes: Ints, y: Floats) -> list[Indicator]:
        levels, counts = np.unique(codes, return_counts=True)
        kept = levels[np.argsort(-counts, kind="stable")][
            int(reference or len(levels) == 2) : MOST_DUMMIES
        ]
        return [Indicator(place, (level,)) for level in sorted(kept.tolist())]

    return _encoding(sample, dummies)


def ranked(sample: Sample) -> Encoding:
    """Like `plain`, but levels are ranked by their mean result, and each indicator means "this rank or above".

    A level without rows ranks as average, and a blank counts as the commonest level.
    """

    def steps(place: int, codes: Ints, y: Floats) -> list[Indicator]:
        counts = np.bincount(codes, minlength=len(sample.columns[place].levels))
        means = np.bincount(codes, y - y.mean(), len(counts)) / np.maximum(counts, 1)
        order = means.argsort(kind="stable")
        cuts = np.flatnonzero(counts[order])[1:]
        sets = [sorted(order[cut:].tolist()) for cut in cuts[:: len(cuts) // MOST_DUMMIES + 1]]
        return [
            Indicator(place, tuple(levels), float(counts.argmax() in levels)) for levels in sets
        ]

    return _encoding(sample, steps)


def _encoding(
    sample: Sample, indicators: Callable[[int, Ints, Floats], list[Indicator]]
) -> Encoding:
    features: list[Feature] = []
    for place, (column, values) in enumerate(zip(sample.columns, sample.raw.T, strict=True)):
        filled = ~np.isnan(values)
        seen = values[filled]
        if len(seen) and seen.min() < seen.max():
            if column.levels:
                features += indicators(place, seen.astype(np.int64), sample.y[filled])
            else:
                features.append(Number(place, float(np.median(seen))))
        if 0 < len(seen) < len(values):
            features.append(Blank(place))
    return Encoding(tuple(features) or (Blank(0),))  # a form needs one column, even a constant


def signs(sample: Sample, encoding: Encoding) -> Ints:
    """Per feature, +1 or -1 where the result must rise or fall with it, else 0. Flags and dummies are free."""
    return np.array(
        [
            sample.directions.get(f.input, 0) if isinstance(f, Number) else 0
            for f in encoding.features
        ]
    )


@dataclass(frozen=True, eq=False)
class Scale:
    """The mean and standard deviation of a target, or of each column of a matrix. A constant has a deviation of 1."""

    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        varies = np.ptp(values, axis=0) > 0
        return cls(
            np.where(varies, values.mean(axis=0), values[0]),
            np.where(varies, values.std(axis=0), 1.0),
        )

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) / self.sd


def at_most(most: int, rows: int, seed: int) -> Ints:
    """The places of all rows, or of a random `most` of them, in order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])
