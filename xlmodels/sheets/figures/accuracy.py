"""Figures that show how well the models predict held-out tests."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.sheets.figures.panels import Axis, Bars, Figure, Label, Plot, Series
from xlmodels.sheets.style import BLUE, GREY, INK, ORANGE, PALETTE
from xlmodels.sheets.text import shorten, shown, with_unit
from xlmodels.study.findings import Findings

MOST_POINTS = 3000
_WORST = 50
_CORRELATIONS = (0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def scatter(results: Findings) -> Iterator[Figure]:
    rows = results.tables["rows"]
    observed, predicted = rows["Observed"].to_numpy(float), rows["Predicted"].to_numpy(float)
    kept = _thinned(predicted - observed, MOST_POINTS)
    scale = _scale(observed, predicted, most=10)
    plot = _against(results, observed[kept], predicted[kept], scale)
    note = "Points above the 1:1 line are overpredicted." + " The axes are logarithmic." * scale.log
    note += _thinning(len(kept), len(rows))
    yield Figure("predicted_observed", "Predicted against observed", note, [plot], 1.04, across=2)


def row_order(results: Findings) -> Iterator[Figure]:
    rows = results.tables["rows"].sort_values("Row")
    rows = rows.iloc[_thinned(rows["Error"].to_numpy(float), MOST_POINTS)]
    x, observed, predicted = rows[["Row", "Observed", "Predicted"]].to_numpy(float).T
    target = measured(results, shorten(results.model.target, 28))
    series = [
        Series(x, observed, "points", BLUE, "Observed"),
        Series(x, predicted, "points", ORANGE, "Predicted"),
    ]
    plot = Plot(
        Axis.over("Source row", x, most=16), Axis.over(target, observed, predicted, most=8), series
    )
    note = "A run of misses on one side points to a study or a series that differs from the rest."
    note += _thinning(len(rows), len(results.tables["rows"]))
    yield Figure("row_order", "Held-out predictions in row order", note, [plot], 0.36)


def comparison(results: Findings) -> Iterator[Figure]:
    table = results.tables["comparison"]
    names, observed = list(table.columns[2:]), table["Observed"].to_numpy(float)
    predictions = table.iloc[:, 2:].to_numpy(float).T
    plots = []
    for name, predicted in zip(names, predictions, strict=True):
        kept = _thinned(predicted - observed, MOST_POINTS // 3)
        plots.append(
            _against(results, observed[kept], predicted[kept], _scale(observed, predicted, 6), name)
        )
    note = "The solid line is 1:1 and the dashed lines are ±20%. Each model has its own scale."
    note += _thinning(len(kept), len(table))
    across = 2 if len(plots) in (1, 2, 4) else 3
    yield Figure("comparison", "Predicted against observed, by model", note, plots, 1, across)

    boxes = np.nanquantile(np.abs(predictions - observed), [0.05, 0.25, 0.5, 0.75, 0.95], axis=1).T
    bars = Bars(Axis.over(measured(results, "Absolute error"), 0, boxes, most=10), names, boxes)
    note = "Each box spans the quartiles and is cut at the median. The whiskers reach the 5th and 95th percentiles."
    yield Figure(
        "errors", "Absolute held-out error, by model", note, [bars], 0.09 + 0.036 * len(names)
    )


def taylor(results: Findings) -> Iterator[Figure]:
    table = results.tables["taylor"]
    deviations = table["SD"].to_numpy(float)
    angles = np.arccos(np.clip(np.nan_to_num(table["Correlation"].to_numpy(float)), -1, 1))
    scale = Axis.over("", 0, deviations * 1.1)
    radius, half = scale.high, bool((angles > np.pi / 2).any())
    sweep = np.linspace(0, np.pi if half else np.pi / 2, 120)
    series = [_arc(0, tick, sweep, "guide", GREY) for tick in scale.ticks[1:-1]]
    series += [_arc(0, radius, sweep, "line", INK), _arc(0, deviations[0], sweep, "dashes", INK)]
    labels = [Label(0.84 * radius, 0.84 * radius, "Correlation")]
    for r in (*_CORRELATIONS, *(-np.array(_CORRELATIONS) if half else ())):
        x, y = radius * r, radius * np.sqrt(1 - r**2)
        series.append(Series(np.array([0, x]), np.array([0, y]), "guide", GREY))
        labels.append(Label(x * 1.05, y * 1.05, f"{r:g}".replace("-", "−")))
    for error in scale.ticks[1:]:
        arc = _arc(deviations[0], error, np.linspace(0, np.pi, 400), "dashes", BLUE)
        inside = (np.hypot(arc.x, arc.y) <= radius) & (half | (arc.x >= 0))
        series.append(Series(np.where(inside, arc.x, np.nan), arc.y, "dashes", BLUE))
        if inside.sum() > 40:
            at = int(np.quantile(np.flatnonzero(inside), 0.7))
            labels.append(Label(arc.x[at], arc.y[at], shown(error, scale.format), fill="FFFFFF"))
    colours = [INK, *PALETTE * len(table)]
    for name, deviation, angle, colour in zip(
        table["Model"], deviations, angles, colours, strict=False
    ):
        x, y = deviation * np.cos([angle]), deviation * np.sin([angle])
        series.append(Series(x, y, "marks", colour, shorten(name, 24)))
    title = measured(results, "Standard deviation")
    axes = (
        Axis(title, -radius * half, radius, scale.step),
        Axis("" if half else title, 0, radius, scale.step),
    )
    note = (
        "The nearer a model is to Observed, the better: that distance, marked by the blue arcs, is its RMSE once any "
        "constant bias is taken out."
    )
    plot = Plot(*axes, series, equal=True, grid=False, labels=labels)
    yield Figure("taylor", "Taylor diagram", note, [plot], 0.55, native=False)


def _arc(centre: float, radius: float, angles: Floats, kind: str, colour: str) -> Series:
    return Series(centre + radius * np.cos(angles), radius * np.sin(angles), kind, colour)


def _scale(observed: Floats, predicted: Floats, most: int) -> Axis:
    """The axis for both. It is logarithmic where a few large tests would crowd all the rest into a corner."""
    values = np.append(observed, predicted)
    crowded = np.quantile(observed, 0.75) < observed.max() / 5
    if crowded and values.max() / 1e4 < values.min() < values.max() / 50:
        return Axis.decades("", values)
    return Axis.over("", values, most=most)


def _against(
    results: Findings, observed: Floats, predicted: Floats, scale: Axis, title: str = ""
) -> Plot:
    """A scatter on equal axes. One that stands alone, with no title, has a legend."""
    x, y = (replace(scale, title=measured(results, side)) for side in ("Observed", "Predicted"))
    ends = np.array([x.low, x.high])
    series = [Series(observed, predicted), Series(ends, ends, "line", INK, "" if title else "1:1")]
    for ratio, name in ((1.2, "" if title else "±20%"), (0.8, "")):
        # Excel draws a line past the end of its axis, so cut it there.
        within = np.clip(np.clip(ends * ratio, *ends) / ratio, *ends)
        series.append(Series(within, np.clip(within * ratio, *ends), "dashes", ORANGE, name))
    return Plot(x, y, series, title, equal=True)


def measured(results: Findings, quantity: str) -> str:
    """An axis title with the target's unit."""
    return with_unit(quantity, shorten(results.model.unit, 14))


def _thinned(errors: Floats, most: int) -> Ints:
    """Evenly spaced rows, and the worst misses, which a reader must not be spared."""
    if len(errors) <= most:
        return np.arange(len(errors))
    even = np.linspace(0, len(errors) - 1, most - _WORST).astype(np.int64)
    return np.union1d(even, np.abs(errors).argsort()[-_WORST:])


def _thinning(kept: int, rows: int) -> str:
    return (
        f" An even sample of the {rows:,} rows is shown, with the {_WORST} worst misses."
        if kept < rows
        else ""
    )
