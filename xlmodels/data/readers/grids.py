"""A grid from each kind of source: a sheet, delimited text or a DataFrame."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from xlmodels.cells.text import Kind
from xlmodels.data.grid import Grid, SheetCoder, TextCoder, blocks_of, grid_of
from xlmodels.data.layout.finder import Layout
from xlmodels.data.readers import delimited
from xlmodels.data.readers.workbooks import Workbook
from xlmodels.errors import InputError


def sheet_grid(book: Workbook, sheet: str) -> Grid:
    rows, merged = book.read(sheet)
    grid = replace(grid_of(blocks_of(rows), SheetCoder()), merged=merged)
    # Merged text waits until the header is known, but without its numbers a repeat test would look like a stray.
    grid.fill_down([area for area in merged if grid.kind(area.top, area.left) == Kind.NUMBER])
    return grid


def text_grid(path: Path) -> tuple[Grid, delimited.Dialect]:
    dialect, mark = delimited.sniff(path)
    parse = mark or ("." if dialect.delimiter == "," else "")
    grid = grid_of(delimited.blocks(path, dialect, points=parse == "."), TextCoder(parse))
    vocabulary = replace(grid.vocabulary, proven_mark=mark, semicolons=dialect.delimiter == ";")
    return replace(grid, vocabulary=vocabulary), dialect


def check_aligned(grid: Grid, layout: Layout, dialect: delimited.Dialect, path: Path) -> None:
    """Refuse a text file where a delimiter too many or too few would move a row's numbers into other columns."""
    if not len(layout.rows):
        return
    lengths, last = grid.lengths[layout.rows], max(layout.headings)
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
