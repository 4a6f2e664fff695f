"""Every timing in one run: `python -m benchmarks`. Those on the reference tables need XLMODELS_DATA."""

import os
from importlib import import_module

import pandas as pd

for name in (
    "doors",
    "predict",
    "predict_file",
    "cell_functions",
    "recalculation",
    "m5p",
    "tuning",
):
    if name != "tuning" or "XLMODELS_DATA" in os.environ:
        module = import_module(f"benchmarks.{name}")
        figures = module.measure()
        table = pd.Series(figures) if isinstance(figures, dict) else figures
        print(
            module.__doc__.splitlines()[0],
            table.to_string(float_format="{:.3g}".format),
            sep="\n",
            end="\n\n",
        )
