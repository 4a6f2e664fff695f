"""A sheet's cells as two arrays, so that layout and typing work on whole columns and on each distinct text once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice, zip_longest
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from python_calamine import CellError

from xlmodels.cells.text import Reading, decimal_mark, is_error, is_missing, is_rough, reading
from xlmodels.model.arrays import Floats, Ints
from xlmodels.names import label
from xlmodels.xlsx.addresses import Area

BLOCK = 512  # rows converted at a time: too few to wake the garbage collector
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\u2060\ufeff"))


class Kind(IntEnum):
    BLANK = 0
    MISSING = 1  # -, n/a
    WORD = 2
    NUMBER = 3  # stored as one or as text
    ROUGH = 4  # 30-40, >50
    ERROR = 5


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells from A1. A cell is a number in `numbers`, or else a text whose place in `texts` is in `codes`.

    The first text is "". `mark` is the decimal mark that the numbers of a text file proved, and `lengths` says how
    many cells each row came with.
    """

    numbers: Floats
    codes: NDArray[np.int32]
    texts: list[str]
    lengths: Ints
    merged: Sequence[Area] = ()
    mark: str = ""
    semicolons: bool = False

    @cached_property
    def readings(self) -> list[Reading | None]:
        return [reading(text) for text in self.texts]

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the whole sheet points to, or ""."""
        return self.mark or decimal_mark([each for each in self.readings if each])

    @cached_property
    def text_kinds(self) -> Any:
        return np.array([*map(_kind, self.texts, self.readings)], np.int8)

    @cached_property
    def kinds(self) -> Any:
        """The `Kind` of every cell."""
        kinds = self.text_kinds[self.codes]
        kinds[~np.isnan(self.numbers)] = Kind.NUMBER
        return kinds

    def text(self, row: int, column: int) -> str:
        number = self.numbers[row, column]
        return self.texts[self.codes[row, column]] if math.isnan(number) else label(number)

    def first_text(self, row: int, columns: Any) -> str:
        return self.text(row, columns[np.argmax(self.kinds[row, columns] > Kind.BLANK)])

    def kind(self, row: int, column: int) -> int:
        inside = row < self.codes.shape[0] and column < self.codes.shape[1]
        return self.kinds[row, column] if inside else Kind.BLANK

    def fill_down(self, areas: Sequence[Area]) -> None:
        """Give the value of each merged area to those of its rows that are not empty."""
        for top, left, bottom, _ in areas:
            if self.kind(top, left):
                rows = top + np.flatnonzero(self.kinds[top:bottom].any(axis=1))
                for cells in (self.numbers, self.codes, self.kinds):
                    cells[rows, left] = cells[top, left]

    def within(self, area: Area) -> "Grid":
        """The grid with every cell outside `area` blank."""
        if area == Area():
            return self
        inside = np.zeros(self.codes.shape, bool)
        inside[area.top : area.bottom, area.left : area.right] = True
        return replace(
            self, numbers=np.where(inside, self.numbers, np.nan), codes=self.codes * inside
        )


class Block(NamedTuple):
    """Some rows, turned into `columns` of cells or arrays of numbers, and the number of cells in each row."""

    columns: list[Any]
    lengths: list[int]

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]]) -> "Block":
        return cls(list(zip_longest(*rows, fillvalue="")), list(map(len, rows)))


def blocks_of(rows: Iterator[Sequence[Any]]) -> Iterator[Block]:
    while some := list(islice(rows, BLOCK)):
        yield Block.of(some)


class Coder:
    """Turns columns of cells into the two arrays of a `Grid`.

    Give the decimal mark of a text file as `parse`, and its plain numbers are read at once; "" reads whole ones only.
    """

    def __init__(self, parse: str | None = None) -> None:
        self.parse = parse
        self.codes = {"": 0}
        self._code = lru_cache(100_000)(self._code_anew)

    def grid(self, blocks: Iterable[Block]) -> Grid:
        lengths: list[int] = []
        coded = []
        for block in blocks:
            coded.append(
                (
                    slice(len(lengths), len(lengths) + len(block.lengths)),
                    [*map(self.column, block.columns)],
                )
            )
            lengths += block.lengths
        shape = len(lengths), max(lengths, default=0)
        numbers, codes = np.full(shape, np.nan, order="F"), np.zeros(shape, np.int32, order="F")
        while coded:
            rows, columns = coded.pop()
            for at, column in enumerate(columns):
                numbers[rows, at], codes[rows, at] = column
        return Grid(numbers, codes, list(self.codes), np.array(lengths))

    def column(self, cells: Sequence[Any]) -> tuple[Any, Any]:
        plain = cells if isinstance(cells, np.ndarray) else self._plain(cells)
        if plain is not None and not np.isinf(plain).any():
            return plain, 0
        pairs = [self._code(cell) if type(cell) is str else self._cell(cell) for cell in cells]
        numbers, codes = zip(*pairs, strict=True)
        return np.array(numbers), np.array(codes, np.int32)

    def _plain(self, cells: Sequence[Any]) -> Floats | None:
        """The cells as numbers, if all are plain numbers or blanks."""
        if self.parse is None:
            return (
                np.array(cells, float)
                if set(map(type, cells)) <= {float, int, type(None)}
                else None
            )
        text = "".join(cells)
        if text.encode().translate(None, f"0123456789eE+- {self.parse}".encode()):
            return None
        if self.parse == "," or not all(cells):
            cells = [cell.replace(",", ".") or "nan" for cell in cells]
        try:
            return np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return None

    def _cell(self, cell: Any) -> tuple[float, int]:
        if cell is None:
            return math.nan, 0
        if (
            isinstance(cell, float | Real | Decimal)
            and not isinstance(cell, bool)
            and not math.isinf(cell)
        ):
            return float(cell), 0
        return self._code(_text(cell))

    def _code_anew(self, text: str) -> tuple[float, int]:
        plain = (
            self._plain([text])
            if self.parse is not None and not text[:1].isalpha() and text.strip()
            else None
        )
        if plain is not None and math.isfinite(plain[0]):
            return plain[0], 0
        tidy = label(text.translate(_INVISIBLE).replace("_x000D_", " "))
        return math.nan, self.codes.setdefault(tidy, len(self.codes))


def _text(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, date | time | timedelta):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _kind(text: str, number: Reading | None) -> Kind:
    if number:
        return Kind.NUMBER
    tests = (
        (is_error, Kind.ERROR),
        (is_missing, Kind.MISSING),
        (is_rough, Kind.ROUGH),
        (bool, Kind.WORD),
    )
    return next((kind for test, kind in tests if test(text)), Kind.BLANK)
