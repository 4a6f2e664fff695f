"""Which figures a study has, and saving them for a journal."""

import re
from pathlib import Path

from xlmodels.files import replace_file
from xlmodels.model.equations import leaves, readable
from xlmodels.model.model import Model
from xlmodels.report import accuracy_figures, input_figures
from xlmodels.report.spec import Figure
from xlmodels.report.tree_figure import tree
from xlmodels.study.results import Results

_DRAWN_FROM = (
    ("rows", accuracy_figures.scatter),
    ("rows", accuracy_figures.row_order),
    ("comparison", accuracy_figures.comparison),
    ("taylor", accuracy_figures.taylor),
    ("correlation", input_figures.correlation),
    ("sensitivity", input_figures.sensitivity),
    ("importance", input_figures.importance),
    ("shap", input_figures.shap),
    ("dependence", input_figures.dependence),
)


def figures_of(results: Results) -> dict[str, Figure]:
    """Every figure that the study's tables and models allow, by key."""
    found = [figure for table, draw in _DRAWN_FROM if len(results.tables.get(table, ())) for figure in draw(results)]
    for prefix, model in readable_models(results).items():
        if len(rules := leaves(model)) > 1:
            found.append(tree(f"{prefix}tree", f"The {model.learner} model's tree", rules))
    return {figure.key: figure for figure in found}


def readable_models(results: Results) -> dict[str, Model]:
    """The models that have equations, by the prefix of their tables' and figures' keys."""
    models = {"": results.model, "simple_": results.equation}
    return {prefix: model for prefix, model in models.items() if model and readable(model)}


def save_figures(results: Results, folder: str | Path, name: str) -> list[Path]:
    """Save every figure as `<name>_<figure>.svg`, and as a PNG at 300 dpi. Returns the paths."""
    from xlmodels.report.pictures import pictures

    stem = re.sub(r"[^\w-]", "_", name)
    paths = []
    for key, figure in figures_of(results).items():
        for kind, content in pictures(figure, ("svg", "png"), dpi=300, crop=True).items():
            paths.append(Path(folder) / f"{stem}_{key}.{kind}")
            replace_file(paths[-1], content)
    return paths
