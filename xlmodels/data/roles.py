"""Columns that their name or their cells show to be no input: labels, running numbers, sources and the like."""

import re

import numpy as np
import pandas as pd

from xlmodels.data.column import Column

RUNNING = "a running number"
MOST_LEVELS = 50
LEAST_FILLED = 0.2

_SOURCE = (
    r"ref|refs|references?|authors?|study|studies|papers?|sources?|citation|literature|researchers?|investigators?"
)
_SOURCE += r"|publication|doi|program|programme|campaign|quelle|autor|auteur|référence|referencia|文献|来源|作者"
_NUMBERING = r"no|nr|nb|num|number|id|ids|#|code|label|name|mark|designation|index|idx|serial"
_TESTED = (
    r"specimen|sample|test|mix|mixture|beam|column|wall|slab|unit|site|case|record|row|run|item|batch|data|s|sl|sr"
)
_ADDED = re.compile(r"(Prediction|Lower|Upper|Check)( \(?(column )?\w+\)?)?")
_CITED = re.compile(r"et[ ._]+al|[^\W\d]{3}.*[ (,](19|20)\d\d[a-z]?\b")


def words_of(name: str) -> list[str]:
    """The words of a header in lower case: "SourceRef_No." has three."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())


def is_source(column: Column) -> bool:
    """Whether the column says which study each row comes from."""
    if _reads(column, _SOURCE, rf"{_NUMBERING}|year|data|first|test|experimental|original|of|and|the|s"):
        return not column.is_number or not (column.numbers[column.filled] % 1).any()
    cited = sum(bool(_CITED.search(text)) for text in column.texts[1:200])
    return not column.is_number and cited > max(2, 0.6 * len(column.texts[1:200])) and not _is_remark(column)


def is_numbering(column: Column) -> bool:
    """Whether the header names a label or a serial number. "No. of bars" and "Plasticity index" do not."""
    return _reads(column, _NUMBERING, _TESTED)


def added_columns(columns: list[Column]) -> list[Column]:
    """The columns that an earlier prediction added."""
    found = [column for column in columns if _ADDED.fullmatch(column.name)]
    return found if any(column.name.startswith("Prediction") for column in found) else []


def studies(column: Column) -> pd.Series:
    """Each row's study. A label that is written once, or continued by ditto marks, holds for the rows under it."""
    labels = pd.Series(column.labels, dtype=object, name=column.name)
    ditto = labels.isin(['"', "''", "”", "〃", "ditto", "Ditto", "same", "Same", "ibid.", "Ibid."])
    labels = labels.mask(ditto)
    once = (labels == labels.shift()).sum() <= 0.2 * labels.count()
    return labels.mask(ditto | once, labels.ffill()).fillna("(no study)").astype(str)


def unfit(column: Column, groups: pd.Series | None) -> str:
    """Why `column` is no input, or "" if it can be one."""
    count = int(column.filled.sum())
    distinct = len(pd.unique(column.values[column.filled]))
    ticked = not column.is_number and count < 0.9 * len(column.filled)
    if not count:
        return "empty"
    if is_source(column) or (groups is not None and _describes(column, groups)):
        return "describes the source, not the specimen"
    if distinct == 1 and not ticked:
        return "constant"
    if _reads(
        column, r"folds?|split|subset|partition|train|training|set", r"study|cv|test|data|k|is|val|validation|id"
    ):
        return "marks a split of the data"
    if column.is_date or _reads(column, r"date|timestamp", r"\w+"):
        return "dates"
    if _is_remark(column):
        return "free text"
    if column.is_number and _is_running(column.numbers[column.filled]) and not column.unit:
        return RUNNING
    if is_numbering(column) or (distinct > 12 and _reads(column, "specimen|sample", "test")):
        return "labels"
    if count < LEAST_FILLED * len(column.filled):
        return f"nearly empty: {count:,} of {len(column.filled):,} rows"
    if not column.is_number and distinct > min(MOST_LEVELS, max(4, count / 2)):
        return f"labels: {distinct:,} different ones"
    return ""


def _reads(column: Column, key: str, filler: str) -> bool:
    """Whether the header has a `key` word, and otherwise only `filler`."""
    words = words_of(column.name)
    keyed = [bool(re.fullmatch(key, word)) for word in words]
    return any(keyed) and all(hit or re.fullmatch(filler, word) for hit, word in zip(keyed, words, strict=True))


def _describes(column: Column, groups: pd.Series) -> bool:
    if not _reads(
        column, r"year|country|journal|institution|university|laboratory", r"of|publication|published|region"
    ):
        return False
    return bool((pd.Series(column.values).groupby(groups.to_numpy()).nunique() <= 1).mean() > 0.7)


def _is_remark(column: Column) -> bool:
    if column.is_number:
        return False
    wordy = len(column.texts) > 12 and np.mean([text.count(" ") for text in column.texts]) > 12
    return bool(wordy) or _reads(column, r"notes?|comments?|remarks?|observations?|url|link", r"\w+")


def _is_running(numbers: np.ndarray) -> bool:
    """Whole numbers that count up, in any order and with a few gone, or that start again with each series."""
    if len(numbers) < 8 or (numbers % 1).any():
        return False
    values = np.unique(numbers)
    once = len(values) > 0.95 * len(numbers) and (np.diff(values) == 1).mean() > 0.75
    return bool(
        once
        or (
            len(values) > 12
            and len(numbers) > 20
            and values[0] <= 1
            and (np.diff(numbers) == 1).mean() > 0.8
            and len(set(np.diff(np.flatnonzero(numbers == values[0])))) > 1
        )
    )
