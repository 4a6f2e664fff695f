"""A source's rows with their predictions beside them, as .csv or as a workbook."""

import csv
import datetime
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CellError

from xlmodels.cells.text import is_missing, reading
from xlmodels.data.readers import delimited
from xlmodels.data.readers.workbooks import blaming
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.files import replace_file
from xlmodels.workbook import output
from xlmodels.workbook.companion.copying import Sheet, book_of, sheets_of
from xlmodels.workbook.naming import SUFFIXES
from xlmodels.xlsx.addresses import column_of, letters
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.package import UNDATED, whole_rows
from xlmodels.xlsx.splice import Styled, splice
from xlmodels.xlsx.stale import Range, forget_results

_WIDTH, _TEXT_WIDTH = 12, 60
_TITLE_ROWS = 200  # how far down a header is looked for in an earlier output
Columns = Mapping[str, Sequence[Any]]


def write_predictions(source: Path, table: Table, columns: Columns, out: Path) -> None:
    """`columns` have a value for each row of `table`, which was read from `source`. `out` may be `source` itself."""
    suffix, in_place = out.suffix.lower(), output.same_file(source, out)
    book = Book.open(source) if suffix in SUFFIXES and source.suffix.lower() == suffix else None
    if suffix not in (".csv", ".xlsx") and not book:
        raise InputError(f"The predictions need a file that ends in .xlsx or .csv, not {out.name}.")
    if book and book.strict and in_place:
        raise InputError(f"{source.name} is a Strict Open XML file. Name another file with --out.")
    output.require_writable(out)
    if not (
        in_place
        or output.replaceable(out, output.SCORED_COPY)
        or (suffix == ".csv" and _scored(out, columns))
    ):
        raise output.occupied(out)
    before = output.contents(out)
    if suffix == ".csv":
        replace_file(out, _csv(source, table, columns))
        return
    with blaming(source):
        book = (
            _spliced(book, source, table, columns)
            if book and not book.strict
            else _copied(source, table, columns)
        )
        content = book.to_bytes(UNDATED if in_place else output.SCORED_COPY)
    output.save(content, out, before)


def _spliced(book: Book, source: Path, table: Table, columns: Columns) -> Book:
    """The workbook itself with the new cells."""
    assert table.sheet
    part = book.part(table.sheet)
    header = _header(_sheet(source, table).rows, table)
    first, names = _place(
        header, table, columns, lambda first: not _has_formulas(book, part, first, len(columns))
    )
    places = range(first, first + len(columns))
    if first <= table.last_column:
        forget_results(
            book, areas=[Range(table.sheet.lower(), first, table.header_row + 1, places[-1])]
        )
        widths = {}
    else:
        widths = dict.fromkeys(places, _WIDTH) | {places[-1]: _TEXT_WIDTH}
    heading = (
        [(table.header_row, dict(zip(places, map(Styled, names), strict=True)))]
        if table.header_row
        else []
    )
    rows = (
        (row, dict(zip(places, values, strict=True))) for row, values in _scores(table, columns)
    )
    corner = int(table.rows.max(initial=table.header_row)), places[-1]
    book.write(part, splice(book.blocks(part), chain(heading, rows), corner, widths))
    return book


def _copied(source: Path, table: Table, columns: Columns) -> Book:
    [(name, sheet)] = sheets_of(source, [table.sheet] if table.sheet else [], table).items()
    merged = (
        sheet.merged if table.header_row else ()
    )  # without a header, the rows move down to make room for one
    return book_of(
        {name: replace(sheet, rows=_extended(sheet.rows, table, columns), merged=merged)}
    )


def _csv(source: Path, table: Table, columns: Columns) -> bytes:
    """In the source's dialect. The titles above a sheet's header are left out, for the programs that will read it."""
    if table.dialect:
        rows = _extended(delimited.records(source, table.dialect), table, columns)
    else:
        rows = islice(
            _extended(_sheet(source, table).rows, table, columns),
            max(table.header_row - 1, 0),
            None,
        )
    dialect = table.dialect or delimited.Dialect()
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=dialect.delimiter.replace(" ", "," if dialect.decimal == "." else ";")
    )
    writer.writerows([_text(cell, dialect.decimal) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads UTF-8


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal) if math.isfinite(cell) else ""
    if isinstance(cell, str):
        formula = cell.lstrip()[:1] in ("=", "+", "-", "@") and not (
            reading(cell.strip()) or is_missing(cell.strip())
        )
        return f"'{cell}" if formula else cell
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else cell.value if isinstance(cell, CellError) else str(cell)


def _sheet(source: Path, table: Table) -> Sheet:
    [sheet] = sheets_of(source, [str(table.sheet)]).values()
    return sheet


def _header(rows: Iterable[Sequence[Any]], table: Table) -> Sequence[Any]:
    return next(islice(rows, table.header_row - 1, None)) if table.header_row else []


def _extended(
    rows: Iterable[Sequence[Any]], table: Table, columns: Columns
) -> Iterator[Sequence[Any]]:
    """The source's `rows` with the new cells, under a header of our own if they have none."""
    rows = iter(rows)
    top = list(islice(rows, table.header_row))
    first, names = _place(_header(top, table), table, columns, lambda _: True)

    def joined(cells: Sequence[Any], values: Sequence[Any]) -> list[Any]:
        return [
            *cells[: first - 1],
            *[None] * (first - 1 - len(cells)),
            *values,
            *cells[first - 1 + len(values) :],
        ]

    own = {column_of(column.letter): name for name, column in table.columns.items()}
    yield from top[:-1]
    yield joined(top[-1] if top else [own.get(place) for place in range(table.last_column)], names)
    scores = _scores(table, columns)
    wanted, values = next(scores, (0, ()))
    for row, cells in enumerate(rows, table.header_row + 1):
        yield joined(cells, values) if row == wanted else cells
        if row == wanted:
            wanted, values = next(scores, (0, ()))


def _scores(table: Table, columns: Columns) -> Iterator[tuple[int, tuple[Any, ...]]]:
    values = [
        column.tolist() if isinstance(column, np.ndarray) else column for column in columns.values()
    ]
    return zip(table.rows.tolist(), zip(*values, strict=True), strict=True)


def _place(
    header: Sequence[Any], table: Table, columns: Columns, replaceable: Callable[[int], bool]
) -> tuple[int, list[str]]:
    """The first column to write, and the headers. Only all of ours, side by side and in order, are overwritten."""
    present = [str(cell).strip().lower() for cell in header]
    names, numbers = list(columns), count(2)
    while True:
        keys = [name.lower() for name in names]
        if not set(keys) & set(present):
            return table.last_column + 1, names
        for at in range(len(present)):
            if present[at : at + len(keys)] == keys and replaceable(at + 1):
                return at + 1, names
        number = next(numbers)
        names = [f"{name} {number}" for name in columns]


def _has_formulas(book: Book, part: str, first: int, width: int) -> bool:
    """As a Calculator's columns have, under the same headers."""
    places = "|".join(letters(place - 1) for place in range(first, first + width))
    formula = re.compile(rf'r="(?:{places})\d+"[^>]*>\s*<(?:\w+:)?f\b'.encode())
    return any(map(formula.search, whole_rows(book.blocks(part))))


def _scored(path: Path, columns: Columns) -> bool:
    """Whether a text file is an earlier output."""
    header = re.compile(r"(?: \d+)?.".join(map(re.escape, columns)).encode())
    with path.open("rb") as file:
        return any(map(header.search, islice(file, _TITLE_ROWS)))
