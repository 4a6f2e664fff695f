"""SMOTER (Torgo et al. 2013): synthetic rows between neighbours whose results are rare. No real row is dropped."""

from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.preprocessing.encode import Scale, at_most, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.domain import Domain

REACH = 1.2  # standard deviations from the mean at which relevance is one half
MOST_PER_ROW = 5  # so that a few outliers cannot take over the table
MOST_CANDIDATES = 2000  # neighbours are sought among this many of a tail's rows


def relevance(y: Floats) -> Floats:
    """A sigmoid on each side: 0.01 at the mean, 0.5 at `REACH`, and 0.99 twice as far out."""
    return 1 / (1 + 99 ** (1 - np.abs(Scale.of(y)(y)) / REACH))


def describe(y: Floats) -> str:
    """What `resample` does to rows with these results, as a sentence."""
    parts = [
        f"{count} near the {len(rows)} with results from {y[rows].min():.4g} to {y[rows].max():.4g}"
        for rows, count in _tails(y)
    ]
    if not parts:
        return "SMOTER added no rows, because no result is rare."
    return f"To {len(y)} real rows SMOTER added synthetic ones: {', and '.join(parts)}."


def resample(sample: Sample, seed: int, neighbours: int = 5) -> Sample:
    """The real rows, then the synthetic ones."""
    return with_origins(sample, seed, neighbours)[0]


def with_origins(sample: Sample, seed: int, neighbours: int) -> tuple[Sample, Ints]:
    """What `resample` gives, and for each row the real one whose categories, blanks and group it has."""
    tails = _tails(sample.y)
    if not tails:
        return sample, np.arange(len(sample))
    random, weight = np.random.default_rng(seed), relevance(sample.y)
    encoding = plain(sample)
    x = encoding(sample.raw)
    span = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)
    x = x / span

    pairs = []
    for rows, count in tails:
        seeds = random.choice(len(rows), count, p=weight[rows] / weight[rows].sum())
        known = rows[at_most(MOST_CANDIDATES, len(rows), seed)]
        tail = Domain(sample.raw[known], known, encoding, np.diag(1 / span), reach=0.0)
        near = known[tail.nearest(sample.raw[rows], 1 + neighbours)[0]]
        near = (
            near[:, 1:] if len(rows) > 1 else near
        )  # the nearest is the row itself, which is all a lone row has
        pairs.append([rows[seeds], near[seeds, random.integers(near.shape[1], size=count)]])
    first, second = np.hstack(pairs)

    share = random.random(len(first))
    donors = np.where(random.random(len(first)) < share, second, first)
    between = sample.raw[first] + share[:, None] * (sample.raw[second] - sample.raw[first])
    is_category = np.array([bool(column.levels) for column in sample.columns])
    raw = np.where(is_category | np.isnan(between), sample.raw[donors], between)

    to_first, to_second = (
        np.linalg.norm(encoding(raw) / span - x[parent], axis=1) for parent in (first, second)
    )
    apart = to_first + to_second
    pull = np.divide(to_first, apart, out=np.full(len(raw), 0.5), where=apart > 0)
    y = sample.y[first] + pull * (sample.y[second] - sample.y[first])
    origins = np.concatenate([np.arange(len(sample)), donors])
    return replace(
        sample.take(origins), raw=np.vstack([sample.raw, raw]), y=np.concatenate([sample.y, y])
    ), origins


def _tails(y: Floats) -> list[tuple[Ints, int]]:
    """Each tail's rows, and how many to add so that it holds an even share of the table as it was."""
    rare = relevance(y) > 0.5
    tails = [
        rows for side in (y < y.mean(), y > y.mean()) if len(rows := np.flatnonzero(rare & side))
    ]
    counts = [
        min(len(y) // (len(tails) + 1) - len(rows), MOST_PER_ROW * len(rows)) for rows in tails
    ]
    return [(rows, count) for rows, count in zip(tails, counts, strict=True) if count > 0]
