"""Which study each row of a table comes from."""

import re
from collections.abc import Collection

import pandas as pd

from xlmodels.cells.column import Column
from xlmodels.data.selection import words
from xlmodels.data.selection.content import has_whole_numbers, is_free_text
from xlmodels.data.table import Table

NO_STUDY = "(no study)"

LEAST_STUDIES = 3  # with one held out, two are left to learn from
MOST_STUDIES_PER_ROW = 0.8  # with more, the labels are those of single tests
MOST_RUNS_PER_STUDY = 2  # with more, the rows are shuffled, and a blank is not "as above"
TEXTS_SAMPLED = 200
LEAST_CITATIONS = 3
CITED_SHARE = 0.6  # some sources have no year, such as "own tests"
SAME_ORIGIN_SHARE = 0.7  # of the studies; one may span two years

_DITTO = r"""["”〃]|''|ditto|same|ibid\.?"""
_CITATION_END = r"(et al\.?,? ?)?[(\[]?((19|20)\d\d[a-z]?)?[)\]]?"
_CITATION = re.compile(r"et[ ._]+al|[^\W\d]{3}.*[ (,](19|20)\d\d[a-z]?\b")


def is_source(column: Column) -> bool:
    """Whether the column says where each row comes from, by its header or by its citations."""
    if words.SOURCE.fits(column.name):
        return not column.is_number or has_whole_numbers(column)
    if column.is_number:
        return False
    texts = column.texts[1:TEXTS_SAMPLED]  # the first is the blank
    return _are_citations(texts) and not is_free_text(column)


def describes_studies(column: Column, groups: pd.Series) -> bool:
    """Whether the column holds a year or a place that is one and the same within most studies."""
    if not words.ORIGIN.fits(column.name):
        return False
    values_per_study = pd.Series(column.values).groupby(groups.to_numpy()).nunique()
    return bool((values_per_study <= 1).mean() > SAME_ORIGIN_SHARE)


def groups_in(column: Column) -> pd.Series:
    """Each row's study. In runs of rows, a label holds for the blanks and ditto marks under it."""
    labels = pd.Series(column.labels, dtype=object, name=column.name)
    is_ditto = labels.str.fullmatch(_DITTO, case=False, na=False)
    labels = labels.mask(is_ditto | _ends_citation_above(labels))
    given = labels.dropna()
    runs = (given != given.shift()).sum()
    if runs <= MOST_RUNS_PER_STUDY * given.nunique():
        labels = labels.ffill()
    return labels.fillna(NO_STUDY).astype(str)


def groups_in_sections(table: Table) -> pd.Series | None:
    """Each row's study, if citations head the sections of the table."""
    if not _are_citations(table.sections.values()):
        return None
    headings = pd.Series(table.sections).reindex(table.rows, method="ffill")
    return headings.fillna(NO_STUDY).reset_index(drop=True).rename("section headings")


def are_studies(groups: pd.Series) -> bool:
    """Whether the groups are fit to be held out one at a time."""
    sizes = groups.value_counts()
    if not LEAST_STUDIES <= len(sizes) <= MOST_STUDIES_PER_ROW * len(groups):
        return False
    # Beside the first rows, a bibliography gives one row to each entry, and the rest to its last.
    is_bibliography = sizes.median() <= 1 and sizes.max() >= len(groups) / 2
    return not is_bibliography


def _are_citations(texts: Collection[str]) -> bool:
    cited = sum(bool(_CITATION.search(text)) for text in texts)
    return cited >= LEAST_CITATIONS and cited > CITED_SHARE * len(texts)


def _ends_citation_above(labels: pd.Series) -> pd.Series:
    """Which labels are only the year, or the "et al.", of the authors in the row above."""
    is_end = labels.str.fullmatch(_CITATION_END, na=False)
    is_authors = labels.notna() & ~is_end & labels.shift().isna()
    return is_end & is_authors.shift(fill_value=False)
