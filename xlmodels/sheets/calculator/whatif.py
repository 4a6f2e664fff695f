"""The what-if panel: each main input is swept across its tested range, while the others follow a base case."""

from typing import Any

import numpy as np
from openpyxl.chart import Reference, Series
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.utils import get_column_letter, quote_sheetname

from xlmodels.model.model import Model
from xlmodels.native.inputs import as_typed
from xlmodels.native.translate import results_of
from xlmodels.sheets import text
from xlmodels.sheets.calculator.layout import Entry, Layout
from xlmodels.sheets.calculator.page import Page
from xlmodels.sheets.figures import charts, panels
from xlmodels.sheets.style import BLUE, GREY, ORANGE, SKY

_INPUTS, _POINTS, _ACROSS = 6, 21, 3
_WIDE, _TALL, _ROW = 400, 280, 20  # pixels
WIDTH = _ACROSS * _WIDE


def typical(model: Model) -> list[Any]:
    """Each input's median, to three digits, or its commonest level."""
    row: list[Any] = []
    for column, values in zip(model.columns, model.background.T, strict=True):
        seen = values[~np.isnan(values)] if np.isfinite(values).any() else np.array([column.low])
        if column.levels:
            row.append(as_typed(column.levels[np.bincount(seen.astype(int)).argmax()]))
        else:
            row.append(min(max(float(f"{np.median(seen):.3g}"), column.low), column.high))
    return row


def sweeps(model: Model) -> dict[int, list[Any]]:
    """The values to try for the inputs that move the prediction most, by their place, most important first."""
    raw, values, effects = model.background[:16], {}, {}
    for place, column in enumerate(model.columns):
        tried = (
            np.arange(len(column.levels))[:_POINTS]
            if column.levels
            else np.linspace(column.low, column.high, _POINTS)
        )
        swept = np.repeat(raw, len(tried), axis=0)
        swept[:, place] = np.tile(tried, len(raw))
        effects[place] = np.ptp(model.fitted(swept).reshape(len(raw), -1), axis=1).mean()
        values[place] = (
            [as_typed(column.levels[code]) for code in tried] if column.levels else tried.tolist()
        )
    return {
        place: values[place]
        for place in sorted(effects, key=lambda place: -effects[place])[:_INPUTS]
    }


def curves_layout(model: Model, swept: dict[int, list[Any]], base: Layout, sheet: str) -> Layout:
    """Rows that copy the base case on `sheet`, but for one input."""
    cells = [
        f"{quote_sheetname(sheet)}!${get_column_letter(place)}${base.live[0]}"
        for place in base.inputs
    ]
    copy = [
        Entry(
            "" if entry.value is None and not entry.formula else entry.value,
            f'IF(ISBLANK({cell}),"",{cell})',
        )
        for cell, entry in zip(cells, base.typed(base.live[0]), strict=True)
    ]
    rows = [
        [*copy[:place], Entry(value), *copy[place + 1 :]]
        for place, values in swept.items()
        for value in values
    ]
    return Layout.fresh(model.columns, results_of(model), rows)


def add_charts(
    panel: Page,
    base: Layout,
    curves: Page,
    swept: Layout,
    model: Model,
    tried: dict[int, list[Any]],
    banded: bool,
) -> int:
    """A chart for each swept input, under the base case. Returns the last row that they cover."""
    top, bottom = swept.live[0], base.bottom + 2
    for count, (place, values) in enumerate(tried.items()):
        column = model.columns[place]

        def cells(at: int, top: int = top, size: int = len(values)) -> Reference:
            return Reference(curves.sheet, at, top, at, top + size - 1)

        x, results = (
            cells(swept.inputs[place]),
            {title: cells(at) for title, at in swept.results.items()},
        )
        bounds = {title: results[title] for title in ("Lower", "Upper") if banded}
        title = text.shorten(text.with_unit(column.name, column.unit), 50)
        y = panels.Axis.over(
            text.shorten(text.with_unit(model.target, model.unit), 36),
            model.fitted(model.background),
        )
        if column.levels:
            drawn = _bars(
                panels.Bars(y, column.levels, np.zeros(0), title), x, results["Prediction"], bounds
            )
        else:
            point = [
                Reference(panel.sheet, at, base.live[0])
                for at in (base.inputs[place], base.results["Prediction"])
            ]
            drawn = _lines(
                panels.Axis.over(title, [column.low, column.high]),
                y,
                x,
                results["Prediction"],
                bounds,
                point,
            )
        drawn.y_axis.scaling.min = drawn.y_axis.scaling.max = drawn.y_axis.majorUnit = (
            None  # it follows the base case
        )
        drawn.y_axis.numFmt.formatCode = "General"
        drawn.anchor = panel.anchor(
            bottom + count // _ACROSS * _TALL // _ROW, count % _ACROSS * _WIDE, _WIDE, _TALL
        )
        panel.sheet.add_chart(drawn)
        top += len(values)
    return bottom + -(-len(tried) // _ACROSS) * _TALL // _ROW


def _lines(
    x: panels.Axis,
    y: panels.Axis,
    inputs: Reference,
    line: Reference,
    bounds: dict[str, Reference],
    point: list[Reference],
) -> Any:
    none = np.zeros(0)
    series = [
        panels.Series(none, none, "line", BLUE, "Prediction"),
        *(
            panels.Series(none, none, "dashes", GREY, "Interval" if title == "Lower" else "")
            for title in bounds
        ),
        panels.Series(none, none, "points", ORANGE, "Base case"),
    ]
    cells = [*(part for curve in (line, *bounds.values()) for part in (inputs, curve)), *point]
    return charts.chart(panels.Plot(x, y, series), cells, _WIDE, _TALL)


def _bars(
    bars: panels.Bars, levels: Reference, lengths: Reference, bounds: dict[str, Reference]
) -> Any:
    drawn = charts.chart(bars, [levels, lengths], _WIDE, _TALL)
    (middle,), sides = drawn.series, [Series(cells, title=title) for title, cells in bounds.items()]
    for side in sides:
        side.cat, side.spPr, side.invertIfNegative = (
            middle.cat,
            GraphicalProperties(solidFill=SKY),
            False,
        )
    drawn.series, drawn.grouping, drawn.overlap = [*sides[:1], middle, *sides[1:]], "clustered", 0
    return drawn
