"""SMOTER (Torgo et al. 2013): synthetic rows between neighbours whose results are rare.

No real row is dropped.
"""

from dataclasses import dataclass, replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.learn.preprocessing.encode import Scale, at_most, plain
from xlmodels.learn.sample import Sample
from xlmodels.model.domain import Domain

# Standard deviations from the mean at which a result starts to be rare. With this, 30% to 50% more
# rows are usually added.
REACH = 1.2
ODDS_AT_MEAN = 99  # against being rare, so that relevance is 0.01 at the mean
RARE_RELEVANCE = 0.5  # the sigmoid's middle, which lies at REACH
NEIGHBOURS = 5  # the method's usual number; more would mix rows that are less alike
MOST_PER_ROW = 5  # new rows per rare row, so that a few outliers cannot take over the table
MOST_CANDIDATES = 2000  # neighbours are sought among this many of a tail's rows, to save time


@dataclass(frozen=True, eq=False)
class _Tail:
    """The rare rows on one side of the mean, and how many synthetic rows to add among them."""

    rows: Ints
    to_add: int


def relevance(y: Floats) -> Floats:
    """How rare each result is: 0.01 at the mean, 0.5 at `REACH`, and 0.99 twice as far out."""
    deviations = np.abs(Scale.of(y)(y))
    odds_against = ODDS_AT_MEAN ** (1 - deviations / REACH)
    return 1 / (1 + odds_against)


def describe(y: Floats) -> str:
    """What `resample` does to rows with these results, as a sentence."""
    parts = []
    for tail in _tails(y):
        results = y[tail.rows]
        span = f"from {results.min():.4g} to {results.max():.4g}"
        parts.append(f"{tail.to_add} near the {len(results)} with results {span}")
    if not parts:
        return "SMOTER added no rows, because no result is rare."
    return f"To {len(y)} real rows SMOTER added synthetic ones: {', and '.join(parts)}."


def resample(sample: Sample, seed: int, neighbours: int = NEIGHBOURS) -> Sample:
    """The real rows, followed by the synthetic ones."""
    larger, _ = with_origins(sample, seed, neighbours)
    return larger


def with_origins(sample: Sample, seed: int, neighbours: int) -> tuple[Sample, Ints]:
    """What `resample` gives, and per row the real one whose categories, blanks and group it has."""
    real_rows = np.arange(len(sample))
    tails = _tails(sample.y)
    if not tails:
        return sample, real_rows

    random = np.random.default_rng(seed)
    space = _Space(sample)
    parents = [_draw_parents(space, tail, neighbours, seed, random) for tail in tails]
    first, second = np.hstack(parents)
    new_raw, donors = _inputs_between(sample, first, second, random)
    new_y = _results_between(space, new_raw, first, second)

    origins = np.concatenate([real_rows, donors])
    larger = replace(
        sample.take(origins),
        raw=np.vstack([sample.raw, new_raw]),
        y=np.concatenate([sample.y, new_y]),
    )
    return larger, origins


def _tails(y: Floats) -> list[_Tail]:
    """The tails that need rows. Each is filled to a third of the table, or a lone one to half."""
    rare = relevance(y) > RARE_RELEVANCE
    low_rows = np.flatnonzero(rare & (y < y.mean()))
    high_rows = np.flatnonzero(rare & (y > y.mean()))
    sides = [rows for rows in (low_rows, high_rows) if len(rows)]
    full_size = len(y) // (len(sides) + 1)

    tails = []
    for rows in sides:
        to_add = min(full_size - len(rows), MOST_PER_ROW * len(rows))
        if to_add > 0:
            tails.append(_Tail(rows, to_add))
    return tails


class _Space:
    """Measures distances to a sample's rows, with each feature divided by its range."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._encoding = plain(sample)
        x = self._encoding(sample.raw)
        ranges = np.ptp(x, axis=0)
        self._ranges = np.where(ranges > 0, ranges, 1.0)
        self._points = x / self._ranges

    def nearest(self, rows: Ints, candidates: Ints, count: int) -> Ints:
        """For each of `rows`, up to `count` of the `candidates`, nearest first."""
        raw = self.sample.raw
        projection = np.diag(1 / self._ranges)
        domain = Domain(raw[candidates], candidates, self._encoding, projection, reach=0.0)
        places, _ = domain.nearest(raw[rows], count)
        return candidates[places]

    def distances(self, raw: Floats, rows: Ints) -> Floats:
        """From each row of `raw` to the matching one of the sample's `rows`."""
        return np.linalg.norm(self._encoding(raw) / self._ranges - self._points[rows], axis=1)


def _draw_parents(
    space: _Space, tail: _Tail, neighbours: int, seed: int, random: np.random.Generator
) -> Ints:
    """Two parents per new row, (2, new rows): a rare row drawn by relevance, and a neighbour."""
    weights = relevance(space.sample.y)[tail.rows]
    drawn = random.choice(len(tail.rows), tail.to_add, p=weights / weights.sum())

    candidates = tail.rows[at_most(MOST_CANDIDATES, len(tail.rows), seed)]
    nearest = space.nearest(tail.rows, candidates, 1 + neighbours)
    if len(tail.rows) > 1:  # the very nearest is the row itself, which is all that a lone row has
        nearest = nearest[:, 1:]
    which_neighbour = random.integers(nearest.shape[1], size=tail.to_add)
    return np.array([tail.rows[drawn], nearest[drawn, which_neighbour]])


def _inputs_between(
    sample: Sample, first: Ints, second: Ints, random: np.random.Generator
) -> tuple[Floats, Ints]:
    """A raw row at a random point between each pair of parents, and its donor.

    The donor is the parent that gives what cannot be mixed: categories, blanks and the group. The
    nearer parent is the likelier donor.
    """
    share = random.random(len(first))  # of the way from the first parent to the second
    donors = np.where(random.random(len(first)) < share, second, first)
    between = sample.raw[first] + share[:, None] * (sample.raw[second] - sample.raw[first])
    cannot_mix = sample.is_category | np.isnan(between)
    return np.where(cannot_mix, sample.raw[donors], between), donors


def _results_between(space: _Space, new_raw: Floats, first: Ints, second: Ints) -> Floats:
    """The parents' results, weighted by how near the new row is to each."""
    to_first = space.distances(new_raw, first)
    to_both = to_first + space.distances(new_raw, second)
    halfway = np.full(len(new_raw), 0.5)  # for parents with the same inputs
    share = np.divide(to_first, to_both, out=halfway, where=to_both > 0)
    y = space.sample.y
    return y[first] + share * (y[second] - y[first])
