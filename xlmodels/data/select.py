"""From a table to the rows and columns of one study."""

from collections.abc import Sequence

import pandas as pd

from xlmodels.data.audit import inspect
from xlmodels.data.dataset import Dataset
from xlmodels.data.table import Table


def select(
    table: Table,
    target: str,
    inputs: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    group: str | None = None,
    skip: str | None = None,
    baseline: str | None = None,
) -> Dataset:
    y = table.column(target)
    groups = table.column(group) if group and group != "none" else None
    out = [y, groups, *map(table.column, exclude)]
    used = [table.column(name) for name in inputs] or [each for each in table.columns.values() if each not in out]
    keep = y.filled
    x = pd.DataFrame({each.name: each.values[keep] for each in used})
    labels = groups and pd.Series(groups.labels, name=groups.name).ffill()[keep].reset_index(drop=True)
    return Dataset(
        x, y.numbers[keep], y.name, table.rows[keep], labels, baseline, table.units, table.source, [], inspect(table)
    )
