"""Prints a figure's panels as native Excel charts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, Reference, ScatterChart
from openpyxl.chart import Series as ChartSeries
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumFmt, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.drawing.text import RichTextProperties as Body

from xlmodels.sheets import text
from xlmodels.sheets.columns import Column, format_of
from xlmodels.sheets.figures.panels import Axis, Bars, Plot, Series
from xlmodels.sheets.style import BLUE, GREY, INK, LIGHT, NAVY, SKY

_POINT = 12700  # EMU


def numbers_of(panel: Plot | Bars) -> list[Column]:
    """The columns that the chart of `panel` reads: x and y for each series, or the names and then the lengths."""
    if isinstance(panel, Plot):
        pairs = (
            ((panel.x.title, each.x), (each.name or panel.y.title, each.y)) for each in panel.series
        )
        return [_numbers(*column) for pair in pairs for column in pair]
    names = Column.of_text("Name", panel.names)
    if panel.values.ndim == 1:
        return [names, _numbers(panel.x.title, panel.values)]
    headers = (
        "First quartile",
        "Lower whisker",
        "Up to the median",
        "Up to the third quartile",
        "Upper whisker",
    )
    return [names, *map(_numbers, headers, [panel.values[:, 1], *np.diff(panel.values).T])]


def chart(panel: Plot | Bars, cells: Sequence[Reference], width: int, height: int) -> Any:
    """The chart of `panel` at a size in pixels. `cells` hold the columns that `numbers_of` lists."""
    drawn = _scatter(panel, cells) if isinstance(panel, Plot) else _bars(panel, cells)
    drawn.title = _title(panel.title, bold=True) if panel.title else None
    drawn.layout = _layout(
        panel, width, height, top=14 + 22 * (bool(drawn.title) + bool(drawn.legend))
    )
    drawn.varyColors = drawn.roundedCorners = drawn.visible_cells_only = False
    drawn.graphical_properties = GraphicalProperties(
        solidFill="FFFFFF", ln=LineProperties(noFill=True)
    )
    return drawn


def _layout(panel: Plot | Bars, width: int, height: int, top: int) -> Layout:
    """The plot area. Left to itself Excel would wrap long names, and make equal axes unequally long."""
    if isinstance(panel, Plot):
        left = 42 + max(text.width(text.shown(tick, panel.y.format), 9) for tick in panel.y.ticks)
    else:
        left = min(24 + max(text.width(name, 9) for name in panel.names), width * 0.55)
    across, down = width - left - 22, height - top - 52.0
    if isinstance(panel, Plot) and panel.equal:
        across = down = min(across, down)
    inner = {"x": left / width, "y": top / height, "w": across / width, "h": down / height}
    return Layout(ManualLayout(layoutTarget="inner", xMode="edge", yMode="edge", **inner))


def _scatter(plot: Plot, cells: Sequence[Reference]) -> ScatterChart:
    drawn = ScatterChart(scatterStyle="lineMarker")
    for series, x, y in zip(plot.series, cells[::2], cells[1::2], strict=True):
        drawn.series.append(_styled(ChartSeries(y, x, title=series.name or None), series))
    _number_axis(drawn.x_axis, plot.x, "b")
    _number_axis(drawn.y_axis, plot.y, "l")
    drawn.x_axis.crossBetween = drawn.y_axis.crossBetween = "midCat"
    unnamed = [
        LegendEntry(idx=place, delete=True)
        for place, series in enumerate(plot.series)
        if not series.name
    ]
    legend = Legend("t", unnamed, overlay=False, txPr=_lettering())
    drawn.legend = legend if len(unnamed) < len(plot.series) else None
    return drawn


def _styled(drawn: Any, series: Series) -> Any:
    drawn.smooth = False
    if series.kind == "points":
        drawn.marker = Marker(
            "circle",
            size=4 if len(series.x) < 300 else 3,
            spPr=_paint(series.colour, series.colour),
        )
        drawn.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    else:
        dash = "dash" if series.kind == "dashes" else "solid"
        points = 1.5 if series.colour == BLUE else 1  # data stands out from the guide lines
        drawn.marker = Marker("none")
        drawn.spPr = GraphicalProperties(
            ln=LineProperties(round(points * _POINT), solidFill=series.colour, prstDash=dash)
        )
    return drawn


def _bars(bars: Bars, cells: Sequence[Reference]) -> BarChart:
    drawn = BarChart(barDir="bar", grouping="stacked", overlap=100, gapWidth=60)
    labels, *lengths = cells
    if bars.values.ndim == 1:
        drawn.series = [_bar(lengths[0], _paint(BLUE, BLUE))]
    else:
        # A box plot is an unseen bar up to the first quartile, two bars above it, and error bars for the whiskers.
        start, below, lower, upper, above = lengths
        drawn.series = [
            _bar(start, GraphicalProperties(noFill=True), _whisker(below, "minus")),
            _bar(lower, _paint(SKY, NAVY)),
            _bar(upper, _paint(SKY, NAVY), _whisker(above, "plus")),
        ]
    for series in drawn.series:
        series.cat = AxDataSource(strRef=StrRef(str(labels)))
    _axis(drawn.x_axis, "l")
    drawn.x_axis.scaling.orientation, drawn.x_axis.tickLblSkip, drawn.x_axis.majorTickMark = (
        "maxMin",
        1,
        "none",
    )
    _number_axis(drawn.y_axis, bars.x, "b")
    drawn.y_axis.crosses = "max"  # the names run downwards, so this is the foot
    drawn.x_axis.crosses, drawn.y_axis.crossBetween = "autoZero", "between"
    drawn.legend = None
    return drawn


def _bar(cells: Reference, paint: GraphicalProperties, whisker: ErrorBars | None = None) -> Any:
    series = ChartSeries(cells)
    series.spPr, series.errBars, series.invertIfNegative = paint, whisker, False
    return series


def _whisker(cells: Reference, side: str) -> ErrorBars:
    """Only the side that is drawn gets lengths: openpyxl would write the two in an order that the schema forbids."""
    lengths = {side: NumDataSource(NumRef(str(cells)))}
    paint = GraphicalProperties(ln=LineProperties(solidFill=NAVY))
    return ErrorBars(errBarType=side, errValType="cust", noEndCap=False, spPr=paint, **lengths)


def _axis(drawn: Any, side: str) -> None:
    drawn.delete, drawn.axPos, drawn.tickLblPos = False, side, "low"
    drawn.majorTickMark, drawn.minorTickMark = "out", "none"
    drawn.spPr, drawn.txPr = (
        GraphicalProperties(ln=LineProperties(solidFill=GREY)),
        _lettering(Body(rot=0)),
    )


def _number_axis(drawn: Any, axis: Axis, side: str) -> None:
    _axis(drawn, side)
    drawn.title, drawn.crosses, drawn.tickLblPos = (
        _title(axis.title, upright=side == "l"),
        "min",
        "nextTo",
    )
    drawn.scaling.min, drawn.scaling.max, drawn.majorUnit = axis.low, axis.high, axis.step
    drawn.scaling.logBase, drawn.minorTickMark = (10, "out") if axis.log else (None, "none")
    drawn.numFmt = NumFmt(axis.format, sourceLinked=False)
    drawn.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(_POINT // 2, solidFill=LIGHT))


def _title(words: str, bold: bool = False, upright: bool = False) -> Title:
    font = CharacterProperties(sz=1000, b=bold, solidFill=INK)
    line = Paragraph(ParagraphProperties(defRPr=font), r=[RegularTextRun(font, words)])
    return Title(
        Text(rich=RichText(Body(rot=-5400000 * upright, vert="horz"), p=[line])), overlay=False
    )


def _lettering(body: Body | None = None) -> RichText:
    font = CharacterProperties(sz=900, b=False, solidFill=INK)
    return RichText(body, p=[Paragraph(ParagraphProperties(defRPr=font), endParaRPr=font, r=[])])


def _paint(fill: str, edge: str) -> GraphicalProperties:
    return GraphicalProperties(solidFill=fill, ln=LineProperties(_POINT // 2, solidFill=edge))


def _numbers(header: str, values: Iterable[float]) -> Column:
    numbers = [float(value) for value in values]
    return Column(header, numbers, [format_of(number) for number in numbers])
