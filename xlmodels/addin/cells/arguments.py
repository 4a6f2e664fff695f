"""What cells mean on the way in and out. Excel hands over a scalar, one row, or rows, and an error as its COM code."""

from enum import IntEnum
from typing import Any

from xlmodels.cells.headed import HeadedRows
from xlmodels.cells.headings import bare_name, find_headings
from xlmodels.errors import InputError
from xlmodels.model.binding import BoundRows
from xlmodels.model.model import Model
from xlmodels.names import level_key

Grid = list[list[Any]]


class CellError(IntEnum):
    """The results that are errors, by their numbers in VBA."""

    VALUE = 2015
    NA = 2042


_COM_ERROR = 0x800A0000 - 2**32
_ERRORS = {
    2000: "#NULL!", 2007: "#DIV/0!", 2015: "#VALUE!", 2023: "#REF!", 2029: "#NAME?", 2036: "#NUM!", 2042: "#N/A",
    2045: "#SPILL!", 2050: "#CALC!",
}  # fmt: skip


class _Error(str):
    """An error cell. A model refuses it as it does any text, but it never heads a column."""


def grid(value: Any) -> Grid:
    if not isinstance(value, tuple | list):
        value = [value]
    if not isinstance(value[0], tuple | list):
        value = [value]
    return [[_whole(cell) if type(cell) is int else cell for cell in row] for row in value]


def single(value: Any, name: str) -> Any:
    """The content of an argument that must be one filled cell."""
    (first, *more), *below = grid(value)
    if more or below:
        raise InputError(f"The {name} must be one value, not a range.")
    if first in (None, "") or isinstance(first, _Error):
        raise InputError(f"The {name} is {first or 'blank'}.")
    return first


def rows_for(model: Model, value: Any, varied: int | None = None) -> BoundRows:
    """A range bound to the model's inputs, by its headers if it has some. See `bind` for `varied`."""
    rows = grid(value)
    if not _is_header(model, rows[0]):
        return model.bind(rows)
    if len(rows) == 1:
        raise InputError("The range holds headers, but no row beneath them.")
    return model.bind(HeadedRows(rows[0], rows[1:]), varied)


def _is_header(model: Model, row: list[Any]) -> bool:
    """Misspelt headers count too: taken for data, they would leave the columns beneath them in a guessed order."""
    words = [cell for cell in row if type(cell) is str and cell.strip()]
    if not words:
        return False
    headings = [column.heading for column in model.columns]
    levels = {level_key(level) for column in model.columns for level in column.levels}
    words = [word for word in words if level_key(word) not in levels]
    return len(words) == len(row) > 1 or any(
        find_headings(word, headings) or find_headings(bare_name(word), headings) for word in words
    )


def _whole(number: int) -> float | str:
    code = number - _COM_ERROR
    return _Error(_ERRORS.get(code, "#ERROR!")) if 2000 <= code < 2100 else float(number)
