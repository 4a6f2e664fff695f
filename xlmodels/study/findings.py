"""What a study found, as plain tables."""

from dataclasses import dataclass, field

import pandas as pd

from xlmodels.data.dataset import Dataset
from xlmodels.model.model import Model
from xlmodels.study.settings import Settings


@dataclass(eq=False)
class Findings:
    """`model` is the model kept, and `equation` a readable one kept beside it.

    `verdict` and `cautions` are sentences in plain words; `methods` is a paragraph on what was run. Tables have a
    plain index and headers fit to print. METRICS below stands for the columns R², Pearson r², RMSE, MSE, MAE, MAPE,
    Mean test/predicted, CoV test/predicted, Within ±20%. Shares (MAPE, CoV, Within, Coverage) are fractions, and a
    figure that is undefined is NaN.

    Always in `tables`:
      summary          Figure, Value, Kind ("number", "share", "count" or "target" for the target's unit)
      leaderboard      Model, METRICS, Note: held-out scores, best first
      folds            Model, Fold, Rows, METRICS
      uncertainty      Model, Mean error, 1.96 sd, Lower limit, Upper limit, Coverage
      intervals        Level, Coverage, Mean width, Above lower bound: measured on held-out rows
      rows             Row, [Study], Fold, Observed, Predicted, Lower, Upper, Error, Test/predicted: held-out
      ranges           Input, Unit, Tested, Accepted: text
    Where they apply:
      generalisation   Model, Case, METRICS: a new specimen from a known study, and a new study
      split            Model, Part ("Training" or "Test"), Rows, METRICS
      hyperparameters  Model, Setting, Searched, Chosen
      smoter           Model, Rows added, RMSE without, RMSE with, Helped
      statistics       Column, Unit, Rows, Mean, SD, Minimum, Median, Maximum, CoV, Skewness
      outliers         Row, Column, Value, Usual from, Usual to
      correlation      Column, then a column per variable
      comparison       Row, Observed, then each model's held-out prediction
      taylor           Model, SD, Correlation, Centred RMSE; the first row is "Observed"
      sensitivity      Input, R² fixed, MSE fixed, R² retrained, MSE retrained; the first row is "(none)"
      importance       Input, Mean |SHAP|, Share; largest first
      shap             Input, Row, Value (number or level), SHAP
      dependence       Input, Value (number or level), Prediction: partial dependence
    """

    settings: Settings
    dataset: Dataset
    model: Model
    equation: Model | None = None
    verdict: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    methods: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
