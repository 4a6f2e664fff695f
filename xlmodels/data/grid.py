"""A whole sheet's cells as arrays, in which its table is then looked for."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from python_calamine import CellError

from xlmodels.arrays import Floats, Ints
from xlmodels.cells.coding import Coded, Coder, Codes, Kinds, Vocabulary
from xlmodels.cells.text import Kind
from xlmodels.names import label
from xlmodels.xlsx.addresses import Area

BLOCK = 512  # rows converted at a time: too few to wake the garbage collector


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells from A1, coded as in `Coded`. `lengths` says how many cells each row came with."""

    numbers: Floats
    codes: Codes
    vocabulary: Vocabulary
    lengths: Ints
    merged: Sequence[Area] = ()

    @cached_property
    def kinds(self) -> Kinds:
        """The `Kind` of every cell."""
        kinds = self.vocabulary.kinds[self.codes]
        kinds[~np.isnan(self.numbers)] = Kind.NUMBER
        return kinds

    def cells(self, rows: Ints, column: int) -> Coded:
        return Coded(self.numbers[rows, column], self.codes[rows, column])

    def text(self, row: int, column: int) -> str:
        number = self.numbers[row, column]
        if math.isnan(number):
            return self.vocabulary.texts[self.codes[row, column]]
        return label(number)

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
        numbers = np.where(inside, self.numbers, np.nan)
        return replace(self, numbers=numbers, codes=self.codes * inside)


class Block(NamedTuple):
    """Some rows as `columns` of cells or arrays of numbers, and how many cells each row had."""

    columns: list[Any]
    lengths: list[int]

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]]) -> "Block":
        return cls(list(zip_longest(*rows, fillvalue="")), list(map(len, rows)))


def blocks_of(rows: Iterator[Sequence[Any]]) -> Iterator[Block]:
    while some := list(islice(rows, BLOCK)):
        yield Block.of(some)


def grid_of(blocks: Iterable[Block], coder: Coder) -> Grid:
    lengths: list[int] = []
    coded = []
    for block in blocks:
        rows = slice(len(lengths), len(lengths) + len(block.lengths))
        coded.append((rows, [coder.code_column(cells) for cells in block.columns]))
        lengths += block.lengths
    shape = len(lengths), max(lengths, default=0)
    numbers = np.full(shape, np.nan, order="F")
    codes = np.zeros(shape, np.int32, order="F")
    while coded:  # each block is freed as soon as it is copied
        rows, columns = coded.pop()
        for place, column in enumerate(columns):
            numbers[rows, place] = column.numbers
            if column.codes.any():  # untouched zeros take no memory
                codes[rows, place] = column.codes
    return Grid(numbers, codes, Vocabulary(coder.texts), np.array(lengths))


class SheetCoder(Coder):
    """Codes the cells that calamine reads."""

    def text_of(self, cell: Any) -> str:
        return cell.value if isinstance(cell, CellError) else super().text_of(cell)


class TextCoder(Coder):
    """Codes the cells of a text file. With no decimal `mark`, only whole numbers are plain."""

    def __init__(self, mark: str) -> None:
        super().__init__()
        self.mark = mark

    def plain_numbers(self, cells: Sequence[Any]) -> Floats | None:
        text = "".join(cells)
        if text.encode().translate(None, f"0123456789eE+- {self.mark}".encode()):
            return None
        if self.mark == "," or not all(cells):
            cells = [cell.replace(",", ".") or "nan" for cell in cells]
        try:
            return np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return None

    def code_text(self, text: str) -> tuple[float, int]:
        if text.strip() and not text[0].isalpha():
            plain = self.plain_numbers([text])
            if plain is not None and math.isfinite(plain[0]):
                return plain[0], 0
        return super().code_text(text)
