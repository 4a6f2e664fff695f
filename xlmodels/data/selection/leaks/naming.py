"""What a header says about its column's relation to the target."""

import re
from itertools import takewhile

from xlmodels.cells.column import Column
from xlmodels.cells.units import split_unit
from xlmodels.data.selection.words import words_of

LONGEST_CASED_SYMBOL = 2  # V and v are different quantities, but Load and load are not
LONGEST_SYMBOL = 5  # more letters in a row are a word
LONGEST_TAGGED_SYMBOL = 11  # in a longer name, "test" at the end is a word of it

_TAGS = ("test", "exp", "experimental", "measured", "obs", "observed", "actual")
_TAG_AT_END = re.compile(rf"(?<=.)[_, ]*({'|'.join(_TAGS)})$")
_FAILURE = re.compile(
    r"\b(failure (mode|type|pattern|mechanism|load)|(mode|type) of failure|at failure"
    r"|limit state)\b"
)
_MEASURED = re.compile(
    r"\b(slump|flow|deflection|drift|ductility|failure|crack(ing)? (load|width|moment)"
    r"|(peak|ultimate|max\w*) (load|moment|displacement|force)|predicted|prediction|residual)\b"
)
_DERIVED = re.compile(
    r"(test|exp)\w*.*/|/.*(pred|calc|code)|normali[sz]ed|residual|error|\btau|τ", re.IGNORECASE
)
_SHEAR_SPAN = ["M", "V"]  # M/V is known before the test


def without_unit(column: Column) -> str:
    name, _ = split_unit(column.name)
    return name


def describes_failure(column: Column) -> bool:
    return bool(_FAILURE.search(" ".join(words_of(column.name))))


def is_named_as_result(column: Column) -> bool:
    """Whether it is named for something that is usually measured, such as a slump."""
    return bool(_MEASURED.search(" ".join(words_of(column.name))))


def is_named_as_derived(column: Column) -> bool:
    """Whether it is named for something that is worked out from a result, such as Test/code."""
    return bool(_DERIVED.search(without_unit(column)))


def is_named_after(column: Column, target: Column) -> bool:
    """Whether the header holds the target's name, as "log V", "V/bd" and "V (kip)" hold V."""
    stem = _stem(target)
    flags = re.IGNORECASE if len(stem) > LONGEST_CASED_SYMBOL else re.NOFLAG
    as_a_word = rf"(?<![^\W_])(log|ln)?{re.escape(stem)}(test|exp)?(?![^\W_]|')"
    return bool(re.search(as_a_word, without_unit(column), flags))


def spellings_of(target: Column) -> set[str]:
    """How a ratio may call the target: V, Vtest, V_exp and so on."""
    stem = _stem(target)
    tagged = {stem + joint + tag for joint in ("", "_", ",") for tag in _TAGS}
    return {stem, without_unit(target), *tagged}


def sides_of_ratio(column: Column) -> list[str]:
    """What the header divides, and by what. Empty if it is no ratio that could leak."""
    sides = [side.strip() for side in without_unit(column).split("/")]
    is_ratio = column.is_number and len(sides) > 1
    return sides if is_ratio and sides != _SHEAR_SPAN else []


def family(column: Column) -> str:
    """What results of one kind share: V in Vcr, su in su,VST, or a first word like "tensile"."""
    start = "".join(takewhile(str.isalpha, column.name))
    if len(start) > LONGEST_SYMBOL:
        return start.lower()
    initial = start[:1]
    return initial if initial.isupper() else start


def _stem(target: Column) -> str:
    """The target's name without its unit, and without "test" or "exp"."""
    name = without_unit(target)
    return _TAG_AT_END.sub("", name) if len(name) <= LONGEST_TAGGED_SYMBOL else name
