"""The report's sections in order, and what is said of each table."""

# A key ending in "_figure" is a figure. "audit" stands for every table of the data audit.
SECTIONS = {
    "Validation": (
        "leaderboard", "generalisation", "split", "intervals", "uncertainty", "row_order_figure", "comparison_figure",
        "errors_figure", "taylor", "taylor_figure",
    ),
    "Range of use": ("ranges",),
    "Equations": ("tree_figure", "equations", "simple_tree_figure", "simple_equations"),
    "Influence of the inputs": (
        "sensitivity", "sensitivity_figure", "importance", "shap_bars_figure", "shap_beeswarm_figure",
        "shap_dependence_figure", "partial_dependence_figure",
    ),
    "Training": ("folds", "hyperparameters", "smoter"),
    "Data": ("statistics", "correlation_figure", "outliers", "audit"),
}  # fmt: skip

MEANINGS = {
    "Rows": "Tests that the model was built from",
    "R²": "1 is perfect, and 0 is no better than the mean of the tests",
    "RMSE": "A typical miss, with extra weight on the large ones",
    "MAE": "The average miss",
    "MAPE": "The average miss, as a share of the test result",
    "Within ±20%": "Predictions within a fifth of the test result",
    "Mean test/predicted": "Below 1, the model tends to overpredict",
    "CoV test/predicted": "The scatter of that ratio",
    "Interval coverage": "Test results that fell inside their prediction interval",
    "Mean interval width": "From lower to upper, on average",
}

_EQUATIONS = (
    "Use the one rule whose condition holds, with inputs in the units of the data. ln is the natural logarithm, and "
    "[k is A] is 1 where that is true and 0 elsewhere."
)
AUDIT = {
    "What was read": "Check that this is the whole of your table.",
    "Columns": "Check that each column was understood, and that no result of the test is used as an input.",
    "Rows left out": "These rows took no part in training or scoring.",
    "Unreadable cells": "These cells hold no usable value. Correct them and train again.",
    "Duplicate rows": "These may be repeat tests, or one test entered twice.",
    "Sparse columns": "A column that is mostly blank tells the model little.",
    "Possible unit slips": "These values stand far apart from the rest of their column. They were used as they are.",
}
TABLES = {
    "summary": ("Key figures", "Every score is from tests that the model had not seen."),
    "leaderboard": (
        "Models compared",
        "Held-out scores, least RMSE first. R² counts bias as error; Pearson r² does not, so it can flatter a model.",
    ),
    "generalisation": (
        "A known study or a new one",
        "Tests from one study resemble each other. For a design of your own, go by the score for a new study.",
    ),
    "split": (
        "Training and test scores",
        "Go by the test rows. A far better training score is a sign of overfitting.",
    ),
    "intervals": (
        "Prediction intervals",
        "Coverage is the share of held-out results inside the interval, and the last column the share above the "
        "one-sided lower bound. Both should be near the level. A level that needs more rows is blank.",
    ),
    "uncertainty": (
        "Error band of each model",
        "Error is predicted minus observed. The limits are the mean error ± 1.96 standard deviations, and coverage is "
        "the share of errors between them.",
    ),
    "taylor": (
        "Taylor statistics",
        "A good model has the observed SD, a correlation near 1 and a small centred RMSE.",
    ),
    "ranges": (
        "Inputs and their ranges",
        "Outside the tested range, a prediction comes with a warning. Outside the accepted range, it is refused.",
    ),
    "equations": ("Equations of the kept model", _EQUATIONS),
    "simple_equations": (
        "Equations for a hand check",
        f"This is the equation model, kept beside the main one. Its own scores are under Models compared. {_EQUATIONS}",
    ),
    "sensitivity": (
        "Scores with one input fixed",
        "Each input in turn is set to its mean or its commonest level, without and with retraining. The further R² "
        "falls from the first row, the more the input matters.",
    ),
    "importance": (
        "Importance of the inputs",
        "SHAP values share out each prediction among the inputs. They describe the model, and prove no cause.",
    ),
    "folds": (
        "Scores fold by fold",
        "Large differences between folds mean that the scores depend on a few tests.",
    ),
    "hyperparameters": (
        "Tuned settings",
        "What random search could choose from, and what it chose. Several values are the choices of different folds.",
    ),
    "smoter": (
        "Effect of SMOTER",
        "Synthetic rows are trained on, and counted in the rules' rows, but never scored. They helped if RMSE fell.",
    ),
    "statistics": (
        "Statistics of the data",
        "CoV is SD over the mean. A skewness above 1 means that a few values are far above the rest.",
    ),
    "outliers": (
        "Unusual values",
        "Check these against their sources. They are only flagged: all were used.",
    ),
}
