"""A typed table, from a file or from a DataFrame."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from xlmodels.arrays import Bools, Ints
from xlmodels.cells.column import Column, read_column
from xlmodels.cells.frames import FrameCells, SheetFrame
from xlmodels.cells.headed import Headed
from xlmodels.cells.headings import Heading, find_headings, only_heading
from xlmodels.cells.text import UNCALCULATED, UNREADABLE_IN_FILE
from xlmodels.data.grid import Grid
from xlmodels.data.layout.body import HEADING
from xlmodels.data.layout.finder import Layout, find_layout
from xlmodels.data.readers.delimited import Dialect
from xlmodels.data.readers.grids import check_aligned, sheet_grid, text_grid
from xlmodels.data.readers.workbooks import Workbook, blaming, is_workbook
from xlmodels.errors import InputError
from xlmodels.names import label, listed
from xlmodels.xlsx.addresses import Area, area_of, letters


@dataclass(frozen=True, eq=False)
class Table(Headed):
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
        """Read the cells of a DataFrame as if they stood in a sheet."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                f"The table must be a pandas DataFrame, not {type(frame).__name__}. See read_table."
            )
        columns = {}
        for column, kind in zip(
            FrameCells(frame).columns_at(range(frame.shape[1])), frame.dtypes, strict=True
        ):
            is_category = isinstance(kind, pd.CategoricalDtype)
            columns[column.name] = column.as_labels() if is_category else column
        is_numbered = frame.index.dtype.kind in "iu"
        rows = frame.index.to_numpy(np.int64) if is_numbered else np.arange(len(frame))
        return cls(columns, rows, "a DataFrame")

    @property
    def row_count(self) -> int:
        return len(self.rows)

    @cached_property
    def headings(self) -> tuple[Heading, ...]:
        return tuple(column.heading for column in self.columns.values())

    def columns_at(self, places: Sequence[int]) -> list[Column]:
        columns = list(self.columns.values())
        return [columns[place] for place in places]

    @cached_property
    def frame(self) -> pd.DataFrame:
        return SheetFrame.of(list(self.columns.values()))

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
        if ambiguous := column.notation.ambiguous:
            text += f" It is ambiguous whether the mark in {ambiguous} is for thousands or decimals: retype it."
        return text

    def quote(self, column: Column, places: Ints, most: int = 8) -> str:
        """The addresses of some cells, each with what it holds."""
        plainly = {
            UNCALCULATED: "a formula with no saved value",
            UNREADABLE_IN_FILE: "unreadable in the file",
        }
        texts = [plainly.get(text, text[:30]) for text in map(column.cell, places[:most])]
        where = column.letter or "row "
        cells = [
            f"{where}{row} ({text})" for row, text in zip(self.rows[places], texts, strict=False)
        ]
        return ", ".join(cells) + (
            f" and {len(places) - most:,} more" if len(places) > most else ""
        )

    def named(self, name: str) -> list[Column]:
        """The columns whose heading `name` means."""
        return self.columns_at(find_headings(name, self.headings))

    def column(self, name: object) -> Column:
        """The column that a user means by `name`: by its heading, or failing that by its letter."""
        name = label(name)
        found = find_headings(name, self.headings) or self._lettered(name)
        try:
            [column] = self.columns_at([only_heading(name, found, self.headings)])
        except InputError as error:
            if self._lacks_header:
                raise InputError(f"{error} No header row was found in {self.source}.") from None
            raise
        return column

    def _lettered(self, name: str) -> list[int]:
        """Where there is no header, a small letter or a column's number will do too."""
        places = {column.letter: place for place, column in enumerate(self.columns.values())}
        if self._lacks_header:
            name = name.upper()
            places |= {str(place + 1): place for place in places.values()}
        return [places[name]] if name and name in places else []

    @property
    def _lacks_header(self) -> bool:
        return bool(self.last_column) and not self.header_row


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
    return read_workbook(Workbook.open(path), sheet, wanted=wanted)


def read_workbook(
    workbook: Workbook, sheet: str | None = None, *, wanted: Sequence[str] = ()
) -> Table:
    """What `read` gives, for a workbook that is open already."""
    wanted = [name for name in wanted if name]
    with blaming(workbook.path):
        if sheet is None or sheet == "":
            return _best_sheet(workbook, workbook.path, wanted)
        if table := _read_sheet(workbook, workbook.path, *workbook.locate(label(sheet)), wanted):
            return table
    raise InputError(f"'{sheet}' in {workbook.path.name} is empty.")


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """The table in a workbook or a text file. Cells that cannot be read are NaN, and a warning names them."""
    table = read(path, sheet)
    if table.problems:
        warnings.warn(" ".join(table.problems), stacklevel=2)
    return table.frame


def _best_sheet(book: Workbook, path: Path, wanted: Sequence[str]) -> Table:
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
    book: Workbook, path: Path, sheet: str, area: Area, wanted: Sequence[str]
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
    places = list(layout.headings)
    if len(rows):
        grid.fill_down([area for area in grid.merged if area.top >= rows[0]])
        source += f", {Area(header_row - 1 if header_row else rows[0], places[0], rows[-1] + 1, places[-1] + 1)}"
    return Table(
        {
            heading.name: read_column(
                heading, grid.cells(rows, place), grid.vocabulary, letters(place)
            )
            for place, heading in layout.headings.items()
        },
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
