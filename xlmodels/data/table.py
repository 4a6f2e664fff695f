"""A typed table, from a file or from a DataFrame."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.data import delimited
from xlmodels.data.cells import Book, is_workbook, open_book
from xlmodels.data.column import Column, is_marked, read_column
from xlmodels.data.delimited import Dialect
from xlmodels.data.grid import Coder, Grid, Kind
from xlmodels.data.header import distinct
from xlmodels.data.layout import Layout, find_layout
from xlmodels.data.places import Area, letters
from xlmodels.data.units import same_unit, split_unit
from xlmodels.data.values import UNCALCULATED, reading
from xlmodels.errors import InputError
from xlmodels.model.arrays import Bools, Ints
from xlmodels.model.inputs import Input
from xlmodels.names import find, label, level_key, listed, match

_LOST = "#UNREADABLE!"  # stands for a cell that `read_table` could not read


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
    beside: Sequence[str] = ()  # the letters of columns that are not part of the table
    cautions: Sequence[str] = ()  # about the choice of the table

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Table":
        """Type the cells of a DataFrame as if they had been read from a sheet."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}. See read_table.")
        coder = Coder()
        numbers, codes = np.empty(frame.shape, order="F"), np.zeros(frame.shape, np.int32, order="F")
        for at, (_, cells) in enumerate(frame.items()):
            numbers[:, at], codes[:, at] = _coded(cells, coder)
        grid = Grid(numbers, codes, list(coder.codes), np.full(len(frame), frame.shape[1]))
        names = [" ".join(map(label, name)) if isinstance(name, tuple) else label(name) for name in frame.columns]
        names = distinct(names, [f"column {at + 1}" for at in range(len(names))])
        units, aliases, everything = frame.attrs.get("units", {}), frame.attrs.get("aliases", {}), np.arange(len(frame))
        columns = {
            name: read_column(grid, everything, at, name, units.get(name, ""), aliases=aliases.get(name, ()))
            for at, name in enumerate(names)
        }
        return cls(
            columns, frame.index.to_numpy(np.int64) if frame.index.dtype.kind in "iu" else everything, "a DataFrame"
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Floats in the number columns and text in the others, with NaN for a blank or an unreadable cell."""
        series = {
            name: pd.Series(column.values, dtype=column.values.dtype if column.unreadable.any() else None)
            for name, column in self.columns.items()
        }
        frame = pd.DataFrame(series)
        frame.attrs = {"units": self.units, "aliases": {name: each.aliases for name, each in self.columns.items()}}
        return frame

    @property
    def units(self) -> dict[str, str]:
        return {name: column.unit for name, column in self.columns.items() if column.unit and column.is_number}

    @property
    def problems(self) -> list[str]:
        """Sentences on what could not be read, one for each such column, and on any doubt about the table."""
        return [*self.cautions, *(self.problem(each) for each in self.columns.values() if each.unreadable.any())]

    def problem(self, column: Column, among: Bools | bool = True) -> str:
        """A sentence that names the unreadable cells of `column`, and says what would mend them."""
        text = f"'{column.name}' cannot be read in {self.quote(column, np.flatnonzero(column.unreadable & among))}."
        if UNCALCULATED in column.texts:
            text += " Open the workbook in Excel and save it, so that its formulas are calculated."
        if column.ambiguous:
            text += f" Nothing shows whether the mark in {column.ambiguous} is for thousands or decimals: retype it."
        return text

    def quote(self, column: Column, places: Ints, most: int = 8) -> str:
        """The addresses of some cells, each with what it holds."""
        plainly = {UNCALCULATED: "a formula with no saved value", _LOST: "unreadable in the file"}
        texts = [plainly.get(text, text[:30]) for text in map(column.cell, places[:most])]
        cells = [
            f"{column.letter or 'row '}{row} ({text})" for row, text in zip(self.rows[places], texts, strict=False)
        ]
        return ", ".join(cells) + (f" and {len(places) - most:,} more" if len(places) > most else "")

    def column(self, name: object) -> Column:
        """The column that a user means by `name`: its header, or where no header matches, its letter."""
        if not (found := self._named(label(name))):
            found = [column for column in self.columns.values() if column.letter == label(name)]
        if not found and not self.header_row and self.last_column:
            found = [column for at, column in enumerate(self.columns.values(), 1) if str(at) == label(name)]
        if len(found) > 1:
            options = listed([column.name for column in found], "or")
            raise InputError(f"The column '{label(name)}' could be {options}. Type one of these exactly.")
        return found[0] if found else self.columns[match(name, self.columns, "column")]

    def cells_for(self, inputs: Sequence[Input]) -> pd.DataFrame:
        """The columns of a model's `inputs`. An unreadable cell stays text, so that the model refuses its row."""
        columns = [self._serving(item) for item in inputs]
        if shared := [item.name for item, each in zip(inputs, columns, strict=True) if columns.count(each) > 1]:
            raise InputError(f"The inputs {listed(shared)} each need a column of their own.")
        return pd.DataFrame({item.name: _cells(each, item) for item, each in zip(inputs, columns, strict=True)})

    def _named(self, name: str) -> list[Column]:
        if found := find(name, self.columns):
            return [self.columns[each] for each in found]
        aliases = {each: [*each.aliases, _bare(each.name)] for each in self.columns.values()}
        found = find(name, {alias for names in aliases.values() for alias in names})
        return [column for column, names in aliases.items() if set(names) & set(found)]

    def _serving(self, item: Input) -> Column:
        found = self._named(item.name) or self._named(_bare(item.name))
        if len(found) > 1:
            raise InputError(f"The input '{item.name}' could be {listed([each.name for each in found], 'or')}.")
        column = found[0] if found else self.columns[match(item.name, self.columns, "column")]
        unit = item.unit or split_unit(item.name)[1]
        if unit and column.unit and not item.levels and not same_unit(unit, column.unit):
            raise InputError(
                f"The column '{column.name}' is in {column.unit}, but the model takes '{item.name}' in {unit}. "
                "Convert the values, and change the header."
            )
        return column


def read(path: str | Path, sheet: str | None = None, *, wanted: Sequence[str] = ()) -> Table:
    """The table in a file. `sheet` is a sheet, an Excel table, a defined name or a range.

    With none given, it is the sheet that has most of the `wanted` columns.
    """
    path, wanted = Path(path), [name for name in wanted if name]
    if not is_workbook(path):
        return _read_text(path, wanted)
    with open_book(path) as book:
        if sheet is None or sheet == "":
            return _best_sheet(book, path, wanted)
        name, area = book.locate(label(sheet), next(iter(_data_sheets(book)), ""))
        table = _read_sheet(book, path, name, wanted, area)
    if table is None:
        raise InputError(f"'{sheet}' in {path.name} is empty.")
    return table


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """The table in a workbook or a text file. Cells that cannot be read are NaN, and a warning names them."""
    table = read(path, sheet)
    if table.problems:
        warnings.warn(" ".join(table.problems), stacklevel=2)
    return table.frame


def _read_text(path: Path, wanted: Sequence[str]) -> Table:
    dialect, mark = delimited.sniff(path)
    semicolons = dialect.delimiter == ";"
    grid = Coder(mark or ("" if semicolons else ".")).grid(delimited.records(path, dialect))
    grid = replace(grid, mark=mark, semicolons=semicolons)
    layout = find_layout(grid, wanted)
    if layout is None:
        raise InputError(f"{path.name} is empty.")
    _check_aligned(grid, layout, dialect, path)
    return replace(_table(grid, layout, path.name), dialect=dialect)


def _check_aligned(grid: Grid, layout: Layout, dialect: Dialect, path: Path) -> None:
    """One delimiter too many or too few would move a row's numbers into other columns."""
    if not len(layout.rows):
        return
    lengths = grid.lengths[layout.rows]
    usual = np.bincount(lengths).argmax() if layout.header_row is None else grid.lengths[layout.header_row]
    if dialect.delimiter == " ":
        odd = lengths != usual
    else:
        odd = (lengths > usual) & (grid.kinds[layout.rows, min(usual, grid.kinds.shape[1] - 1)] == Kind.NUMBER)
    if odd.any():
        at = odd.argmax()
        raise InputError(
            f"Row {layout.rows[at] + 1} of {path.name} has {lengths[at]} values for {usual} columns, so it is not clear "
            "which is which. Put quotation marks round any name or value that holds the delimiter."
        )


def _data_sheets(book: Book) -> list[str]:
    """The visible sheets, without those that training made."""
    studies = [name.removesuffix("Report") for name in book.sheets if name.endswith(" Report")]
    made = re.compile(r"xlmodels|.+ Calculator")
    studies = [study for study in studies if f"{study}Rows" in book.sheets or f"{study}Calculator" in book.sheets]
    return [name for name in book.visible if not made.fullmatch(name) and not _is_ours(name, studies)]


def _is_ours(sheet: str, studies: list[str]) -> bool:
    return any(sheet.startswith(study) and sheet[len(study) :].lower() not in ("data", "tests") for study in studies)


def _best_sheet(book: Book, path: Path, wanted: Sequence[str]) -> Table:
    tables = []
    for name in _data_sheets(book):
        if table := _read_sheet(book, path, name, wanted, Area()):
            tables.append(table)
    if not tables:
        raise InputError(f"{path.name} has no visible sheet of data. Name one of {listed(book.sheets, 'or')}.")

    def merit(table: Table) -> tuple[int, int]:
        numbers = sum(column.is_number and column.filled.any() for column in table.columns.values())
        return sum(bool(table._named(name)) for name in wanted), min(len(table.rows), 20) * min(numbers, 3)

    best = max(tables, key=merit)
    if rivals := [table.sheet for table in tables if table is not best and merit(table) == merit(best)]:
        caution = f"The sheet '{best.sheet}' was read. Name the sheet to read {listed(rivals, 'or')} instead."
        return replace(best, cautions=[*best.cautions, caution])
    return best


def _read_sheet(book: Book, path: Path, sheet: str, wanted: Sequence[str], area: Area) -> Table | None:
    rows, merged = book.read(sheet)
    whole = replace(Coder().grid(rows), merged=merged)
    grid = whole.within(area)
    layout = find_layout(grid, wanted)
    if layout is None:
        return None
    table = _table(grid, layout, f"{path.name}, sheet '{sheet}'")
    return replace(table, sheet=sheet, last_column=whole.codes.shape[1])


def _table(grid: Grid, layout: Layout, source: str) -> Table:
    rows = layout.rows
    for area in grid.merged:  # a cell merged down the table holds for each of its rows
        if len(rows) and rows[0] <= area.top <= rows[-1] and area.left < grid.codes.shape[1]:
            for cells in (grid.numbers, grid.codes, grid.kinds):
                cells[area.top : area.bottom, area.left] = cells[area.top, area.left]
    columns = {each.name: read_column(grid, rows, letter=letters(each.place), **vars(each)) for each in layout.headings}
    header_row = 0 if layout.header_row is None else layout.header_row + 1
    if len(rows):
        first, last = layout.headings[0].place, layout.headings[-1].place
        source += f", {letters(first)}{header_row or rows[0] + 1}:{letters(last)}{rows[-1] + 1}"
    return Table(
        columns,
        rows + 1,
        source,
        header_row=header_row,
        last_column=grid.codes.shape[1],
        skipped={row + 1: why for row, why in layout.skipped.items()},
        beside=[letters(place) for place in layout.beside],
        cautions=[f"Another table, in {where}, was not read." for where in layout.others[:3]],
    )


def _coded(cells: pd.Series, coder: Coder) -> tuple[Any, Any]:
    """A Series as a column of a `Grid`."""
    if cells.dtype.kind in "fiu":
        numbers = cells.to_numpy(float) if isinstance(cells.dtype, np.dtype) else cells.to_numpy(float, na_value=np.nan)
        if not (is_marked(numbers) | np.isinf(numbers)).any():
            return numbers, 0
    values = cells.to_numpy(object, copy=True)
    blank = np.flatnonzero(pd.isna(values))
    lost = is_marked(np.array([cell if isinstance(cell, float) else np.nan for cell in values[blank]]))
    values[blank] = np.where(lost, _LOST, None)
    return coder.column([str(cell) if isinstance(cell, list | dict | set | np.ndarray) else cell for cell in values])


def _bare(name: str) -> str:
    """A name without its unit, or without the tag that tells it from its twin."""
    return split_unit(re.sub(r" \(column \w+\)$", "", name))[0]


def _cells(column: Column, item: Input) -> pd.Series:
    if not item.levels and not is_marked(column.numbers).any():
        return pd.Series(column.numbers)
    if item.levels:
        # A level such as 01 or 1.50 comes back from a text file as a number.
        known = {level_key(level) for level in item.levels}
        spelt = {label(number.point): level for level in item.levels if (number := reading(level)) and not number.unit}
        cells = pd.Series(column.labels, dtype=object)
        unknown = [text for text in cells.dropna().unique() if level_key(text) not in known]
        cells = cells.map(
            {text: _respelt(text, spelt) for text in unknown}
            | {text: text for text in set(cells.dropna()) - set(unknown)}
        ).astype(object)
    else:
        cells = pd.Series(column.numbers, dtype=object)
    unreadable = column.typed(not item.levels).unreadable
    cells[unreadable] = np.array(column.texts, object)[column.codes[unreadable]]
    return cells


def _respelt(text: str, levels: dict[str, str]) -> str:
    number = reading(text)
    return levels.get(label(number.point), text) if number and not number.unit else text
