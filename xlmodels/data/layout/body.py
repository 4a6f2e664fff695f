"""Which of the rows under a header are data, and which are totals, notes or strays."""

import re

import numpy as np

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.cells.text import Kind
from xlmodels.cells.units import unbracketed
from xlmodels.data.layout.profile import Profile, usual

HEADING = "a note or a heading"
SHORT = 8  # so few rows may be cases to predict, which nobody sums up

_TOTAL = r"(sub-? ?)?totals?|sum|summe|gesamt|合计|总计"
_MEAN = r"mean|average|avg|mittelwert|moyenne|平均值?"
_OTHER = r"median|min(imum)?|max(imum)?|count|range|(st(an)?d(ard)?|st)[. ]*(dev\w*|error)?|s\.?d|c\.?o\.?v|cv"
_OTHER += r"|coefficient of variation|variance|skewness|kurtosis|[257][05]th percentile"
_SUMMARY = re.compile(
    rf"((\S+ ){{0,2}}({_TOTAL}|{_MEAN})|{_OTHER})( values?| ?\(.*\)| (of|for) .*| %)?[.: =]*", re.I
)
_NOTE = re.compile(r"[*†#]|(notes?|sources?|references?)\b|.*:$|(\S+ ){3}", re.I)


def data_rows(
    profile: Profile, start: int, end: int, header: list[int], inside: Bools
) -> tuple[Ints, dict[int, str]]:
    """The data among the rows from `start` to `end` of the columns `inside`, and what each other row is."""
    filled = np.count_nonzero(profile.kinds[:, inside], axis=1)
    rows = start + np.flatnonzero(filled[start:end])
    if not len(rows):
        return rows, {}
    numbers, width = profile.numbers, inside.sum()
    common = usual(numbers[rows])
    full = 2 * numbers[rows] > common if common else 2 * filled[rows] > width
    last = rows[full].max(initial=start)
    gap = next((row for row in range(last + 1, end) if not numbers[row]), end)
    long = len(rows) > SHORT

    skipped = dict.fromkeys(_summaries(profile, rows), "a total or a statistic")
    if long and header and _numbers_columns(profile.line(rows[0])):
        skipped[int(rows[0])] = "the numbers of the columns"
    for row in rows[~full | ~profile.records[rows]].tolist():
        short = common and 2 * filled[row] <= width
        heading = short and (filled[row] == 1 or not profile.kinds[row, profile.numeric].any())
        footnote = row > last and _NOTE.match(profile.first_text(row))
        # Past the last full row, what is left of a test has only numbers, and follows without a break.
        wordy = long and profile.words[row] and filled[row] < width and (short or row > gap)
        scant = (row > gap and short and numbers[row] <= max(1, common / 4)) or 4 * filled[
            row
        ] < common
        if not numbers[row] and profile.repeats(row, header):
            skipped[row] = "the header again"
        elif not numbers[row] and (heading or footnote):
            skipped.setdefault(row, HEADING)
        elif row > last and (wordy or scant):
            skipped.setdefault(row, "below the table")
    return rows[~np.isin(rows, list(skipped))], dict(sorted(skipped.items()))


def _numbers_columns(line: list[str]) -> bool:
    cells = [unbracketed(text).lstrip("-") for text in line if text]  # Excel takes (1) for -1
    return len(cells) > 3 and cells == [str(at + 1) for at in range(len(cells))]


def _summaries(profile: Profile, rows: Ints) -> list[int]:
    """The rows of totals and statistics."""
    texts = profile.grid.vocabulary.texts
    summing = np.array([len(text) < 60 and bool(_SUMMARY.fullmatch(text)) for text in texts])
    worded = np.flatnonzero((profile.kinds[rows] == Kind.WORD).any(axis=0))
    codes = profile.grid.codes[np.ix_(rows, profile.places[worded])]
    labelled, found = summing[codes].any(axis=1), np.zeros(len(rows), bool)
    closing = np.logical_and.accumulate((labelled | (profile.filled[rows] <= 2))[::-1])[::-1]
    for at, column in zip(worded, codes.T, strict=True):
        # "Average" and "Total" can be categories, and "SD" a specimen, so the word alone is not enough.
        for code in dict.fromkeys(column[summing[column]].tolist()):
            places = np.flatnonzero(column == code)
            initials = len(texts[code]) <= 3 and texts[code].isupper()
            among_names = not initials and len(np.unique(column)) > max(SHORT, len(rows) / 2)
            among_numbers = (
                profile.numeric[at] and Kind.NUMBER not in profile.kinds[rows[places[0]], :at]
            )
            at_the_end = len(places) == 1 and closing[places[0]] and len(rows) > SHORT
            follows = places[0] > 0 and found[places - 1].all()  # as a deviation does its mean
            evident = among_names or among_numbers or at_the_end or follows
            found[places] |= evident or _sum_up(profile, rows, places, labelled)
    if not found.any():
        return _unlabelled_summaries(profile, rows)
    span = found[found.argmax() : np.flatnonzero(found)[-1] + 1]
    span |= span.mean() > 0.7  # a list of statistics may have some with other names
    return rows[found].tolist()


def _sum_up(profile: Profile, rows: Ints, places: Ints, labelled: Bools) -> bool:
    """Whether most of the rows at `places` add up the run of unlabelled rows just above them."""
    agreed = []
    for at in places[:20]:
        above = np.flatnonzero(~labelled[:at])
        run = above[np.flatnonzero(np.diff(above, prepend=-2) > 1).max(initial=0) :]
        agreed.append(_adds_up(profile.values(rows[[at]])[0], profile.values(rows[run]), 0.01))
    return bool(np.mean(agreed) > 0.6)


def _unlabelled_summaries(profile: Profile, rows: Ints) -> list[int]:
    """The last few rows, if one of them is exactly the sum or the mean of all above them."""
    if len(rows) <= SHORT:
        return []
    values = profile.values(rows)[:, :6]  # enough to tell
    for at in range(len(rows) - 5, len(rows)):
        # The centre point of a designed experiment is the mean too, but its numbers are round.
        if any(
            _adds_up(row, values[:at], 1e-9, means=bool((np.abs(row - row.round(4)) > 0).any()))
            for row in values[at:]
        ):
            return rows[at:].tolist()
    return []


def _adds_up(row: Floats, above: Floats, tolerance: float, means: bool = True) -> bool:
    """Whether the numbers of `row` are the sums, or the `means`, of those `above`, wherever these vary."""
    given = ~np.isnan(row) & (
        np.fmax.reduce(above, initial=-np.inf) > np.fmin.reduce(above, initial=np.inf)
    )
    if not given.any():
        return False
    row, above = row[given], above[:, given]
    total = np.isclose(row, np.nansum(above, axis=0), rtol=tolerance) & (
        np.abs(row) > np.nanmax(np.abs(above), axis=0)
    )
    mean = np.isclose(row, np.nanmean(above, axis=0), rtol=tolerance) & means
    return bool((total | mean).mean() > 0.7)
