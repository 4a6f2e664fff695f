"""What a formula refers to. Formulas are given without their "=", as a file stores them."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from xlmodels.xlsx.addresses import Area, sheet_in

_SHEET_PREFIX = re.compile(r"@?('(?:[^']|'')+'|(?:\[\d+\])?[^!'\[]*)!")
_TABLE_COLUMN = re.compile(r"\[[^\[\]]+\]")


class Reference(NamedTuple):
    """An `area` or a `name`, on a `sheet` if one is given. Sheets and names are in lower case.

    A function counts as a name, and so does a table's column, in its brackets.
    """

    sheet: str = ""
    area: Area | None = None
    name: str = ""


UNKNOWN = Reference(sheet="?")  # all that is known of a formula that cannot be tokenised


@lru_cache(maxsize=256)  # a LAMBDA is long, and is asked about for every formula that calls it
def references(formula: str) -> tuple[Reference, ...]:
    tokens = _tokens(formula)
    if tokens is None:
        return (UNKNOWN,)
    return tuple(reference for token in tokens for reference in _references_in(token))


def sheets_in(formula: str) -> set[str]:
    return {reference.sheet for reference in references(formula) if reference.sheet}


def without(formula: str, sheets: Collection[str]) -> str:
    """The formula as Excel leaves it when `sheets` are deleted."""
    if sheets_in(formula).isdisjoint(sheets):
        return formula
    texts = []
    for token in _tokens(formula) or ():
        is_lost = any(reference.sheet in sheets for reference in _references_in(token))
        _, colon, function = token.value.rpartition(":")
        if is_lost and token.type == Token.FUNC:  # as in Sheet!A1:INDEX(
            texts.append(f"#REF!:{function}" if colon else "#REF!(")
        else:
            texts.append("#REF!" if is_lost else token.value)
    return "".join(texts)


def _tokens(formula: str) -> list[Token] | None:
    try:
        return Tokenizer(f"={formula}").items
    except (TokenizerError, IndexError):  # the latter for a bracket too many
        return None


def _references_in(token: Token) -> Iterator[Reference]:
    if token.type == Token.OPERAND and token.subtype == Token.RANGE:
        yield from _split(token.value)
    elif token.type == Token.FUNC and token.subtype == Token.OPEN:
        start, _, function = token.value.removesuffix("(").rpartition(":")
        yield from _split(start)
        yield Reference(sheet_in(function).lower(), name=function.rpartition("!")[2].lower())


def _split(operand: str, sheet: str = "") -> Iterator[Reference]:
    """The references in one operand, which may join several with colons."""
    if prefix := _SHEET_PREFIX.match(operand):
        for each in sheet_in(f"{prefix[1]}!").lower().split(":"):  # First:Last!A1 names two
            yield from _split(operand[prefix.end() :], each)
        return
    try:
        yield Reference(sheet, Area.at(operand))
    except ValueError:
        yield from _split_names(operand, sheet)


def _split_names(operand: str, sheet: str) -> Iterator[Reference]:
    name, bracket, _ = operand.partition("[")
    first, colon, rest = operand.partition(":")
    if colon and ":" in name:
        yield from _split(first, sheet)
        yield from _split(rest, sheet)
    elif bracket:
        columns = _TABLE_COLUMN.findall(operand)
        for column in columns:
            yield Reference(sheet, name=column.lower())
        if name and all(column.startswith("[#") for column in columns):  # as in Tests[#All]
            yield Reference(sheet, name=name.lower())
    elif name:
        yield Reference(sheet, name=name.lower())
