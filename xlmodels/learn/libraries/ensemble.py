"""How every library's tree ensemble is trained: on ranks, and with a limit on its size.

The libraries work in float32 with absolute tolerances, so they are given each feature's ranks and a
standardised target. Units then cannot matter, and every threshold comes back as a short decimal
between two tested values.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from xlmodels.arrays import Floats
from xlmodels.learn.preprocessing.encode import Scale, plain, signs
from xlmodels.learn.sample import Predict, Sample
from xlmodels.learn.trees.thresholds import apart, midpoints
from xlmodels.model.fitted import Predictor
from xlmodels.model.forms.rules.rules import Rules

MOST_LEAVES = 20_000  # in all the trees together, so that a model fits in a worksheet table
MOST_ROWS_PER_TREE = 20_000  # for scikit-learn's trees, which are slow on large tables


@dataclass(frozen=True, eq=False)
class LibraryModel:
    """An ensemble that is still in its library. It takes ranks and gives standardised results."""

    predict: Callable[[Floats], ArrayLike]
    to_rules: Callable[[], Rules]


# Called as `train(x, y, signs, seed, **settings)`. `x` holds the ranks, (rows, features), `y` the
# standardised results, and `signs` each feature's direction: +1, -1, or 0 where it is free. The
# defaults of its settings are what an untuned model gets, and a search draws from the catalogue.
Train = Callable[..., LibraryModel]


def fit(train: Train, sample: Sample, seed: int, **settings: float) -> Predictor:
    """Train an ensemble, and convert it to rules in the user's units."""
    ranks = Ranks(sample)
    target = Scale.of(sample.y)
    model = train(
        ranks(sample.raw), target(sample.y), signs(sample, ranks.encoding), seed, **settings
    )
    rules = model.to_rules()
    in_user_units = replace(
        rules,
        lower=ranks.to_thresholds(rules.lower),
        upper=ranks.to_thresholds(rules.upper),
        values=_unstandardised(rules, target),
    )
    return Predictor(ranks.encoding, in_user_units)


def fit_for_scoring(train: Train, sample: Sample, seed: int, **settings: float) -> Predict:
    """Train the same model as `fit`, but leave it in its library.

    On a small table, converting an ensemble takes as long as training it.
    """
    ranks = Ranks(sample)
    target = Scale.of(sample.y)
    model = train(
        ranks(sample.raw), target(sample.y), signs(sample, ranks.encoding), seed, **settings
    )

    def predict(raw: Floats) -> Floats:
        standardised = np.asarray(model.predict(ranks(raw)), dtype=float)
        return standardised * target.sd + target.mean

    return predict


def _unstandardised(rules: Rules, target: Scale) -> Floats:
    """The leaf values in the target's units."""
    scaled = rules.values * target.sd
    if rules.votes is not None:
        return scaled + target.mean  # a median of trees moves only if every tree does
    return scaled + np.where(rules.trees == 0, target.mean, 0.0)  # a sum takes the mean once


class Ranks:
    """Turns raw rows into ranks: per feature, how many possible thresholds lie below the value."""

    def __init__(self, sample: Sample) -> None:
        self.encoding = plain(sample)
        self.thresholds: list[Floats] = []  # per feature, ascending
        for values in np.sort(self.encoding(sample.raw).T):
            below, above = values[:-1], values[1:]
            self.thresholds.append(midpoints(below, above)[apart(below, above)])

    def __call__(self, raw: Floats) -> Floats:
        columns = zip(self.thresholds, self.encoding(raw).T, strict=True)
        ranks = [thresholds.searchsorted(values) for thresholds, values in columns]
        return np.column_stack(ranks).astype(float)

    def to_thresholds(self, rank_bounds: Floats) -> Floats:
        """Bounds on the ranks, (boxes, features), as bounds on the features themselves."""
        bounds = rank_bounds.copy()
        for thresholds, column in zip(self.thresholds, bounds.T, strict=True):
            finite = np.isfinite(column)
            # "rank <= 3.5" means "rank <= 3", which means "value <= thresholds[3]".
            column[finite] = thresholds[column[finite].astype(np.int64)]
        return bounds
