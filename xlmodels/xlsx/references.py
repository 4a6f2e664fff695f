"""What a formula refers to."""

import re
from collections.abc import Collection, Iterator

_SHEET = r"(?:'(?P<quoted>(?:[^']|'')+)'|(?P<bare>(?:\[\d+\])?[\w.]+))!"
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_AREA = rf"(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(])"
_TOKEN = re.compile(
    rf'"[^"]*"|(?:{_SHEET})?(?:{_AREA}|(?P<name>#REF!|[\w.\\]+(?![\w.\\\[])))|(?P<column>\[[^\[\]]+\])|[\w.\\]+'
)


def references(formula: str) -> Iterator[tuple[str, str, str]]:
    """Each reference as (sheet, area, name), with "" for what it lacks. Sheets and names are in lower case.

    A function counts as a name, and so does a table's column, in its brackets.
    """
    for token in _TOKEN.finditer(formula):
        if token.lastgroup:
            yield (
                _sheet(token),
                token["area"] or "",
                (token["name"] or token["column"] or "").lower(),
            )


def sheets_in(formula: str) -> set[str]:
    return {sheet for sheet, _, _ in references(formula) if sheet}


def without(formula: str, sheets: Collection[str]) -> str:
    """The formula as Excel leaves it when `sheets` are deleted."""
    return _TOKEN.sub(lambda token: "#REF!" if _sheet(token) in sheets else token[0], formula)


def _sheet(token: re.Match[str]) -> str:
    return (token["bare"] or (token["quoted"] or "").replace("''", "'")).lower()
