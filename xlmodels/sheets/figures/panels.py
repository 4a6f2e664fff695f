"""A figure as plain data. `charts` prints it as Excel charts, and `pictures` prints it with matplotlib."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from xlmodels.arrays import Floats
from xlmodels.sheets.style import BLUE


@dataclass(frozen=True)
class Axis:
    """A number axis with a tick at every `step` from `low` to `high`. On a `log` axis the step is a factor."""

    title: str
    low: float
    high: float
    step: float
    log: bool = False

    @classmethod
    def over(cls, title: str, *values: ArrayLike, most: int = 6) -> "Axis":
        """The axis with round ticks, in about `most` steps, that holds every finite value."""
        every = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
        finite = every[np.isfinite(every)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        if high - low <= 1e-6 * abs(high) + 1e-100:
            low, high = low - max(abs(low), 1) / 10, high + max(abs(high), 1) / 10
        decade = math.floor(math.log10((high - low) / most))
        step = next(
            step
            for step in (size * 10.0**decade for size in (1, 2, 5, 10))
            if step * most >= high - low
        )
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls(
            title, round(first * step, -decade), round(last * step, -decade), round(step, -decade)
        )

    @classmethod
    def decades(cls, title: str, values: Floats) -> "Axis":
        """The logarithmic axis that holds the positive `values`."""
        return cls(
            title,
            10.0 ** np.floor(np.log10(values.min())),
            10.0 ** np.ceil(np.log10(values.max())),
            10,
            True,
        )

    @property
    def ticks(self) -> Floats:
        if self.log:
            return np.geomspace(self.low, self.high, round(math.log10(self.high / self.low)) + 1)
        return (
            np.arange(
                round(self.low / self.step), round(self.high / self.step) + 1, dtype=np.float64
            )
            * self.step
        )

    @property
    def format(self) -> str:
        """The number format of the tick labels."""
        finest = math.floor(math.log10(self.low if self.log else self.step) + 1e-9)
        coarsest = math.floor(math.log10(max(-self.low, self.high)) + 1e-9)
        if finest < -5 or finest > 5:
            return f"0.{'0' * max(coarsest - finest, 1)}E+00"
        return "0." + "0" * -finest if finest < 0 else "0"


@dataclass(frozen=True, eq=False)
class Series:
    """Points or a line, in the legend if it has a `name`. `shades` from 0 to 1 colour a picture's points one by one."""

    x: Floats
    y: Floats
    kind: str = (
        "points"  # or "line" or "dashes"; in a picture also "marks" (large) or "guide" (faint)
    )
    colour: str = BLUE
    name: str = ""
    shades: Floats | None = None


@dataclass(frozen=True)
class Label:
    """Words at a point of a picture, on a box of colour `fill` if given."""

    x: float
    y: float
    words: str
    align: str = "center"
    fill: str = ""


@dataclass(frozen=True, eq=False)
class Plot:
    """Series against two number axes. An axis without a title is not drawn; `equal` gives both one scale."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    title: str = ""
    equal: bool = False
    grid: bool = True
    labels: Sequence[Label] = ()


@dataclass(frozen=True, eq=False)
class Bars:
    """A horizontal bar per name. With five `values` per name, a box plot: whisker, three quartiles, whisker."""

    x: Axis
    names: Sequence[str]
    values: Floats
    title: str = ""


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A square of values from −1 to 1."""

    names: Sequence[str]
    values: Floats


Panel = Plot | Bars | HeatMap


@dataclass(frozen=True, eq=False)
class Figure:
    """Panels, `across` to a row, each `aspect` times as tall as it is wide. `native` if Excel has such a chart."""

    key: str
    title: str
    note: str
    panels: Sequence[Panel]
    aspect: float
    across: int = 1
    native: bool = True

    @property
    def rows(self) -> int:
        return math.ceil(len(self.panels) / self.across)
