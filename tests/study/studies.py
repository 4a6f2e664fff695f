"""Studies of a DataFrame whose column "y" is the target."""

import numpy as np

from xlmodels.data.dataset import Dataset
from xlmodels.study.run import run_study
from xlmodels.study.settings import Settings

FIRST_ROW = 2  # as in a sheet with one header row


def dataset_of(table, **fields):
    rows = FIRST_ROW + np.arange(len(table))
    return Dataset(x=table.drop(columns="y"), y=table.y.to_numpy(), target="y", rows=rows, **fields)


def run(table, groups=None, baseline=None, directions=None, **settings):
    dataset = dataset_of(table, groups=groups, baseline=baseline, directions=directions or {})
    return run_study(dataset, Settings(**settings), jobs=1)


def key_figure(findings, name):
    return findings.tables["summary"].set_index("Figure").Value[name]
