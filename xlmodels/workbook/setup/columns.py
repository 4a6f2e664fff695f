"""The columns of the setup sheet, and how each setting is written in a cell."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from xlmodels.errors import InputError
from xlmodels.names import find, label
from xlmodels.study.settings import ANALYSES, MODELS, RECIPES

_ITEM = re.compile(r'"(?:[^"]|"")*"(?=[ \t\r]*(?:[,;\n]|$))|[^\s,;][^,;\n]*')
_MOST_PIECES = 6
_YES_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


@dataclass(frozen=True)
class Field:
    """`name` is the field of Settings. A "column" is one of the data's columns, and "choice" is one of `choices`."""

    name: str
    header: str
    kind: Literal["text", "sheet", "column", "columns", "choice", "choices", "number", "flag"]
    width: int
    help: str
    choices: tuple[str, ...] = ()

    def read(self, cell: Any, columns: Callable[[], Collection[str]]) -> Any:
        """The setting in a cell that is not blank."""
        if self.kind in ("columns", "choices"):
            return _split(
                cell if isinstance(cell, str) else label(cell),
                columns if self.kind == "columns" else list,
            )
        if self.kind == "flag":
            if label(cell).lower() not in _YES_NO:
                raise InputError(f"Choose yes or no, or leave it blank; not '{label(cell)}'.")
            return _YES_NO[label(cell).lower()]
        if self.kind == "number":
            if isinstance(cell, bool) or not isinstance(cell, int | float):
                raise InputError(f"This must be a number, not the text '{label(cell)}'.")
            return cell
        return label(cell)

    def write(self, value: Any) -> object:
        if isinstance(value, tuple):
            return "; ".join(map(_quoted, value)) or None
        return ("no", "yes")[value] if isinstance(value, bool) else value


FIELDS = (
    Field(
        "name",
        "Name",
        "text",
        16,
        "Up to 18 characters. It starts the names of the study's sheets.",
    ),
    Field(
        "sheet",
        "Data sheet",
        "sheet",
        17,
        "A sheet, an Excel table or a range. Or a sheet with a typed-in model.",
    ),
    Field("target", "Target", "column", 26, "The column of measured results to predict."),
    Field(
        "inputs",
        "Inputs",
        "columns",
        48,
        "Columns, with ; between them. Blank: every column that is safe to use.",
    ),
    Field(
        "exclude",
        "Exclude",
        "columns",
        20,
        "Columns that must not be inputs, such as other measured results.",
    ),
    Field(
        "group",
        "Group",
        "column",
        17,
        "The column that names each row's paper. Blank: look for one. Or: none.",
    ),
    Field(
        "recipe",
        "Recipe",
        "choice",
        17,
        "standard: most accurate. hybrid: equations. ensemble: tuned trees.",
        RECIPES,
    ),
    Field(
        "models",
        "Models",
        "choices",
        15,
        "Pick one, or type several. Blank: the recipe's own.",
        MODELS,
    ),
    Field(
        "analyses",
        "Analyses",
        "choices",
        15,
        "Added to the recipe's own. Pick one, or type several.",
        ANALYSES,
    ),
    Field("skip", "Leave out", "column", 15, "A column in which you mark the rows to leave out."),
    Field(
        "categories", "Categories", "columns", 15, "Columns whose numbers are codes, not amounts."
    ),
    Field(
        "baseline",
        "Baseline",
        "column",
        15,
        "A column with a design code's prediction, to improve on.",
    ),
    Field("increasing", "Increasing", "columns", 15, "Inputs with which the target can only rise."),
    Field("decreasing", "Decreasing", "columns", 15, "Inputs with which the target can only fall."),
    Field(
        "draws",
        "Draws",
        "number",
        14,
        "Tuning trials per model. 0: none. Blank: as the recipe says.",
    ),
    Field(
        "smoter",
        "SMOTER",
        "flag",
        14,
        "Add synthetic rows of rare results. Blank: as the recipe says.",
        ("yes", "no"),
    ),
    Field("gate", "Gate", "number", 13, "The R² at which hybrid settles for a linear model."),
    Field("level", "Level", "number", 13, "The share of results that intervals should hold."),
    Field("seed", "Seed", "number", 12, "One seed always gives one result."),
)
NAME, DATA_SHEET, TARGET = FIELDS[:3]


def _quoted(item: str) -> str:
    return '"{}"'.format(item.replace('"', '""')) if re.search('[,;\n]|^"', item) else item


def _split(text: str, columns: Callable[[], Collection[str]]) -> tuple[str, ...]:
    """The items of a list. A comma or semicolon belongs to a name if it is in quotes, or in the data's header."""
    pieces, items = list(_ITEM.finditer(text)), []
    known = columns() if len(pieces) > 1 else ()
    while pieces:
        size = _name_length(pieces[:_MOST_PIECES], known)
        item = text[pieces[0].start() : pieces[size - 1].end()].strip()
        items.append(
            label(item[1:-1].replace('""', '"') if re.fullmatch('".*"', item, re.DOTALL) else item)
        )
        del pieces[:size]
    return tuple(items)


def _name_length(pieces: Sequence[re.Match[str]], known: Collection[str]) -> int:
    """How many pieces make the first name: the most that spell a column, unless each is a column by itself."""
    for size in range(len(pieces), 1, -1):
        whole = pieces[0].string[pieces[0].start() : pieces[size - 1].end()]
        if find(whole, known) and not all(find(piece[0], known) for piece in pieces[:size]):
            return size
    return 1
