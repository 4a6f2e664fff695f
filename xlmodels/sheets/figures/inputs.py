"""Figures that show how the inputs relate to each other and to the prediction."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.sheets.figures.accuracy import measured
from xlmodels.sheets.figures.panels import Axis, Bars, Figure, HeatMap, Label, Plot, Series
from xlmodels.sheets.style import GREY
from xlmodels.sheets.text import shorten, shorten_all, with_unit
from xlmodels.study.findings import Findings

MOST_BARS, MOST_PANELS, MOST_LEVELS = 20, 12, 10


def correlation(results: Findings) -> Iterator[Figure]:
    table = results.tables["correlation"]
    panel = HeatMap([str(name) for name in table.iloc[:, 0]], table.iloc[:, 1:].to_numpy(float))
    note = (
        "Two inputs near +1 or −1 carry the same information, so a model may credit either of them."
    )
    yield Figure("correlation", "Pearson correlation", note, [panel], 0.9)


def sensitivity(results: Findings) -> Iterator[Figure]:
    table = results.tables["sensitivity"]
    scores = table[["R² fixed", "R² retrained"]].to_numpy(float)
    losses = scores[0] - scores[1:]
    order = np.argsort(-losses[:, 0], kind="stable")[:MOST_BARS]
    names = _names(results, table["Input"].iloc[1:].iloc[order], 28)
    titles = ("Input fixed", "Input fixed, and the model retrained")
    panels = [  # a gain too small to see does not stretch the axis
        Bars(
            Axis.over("Loss of R²", 0, loss[np.abs(loss) > loss.max() / 200], most=5),
            names,
            loss,
            title,
        )
        for title, loss in zip(titles, losses[order].T, strict=True)
    ]
    note = "An input that matters on the left but not on the right is one that others can stand in for. The scales differ."
    note += _leading(len(names), len(losses))
    yield Figure(
        "sensitivity",
        "Sensitivity to each input",
        note,
        panels,
        0.24 + 0.044 * len(names),
        across=2,
    )


def importance(results: Findings) -> Iterator[Figure]:
    table = results.tables["importance"]
    sizes = table["Mean |SHAP|"].to_numpy(float)[:MOST_BARS]
    axis = Axis.over(measured(results, "Mean |SHAP|"), 0, sizes, most=10)
    bars = Bars(axis, _names(results, table["Input"][:MOST_BARS], 48), sizes)
    note = "How far each input moves a prediction, on average." + _leading(len(sizes), len(table))
    yield Figure("shap_bars", "SHAP importance", note, [bars], 0.09 + 0.022 * len(sizes))


def shap(results: Findings) -> Iterator[Figure]:
    by_input = [part for _, part in results.tables["shap"].groupby("Input", sort=False)]
    by_input.sort(key=lambda part: -part["SHAP"].abs().mean())
    leading = by_input[:MOST_BARS]
    effect = measured(results, "SHAP value")
    x = Axis.over(effect, 0, results.tables["shap"]["SHAP"], most=10)
    y = Axis("", 0.5 - len(leading), 0.5, 1)
    series, labels = [Series(np.zeros(2), np.array([y.low, y.high]), "line", GREY)], []
    for place, part in enumerate(leading):
        name, values = part["Input"].iloc[0], part["SHAP"].to_numpy(float)
        ranks = np.full(len(part), np.nan) if _is_category(results, name) else _ranks(part["Value"])
        series.append(Series(values, _swarm(values, (x.high - x.low) / 150) - place, shades=ranks))
        labels.append(Label(x.low, -place, _names(results, [name], 32)[0], "right"))
    note = "Each dot is a test: to the right, that input raised its prediction. Grey is a category or a blank."
    note += _leading(len(leading), len(by_input))
    aspect = 0.12 + 0.032 * max(len(leading), 5)
    yield Figure(
        "shap_beeswarm",
        "SHAP values",
        note,
        [Plot(x, y, series, labels=labels)],
        aspect,
        native=False,
    )

    note = "Vertical scatter at one value shows interplay with other inputs. A category shows its mean per level."
    panels = _effects(results, by_input[:3], "SHAP", effect, "points")
    yield Figure(
        "shap_dependence", "SHAP dependence for the leading inputs", note, panels, 0.85, across=3
    )


def dependence(results: Findings) -> Iterator[Figure]:
    by_input = [part for _, part in results.tables["dependence"].groupby("Input", sort=False)]
    by_input.sort(key=lambda part: -np.ptp(part["Prediction"].to_numpy(float)))
    effect = measured(results, "Mean prediction")
    panels = _effects(results, by_input[:MOST_PANELS], "Prediction", effect, "line")
    note = "The mean prediction as one input is varied and the others stay as tested."
    yield Figure(
        "partial_dependence",
        "Partial dependence",
        note + _leading(len(panels), len(by_input)),
        panels,
        0.8,
        3,
    )


def _effects(
    results: Findings, parts: Sequence[pd.DataFrame], column: str, title: str, kind: str
) -> list[Plot | Bars]:
    """A panel per input, of `column` against the input's value. The plots share a scale, so that they compare."""
    y = Axis.over(title, *(part[column] for part in parts), most=7)
    panels: list[Plot | Bars] = []
    for part in parts:
        name = part["Input"].iloc[0]
        (heading,) = _names(results, [name], 28)
        if _is_category(results, name):
            means = (
                part.groupby(part["Value"].fillna("(blank)"))[column]
                .mean()
                .sort_values(ascending=False)
            )
            if len(means) > MOST_LEVELS:
                heading += f" ({MOST_LEVELS} of {len(means)})"
                means = means.drop(
                    means.index[MOST_LEVELS // 2 : -MOST_LEVELS // 2]
                )  # the extremes stay
            levels = list(shorten_all(means.index.tolist(), 16).values())
            panels.append(
                Bars(Axis.over(title, 0, means, most=3), levels, means.to_numpy(), heading)
            )
        else:
            x, values = part[["Value", column]].dropna().to_numpy(float).T
            heading = with_unit(heading, shorten(results.dataset.units.get(name, ""), 10))
            panels.append(
                Plot(
                    Axis.over(heading, x, most=5),
                    y,
                    [Series(x, values, kind if len(x) > 1 else "points")],
                )
            )
    return panels


def _swarm(values: Floats, width: float) -> Floats:
    """Offsets that spread points within `width` of each other to alternate sides, in less than half a row."""
    depth = pd.Series(values).groupby(np.round(values / width)).cumcount().to_numpy()
    offsets = (depth + 1) // 2 * (-1.0) ** depth
    return offsets * 0.4 / max(np.abs(offsets).max(), 6)


def _ranks(values: pd.Series) -> Floats:
    """From 0 for the least value to 1 for the greatest, so that one extreme value does not wash out the colours."""
    ranks = values.astype(float).rank(method="dense")
    return ((ranks - 1) / (ranks.max() - 1)).to_numpy()


def _is_category(results: Findings, name: str) -> bool:
    return bool(results.model.columns[results.model.inputs.index(name)].levels)


def _names(results: Findings, inputs: Iterable[str], most: int) -> list[str]:
    short = shorten_all(results.model.inputs, most)
    return [short[name] for name in inputs]


def _leading(shown: int, inputs: int) -> str:
    return f" The leading {shown} of {inputs} inputs are shown." if shown < inputs else ""
