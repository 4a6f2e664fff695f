"""Columns that give the target when multiplied or added with a few others, as V/bd does.

The true inputs of an exact law do so too, so it takes a telling name or place to be certain.
"""

from collections.abc import Callable

import numpy as np

from xlmodels.arrays import Floats
from xlmodels.cells.column import FEW_VALUES, Column
from xlmodels.data.selection.leaks.excerpt import Excerpt
from xlmodels.data.selection.leaks.leak import Leak, Sign
from xlmodels.data.selection.leaks.naming import is_named_as_derived
from xlmodels.data.selection.leaks.relations import count_values, linear_identity, rounding_step

# The share of the target's variance that an identity may leave unexplained.
EXACT = 1e-4  # closer than tests agree with any law
ROUNDED = 2e-3  # for a ratio that was typed with few digits, if its name gives it away


def computed_leaks(suspects: list[Column], excerpt: Excerpt) -> dict[str, Leak]:
    """Those among the `suspects`, which are columns of numbers, by name."""
    search = _Search(suspects, excerpt)
    search.look_for_sums(of=np.log)  # which are products
    search.look_for_sums(of=np.positive)
    return search.leaks


class _Search:
    def __init__(self, suspects: list[Column], excerpt: Excerpt) -> None:
        self.leaks: dict[str, Leak] = {}
        self._y = excerpt.y
        self._numbers = {column.name: excerpt.numbers[column.name] for column in suspects}
        # A design repeats its sizes, and a result does not.
        self._variety = {name: count_values(x) for name, x in self._numbers.items()}
        self._placed_as_results = excerpt.in_place_of_results
        self._named_as_derived = {
            column.name
            for column in suspects
            if is_named_as_derived(column) and self._variety[column.name] > FEW_VALUES
        }

    def look_for_sums(self, of: Callable[[Floats], Floats]) -> None:
        """Find an identity, take out its likeliest leak, and look again."""
        with np.errstate(divide="ignore", invalid="ignore"):
            y = of(self._y)
            columns = {name: of(x) for name, x in self._numbers.items() if name not in self.leaks}
        while terms := self._identity(y, columns):
            name = self._likeliest(terms)
            is_certain = self._is_certain(name, terms)
            if is_certain or not self._may_be_law(name, terms):
                others = tuple(term for term in terms if term != name)
                self.leaks[name] = Leak(Sign.COMPUTED, is_certain, others)
            del columns[name]

    def _identity(self, y: Floats, columns: dict[str, Floats]) -> list[str]:
        exact = linear_identity(y, columns, EXACT)
        if exact:
            return exact
        rounded = linear_identity(y, columns, ROUNDED)
        return rounded if self._named_as_derived.intersection(rounded) else []

    def _likeliest(self, terms: list[str]) -> str:
        """By its name, then its place, then its variety. Of equals, the one furthest right."""
        named = [name for name in terms if name in self._named_as_derived] or terms
        placed = [name for name in named if name in self._placed_as_results] or named
        return max(reversed(placed), key=lambda name: self._variety[name])

    def _is_certain(self, name: str, terms: list[str]) -> bool:
        is_telling = name in self._named_as_derived or name in self._placed_as_results
        most_variety = max(self._variety[term] for term in terms)
        return is_telling and self._variety[name] > most_variety / 2

    def _may_be_law(self, name: str, terms: list[str]) -> bool:
        """A law uses all its inputs, and its result has at least as many decimals as they have."""
        if name in self._named_as_derived or len(terms) < len(self._numbers):
            return False
        return rounding_step(self._numbers[name]) >= rounding_step(self._y)
