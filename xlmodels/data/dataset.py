"""The rows and columns of one study, ready to learn from."""

from dataclasses import dataclass, field

import pandas as pd

from xlmodels.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    """`x` has a float column per number input and a text column per category, with NaN for a blank.

    `rows` are the source's row numbers. `groups` holds each row's study label, and its name is the column's.
    `baseline` names the column of `x` with a design code's prediction. `warnings` belong in the verdict. `audit` maps
    a title to a table that says what was read, chosen and left out.
    """

    x: pd.DataFrame
    y: Floats
    target: str
    rows: Ints
    groups: pd.Series | None = None
    baseline: str | None = None
    directions: dict[str, int] = field(default_factory=dict)  # 1 if the result rises with it, or -1
    units: dict[str, str] = field(default_factory=dict)
    fractions: frozenset[str] = frozenset()  # the inputs in which 50% was read as 0.5
    source: str = ""
    warnings: list[str] = field(default_factory=list)
    audit: dict[str, pd.DataFrame] = field(default_factory=dict)
