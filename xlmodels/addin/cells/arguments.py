"""What a cell function's arguments mean.

Excel hands over a scalar, one row or several rows, and an error as its COM code.
"""

from enum import IntEnum
from typing import Any

from xlmodels.cells.headed import HeadedRows
from xlmodels.cells.headings import bare_name, find_headings
from xlmodels.errors import InputError
from xlmodels.expression.worksheet import Error
from xlmodels.model.binding import BoundRows
from xlmodels.model.model import Model
from xlmodels.names import level_key

Block = list[list[Any]]  # cells, row by row


class ErrorResult(IntEnum):
    """The errors that a function may give, by their numbers in VBA."""

    VALUE = 2015
    NA = 2042


_COM_ERROR = 0x800A0000 - 2**32  # plus VBA's number
_ERROR_NUMBERS = range(2000, 2100)
_ERROR_TEXTS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2045: "#SPILL!",
    2050: "#CALC!",
}


def as_block(value: Any) -> Block:
    if not isinstance(value, tuple | list):
        value = [value]
    if not isinstance(value[0], tuple | list):
        value = [value]
    return [[_from_int(cell) if type(cell) is int else cell for cell in row] for row in value]


def single(value: Any, name: str) -> Any:
    """The content of an argument that must be one filled cell."""
    cells = [cell for row in as_block(value) for cell in row]
    if len(cells) > 1:
        raise InputError(f"The {name} must be one value, not a range.")
    [cell] = cells
    if cell in (None, ""):
        raise InputError(f"The {name} is blank.")
    if isinstance(cell, Error):
        raise InputError(f"The {name} is {cell}.")
    return cell


def single_number(value: Any, name: str) -> float:
    cell = single(value, name)
    if not isinstance(cell, float):
        raise InputError(f"The {name} must be a number, not '{cell}'.")
    return cell


def rows_for(model: Model, value: Any, varied: int | None = None) -> BoundRows:
    """A range bound to the model's inputs: by its headers if it has some, or else in order.

    `varied` is as for `bind`.
    """
    rows = as_block(value)
    if not _is_header(model, rows[0]):
        return model.bind(rows)
    if len(rows) == 1:
        raise InputError("The range holds headers, but no row beneath them.")
    return model.bind(HeadedRows(rows[0], rows[1:]), varied)


def _is_header(model: Model, row: list[Any]) -> bool:
    """Misspelt headers count too. Taken for data, they would leave the order to a guess."""
    words = [cell for cell in row if type(cell) is str and cell.strip()]  # which no Error is
    if not words:
        return False
    levels = {level_key(level) for column in model.columns for level in column.levels}
    words = [word for word in words if level_key(word) not in levels]
    if len(words) == len(row) > 1:
        return True
    headings = [column.heading for column in model.columns]
    return any(find_headings(name, headings) for word in words for name in {word, bare_name(word)})


def _from_int(number: int) -> float | Error:
    code = number - _COM_ERROR
    return Error(_ERROR_TEXTS.get(code, "#ERROR!")) if code in _ERROR_NUMBERS else float(number)
