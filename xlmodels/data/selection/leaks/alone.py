"""The signs of a leak that one column shows against the target, without any other."""

import numpy as np

from xlmodels.cells.column import FEW_VALUES, Column
from xlmodels.cells.units import same_unit
from xlmodels.data.selection.leaks import naming
from xlmodels.data.selection.leaks.excerpt import Excerpt
from xlmodels.data.selection.leaks.leak import Leak, Sign
from xlmodels.data.selection.leaks.relations import count_values, is_straight_line, rank_correlation
from xlmodels.data.selection.words import words_of

# Rank correlations with the target. The more a header or a unit gives away, the less it takes.
LOCKSTEP = 0.9995  # enough with nothing else to go by
NEARLY_LOCKSTEP = 0.98  # with the target's name in the header
VERY_CLOSE = 0.95  # with the target's unit, or among many inputs
CLOSE = 0.9  # makes a shared capital letter telling
STRONG = 0.8  # with the target's very name, or with its unit and its family
SOME = 0.3  # makes a place or a word telling
SLIGHT = 0.25  # with both the name and the place of a result

LEAST_ROWS_IN_LOCKSTEP = 30  # in fewer, a true cause may put every row in order too
MANY_INPUTS = 5  # among these, one alone seldom fixes the result
# A designed input takes a few values, and a measured one about as many as the target.
MOST_DESIGNED_VALUES = 20
VARIED_SHARE = 0.7

_CONDITION_UNITS = ("°C", "°F", "K", "h", "d")  # a heat or an age may well fix the result


def leak_alone(column: Column, excerpt: Excerpt) -> Leak | None:
    if naming.describes_failure(column):
        return Leak(Sign.FAILURE, is_certain=True)
    if column.is_number:
        return _Comparison(column, excerpt).leak()
    if naming.is_named_as_result(column):
        return Leak(Sign.NAMED_AS_RESULT, is_certain=column.name in excerpt.after_target)
    return None


class _Comparison:
    """A column of numbers beside the target."""

    def __init__(self, column: Column, excerpt: Excerpt) -> None:
        self.column = column
        self.excerpt = excerpt
        self.target = excerpt.target
        x = excerpt.numbers[column.name]
        is_given = ~np.isnan(x)
        self.x = x[is_given]
        self.y = excerpt.y[is_given]
        self.strength = rank_correlation(self.x, self.y)
        self.has_target_name = naming.is_named_after(column, self.target)
        self.has_target_unit = bool(column.unit) and same_unit(column.unit, self.target.unit)
        self.is_placed_as_result = column.name in excerpt.in_place_of_results

    def leak(self) -> Leak | None:
        """The first sign that it shows."""
        if self._keeps_step() or is_straight_line(self.x, self.y):
            return Leak(Sign.RESTATES, is_certain=True)
        if self._is_mostly_equal():
            return Leak(Sign.MOSTLY_EQUAL, is_certain=True)
        if self._is_of_same_kind():
            return Leak(Sign.SAME_KIND, is_certain=self._is_kind_telling())
        if self._follows_closely():
            return Leak(Sign.FOLLOWS_CLOSELY, is_certain=False)
        if naming.is_named_as_result(self.column) or self._mentions_family():
            is_certain = self.is_placed_as_result and self.strength > SLIGHT
            return Leak(Sign.NAMED_AS_RESULT, is_certain)
        if self.is_placed_as_result and self.strength > SOME:
            return Leak(Sign.AFTER_TARGET, is_certain=False)
        if self._is_too_good():
            return Leak(Sign.FOLLOWS_CLOSELY, is_certain=False)
        return None

    def _keeps_step(self) -> bool:
        if not self.has_target_name:
            return self.strength > LOCKSTEP and len(self.x) >= LEAST_ROWS_IN_LOCKSTEP
        if naming.without_unit(self.column) == naming.without_unit(self.target):
            return self.strength > STRONG
        return self.strength > NEARLY_LOCKSTEP

    def _is_mostly_equal(self) -> bool:
        if count_values(self.x) <= FEW_VALUES:
            return False
        return bool(np.isclose(self.x, self.y).sum() > len(self.x) / 2)

    def _is_of_same_kind(self) -> bool:
        is_of_family = naming.family(self.column) == naming.family(self.target)
        return is_of_family and self.has_target_unit and self.strength > STRONG

    def _is_kind_telling(self) -> bool:
        """One small letter is not: fc is known before ft is tested."""
        family = naming.family(self.column)
        if self.is_placed_as_result or len(family) > 1:
            return True
        return family.isupper() and self.strength > CLOSE

    def _follows_closely(self) -> bool:
        if self.has_target_name and self.strength > STRONG:
            return True
        return self.has_target_unit and self.strength > VERY_CLOSE

    def _mentions_family(self) -> bool:
        is_mentioned = naming.family(self.target) in words_of(self.column.name)
        return is_mentioned and self.has_target_unit and self.strength > SOME

    def _is_too_good(self) -> bool:
        """Whether, among many inputs, it is as varied as the target and nearly fixes it alone."""
        if len(self.excerpt.numbers) < MANY_INPUTS or self.strength <= VERY_CLOSE:
            return False
        if any(same_unit(self.column.unit, unit) for unit in _CONDITION_UNITS):
            return False
        values = count_values(self.excerpt.numbers[self.column.name])
        return values > max(MOST_DESIGNED_VALUES, VARIED_SHARE * count_values(self.excerpt.y))
