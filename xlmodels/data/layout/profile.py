"""What each row of a block of columns holds, which is all that tells headers, data and notes apart."""

import numpy as np

from xlmodels.arrays import Floats, Ints
from xlmodels.cells.text import Kind
from xlmodels.data.grid import Grid


def usual(counts: Ints) -> int:
    """How many numbers a row has, in the row where the median number stands."""
    totals = np.cumsum(np.bincount(counts) * np.arange(counts.max() + 1))
    return int(np.searchsorted(totals, totals[-1] / 2))


class Profile:
    """`numeric` marks those of the columns `places` that hold numbers.

    Per row, `numbers` and `words` count such cells in those columns, and `filled` counts cells in all of them.
    A row is one of the `records` if it has more numbers than words there.
    """

    def __init__(self, grid: Grid, places: list[int]) -> None:
        self.grid, self.places = grid, np.array(places)
        self.kinds = grid.kinds[:, places]
        numbers, words = self.kinds >= Kind.NUMBER, self.kinds == Kind.WORD
        # A bibliography under the table may be longer than it, and must not decide what its columns hold.
        per_row = numbers.sum(axis=1)
        end = np.flatnonzero(2 * per_row > usual(per_row)).max(initial=-1) + 1
        counts = numbers[:end].sum(axis=0)
        later_words = (words[:end] & np.logical_or.accumulate(numbers[:end])).sum(axis=0)
        self.numeric = (counts >= max(1, counts.max() / 4)) & (2 * counts >= later_words)
        self.numbers, self.words = (
            numbers[:, self.numeric].sum(axis=1),
            words[:, self.numeric].sum(axis=1),
        )
        self.filled = np.count_nonzero(self.kinds, axis=1)
        self.records = self.numbers > self.words

    def line(self, row: int) -> list[str]:
        return [self.grid.text(row, place) for place in self.places]

    def first_text(self, row: int) -> str:
        return self.grid.first_text(row, self.places)

    def values(self, rows: Ints) -> Floats:
        """The stored numbers of `rows` in the numeric columns."""
        return self.grid.numbers[np.ix_(rows, self.places[self.numeric])]

    def names_columns(self, row: int) -> bool:
        """Whether `row` has words over the numbers below. A title or a note leaves most of those columns empty."""
        below = self.filled[row + 1 : row + 100][self.records[row + 1 : row + 100]]
        return bool(len(below) and self.words[row] and self.filled[row] > np.median(below) / 2)

    def repeats(self, row: int, header: list[int]) -> bool:
        """Whether `row` says what one of the `header` rows says."""
        texts = np.char.lower(self.line(row))
        return any(
            (texts == np.char.lower(self.line(upper)))[texts != ""].mean() > 0.8 for upper in header
        )
