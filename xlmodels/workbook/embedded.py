"""Model files inside a workbook, as text in a hidden sheet.

A1 is a fingerprint of all the models. Each row below holds a model's name, its checksum and a piece of its file.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlmodels.errors import InputError
from xlmodels.names import label

if TYPE_CHECKING:
    from xlmodels.xlsx.draft import Draft

SHEET = "xlmodels models"
_NOTICE = "xlmodels keeps this workbook's models here. Do not edit this sheet."
_PIECE = 6000  # bytes: 8,000 characters, which every route in and out of a cell carries
_MARK = "m"  # starts every text, so that none can be taken for a number or a formula
Grid = Iterable[Sequence[Any]]


def read_models(path: str | Path) -> dict[str, bytes]:
    """The model files in a workbook, by name."""
    return decode(read_grid(Path(path)))


def decode(rows: Grid) -> dict[str, bytes]:
    """The model files in the sheet's values, given row by row from A1."""
    models = {}
    for name, pieces in _pieces(rows).items():
        try:
            models[name] = b"".join(base64.b64decode(text[1:]) for _, text in pieces)
        except ValueError:
            models[name] = b""
        if _checksum(models[name]) != pieces[0][0]:
            raise InputError(
                f"The model '{name}' in the hidden sheet '{SHEET}' is damaged. Train it again."
            )
    return models


def read_grid(path: Path) -> list[list[Any]]:
    from xlmodels.data.readers.workbooks import read_cells, sheet_names

    return read_cells(path, SHEET) if SHEET in sheet_names(path) else []


def is_ours(rows: list[list[Any]]) -> bool:
    """Whether a sheet of that name with these values may be replaced."""
    return not rows or _NOTICE in rows[0]


def add_models(
    draft: Draft, models: dict[str, bytes], earlier: Grid = (), drop: Collection[str] = ()
) -> None:
    """Add the sheet, with `models` and those of its `earlier` values that are neither replaced nor dropped."""
    from xlmodels.sheets.style import put

    outgoing = {name.lower() for name in [*models, *drop]}
    stored = {
        name: pieces for name, pieces in _pieces(earlier).items() if name.lower() not in outgoing
    }
    for name, content in models.items():
        checksum = _checksum(content)
        texts = [
            base64.b64encode(content[at : at + _PIECE]).decode()
            for at in range(0, len(content), _PIECE)
        ]
        stored[name] = [(checksum, _MARK + text) for text in texts]
    rows = [(name, *piece) for name in sorted(stored) for piece in stored[name]]
    sheet = draft.book.create_sheet(SHEET)
    sheet.sheet_state = "hidden"
    for row, values in enumerate([(_checksum(repr(rows).encode()), _NOTICE), *rows], 1):
        for column, value in enumerate(values, 1):
            put(sheet, row, column, value)


def _pieces(rows: Grid) -> dict[str, list[tuple[str, str]]]:
    found: dict[str, list[tuple[str, str]]] = {}
    for row in list(rows)[1:]:
        name, checksum, text = [*row, None, None, None][:3]
        if name not in (None, ""):
            found.setdefault(label(name), []).append((str(checksum), str(text)))
    return found


def _checksum(content: bytes) -> str:
    return _MARK + hashlib.sha256(content).hexdigest()[:16]
