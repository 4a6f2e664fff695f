"""Held-out scores with each input in turn fixed at a typical value.

The input is fixed both for the models as they are and for retrained ones, which can make up for it
with other inputs.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.learn.sample import Sample
from xlmodels.study import headers
from xlmodels.study.findings import Tables
from xlmodels.study.model_choice import ModelChoice
from xlmodels.study.validation import Trial, repeat


def analyse(choice: ModelChoice) -> Tables:
    """The table's first row has no input fixed, and a row for each input follows."""
    study = choice.study
    kept = choice.kept
    places = range(len(study.sample.columns))
    tasks = [partial(_predict_with_input_fixed, kept, study.sample, place) for place in places]
    names = ["(none)", *choice.model.inputs]
    predictions = [(kept.held_out, kept.held_out), *study.run(tasks, "Sensitivity")]

    records = []
    for name, (fixed, retrained) in zip(names, predictions, strict=True):
        fixed_scores = study.score(fixed)
        retrained_scores = study.score(retrained)
        records.append(
            {
                headers.INPUT: name,
                headers.R2_FIXED: fixed_scores[headers.R2],
                headers.MSE_FIXED: fixed_scores[headers.MSE],
                headers.R2_RETRAINED: retrained_scores[headers.R2],
                headers.MSE_RETRAINED: retrained_scores[headers.MSE],
            }
        )
    return {"sensitivity": pd.DataFrame(records)}


def _predict_with_input_fixed(trial: Trial, sample: Sample, place: int) -> tuple[Floats, Floats]:
    """Held-out predictions by the trial's own models, and then by retrained ones."""
    raw = sample.raw.copy()
    raw[:, place] = _typical_value(sample, place)
    return trial.predict(raw), repeat(trial, replace(sample, raw=raw)).held_out


def _typical_value(sample: Sample, place: int) -> float:
    """The mean of a number, or the commonest level of a category."""
    values = sample.raw[:, place]
    filled = values[~np.isnan(values)]
    if sample.columns[place].levels:
        return float(np.bincount(filled.astype(int)).argmax())
    return float(filled.mean())
