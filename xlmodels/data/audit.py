"""The data audit: what was read from where, and what deserves a second look."""

import pandas as pd

from xlmodels.data.table import Table


def inspect(table: Table) -> dict[str, pd.DataFrame]:
    return {"What was read": pd.DataFrame({"Source": [table.source], "Rows": [len(table.rows)]})}
