"""Columns that their name or their cells show to be no input: labels, running numbers, sources and the like."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from xlmodels.cells.column import Column

RUNNING = "a running number"
NO_STUDY = "(no study)"
MOST_LEVELS = 50
LEAST_FILLED = 0.2


def _one_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SOURCE = _one_of(
    "ref refs reference references author authors study studies paper papers source sources citation literature "
    "researcher researchers investigator investigators publication doi program programme campaign "
    "quelle autor auteur référence referencia 文献 来源 作者"
)
_NUMBERING = _one_of(
    "no nr nb num number id ids # code label name mark designation index idx serial seq unnamed 序号"
)
_SOURCE_FILLER = _NUMBERING | _one_of("year data first test experimental original of and the s")
_TESTED = _one_of(
    "specimen sample test mix mixture beam column wall slab unit site case record row run item batch s sl sr"
)
_SPLIT = _one_of("fold folds split subset partition train training set")
_SPLIT_FILLER = _one_of("study cv test data k is val validation id")
_ORIGIN = _one_of("year country journal institution university laboratory")
_REMARK = _one_of("note notes comment comments remark remarks observation observations url link")
_SPECIMEN = _one_of("specimen sample beam wall slab")
_QUANTITY = _one_of(
    "age day days time hours temperature temp cycles depth length span distance storeys stories x t"
)
_CONTINUED = r"""["”〃]|''|ditto|same|ibid\.?"""
_CITATION_END = r"(et al\.?,? ?)?[(\[]?((19|20)\d\d[a-z]?)?[)\]]?"
_ADDED = re.compile(r"(Prediction|Lower|Upper|Check)( \d+| \(column \w+\))?")
_CITED = re.compile(r"et[ ._]+al|[^\W\d]{3}.*[ (,](19|20)\d\d[a-z]?\b")


def words_of(name: str) -> list[str]:
    """The words of a header in lower case: "SourceRef_No." has three."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())


def is_source(column: Column) -> bool:
    """Whether the column says which study each row comes from, by its header or by its citations."""
    if _reads(column, _SOURCE, _SOURCE_FILLER):
        return not column.is_number or _is_whole(column)
    return not column.is_number and are_citations(column.texts[1:200]) and not _is_remark(column)


def are_citations(texts: Collection[str]) -> bool:
    return sum(bool(_CITED.search(text)) for text in texts) > max(2, 0.6 * len(texts))


def is_numbering(column: Column) -> bool:
    """Whether the header names a label or a serial number. "No. of bars" does not, and ID can be a diameter."""
    if (
        column.is_number
        and len(words_of(column.name)) == 1
        and not (_is_whole(column) and _distinct(column) > 8)
    ):
        return False
    return _reads(column, _NUMBERING, _TESTED | {"0"}) and not (
        column.is_number and "/" in column.name
    )


def names_tests(column: Column) -> bool:
    """Whether the header is one that a running number would have."""
    return _reads(
        column,
        _NUMBERING | _SPECIMEN | _one_of("test mix row run case item order"),
        _TESTED | {"0", "n"},
    )


def added_columns(columns: list[Column]) -> list[Column]:
    """The columns that an earlier prediction added."""
    found = [column for column in columns if _ADDED.fullmatch(column.name)]
    return found if any(column.name.startswith("Prediction") for column in found) else []


def studies(column: Column) -> pd.Series:
    """Each row's study. Where studies come in runs of rows, a label holds for the blanks and ditto marks under it."""
    labels = pd.Series(column.labels, dtype=object, name=column.name)
    ends = labels.str.fullmatch(_CITATION_END, na=False)  # the year may stand under the authors
    authors = labels.shift().notna() & ~ends.shift(fill_value=True) & labels.shift(2).isna()
    labels = labels.mask(labels.str.fullmatch(_CONTINUED, case=False, na=False) | (ends & authors))
    runs = (labels.dropna() != labels.dropna().shift()).sum()
    return (labels.ffill() if runs <= 2 * labels.nunique() else labels).fillna(NO_STUDY).astype(str)


def unfit(column: Column, groups: pd.Series | None = None) -> str:
    """Why `column` is no input, or "" if it can be one."""
    count, distinct, rows = int(column.filled.sum()), _distinct(column), len(column.filled)
    ticked = not column.is_number and count < 0.9 * rows  # one label against blanks
    if not count:
        return "empty"
    if is_source(column) or (groups is not None and _describes(column, groups)):
        return "describes the source, not the specimen"
    if distinct == 1 and not ticked:
        return "constant"
    if distinct <= 20 and _reads(column, _SPLIT, _SPLIT_FILLER):
        return "marks a split of the data"
    if column.is_date or (not column.unit and {"date", "timestamp"} & set(words_of(column.name))):
        return "dates"
    if _is_remark(column):
        return "free text"
    if column.is_number and not column.unit and _is_whole(column) and _counts_up(column):
        return RUNNING
    if is_numbering(column) or (
        distinct > 8 and not column.is_number and _reads(column, _SPECIMEN, _TESTED)
    ):
        return "labels"
    if count < LEAST_FILLED * rows:
        return f"nearly empty, with {count:,} of {rows:,} rows"
    if not column.is_number and distinct > min(MOST_LEVELS, max(4, count / 2)):
        return f"labels, {distinct:,} different ones"
    return ""


def _reads(column: Column, keys: frozenset[str], filler: frozenset[str]) -> bool:
    """Whether the header has one of the `keys`, and otherwise only `filler`."""
    words = set(words_of(column.name))
    return bool(words & keys) and words <= keys | filler


def _distinct(column: Column) -> int:
    return len(pd.unique(column.values[column.filled]))


def _is_whole(column: Column) -> bool:
    numbers = column.numbers[column.filled]
    return bool((numbers == numbers.round()).all())


def _describes(column: Column, groups: pd.Series) -> bool:
    """Whether the column holds a year or a place that is one and the same within most studies."""
    if not _reads(column, _ORIGIN, _one_of("of publication published region")):
        return False
    return bool((pd.Series(column.values).groupby(groups.to_numpy()).nunique() <= 1).mean() > 0.7)


def _is_remark(column: Column) -> bool:
    if column.is_number:
        return False
    wordy = len(column.texts) > 12 and np.mean([text.count(" ") for text in column.texts]) > 12
    return bool(wordy or _REMARK.intersection(words_of(column.name)))


def _counts_up(column: Column) -> bool:
    """In any order and with a few numbers gone, or afresh in each series. Series of one length may be a design."""
    if (
        _reads(column, _QUANTITY, _one_of("test curing of number")) and column.name != "X"
    ):  # R's row numbers
        return False
    numbers = column.numbers[column.filled]
    values = np.unique(numbers)
    if len(values) < 8:
        return False
    if len(values) > 0.95 * len(numbers) or names_tests(column):
        return bool((np.diff(values) == 1).mean() > 0.75)
    lengths = np.diff(np.flatnonzero(numbers == values[0]))
    return bool(values[0] <= 1 and (np.diff(numbers) == 1).mean() > 0.8 and len(set(lengths)) > 1)
