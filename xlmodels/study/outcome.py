"""Keeping a model from those that were tried."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.errors import InputError
from xlmodels.model.model import Model
from xlmodels.study.folds import TEST
from xlmodels.study.study import Study
from xlmodels.study.validation import Fit, Trial, best, chosen_blind


@dataclass(frozen=True, eq=False)
class Outcome:
    """`kept` is the trial behind `model`. `held_out` are the predictions that its score and intervals come from."""

    study: Study
    trials: Sequence[Trial]
    kept: Trial
    held_out: Floats
    fit: Fit
    model: Model
    equation: Model | None

    @property
    def disputed(self) -> bool:
        """Whether some fold would have chosen another model."""
        return not np.array_equal(
            self.held_out[self.study.scored], self.kept.held_out[self.study.scored]
        )


def keep(study: Study, trials: Sequence[Trial], among: Sequence[Trial] = ()) -> Outcome:
    """Keep the best trial (of `among`, if given), and beside it the `equation` if that was tried."""
    y, among = study.sample.y, among or trials
    if not np.ptp(y[study.scored]):
        raise InputError(
            f"The test part has too few different values of '{study.dataset.target}'. Use another recipe."
        )
    kept = best(among, y, np.flatnonzero(study.folds != TEST))
    held_out = chosen_blind(among, y)
    beside = [trial for trial in trials if trial.name == "equation" and trial is not kept]
    fit, *others = study.fit([trial.plan for trial in (kept, *beside)])
    equation = study.model(others[0], beside[0].held_out) if beside else None
    return Outcome(study, trials, kept, held_out, fit, study.model(fit, held_out), equation)
