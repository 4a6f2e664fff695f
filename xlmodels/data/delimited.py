"""Delimited text: which delimiter and decimal mark it uses, and its records."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from xlmodels.data.places import check_extent
from xlmodels.data.values import decimal_mark, reading
from xlmodels.errors import InputError

MOST_BYTES = 600_000_000
SAMPLE = 30_000  # characters that decide the dialect
DELIMITERS = ",;\t| "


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
        raise InputError(f"{path.name} is larger than {MOST_BYTES // 10**6} MB. Split it, or delete columns.")
    encoding = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).original_encoding or ""
    if not encoding.startswith(("utf", "cp1252")):
        raise InputError(f"{path.name} is neither a workbook nor readable text. Save it as .xlsx or as CSV UTF-8.")
    with _open(path, encoding) as file:
        lines = [line for line in file.readlines(SAMPLE) if line.strip()]
    try:
        delimiter = _delimiter(lines[:100])
        cells = {cell.strip() for record in _split(lines, delimiter) for cell in record}
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table of delimited text: {error}.") from error
    numbers = [number for number in map(reading, cells) if number]
    mark = decimal_mark(numbers)
    contested = delimiter != "," and any(decimal_mark([number]) not in ("", mark) for number in numbers)
    return Dialect(delimiter, mark or ("," if delimiter == ";" else "."), encoding), "" if contested else mark


def records(path: Path, dialect: Dialect) -> Iterator[list[str]]:
    """Each record of the file, blank ones too, so that they are numbered as Excel numbers rows."""
    row = width = cells = 0
    try:
        with _open(path, dialect.encoding) as file:
            for row, record in enumerate(_split(file, dialect.delimiter, strict=True), 1):
                cells += len(record)
                if len(record) > width or not row % 1000:
                    width = max(width, len(record))
                    check_extent(path.name, row, width, cells)
                yield record
    except csv.Error as error:
        raise InputError(f"Row {row + 1} of {path.name} has a quotation mark that is not closed properly.") from error


@contextmanager
def _open(path: Path, encoding: str) -> Iterator[TextIO]:
    with path.open(encoding=encoding, newline="") as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        yield file


def _split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip().removeprefix("# ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(lines: list[str]) -> str:
    with_commas = [line.strip() for line in lines if "," in line]
    if with_commas and all(map(reading, with_commas)):
        return ";"  # one column, with decimal commas
    return max(DELIMITERS, key=lambda delimiter: _fitness(list(_split(lines, delimiter)), delimiter))


def _fitness(rows: list[list[str]], delimiter: str) -> float:
    """A delimiter fits if it cuts the lines into equally many cells, and sets the numbers free."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    [(width, count)] = widths.most_common(1)
    cells = [cell.strip() for row in islice((row for row in rows if len(row) == width), 20) for cell in row]
    numbers = sum(not cell or reading(cell) is not None for cell in cells) / len(cells)
    if delimiter == " " and (numbers < 0.25 or count < len(rows) / 3):
        return 0.0
    return count / len(rows) + numbers
