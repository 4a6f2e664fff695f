"""A typed table, from a file or from a DataFrame."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from xlmodels.cells.column import Column, read_column
from xlmodels.cells.grid import Grid
from xlmodels.cells.text import UNCALCULATED
from xlmodels.cells.units import split_unit
from xlmodels.data.layout.body import HEADING
from xlmodels.data.layout.finder import Layout, find_layout
from xlmodels.data.layout.header import Heading, distinct
from xlmodels.data.readers.delimited import Dialect
from xlmodels.data.readers.grids import LOST, check_aligned, frame_grid, sheet_grid, text_grid
from xlmodels.data.readers.workbooks import Reader, blaming, is_workbook, open_book
from xlmodels.data.serving import cells_of
from xlmodels.errors import InputError
from xlmodels.model.arrays import Bools, Ints
from xlmodels.model.inputs import Input
from xlmodels.names import find, label, listed, match
from xlmodels.xlsx.addresses import Area, area_of, letters


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns, and where they came from.

    `rows` are the source's row numbers, or a DataFrame's index. `header_row` is the row of the names, 0 if there is
    none. `last_column` is the number of the sheet's last used column. `skipped` says why other rows are not data.
    """

    columns: dict[str, Column]
    rows: Ints
    source: str
    sheet: str | None = None
    header_row: int = 0
    last_column: int = 0
    dialect: Dialect | None = None
    skipped: dict[int, str] = field(default_factory=dict)
    sections: dict[int, str] = field(default_factory=dict)  # by row, the headings among the data
    beside: Sequence[str] = ()  # the letters of columns that are not part of the table
    cautions: Sequence[str] = ()  # about the choice of the table

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Table":
        """Type the cells of a DataFrame as if they had been read from a sheet."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                f"The table must be a pandas DataFrame, not {type(frame).__name__}. See read_table."
            )
        names = [
            label(" ".join(map(label, name)) if isinstance(name, tuple) else name)
            for name in frame.columns
        ]
        names = distinct(names, [str(at + 1) for at in range(len(names))])
        units, aliases = frame.attrs.get("units", {}), frame.attrs.get("aliases", {})
        grid, places = frame_grid(frame), np.arange(len(frame))
        columns = {
            name: read_column(
                grid, places, Heading(at, name, units.get(name, ""), tuple(aliases.get(name, ())))
            )
            for at, name in enumerate(names)
        }
        for name, kind in zip(names, frame.dtypes, strict=True):
            if isinstance(kind, pd.CategoricalDtype):
                columns[name] = columns[name].typed(False)
        return cls(
            columns,
            frame.index.to_numpy(np.int64) if frame.index.dtype.kind in "iu" else places,
            "a DataFrame",
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Floats in the number columns and text in the others, with NaN for a blank or an unreadable cell."""
        frame = pd.DataFrame(
            {
                name: pd.Series(
                    column.values, dtype=column.values.dtype if column.unreadable.any() else None
                )
                for name, column in self.columns.items()
            }
        )
        frame.attrs["units"] = self.units
        frame.attrs["aliases"] = {
            name: column.aliases for name, column in self.columns.items() if column.aliases
        }
        return frame

    @property
    def units(self) -> dict[str, str]:
        return {
            name: column.unit
            for name, column in self.columns.items()
            if column.unit and column.is_number
        }

    @property
    def problems(self) -> list[str]:
        """Sentences on any doubt about the table, and on each column with cells that cannot be read."""
        return [
            *self.cautions,
            *(self.problem(each) for each in self.columns.values() if each.unreadable.any()),
        ]

    def problem(self, column: Column, among: Bools | bool = True) -> str:
        """A sentence that names the unreadable cells of `column`, and says what would mend them."""
        text = f"'{column.name}' cannot be read in {self.quote(column, np.flatnonzero(column.unreadable & among))}."
        if UNCALCULATED in column.texts:
            text += " Open the workbook in Excel and save it, so that its formulas are calculated."
        if ambiguous := column.written.ambiguous:
            text += f" It is ambiguous whether the mark in {ambiguous} is for thousands or decimals: retype it."
        return text

    def quote(self, column: Column, places: Ints, most: int = 8) -> str:
        """The addresses of some cells, each with what it holds."""
        plainly = {UNCALCULATED: "a formula with no saved value", LOST: "unreadable in the file"}
        texts = [plainly.get(text, text[:30]) for text in map(column.cell, places[:most])]
        where = column.letter or "row "
        cells = [
            f"{where}{row} ({text})" for row, text in zip(self.rows[places], texts, strict=False)
        ]
        return ", ".join(cells) + (
            f" and {len(places) - most:,} more" if len(places) > most else ""
        )

    def named(self, name: str) -> list[Column]:
        """The columns that have this header, or failing that, have it in another header row or before their unit."""
        if name in self.columns:
            return [self.columns[name]]
        aliases = {
            column: {*column.aliases, _bare(column.name)} for column in self.columns.values()
        }
        found = find(
            name, set(self.columns).union(*aliases.values())
        )  # together, so that d is "d (mm)" before "D"
        headed = [column for header, column in self.columns.items() if header in found]
        return headed or [column for column, names in aliases.items() if names.intersection(found)]

    def column(self, name: object) -> Column:
        """The column that a user means by `name`: its header, or where no header matches, its letter."""
        name, columns = label(name), self.columns.values()
        found = self.named(name) or [column for column in columns if name and column.letter == name]
        if not found and self.last_column and not self.header_row:
            found = [
                column
                for at, column in enumerate(columns, 1)
                if name.upper() in (str(at), column.letter)
            ]
        return self._only(name, found)

    def cells_for(self, inputs: Sequence[Input]) -> pd.DataFrame:
        """The columns of a model's `inputs`, to predict from. They are matched by name, never by place."""
        columns = [
            self._only(item.name, self.named(item.name) or self.named(_bare(item.name)))
            for item in inputs
        ]
        if shared := [
            item.name for item, each in zip(inputs, columns, strict=True) if columns.count(each) > 1
        ]:
            raise InputError(f"The inputs {listed(shared)} each need a column of their own.")
        return pd.DataFrame(
            {item.name: cells_of(each, item) for item, each in zip(inputs, columns, strict=True)}
        )

    def _only(self, name: str, found: list[Column]) -> Column:
        if len(found) > 1:
            raise InputError(
                f"The column '{name}' could be {listed([each.name for each in found], 'or')}."
            )
        if found:
            return found[0]
        try:
            return self.columns[match(name, self.columns, "column")]
        except InputError as error:
            if self.last_column and not self.header_row:
                raise InputError(f"{error} No header row was found in {self.source}.") from None
            raise


def read(path: str | Path, sheet: str | None = None, *, wanted: Sequence[str] = ()) -> Table:
    """The table in a file. `sheet` is a sheet, an Excel table, a defined name or a range.

    With none given, it is the first sheet that has most of the `wanted` columns, and looks like test results.
    """
    path, wanted = Path(path), [name for name in wanted if name]
    if not is_workbook(path):
        with blaming(path):
            grid, dialect = text_grid(path)
        if layout := find_layout(
            grid.within(area_of(label(sheet).rpartition("!")[2]) or Area()), wanted
        ):
            check_aligned(grid, layout, dialect, path)
            return replace(_table(grid, layout, path.name), dialect=dialect)
        raise InputError(f"{path.name} is empty.")
    with open_book(path) as book:
        if sheet is None or sheet == "":
            return _best_sheet(book, path, wanted)
        if table := _read_sheet(book, path, *book.locate(label(sheet)), wanted):
            return table
    raise InputError(f"'{sheet}' in {path.name} is empty.")


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """The table in a workbook or a text file. Cells that cannot be read are NaN, and a warning names them."""
    table = read(path, sheet)
    if table.problems:
        warnings.warn(" ".join(table.problems), stacklevel=2)
    return table.frame


def _best_sheet(book: Reader, path: Path, wanted: Sequence[str]) -> Table:
    def merit(table: Table) -> tuple[int, int]:
        """Beyond a fair size, a larger table is no likelier to be the data."""
        numbers = sum(
            column.is_number and bool(column.filled.any()) for column in table.columns.values()
        )
        return sum(bool(table.named(name)) for name in wanted), min(len(table.rows), 30) * min(
            numbers, 4
        )

    tables = [
        table
        for sheet in book.data_sheets()
        if (table := _read_sheet(book, path, sheet, Area(), wanted))
    ]
    if not tables:
        raise InputError(
            f"{path.name} has no visible sheet with data. Its sheets are {listed(book.sheets)}."
        )
    best = max(tables, key=merit)
    (names, size), others = merit(best), [table for table in tables if table is not best]
    if rivals := [
        table.sheet
        for table in others
        if merit(table)[0] == names and (names > 1 or merit(table)[1] == size)
    ]:
        caution = f"The sheet '{best.sheet}' was read. Name the sheet to read {listed(rivals, 'or')} instead."
        return replace(best, cautions=[*best.cautions, caution])
    return best


def _read_sheet(
    book: Reader, path: Path, sheet: str, area: Area, wanted: Sequence[str]
) -> Table | None:
    grid = sheet_grid(book, sheet).within(area)
    if not (layout := find_layout(grid, wanted)):
        return None
    table = _table(grid, layout, f"{path.name}, sheet '{sheet}'")
    strays = [
        f"The stray cell {address}, far from the table, was not read."
        for address in book.survey(sheet).strays
    ]
    return replace(table, sheet=sheet, cautions=[*table.cautions, *strays])


def _table(grid: Grid, layout: Layout, source: str) -> Table:
    rows, header_row = layout.rows, 0 if layout.header_row is None else layout.header_row + 1
    places = [each.place for each in layout.headings]
    if len(rows):
        grid.fill_down([area for area in grid.merged if area.top >= rows[0]])
        source += f", {Area(header_row - 1 if header_row else rows[0], places[0], rows[-1] + 1, places[-1] + 1)}"
    return Table(
        {each.name: read_column(grid, rows, each, letters(each.place)) for each in layout.headings},
        rows + 1,
        source,
        header_row=header_row,
        last_column=grid.codes.shape[1],
        skipped={row + 1: why for row, why in layout.skipped.items()},
        sections={
            row + 1: grid.first_text(row, places)
            for row, why in layout.skipped.items()
            if why == HEADING
        },
        beside=[letters(place) for place in layout.beside],
        cautions=[f"Another table, in {where}, was not read." for where in layout.others[:3]],
    )


def _bare(name: str) -> str:
    """A name without its unit, and without the tag that tells it from its twin."""
    return split_unit(re.sub(r" \(column \w+\)$", "", name))[0]
