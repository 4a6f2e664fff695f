"""A copy of any source's cells as an .xlsx of plain values, at the same addresses."""

import datetime
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from openpyxl.utils.datetime import to_excel
from python_calamine import CellError

from xlmodels.cells.text import reading
from xlmodels.data.readers import delimited
from xlmodels.data.readers.workbooks import is_workbook, open_book
from xlmodels.data.table import Table, read
from xlmodels.expression.worksheet import Error
from xlmodels.workbook.naming import sheet_name
from xlmodels.xlsx.addresses import Area, column_of, letters
from xlmodels.xlsx.book import Book
from xlmodels.xlsx.draft import Draft
from xlmodels.xlsx.splice import Styled, splice

_LABEL = re.compile(r"0\d|\d{16,}$")  # 007 or a serial number, which a number would not keep


@dataclass(frozen=True)
class Sheet:
    """`rows` start at A1, and can be run through once."""

    rows: Iterable[Sequence[Any]]
    merged: Sequence[Area] = ()
    hidden: bool = False


def sheets_of(
    source: Path, only: Collection[str] = (), table: Table | None = None
) -> dict[str, Sheet]:
    """The sheets of a workbook, or a text file as one sheet. Give its `table` if that has been read."""
    if not is_workbook(source):
        return {sheet_name(source.stem): Sheet(_with_numbers(source, table or read(source)))}
    with open_book(source) as book:
        return {
            sheet_name(name): Sheet(*book.read(name), name not in book.visible)
            for name in only or book.sheets
        }


def book_of(sheets: Mapping[str, Sheet]) -> Book:
    """The rows are read when the book is turned into bytes."""
    draft = Draft()
    for name, content in sheets.items():
        sheet = draft.book.create_sheet(name)
        sheet.sheet_state = "hidden" if content.hidden and len(sheets) > 1 else "visible"
        for top, left, bottom, right in content.merged:
            sheet.merged_cells.add(f"{letters(left)}{top + 1}:{letters(right - 1)}{bottom}")
    sheet["A1"].number_format = "yyyy-mm-dd"
    dated = sheet["A1"].style_id
    sheet.delete_rows(1)
    draft.book.active = next(sheet for sheet in draft.book if sheet.sheet_state == "visible")
    book = Book(draft.to_bytes())
    for name, content in sheets.items():
        rows = ((row, _values(cells, dated)) for row, cells in enumerate(content.rows, 1))
        book.write(book.part(name), splice(book.blocks(book.part(name)), rows))
    return book


def _values(cells: Sequence[Any], dated: int) -> dict[int, object]:
    values = {
        column: cell for column, cell in enumerate(cells, 1) if cell is not None and cell != ""
    }
    for column, cell in values.items():
        if isinstance(cell, CellError):
            values[column] = Error(cell.value)
        elif isinstance(cell, datetime.date):
            values[column] = Styled(to_excel(cell), dated)
    return values


def _with_numbers(source: Path, table: Table) -> Iterator[list[Any]]:
    """The records of a text file, with the table's numbers as numbers: a sheet has no dialect to read text by."""
    assert table.dialect
    columns = []
    for column in table.columns.values():
        plain = np.array([not getattr(reading(text), "unit", "") for text in column.texts])[
            column.codes
        ]
        columns.append(
            (column_of(column.letter), column.numbers, plain & np.isfinite(column.numbers))
        )
    places = {row: at for at, row in enumerate(table.rows.tolist())}
    for row, record in enumerate(delimited.records(source, table.dialect), 1):
        cells: list[Any] = record
        if (at := places.get(row)) is None:  # a header may be a number too
            cells = [
                int(cell) if cell.isdecimal() and not _LABEL.match(cell) else cell
                for cell in record
            ]
        else:
            for place, numbers, plain in columns:
                if plain[at] and place < len(cells) and not _LABEL.match(cells[place]):
                    cells[place] = numbers.item(at)
        yield cells
