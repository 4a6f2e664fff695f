"""Prints a figure with matplotlib. Importing this is slow, so it is done only when a picture is needed."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import NullFormatter

from xlmodels.sheets import text
from xlmodels.sheets.figures.panels import Axis, Bars, Figure, HeatMap, Plot
from xlmodels.sheets.style import BLUE, GREY, INK, LIGHT, NAVY, RED, SKY

PAGE = 7.2  # inches: two columns of a journal
_CJK = ("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC")
_STYLE = {
    "font.family": ["DejaVu Sans", *(name for name in _CJK if name in get_font_names())],
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": f"#{LIGHT}",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a header is a dollar sign
    "svg.fonttype": "none",  # words stay editable
    "svg.hashsalt": "xlmodels",  # the same study gives the same file
}
_LINES = {"line": ("-", 0.9), "dashes": ("--", 0.7), "guide": (":", 0.4)}
_SHADES = LinearSegmentedColormap.from_list(
    "shades", [f"#{BLUE}", "#9B59B6", "#F0483E"]
).with_extremes(bad="#A0A5AD")
_SIGNS = LinearSegmentedColormap.from_list("signs", [f"#{BLUE}", "white", f"#{RED}"])


def pictures(
    figure: Figure, kinds: Sequence[str], dpi: int, crop: bool = False
) -> dict[str, bytes]:
    """The figure as a file of each kind, such as "svg". `crop` cuts off blank margins, which changes its shape."""
    with mpl.style.context(["default", _STYLE]):
        across, width = min(figure.across, len(figure.panels)), PAGE / figure.across
        size = (width * across, width * figure.aspect * figure.rows)
        canvas = matplotlib.figure.Figure(size, dpi, layout="compressed")
        FigureCanvasAgg(canvas)
        for place, panel in enumerate(figure.panels, 1):
            axes = canvas.add_subplot(figure.rows, across, place)
            match panel:
                case Plot():
                    _plot(axes, panel)
                case Bars():
                    _bars(axes, panel)
                case HeatMap():
                    _heat_map(axes, panel)
        canvas.draw_without_rendering()
        canvas.set_layout_engine(None)  # or each file would be laid out again
        bounds, files = canvas.get_tightbbox().padded(0.05) if crop else None, {}
        for kind in kinds:
            buffer = io.BytesIO()
            canvas.savefig(buffer, format=kind, bbox_inches=bounds, metadata={"Date": None})
            files[kind] = buffer.getvalue()
        return files


def _plot(axes: Any, plot: Plot) -> None:
    markers, named, shaded = cycle("os^DvPX<>ph*Hd"), {}, None
    for series in plot.series:
        colour = f"#{series.colour}"
        if series.shades is not None:
            drawn = shaded = axes.scatter(
                series.x, series.y, 7, _SHADES(series.shades), linewidths=0, zorder=3
            )
        elif series.kind == "points":
            size = 10 if len(series.x) < 300 else 5
            drawn = axes.scatter(
                series.x, series.y, size, colour, alpha=0.65, linewidths=0, clip_on=False
            )
        elif series.kind == "marks":
            look = {"edgecolors": "white", "linewidths": 0.3, "zorder": 4, "clip_on": False}
            drawn = axes.scatter(series.x, series.y, 42, colour, marker=next(markers), **look)
        else:
            dashes, width = _LINES[series.kind]
            (drawn,) = axes.plot(
                series.x, series.y, dashes, color=colour, linewidth=width, clip_on=False
            )
        named[series.name] = drawn
    for label in plot.labels:
        box = (
            {"boxstyle": "round,pad=0.3", "facecolor": f"#{label.fill}", "edgecolor": "none"}
            if label.fill
            else None
        )
        offset = (-4 * (label.align == "right"), 0)
        place = {"xytext": offset, "textcoords": "offset points", "annotation_clip": False}
        axes.annotate(
            label.words,
            (label.x, label.y),
            ha=label.align,
            va="center",
            size=6.5,
            bbox=box,
            **place,
        )
    axes.set(xscale="log" if plot.x.log else "linear", yscale="log" if plot.y.log else "linear")
    axes.set(title=plot.title, xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    axes.set_aspect("equal" if plot.equal else "auto")
    axes.grid(plot.grid)
    for drawn, axis, side in ((axes.xaxis, plot.x, "bottom"), (axes.yaxis, plot.y, "left")):
        _axis(drawn, axis)
        axes.spines[side].set_visible(bool(axis.title))
    named.pop("", None)
    if named and plot.grid:
        axes.legend(
            named.values(),
            named,
            ncols=len(named),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            borderpad=0,
        )
    elif named:
        axes.legend(named.values(), named, loc="upper left", bbox_to_anchor=(1.1, 1))
    if shaded:
        key = axes.figure.colorbar(
            mpl.cm.ScalarMappable(cmap=_SHADES), ax=axes, aspect=40, pad=0.02
        )
        key.set_ticks([0, 1], labels=["Low", "High"])
        key.set_label("Value of the input", labelpad=-14)
        key.outline.set_visible(False)


def _bars(axes: Any, bars: Bars) -> None:
    places = np.arange(len(bars.names))
    if bars.values.ndim == 1:
        axes.barh(places, bars.values, 0.62, color=f"#{BLUE}")
    else:
        low, first, median, third, high = bars.values.T
        edge = {"color": f"#{SKY}", "edgecolor": f"#{NAVY}", "linewidth": 0.7, "zorder": 3}
        axes.errorbar(
            median,
            places,
            xerr=[median - low, high - median],
            fmt="none",
            color=f"#{NAVY}",
            lw=0.7,
            capsize=3,
        )
        axes.barh(places, median - first, 0.62, first, **edge)
        axes.barh(places, third - median, 0.62, median, **edge)
    axes.set_yticks(places, bars.names)
    axes.tick_params("y", length=0)
    axes.set(title=bars.title, xlim=(bars.x.low, bars.x.high), ylim=(len(places) - 0.5, -0.5))
    axes.grid(axis="x")
    _axis(axes.xaxis, bars.x)


def _heat_map(axes: Any, heat: HeatMap) -> None:
    count = len(heat.names)
    names, size = list(map(text.shorten_all(heat.names, 26).get, heat.names)), min(7.5, 330 / count)
    cells = axes.pcolormesh(
        heat.values, cmap=_SIGNS, vmin=-1, vmax=1, edgecolors="white", linewidth=0.3
    )
    axes.set_xticks(np.arange(count) + 0.5, names, rotation=90, size=size)
    axes.set_yticks(np.arange(count) + 0.5, names, size=size)
    axes.set(aspect="equal", ylim=(count, 0), frame_on=False)
    axes.tick_params(length=0)
    for row, column in np.argwhere(np.isfinite(heat.values)) if count <= 25 else ():
        value = heat.values[row, column]
        look = {
            "color": "white" if abs(value) > 0.75 else f"#{INK}",
            "size": min(7.5, 112 / count),
            "in_layout": False,
        }
        axes.text(
            column + 0.5, row + 0.5, _signed(f"{value:z.2f}"), ha="center", va="center", **look
        )
    axes.figure.colorbar(cells, shrink=0.6, aspect=30, label="Pearson r").outline.set_edgecolor(
        f"#{GREY}"
    )


def _axis(drawn: Any, axis: Axis) -> None:
    ticks = axis.ticks.tolist() if axis.title else []
    drawn.set_ticks(ticks, [_signed(text.shown(tick, axis.format)) for tick in ticks])
    drawn.set_minor_formatter(NullFormatter())
    drawn.set_label_text(axis.title)


def _signed(number: str) -> str:
    return number.replace("-", "−")
