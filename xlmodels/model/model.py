"""The model that users hold."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Bools, Floats, require
from xlmodels.model.domain import Domain
from xlmodels.model.features import inputs_of
from xlmodels.model.file import container as storage
from xlmodels.model.fitted import Fitted, predictors
from xlmodels.model.inputs import Input, read_rows
from xlmodels.model.intervals import Band

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted model with its intervals and its training domain.

    Wherever a method takes `rows`, give a DataFrame, matched by column name, or lists in the order of `inputs`.
    A row with a blank where training had none, an unknown category, text for a number, or an input far outside the
    tested range gives NaN, and `check` says why. With `strict=False` it gives a number all the same.
    """

    target: str
    unit: str
    learner: str
    columns: tuple[Input, ...]
    fitted: Fitted
    background: Floats  # raw rows that `explain` compares with
    band: Band | None = None
    domain: Domain | None = None
    provenance: dict[str, str | int | float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        width = len(self.columns)
        require(0 < width == len(set(self.inputs)), "inputs with distinct names")
        require(
            self.background.shape[1:] == (width,) and len(self.background),
            "background rows of every input",
        )
        require(
            self.domain is None or self.domain.raw.shape[1] == width, "tested rows of every input"
        )
        spread = self.band and self.band.spread
        encodings = [
            part.encoding
            for fitted in (self.fitted, spread)
            if fitted
            for part in predictors(fitted)
        ]
        encodings += [self.domain.encoding] if self.domain else []
        used = {
            place
            for encoding in encodings
            for feature in encoding.features
            for place in inputs_of(feature)
        }
        require(used <= set(range(width)), "features of known inputs")

    def __repr__(self) -> str:
        return f"<xlmodels {self.learner} model of {self.target!r} from {self.inputs}>"

    @property
    def inputs(self) -> list[str]:
        """The input names, in order."""
        return [column.name for column in self.columns]

    def predict(self, rows: Any, strict: bool = True) -> Floats:
        """The prediction for each row, shape (n,)."""
        raw, refused = self.read(rows, strict)
        return _void(self.fitted(raw), refused)

    def interval(self, rows: Any, level: float = 0.95, strict: bool = True) -> Floats:
        """The range expected to hold a share `level` of test results, shape (n, 2)."""
        return self._bounds(rows, strict, *self._band.offsets(level))

    def lower_bound(self, rows: Any, level: float = 0.95, strict: bool = True) -> Floats:
        """The value that a share `level` of test results exceed, shape (n,). At 0.95, the characteristic value."""
        return self._bounds(rows, strict, self._band.lower_offset(level))[:, 0]

    def check(self, rows: Any) -> list[str]:
        """Per row, "" inside the training domain, else the reason."""
        raw, cells = read_rows(self.columns, rows)
        outside = self._outside(raw, self._limits["low"], self._limits["high"])
        empty: Any = np.isnan(raw).all(axis=1)
        reasons = ["the row is empty" if blank else "" for blank in empty]
        for row in np.flatnonzero(outside.any(axis=1) & ~empty):
            reasons[row] = "; ".join(
                self.columns[at].fault(cells[at][row]) for at in np.flatnonzero(outside[row])
            )
        if self.domain:
            inside = np.flatnonzero(~outside.any(axis=1) & ~empty)
            far = inside[self.domain.nearest(raw[inside])[1][:, 0] > self.domain.reach]
            for row, places in zip(far, self.domain.nearest(raw[far], 3)[0], strict=True):
                nearest = ", ".join(map(str, self.domain.rows[places]))
                reasons[row] = (
                    f"this combination of inputs is far from all tested ones (nearest rows: {nearest})"
                )
        return reasons

    def nearest(self, rows: Any, count: int = 3) -> list[list[int]]:
        """Per row, the numbers of the nearest tested rows in the training data, nearest first."""
        if self.domain is None:
            raise InputError("This model was typed in, so it holds no tested rows.")
        raw, refused = self.read(rows)
        found = self.domain.rows[self.domain.nearest(raw, count)[0]].tolist()
        return [[] if void else numbers for void, numbers in zip(refused, found, strict=True)]

    def explain(self, rows: Any, strict: bool = True) -> pd.DataFrame:
        """Shapley values in the target's units: "base", then a column per input. Each row sums to the prediction."""
        import pandas as pd

        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(
            self.contributions(rows, strict), index=index, columns=["base", *self.inputs]
        )

    def contributions(self, rows: Any, strict: bool = True) -> Floats:
        """What `explain` gives, as an array of shape (n, 1 + inputs)."""
        from xlmodels.model.explain import shapley

        raw, refused = self.read(rows, strict)
        return _void(shapley(self.fitted, raw, self.background), refused)

    def equations(self) -> pd.DataFrame:
        """One row per leaf of a linear model or a model tree, in the user's units."""
        from xlmodels.model.equations import equation_table

        return equation_table(self)

    def save(self, path: str | Path) -> None:
        """Write a data-only model file."""
        from xlmodels.files import replace_file

        replace_file(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        return storage.pack(self)

    @classmethod
    def from_bytes(cls, content: bytes) -> Model:
        return storage.unpack(content, cls)

    def read(self, rows: Any, strict: bool = True) -> tuple[Floats, Bools]:
        """The raw matrix of `rows`, safe to evaluate, and which rows must give no result."""
        raw, _ = read_rows(self.columns, rows)
        least, most = self._limits["least"], self._limits["most"]
        if ((raw >= least) & (raw <= most)).all():
            return raw, np.zeros(len(raw), bool)
        refused: Any = (
            self._outside(raw, least, most).any(axis=1) | np.isnan(raw).all(axis=1)
        ) & strict
        raw[np.isinf(raw) | refused[:, None]] = np.nan
        return raw, refused

    @cached_property
    def _limits(self) -> dict[str, Any]:
        fields = ("low", "high", "least", "most", "blank")
        return {
            name: np.array([getattr(column, name) for column in self.columns]) for name in fields
        }

    def _outside(self, raw: Floats, low: Floats, high: Floats) -> Bools:
        return (raw < low) | (raw > high) | (np.isnan(raw) & ~self._limits["blank"])

    @property
    def _band(self) -> Band:
        if self.band is None:
            raise InputError(
                "This model was typed in without an error band, so it has no intervals."
            )
        return self.band

    def _bounds(self, rows: Any, strict: bool, *offsets: float) -> Floats:
        raw, refused = self.read(rows, strict)
        return _void(self._band.bounds(raw, self.fitted(raw), *offsets), refused)


def _void(results: Floats, refused: Bools) -> Floats:
    results[refused] = np.nan
    return results
