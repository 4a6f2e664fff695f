"""Which figures a study has, and saving them for a journal."""

import re
from pathlib import Path

from xlmodels.files import replace_file
from xlmodels.model.model import Model
from xlmodels.sheets.figures import accuracy, inputs
from xlmodels.sheets.figures.panels import Figure
from xlmodels.sheets.figures.tree import tree
from xlmodels.study.findings import Findings

_DRAWN_FROM = (
    ("rows", accuracy.scatter),
    ("rows", accuracy.row_order),
    ("comparison", accuracy.comparison),
    ("taylor", accuracy.taylor),
    ("correlation", inputs.correlation),
    ("sensitivity", inputs.sensitivity),
    ("importance", inputs.importance),
    ("shap", inputs.shap),
    ("dependence", inputs.dependence),
)


def figures_of(results: Findings) -> dict[str, Figure]:
    """Every figure that the study's tables and models allow, by key."""
    found = [
        figure
        for table, draw in _DRAWN_FROM
        if len(results.tables.get(table, ()))
        for figure in draw(results)
    ]
    for prefix, model in readable_models(results).items():
        if len(rules := model.printed_rules) > 1:
            found.append(tree(f"{prefix}tree", f"The {model.learner} model's tree", rules))
    return {figure.key: figure for figure in found}


def readable_models(results: Findings) -> dict[str, Model]:
    """The models that have equations, by the prefix of their tables' and figures' keys."""
    models = {"": results.model, "simple_": results.equation}
    return {prefix: model for prefix, model in models.items() if model and model.is_readable}


def save_figures(results: Findings, folder: str | Path, name: str) -> list[Path]:
    """Save every figure as `<name>_<figure>.svg`, and as a PNG at 300 dpi. Returns the paths."""
    from xlmodels.sheets.figures.pictures import pictures

    stem = re.sub(r"[^\w-]", "_", name)
    paths = []
    for key, figure in figures_of(results).items():
        for kind, content in pictures(figure, ("svg", "png"), dpi=300, crop=True).items():
            paths.append(Path(folder) / f"{stem}_{key}.{kind}")
            replace_file(paths[-1], content)
    return paths
