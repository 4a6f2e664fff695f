"""What VBA calls for a cell, through xlwings' UDF server. XlmCells.bas is the other end.

Values pass raw, because xlwings' usual converter would turn an error into a blank, and NaN into empty text.
"""

import math
from typing import Any

import xlwings as xw

from xlmodels.addin.cells.arguments import Block, ErrorResult, as_block
from xlmodels.addin.cells.functions import call
from xlmodels.addin.cells.library import FILES, Library

_libraries: dict[str, Library] = {}


@xw.func
@xw.arg("arguments", "raw")
@xw.arg("sheet", "raw")
@xw.ret("raw")
def evaluate(name, arguments, full_name, fingerprint, sheet=None):  # type: ignore[no-untyped-def]
    """A function's result, or False if the values of the sheet of models are needed first.

    There are no annotations because xlwings would take them for converters.
    """
    library = _libraries.get(full_name)
    if library is None or library.fingerprint != fingerprint:
        if fingerprint is not None and sheet is None:
            return [[False]]
        library = _libraries[full_name] = Library(
            full_name, fingerprint, () if sheet is None else as_block(sheet)
        )
    return [packed(call(name, library, *arguments))]


@xw.func
def files_changed():  # type: ignore[no-untyped-def]
    return FILES.changed()


def packed(result: Block) -> list[Any]:
    """The height, the width, whether all is text, then the cells. Only errors are whole numbers."""
    cells = [_sent(cell) for row in result for cell in row]
    return [len(result), len(result[0]), all(isinstance(cell, str) for cell in cells), *cells]


def _sent(cell: Any) -> Any:
    if isinstance(cell, float) and not math.isfinite(cell):
        cell = ErrorResult.NA
    return int(cell) if isinstance(cell, ErrorResult) else cell
