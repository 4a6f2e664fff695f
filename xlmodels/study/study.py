"""One study in progress: its rows and settings, and the steps that recipes are made of."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from xlmodels import __version__
from xlmodels.arrays import Floats, Ints
from xlmodels.data.dataset import Dataset
from xlmodels.errors import InputError
from xlmodels.learn.catalogue import learner
from xlmodels.learn.preprocessing.encode import at_most
from xlmodels.learn.sample import Sample
from xlmodels.model.domain import Domain
from xlmodels.model.inputs import Input, match_input
from xlmodels.model.intervals import Band
from xlmodels.model.model import Model
from xlmodels.names import listed
from xlmodels.study.calibration import calibrate
from xlmodels.study.domain import learn_domain
from xlmodels.study.folds import TEST, folds_of, holdout_of
from xlmodels.study.metrics import scores
from xlmodels.study.settings import Settings
from xlmodels.study.validation import Fit, Plan, Trial, validate, with_or_without_smoter
from xlmodels.study.workers import Progress, run_all

BACKGROUND_ROWS = 32
LEAST_OTHER_ROWS = 5  # to train on, while the largest study is held out
T = TypeVar("T")


@dataclass(eq=False)
class Study:
    """With `holdout`, 30% of the rows are set aside and the reported scores come from them alone."""

    dataset: Dataset
    settings: Settings
    progress: Progress | None = None
    holdout: bool = False
    notes: list[str] = field(default_factory=list)  # sentences for the verdict
    draws: dict[str, int] = field(default_factory=dict)  # of random search, by model

    @cached_property
    def sample(self) -> Sample:
        data = self.dataset
        columns = tuple(self._input(name) for name in data.x.columns)
        baseline = None if data.baseline is None else data.x.columns.get_loc(data.baseline)
        return Sample(
            columns,
            np.array([column.read_column(data.x[column.name]) for column in columns]).T,
            data.y,
            self._groups(),
            self._directions(columns),
            baseline,
        )

    @cached_property
    def folds(self) -> Ints:
        return (holdout_of if self.holdout else folds_of)(self.sample, self.settings.seed)

    @cached_property
    def scored(self) -> Ints:
        """The rows that reported scores come from."""
        return np.flatnonzero(self.folds == TEST) if self.holdout else np.arange(len(self.sample))

    @cached_property
    def fingerprint(self) -> str:
        numbers = np.column_stack([self.sample.raw, self.sample.y]).astype("<f8")
        return hashlib.sha256(np.nan_to_num(numbers, nan=np.inf).tobytes()).hexdigest()[:12]

    def score(self, held_out: Floats) -> dict[str, float]:
        rows = self.scored[np.isfinite(held_out[self.scored])]  # a baseline may have blanks
        return scores(self.sample.y[rows], held_out[rows]) if len(rows) else {}

    def plans(self, names: Iterable[str], tuned: bool = False, smoter: bool = False) -> list[Plan]:
        """Plans for the user's models, or else the recipe's `names`. The user's settings win over the recipe's."""
        settings = self.settings
        learners = [learner(name) for name in settings.models or names]
        if self.sample.directions and (
            unable := [entry.name for entry in learners if not entry.monotone]
        ):
            learners = [entry for entry in learners if entry.monotone]
            if not learners:
                raise InputError(
                    f"{listed(unable)} cannot be held to a direction. Use a model such as 'blend'."
                )
            self.notes.append(
                f"Left out, as unable to keep to the stated directions: {', '.join(unable)}."
            )
        smoter = smoter if settings.smoter is None else settings.smoter
        for entry in learners:
            usual = entry.draws
            self.draws[entry.name] = (
                usual * tuned if settings.draws is None or not usual else settings.draws
            )
        return [Plan(entry, settings.seed, self.draws[entry.name], smoter) for entry in learners]

    def validate(self, plans: Sequence[Plan]) -> list[Trial]:
        trials = validate(plans, self.sample, self.folds, self.progress)
        if any(plan.smoter for plan in plans):
            tasks = [partial(with_or_without_smoter, trial, self.sample) for trial in trials]
            return self.run(tasks, "Validating without SMOTER")
        return trials

    def validate_on_known_studies(self, plan: Plan) -> Trial:
        folds = folds_of(replace(self.sample, groups=None), self.settings.seed)
        return validate([plan], self.sample, folds, self.progress)[0]

    def fit(self, plans: Sequence[Plan]) -> list[Fit]:
        """Each plan's model of all the rows."""
        return self.run([partial(plan.fit, self.sample) for plan in plans], "Fitting all rows")

    def run(self, tasks: Sequence[Callable[[], T]], text: str) -> list[T]:
        return run_all(tasks, text, self.progress)

    def model(self, fit: Fit, held_out: Floats) -> Model:
        """The model to hand over, with intervals calibrated on `held_out`."""
        data, sample, seed = self.dataset, self.sample, self.settings.seed
        score = self.score(held_out)
        provenance: dict[str, str | int | float] = {
            "version": __version__,
            "rows": len(sample),
            "data fingerprint": self.fingerprint,
            "seed": seed,
            "settings": ", ".join(f"{name}={value}" for name, value in fit.plan.settings.items())
            or "defaults",
            "held out": "rows" if data.groups is None else f"whole studies ({data.groups.name})",
            **{
                name: float(score[name])
                for name in ("R²", "RMSE", "MAE")
                if np.isfinite(score[name])
            },
        }
        return Model(
            target=data.target,
            unit=data.units.get(data.target, ""),
            learner=fit.plan.learner.name,
            columns=sample.columns,
            fitted=fit.fitted,
            background=sample.raw[self.some_rows(BACKGROUND_ROWS)],
            band=self.band(fit, held_out, np.arange(len(sample))),
            domain=self._domain,
            provenance=provenance,
        )

    def band(self, fit: Fit, held_out: Floats, rows: Ints) -> Band:
        """Intervals from the errors of `rows`. They put tested inputs into an export only if the model does anyway."""
        kernel = fit.fitted.holds_tests
        return calibrate(
            self.sample.take(rows), held_out[rows], self.folds[rows], self.settings.seed, kernel
        )

    def some_rows(self, most: int) -> Ints:
        return at_most(most, len(self.sample), self.settings.seed)

    @cached_property
    def _domain(self) -> Domain:
        return learn_domain(self.sample, self.dataset.rows, self.settings.seed)

    def _input(self, name: str) -> Input:
        values = self.dataset.x[name]
        if values.dtype.kind == "f":
            return Input.number(
                name,
                values.to_numpy(),
                self.dataset.units.get(name, ""),
                name in self.dataset.fractions,
            )
        return Input.category(name, sorted(values.dropna().unique()), bool(values.isna().any()))

    def _groups(self) -> Ints | None:
        labels = self.dataset.groups
        if labels is None:
            return None
        groups = labels.factorize(use_na_sentinel=False)[0].astype(np.int64)
        if len(groups) - np.bincount(groups).max() < LEAST_OTHER_ROWS:
            raise InputError(
                f"Studies cannot be held out: fewer than {LEAST_OTHER_ROWS} rows have a '{labels.name}' other than "
                f"'{labels.mode()[0]}'. Set the group to 'none'."
            )
        return groups

    def _directions(self, columns: Sequence[Input]) -> dict[int, int]:
        names = [column.name for column in columns]
        directions: dict[int, int] = {}
        for typed, sign in ((self.settings.increasing, 1), (self.settings.decreasing, -1)):
            for place in (match_input(name, columns) for name in typed):
                if columns[place].levels:
                    raise InputError(f"'{names[place]}' is a category, so it has no direction.")
                if directions.setdefault(place, sign) != sign:
                    raise InputError(
                        f"'{names[place]}' is listed as both increasing and decreasing."
                    )
        return directions
