"""What a learner is given, and what a learner is."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from threading import RLock
from typing import Any

from xlmodels.arrays import Floats, Ints
from xlmodels.model.fitted import Fitted
from xlmodels.model.inputs import Input

# Held while a library is imported. Folds are fitted in threads, and two that enter scikit-learn's circular imports
# from different ends can fail.
IMPORTING = RLock()


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows as a raw matrix.

    `columns` describe the whole table, so a learner takes only names and levels from them, and learns ranges and
    fills from `raw`. `groups` numbers each row's study. `directions` maps an input's place to +1 or -1 where the
    result must rise or fall with it. `baseline` is the place of an input that already predicts the target.
    """

    columns: tuple[Input, ...]
    raw: Floats
    y: Floats
    groups: Ints | None = None
    directions: Mapping[int, int] = field(default_factory=dict)
    baseline: int | None = None
    memo: dict[tuple, Fitted] = field(
        default_factory=dict
    )  # shared by all samples taken from this one

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> "Sample":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, raw=self.raw[rows], y=self.y[rows], groups=groups)


def remembered(fit: Callable[[Sample, int], Fitted]) -> Callable[[Sample, int], Fitted]:
    """Fits the same rows only once in a study."""

    @wraps(fit)
    def once(sample: Sample, seed: int) -> Fitted:
        digest = hashlib.sha256()
        for array in (sample.raw, sample.y, sample.groups):
            digest.update(b"" if array is None else array.tobytes())
        key = (fit.__module__, digest.digest(), seed, sample.baseline, *sample.directions.items())
        if key not in sample.memo:
            sample.memo[key] = fit(sample, seed)
        return sample.memo[key]

    return once


@dataclass(frozen=True)
class Learner:
    """One entry of the catalogue.

    `fit(sample, seed, **settings)` trains on one thread and returns the lowered model. `space` holds what random
    search may draw for each setting: a list or a SciPy distribution. `monotone` learners obey `Sample.directions`,
    and `readable` ones give equations.
    """

    name: str
    title: str
    fit: Callable[..., Fitted]
    space: Mapping[str, Any] = field(default_factory=dict)
    monotone: bool = False
    readable: bool = False
