"""The names of studies. A study's name starts the names of its sheets and of its models."""

import re
from collections.abc import Collection
from itertools import count

from xlmodels.cells.units import split_unit
from xlmodels.errors import InputError
from xlmodels.names import label
from xlmodels.sheets.titles import EQUATION_SUFFIX
from xlmodels.xlsx.naming import NOT_IN_SHEET_NAME

LONGEST = 18  # leaves room for a space and a suffix in a sheet's 31 characters
SHORTEST_WORD = 3  # letters that a word keeps when a name is shortened


def study_name(text: str) -> str:
    """A valid name from any text: "Compressive strength 28 d (MPa)" gives Compre_streng_28_d."""
    if not _fault(text) and re.fullmatch(r"[\w-]+", text):
        return text
    without_unit, _ = split_unit(text)
    name = _shortened(re.findall(r"[^\W_]+", NOT_IN_SHEET_NAME.sub(" ", without_unit)))
    if name.lower().endswith(EQUATION_SUFFIX):
        name = "".join(name.rsplit("_", 1))
    return name or "study"


def unused_study_name(text: str, taken: Collection[str]) -> str:
    """The name for `text`, numbered if it is among the `taken` ones, which are in lower case."""
    stem = name = study_name(text)
    numbers = count(2)
    while name.lower() in taken:
        ending = f"_{next(numbers)}"
        name = stem[: LONGEST - len(ending)] + ending
    return name


def check_study_name(name: str) -> None:
    if fault := _fault(name):
        raise InputError(f"A study's name {fault}. Try '{study_name(name)}' in place of '{name}'.")


def _shortened(words: list[str]) -> str:
    """Headers often differ only at their end, so each word gives up letters before any is lost."""
    for letters in range(LONGEST, SHORTEST_WORD - 1, -1):
        name = "_".join(word[:letters] for word in words)
        if len(name) <= LONGEST:
            return name
    return "_".join(words)[:LONGEST].rstrip("_")


def _fault(name: str) -> str:
    if not 0 < len(name) <= LONGEST:
        return f"has 1 to {LONGEST} characters"
    if NOT_IN_SHEET_NAME.search(name) or name != label(name):
        return (
            "starts each of its sheets' names, so it cannot hold [ ] : * ? / \\ "
            "or stray spaces and quotes"
        )
    if name.lower().endswith(EQUATION_SUFFIX):
        return f"cannot end in {EQUATION_SUFFIX}"
    return ""
