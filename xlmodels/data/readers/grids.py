"""A grid from each kind of source: a sheet, delimited text or a DataFrame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.cells.grid import Coder, Grid, Kind, blocks_of
from xlmodels.data.layout.finder import Layout
from xlmodels.data.readers import delimited
from xlmodels.data.readers.workbooks import Reader
from xlmodels.errors import InputError
from xlmodels.model.arrays import is_marked

LOST = "#UNREADABLE!"  # stands in a DataFrame for a cell that `read_table` could not read


def sheet_grid(book: Reader, sheet: str) -> Grid:
    rows, merged = book.read(sheet)
    grid = replace(Coder().grid(blocks_of(rows)), merged=merged)
    # Merged text waits until the header is known, but without its numbers a repeat test would look like a stray.
    grid.fill_down([area for area in merged if grid.kind(area.top, area.left) == Kind.NUMBER])
    return grid


def text_grid(path: Path) -> tuple[Grid, delimited.Dialect]:
    dialect, mark = delimited.sniff(path)
    parse = mark or ("." if dialect.delimiter == "," else "")
    grid = Coder(parse).grid(delimited.blocks(path, dialect, points=parse == "."))
    return replace(grid, mark=mark, semicolons=dialect.delimiter == ";"), dialect


def check_aligned(grid: Grid, layout: Layout, dialect: delimited.Dialect, path: Path) -> None:
    """Refuse a text file where a delimiter too many or too few would move a row's numbers into other columns."""
    if not len(layout.rows):
        return
    lengths, last = grid.lengths[layout.rows], layout.headings[-1].place
    usual = (
        np.bincount(lengths).argmax()
        if layout.header_row is None
        else grid.lengths[layout.header_row]
    )
    if dialect.delimiter == " ":
        odd = lengths != usual
    else:  # a note after the last value is harmless
        numbers = grid.kinds[layout.rows, last:] == Kind.NUMBER
        moved = numbers[:, 1:].any(axis=1) if numbers[:, 0].mean() > 0.5 else numbers[:, 0]
        odd = (lengths > max(usual, last + 1)) & moved
    if odd.any():
        at = odd.argmax()
        raise InputError(
            f"Row {layout.rows[at] + 1} of {path.name} has {lengths[at]} values for {usual} columns, so it is not "
            "clear which is which. Put quotation marks round any name or value that holds the delimiter."
        )


def frame_grid(frame: pd.DataFrame) -> Grid:
    coder = Coder()
    numbers, codes = np.empty(frame.shape, order="F"), np.zeros(frame.shape, np.int32, order="F")
    for at, (_, cells) in enumerate(frame.items()):
        numbers[:, at], codes[:, at] = _coded(cells, coder)
    return Grid(numbers, codes, list(coder.codes), np.full(len(frame), frame.shape[1]))


def _coded(cells: pd.Series, coder: Coder) -> tuple[Any, Any]:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "fiu":
        numbers = cells.to_numpy(float)
        if not (is_marked(numbers) | np.isinf(numbers)).any():
            return numbers, 0
    values = cells.to_numpy(object, copy=True)
    blank = np.flatnonzero(pd.isna(values))
    lost = is_marked(
        np.array([cell if isinstance(cell, float) else np.nan for cell in values[blank]], float)
    )
    values[blank] = np.where(lost, np.array(LOST, object), np.array(None))
    return coder.column(values.tolist())
