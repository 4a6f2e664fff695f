"""Binding a user's rows to a model's inputs. Every door comes through here.

Columns under headings are found by name and read just as training read its table, so "31 days"
and "-" mean what they meant then. Bare rows have no column to judge a text by: their values are
taken in the order of the inputs, and only a number counts as one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import call
from typing import Any

import numpy as np

from xlmodels.arrays import Bools, Floats, Objects
from xlmodels.cells.column import Column
from xlmodels.cells.headed import Headed
from xlmodels.cells.headings import Heading, bare_name, find_headings, only_heading
from xlmodels.cells.notation import is_among
from xlmodels.cells.text import UNREADABLE, UNREADABLE_IN_FILE, reading
from xlmodels.cells.units import same_unit
from xlmodels.errors import InputError
from xlmodels.model.inputs import REFUSED, Input
from xlmodels.names import label, listed

LARGEST_FRACTION = 1.5  # a share that was tested beyond this was written as 50 for 50%
MOST_NAMES_LISTED = 40
_ROW = list | tuple | np.ndarray


@dataclass(frozen=True, eq=False)
class BoundRows:
    """Rows in the order of a model's inputs.

    `raw` has a row for each. `cells[input][row]` is what stood there, for messages and copies.
    """

    raw: Floats
    cells: Sequence[Any]

    def __len__(self) -> int:
        return len(self.raw)

    def take(self, rows: list[int]) -> "BoundRows":
        cells = [[column[row] for row in rows] for column in self.cells]
        return BoundRows(self.raw[rows], cells)


def bind(inputs: Sequence[Input], rows: Any, varied: int | None = None) -> BoundRows:
    """Bind a table, a DataFrame, an array, a list of rows or one row.

    The input at `varied` is about to be given values of its own, so it needs no column.
    """
    if isinstance(rows, list | tuple):
        return _bind_by_place(inputs, rows)
    if isinstance(rows, BoundRows):
        return rows
    if isinstance(rows, Headed):
        return _bind_by_name(inputs, rows, varied)
    if isinstance(rows, np.ndarray):
        return _bind_array(inputs, rows)
    if hasattr(rows, "columns"):
        from xlmodels.cells.frames import FrameCells  # pandas is slow to import

        return _bind_by_name(inputs, FrameCells(rows), varied)
    raise InputError("Give the rows as a DataFrame, or as lists of values in input order.")


def _bind_by_place(inputs: Sequence[Input], rows: Sequence[Any]) -> BoundRows:
    if rows and not isinstance(rows[0], _ROW):
        rows = [rows]
    for row in rows:
        if not isinstance(row, _ROW) or len(row) != len(inputs):
            names = listed([item.name for item in inputs], most=MOST_NAMES_LISTED)
            raise InputError(
                f"Each row needs {len(inputs)} values, not {np.size(row)}, side by side and in "
                f"this order: {names}."
            )
    readers = [item.read for item in inputs] * len(rows)
    values = np.fromiter(map(call, readers, chain.from_iterable(rows)), float, len(readers))
    return BoundRows(values.reshape(len(rows), len(inputs)), list(zip(*rows, strict=True)))


def _bind_array(inputs: Sequence[Input], rows: np.ndarray) -> BoundRows:
    is_raw = rows.dtype.kind in "fiu" and not any(item.levels for item in inputs)
    if is_raw and rows.shape[1:] == (len(inputs),):
        return BoundRows(rows.astype(float, order="F"), list(rows.T))
    return bind(inputs, rows.tolist())


def _bind_by_name(inputs: Sequence[Input], table: Headed, varied: int | None) -> BoundRows:
    wanted = [item for place, item in enumerate(inputs) if place != varied]
    places = _find_columns(tuple(item.name for item in wanted), table.headings)
    bound = [
        _bind_levels(item, column) if item.levels else _bind_numbers(item, column)
        for item, column in zip(wanted, table.columns_at(places), strict=True)
    ]
    if varied is not None:
        blanks = np.full(table.row_count, np.nan)
        bound.insert(varied, (blanks, blanks))
    raw, cells = zip(*bound, strict=True)
    return BoundRows(np.array(raw).T, cells)


@lru_cache(maxsize=64)  # a cell function meets the same headers in every call
def _find_columns(names: tuple[str, ...], headings: tuple[Heading, ...]) -> list[int]:
    """The place of each input's column. It is never guessed from the order of the columns."""
    places = []
    for name in names:
        found = find_headings(name, headings) or find_headings(bare_name(name), headings)
        places.append(only_heading(name, found, headings))
    shared = [name for name, place in zip(names, places, strict=True) if places.count(place) > 1]
    if shared:
        raise InputError(f"The inputs {listed(shared)} each need a column of their own.")
    return places


def _bind_numbers(item: Input, column: Column) -> tuple[Floats, Floats | Objects]:
    """One input's raw values and cells."""
    _require_same_unit(item, column)
    column = column.as_numbers()
    numbers = column.numbers
    if not column.has_text and not column.notation.percentages:
        return numbers, numbers

    ambiguous = np.zeros(len(numbers), bool)
    if column.notation.percentages and not item.fractions and item.high > LARGEST_FRACTION:
        numbers, ambiguous = _as_whole_percentages(column)
    if not (column.unreadable | ambiguous).any():
        return numbers, numbers
    cells = _with_unreadable_texts(numbers.astype(object), column)
    cells[ambiguous] = [f"{label(number)} (ambiguous)" for number in numbers[ambiguous]]
    return np.where(column.unreadable | ambiguous, REFUSED, numbers), cells


def _require_same_unit(item: Input, column: Column) -> None:
    unit = item.heading.stated_unit
    if unit and column.unit and not same_unit(unit, column.unit):
        raise InputError(
            f"The column '{column.name}' is in {column.unit}, but the model takes '{item.name}' "
            f"in {unit}. Convert the values, and change the header."
        )


def _as_whole_percentages(column: Column) -> tuple[Floats, Bools]:
    """The numbers with 50 for 50%, and which are ambiguous: beside 50%, 0.4 might mean 40."""
    numbers = column.numbers
    is_percentage = is_among(numbers, column.notation.percentages)
    could_be_fraction = (numbers != 0) & (np.abs(numbers) <= LARGEST_FRACTION)
    whole = np.round(numbers * 100, 12)  # or 7% would be 7.000000000000001
    return np.where(is_percentage, whole, numbers), could_be_fraction & ~is_percentage


def _bind_levels(item: Input, column: Column) -> tuple[Floats, Objects]:
    """One category's raw values and cells."""
    column = column.as_labels()
    places, labels = column.coded_labels
    levels = [_as_level(item, text) for text in labels]
    raw = np.array([item.read(level) for level in levels])[places]
    raw[column.unreadable] = REFUSED
    return raw, _with_unreadable_texts(np.array(levels, object)[places], column)


def _as_level(item: Input, text: str | None) -> str | None:
    """A level such as 01 or 1.50 may come back as a number, and the level 1 as the text 1.0."""
    if text is None or item.read(text) != REFUSED:
        return text
    by_value = {_as_plain_number(level): level for level in item.levels}
    return by_value.get(_as_plain_number(text), text)


def _as_plain_number(text: str) -> str:
    number = reading(text)
    if number is None or number.unit or np.isnan(number.point):
        return text
    return label(number.point)


def _with_unreadable_texts(cells: Objects, column: Column) -> Objects:
    """`cells`, with what was typed wherever that could not be read."""
    if column.unreadable.any():
        texts = np.array([_shown(text, column) for text in column.texts], object)
        cells[column.unreadable] = texts[column.codes[column.unreadable]]
    return cells


def _shown(text: str, column: Column) -> object:
    if text == UNREADABLE_IN_FILE:
        return UNREADABLE
    if column.notation.ambiguous and reading(text):
        return f"{text} (ambiguous)"
    return text
