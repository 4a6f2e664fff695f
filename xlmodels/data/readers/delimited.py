"""Delimited text: which delimiter and decimal mark it uses, and its records."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from xlmodels.cells.text import decimal_mark, reading
from xlmodels.data.grid import BLOCK, Block
from xlmodels.data.readers.limits import check_extent
from xlmodels.errors import InputError

MOST_BYTES = 600_000_000
SAMPLE = 30_000  # characters that decide the dialect
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_PLAIN = re.compile(r"[-+.\deE ]+")


@dataclass(frozen=True)
class Dialect:
    """How a text file is written. A `delimiter` of " " stands for any run of spaces."""

    delimiter: str = ","
    decimal: str = "."
    encoding: str = "utf-8"


def sniff(path: Path) -> tuple[Dialect, str]:
    """The dialect of a file, and the decimal mark that its numbers prove, which may be ""."""
    from bs4.dammit import UnicodeDammit

    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{path.name} is larger than {MOST_BYTES // 10**6} MB. Split it, or delete columns."
        )
    encoding = (
        UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).original_encoding or ""
    )
    if not encoding.startswith(("utf", "cp1252")):
        raise InputError(
            f"{path.name} is neither a workbook nor readable text. Save it as .xlsx or as CSV UTF-8."
        )
    with _open(path, encoding) as file:
        lines = [line for line in file.readlines(SAMPLE) if line.strip()]
    try:
        delimiter = _delimiter(lines[:100])
        cells = {cell.strip() for record in _split(lines, delimiter) for cell in record}
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of delimited text: {error}.") from error
    numbers = [number for number in map(reading, cells) if number]
    mark = decimal_mark(numbers)
    contested = delimiter != "," and any(
        decimal_mark([number]) not in ("", mark) for number in numbers
    )
    return Dialect(
        delimiter, mark or ("," if delimiter == ";" else "."), encoding
    ), "" if contested else mark


def records(path: Path, dialect: Dialect) -> Iterator[list[str]]:
    """Each record of the file, blank ones too, so that they are numbered as Excel numbers rows."""
    with _open(path, dialect.encoding) as file:
        yield from _split(file, dialect.delimiter)


def blocks(path: Path, dialect: Dialect, points: bool) -> Iterator[Block]:
    """The same records, checked. If numbers have decimal `points`, columns with nothing else are read at once."""
    rows = width = cells = 0
    plain: list[bool] = []
    with _open(path, dialect.encoding) as file:
        while lines := list(islice(file, BLOCK)):
            block = _regular(lines, dialect.delimiter, plain) if points and any(plain) else None
            if not block:
                block = Block.of(list(_finished(lines, file, dialect.delimiter, rows, path)))
                plain = [
                    all(each) and bool(_PLAIN.fullmatch("".join(each))) for each in block.columns
                ]
            rows, width, cells = (
                rows + len(block.lengths),
                max(width, len(block.columns)),
                cells + sum(block.lengths),
            )
            check_extent(path.name, rows, width, cells)
            yield block


def _regular(lines: list[str], delimiter: str, plain: list[bool]) -> Block | None:
    """NumPy's reading, which is several times quicker, if each line is a record with numbers wherever `plain`."""
    if delimiter == " " or any(
        ' "' in line or line.count('"') % 2 or line.isspace() for line in lines
    ):
        return None
    try:
        table = np.loadtxt(
            lines,
            [("", float if each else object) for each in plain],
            None,
            delimiter,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    columns = [
        table[name] if each else table[name].tolist()
        for name, each in zip(table.dtype.names or (), plain, strict=True)
    ]
    finite = all(
        np.isfinite(column).all() for column in compress(columns, plain)
    )  # nan and inf are words
    return (
        Block(columns, [len(plain)] * len(lines)) if finite and len(table) == len(lines) else None
    )


def _finished(
    lines: list[str], rest: TextIO, delimiter: str, before: int, path: Path
) -> Iterator[list[str]]:
    """The records that start in `lines`. A quoted line break may carry the last one into the `rest`."""
    reader = _split(chain(lines, rest), delimiter, strict=True)
    while reader.line_num < len(lines):
        before += 1
        try:
            yield next(reader)
        except csv.Error as error:
            raise InputError(
                f"Row {before} of {path.name} has a quotation mark that is not closed properly."
            ) from error


@contextmanager
def _open(path: Path, encoding: str) -> Iterator[TextIO]:
    with path.open(encoding=encoding, newline="") as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        yield file


def _split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip().removeprefix("# ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(lines: list[str]) -> str:
    with_commas = [line.strip() for line in lines if "," in line]
    if with_commas and all(map(reading, with_commas)):
        return ";"  # one column, with decimal commas
    return max(
        DELIMITERS, key=lambda delimiter: _fitness(list(_split(lines, delimiter)), delimiter)
    )


def _fitness(rows: list[list[str]], delimiter: str) -> float:
    """A delimiter fits if it cuts the lines into equally many cells, and sets the numbers free."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    [(width, count)] = widths.most_common(1)
    cells = [
        cell.strip()
        for row in islice((row for row in rows if len(row) == width), 20)
        for cell in row
    ]
    numbers = sum(not cell or reading(cell) is not None for cell in cells) / len(cells)
    if delimiter == " " and (numbers < 0.25 or count < len(rows) / 3):
        return 0.0
    return (
        count / len(rows) + numbers - 0.2 * (delimiter == " ")
    )  # spaces also cut where tabs and ", " do
