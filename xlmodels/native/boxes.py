"""Finding the boxes that hold a row, with SUMIFS.

Spreadsheets compare only about 15 digits, which would send a value next to a threshold the wrong way. So each feature
first becomes a bin, the count of thresholds below it, by a magnified difference. Boxes hold whole numbers.
"""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlmodels.model.arrays import Bools, Floats, Ints, blocks
from xlmodels.model.equations import cuts
from xlmodels.model.features import Feature, Number
from xlmodels.model.forms.rules.rules import Rules
from xlmodels.native.features import Features
from xlmodels.native.program import Term

_MOST_TESTS = 56  # in one SUMIFS, so that it fits in a step
_HUGE = 1e150
_COMPARE = {">=": operator.ge, "<=": operator.le, "<>": operator.ne}


@dataclass(frozen=True, eq=False)
class _Test:
    """A box holds a row only if `limits[box] <sign> bin`. `free` is the limit of a box that does not care."""

    header: str
    sign: str
    bin: Term
    limits: Ints
    free: int


class Boxes:
    """A table of boxes with `amounts` to add up. Equal boxes share a row. `ranks` let a sum stop at a rank."""

    def __init__(
        self,
        features: Features,
        encoded: Sequence[Feature],
        rules: Rules,
        amounts: Sequence[tuple[str, Floats]],
        ranks: Ints | None = None,
    ) -> None:
        self.program, self.count = features.program, len(features.raw)
        bounds = zip(encoded, rules.lower.T, rules.upper.T, strict=True)
        tests = [
            test
            for feature, lower, upper in bounds
            for test in _tests(features, feature, lower, upper)
        ]
        ranks = np.zeros(len(rules.values), np.int64) if ranks is None else ranks
        keys = np.column_stack([*(test.limits for test in tests), ranks])
        distinct, merged = np.unique(keys, axis=0, return_inverse=True)
        self.amounts = np.array([np.bincount(merged.ravel(), column) for _, column in amounts])
        self.ranks, limits = distinct[:, -1], distinct[:, :-1]
        self.groups = []
        for boxes, used in _groups(limits != [test.free for test in tests]):
            headers = [header for header, _ in amounts] + [tests[at].header for at in used]
            columns = [*self.amounts[:, boxes], *limits[boxes][:, used].T]
            if self.ranks.any():
                headers, columns = [*headers, "Rank"], [*columns, self.ranks[boxes]]
            cells = self.program.tables.add("Boxes", headers, columns)
            criteria = [
                f'{cells[k]},"{tests[at].sign}"&{tests[at].bin.text}'
                for k, at in enumerate(used, len(amounts))
            ]
            self.groups.append(
                (cells, criteria, *self._inside([tests[at] for at in used], limits[:, used], boxes))
            )

    def total(self, amount: int, last_rank: Term | None = None) -> Term:
        """The sum of one amount over the boxes that hold the row."""
        terms = []
        for cells, criteria, rows, boxes in self.groups:
            added = self.amounts[amount, boxes]
            if last_rank:
                criteria = [f'{cells[-1]},"<="&({last_rank.text})', *criteria]
                added = added * (self.ranks[boxes] <= last_rank.values[rows])
            text = (
                f"SUMIFS({cells[amount]},{','.join(criteria)})"
                if criteria
                else f"SUM({cells[amount]})"
            )
            terms.append(Term(text, np.bincount(rows, added, self.count)))
        return self.program.joined("Sum over boxes", terms)

    def _inside(self, tests: Sequence[_Test], limits: Ints, boxes: Ints) -> tuple[Ints, Ints]:
        """Every pair of a row and one of `boxes` that holds it."""
        columns, pairs = limits[boxes].T.astype(np.int32, order="C"), []
        for block in blocks(self.count, len(boxes)):
            rows = np.arange(self.count)[block]
            inside = np.ones((len(rows), len(boxes)), bool)
            for test, column in zip(tests, columns, strict=True):
                inside &= _COMPARE[test.sign](column, test.bin.values[block, None].astype(np.int32))
            row, box = np.nonzero(inside)
            pairs.append([rows[row], boxes[box]])
        row, box = np.concatenate(pairs, axis=1)
        return row, box


def _tests(features: Features, feature: Feature, lower: Floats, upper: Floats) -> list[_Test]:
    edges = np.unique([lower, upper])
    edges = edges[np.isfinite(edges)]
    if not len(edges):
        return []
    title, found = features.title(feature), _bin(features, feature, edges)
    first, last = edges.searchsorted(lower, "right"), edges.searchsorted(upper)
    if len(edges) == 1:
        return [_Test(f"{title}: not bin", "<>", found, np.where(first == last, 1 - first, 2), 2)]
    return [
        _Test(f"{title}: from bin", "<=", found, first, 0),
        _Test(f"{title}: to bin", ">=", found, last, len(edges)),
    ]


def _bin(features: Features, feature: Feature, edges: Floats) -> Term:
    """A number input is compared as typed, before its limits and its logarithm."""

    def count(title: str, text: str, thresholds: Floats) -> str:
        # The last threshold is never passed. It keeps the range from being one cell, which LibreOffice would round.
        cells = features.program.tables.add(
            "Thresholds", [title], [np.append(thresholds, _HUGE).clip(-_HUGE, _HUGE)]
        )
        return f"SUMPRODUCT(--(({text}-{cells[0]})*1E+100>0))"

    title = features.title(feature)
    if isinstance(feature, Number):
        blank = edges.searchsorted(feature(np.full((1, len(features.columns)), np.nan)))[0]
        text = count(
            features.columns[feature.input].name,
            features.cells[feature.input],
            cuts(feature, edges),
        )
        text = features.unless_blank(feature.input, blank, text)
    else:
        text = count(title, features.term(feature).text, edges)
    return features.program.step(
        f"Bin of {title}", Term(text, edges.searchsorted(feature(features.raw)))
    )


def _groups(used: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Boxes, and the tests that they use, in groups that need few enough tests."""
    order = np.lexsort(used.T[::-1]) if used.shape[1] > _MOST_TESTS else np.arange(len(used))
    while len(order):
        seen = np.logical_or.accumulate(used[order])
        size = max(1, int((seen.sum(axis=1) <= _MOST_TESTS).sum()))
        yield order[:size], np.flatnonzero(seen[size - 1])
        order = order[size:]
