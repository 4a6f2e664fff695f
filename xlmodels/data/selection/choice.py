"""Which columns of a table are a study's inputs, and why the others are not."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.cells.column import Column
from xlmodels.cells.text import Kind
from xlmodels.data.selection import words
from xlmodels.data.selection.flaws import Flaw, added_by_prediction, flaw_of, is_named_as_label
from xlmodels.data.selection.leaks.finding import find_leaks
from xlmodels.data.selection.leaks.leak import Leak, Sign
from xlmodels.data.selection.leaks.naming import is_named_after
from xlmodels.data.selection.leaks.relations import rank_correlation
from xlmodels.data.selection.rows import FEW_LOST_ROWS
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.names import listed

MOST_NAMED_LEVELS = 1000  # each becomes a column for the learners
MOST_LOST_SHARE = 0.1  # of the rows, for the sake of columns that nobody asked for
MOST_LISTED = 6  # leaks in one warning

# Rank correlations with the target.
FOLLOWS = 0.5
FIXES = 0.9
SORTED_BY = 0.99  # numbering a table that was sorted by its target gives this
STANDARD_ERRORS = 3  # chance seldom gives a correlation so many times 1/√rows

_SAYS_NOTHING_NEW = (Flaw.LABELS, Flaw.MANY_LABELS, Flaw.SPLIT, Flaw.FREE_TEXT, Flaw.DATES)


@dataclass
class Choice:
    """The inputs among the `candidates`. `leaks` has the suspects, whether used or not."""

    candidates: list[Column]
    left_out: dict[Column, Flaw | Leak] = field(default_factory=dict)
    leaks: dict[str, Leak] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def inputs(self) -> list[Column]:
        return [column for column in self.candidates if column not in self.left_out]

    def reasons(self) -> dict[str, str]:
        """Why each column is left out, in words."""
        return {
            column.name: why.told_of(column) if isinstance(why, Flaw) else why.text
            for column, why in self.left_out.items()
        }

    def uses(self) -> dict[str, str]:
        """What becomes of each column, for the audit."""
        uses = {name: f"left out: {why}" for name, why in self.reasons().items()}
        for column in self.inputs:
            if column.name in self.leaks:
                uses[column.name] = f"input; possible leak: {self.leaks[column.name].text}"
            else:
                uses[column.name] = "input" if column.is_number else "input (category)"
        return uses


def choose(
    table: Table, target: Column, candidates: list[Column], groups: pd.Series | None
) -> Choice:
    """The candidates that are safe to learn from. All but `table` hold only the study's rows."""
    choice = Choice(candidates)
    _leave_out_foreign(choice, table)
    _leave_out_unreadable(choice, table)
    for column in choice.inputs:
        flaw = flaw_of(column, groups)
        if flaw and not (flaw is Flaw.RUNNING_NUMBER and _is_stepped_through(column, target)):
            choice.left_out[column] = flaw
    _leave_out_leaks(choice, target, order=list(table.columns))
    _restore_cause(choice, target)
    choice.warnings += _leak_warnings(choice) + _mixed_warnings(choice.inputs)
    return choice


def accept(target: Column, inputs: list[Column]) -> Choice:
    """The inputs that the user named, with a warning for each that looks wrong."""
    choice = Choice(inputs, leaks=find_leaks(target, inputs, order=[]))
    for column in inputs:
        _require_usable(column, target)
        flaw = flaw_of(column)
        if flaw and (flaw in _SAYS_NOTHING_NEW or is_named_as_label(column)):
            choice.warnings.append(
                f"The input '{column.name}' may tell nothing about a new specimen "
                f"({flaw.told_of(column)})."
            )
    choice.warnings += _leak_warnings(choice) + _mixed_warnings(inputs)
    return choice


def _require_usable(column: Column, target: Column) -> None:
    if not (column.filled | column.unreadable).any():
        raise InputError(
            f"The input '{column.name}' is empty in every row that has a value of '{target.name}'."
        )
    levels = 0 if column.is_number else len(pd.unique(column.labels))
    if levels > MOST_NAMED_LEVELS:
        raise InputError(
            f"The input '{column.name}' has {levels:,} labels. The limit is {MOST_NAMED_LEVELS:,}."
        )


def _leave_out_foreign(choice: Choice, table: Table) -> None:
    """Columns that were put beside the data: by an earlier prediction, or with no header."""
    predicted = {column.name for column in added_by_prediction(list(table.columns.values()))}
    for column in choice.inputs:
        if column.name in predicted:
            choice.left_out[column] = Flaw.PREDICTED
    for column in choice.inputs:
        if table.header_row and not column.heading.named:
            choice.left_out[column] = Flaw.NO_HEADER


def _leave_out_unreadable(choice: Choice, table: Table) -> None:
    """Give up the worst columns, until unreadable cells no longer cost too many rows."""
    faulty = [column for column in choice.inputs if column.unreadable.any()]
    while faulty:
        is_lost = np.any([column.unreadable for column in faulty], axis=0)
        if is_lost.sum() <= max(FEW_LOST_ROWS, MOST_LOST_SHARE * is_lost.size):
            return
        worst = max(faulty, key=lambda column: column.unreadable.sum())
        faulty.remove(worst)
        choice.left_out[worst] = Flaw.UNREADABLE
        problem = table.problem(table.columns[worst.name])
        choice.warnings.append(f"'{worst.name}' is not used. {problem}")


def _leave_out_leaks(choice: Choice, target: Column, order: list[str]) -> None:
    choice.leaks = find_leaks(target, choice.inputs, order)
    for column in choice.inputs:
        leak = choice.leaks.get(column.name)
        if leak and leak.is_certain:
            choice.left_out[column] = leak


def _is_stepped_through(column: Column, target: Column) -> bool:
    """Whether 1, 2, 3 is an input after all, because the target follows it."""
    if words.RUNNING_NUMBER.fits(column.name):
        return False
    return FOLLOWS < rank_correlation(column.numbers, target.numbers) < SORTED_BY


def _restore_cause(choice: Choice, target: Column) -> None:
    """In y = 2x, x restates y and may count 1, 2, 3. It is the input if nothing else bears on y."""
    causes = [column for column in choice.candidates if _may_be_cause(column, choice, target)]
    if not causes or any(_bears_on(column, target.numbers) for column in choice.inputs):
        return
    cause = causes[0]
    del choice.left_out[cause]
    if choice.inputs == [cause]:
        choice.leaks.pop(cause.name, None)


def _may_be_cause(column: Column, choice: Choice, target: Column) -> bool:
    why = choice.left_out.get(column)
    restates = isinstance(why, Leak) and why.sign is Sign.RESTATES
    if not restates and why is not Flaw.RUNNING_NUMBER:
        return False
    if is_named_after(column, target) or words.RUNNING_NUMBER.fits(column.name):
        return False
    return not choice.inputs or rank_correlation(column.numbers, target.numbers) > FIXES


def _bears_on(column: Column, y: Floats) -> bool:
    """A category is judged by the mean of `y` for each of its labels."""
    x = column.numbers
    if not column.is_number:
        x = pd.Series(y).groupby(column.labels).transform("mean").to_numpy()
    beyond_chance = STANDARD_ERRORS / np.sqrt(len(y))
    return rank_correlation(x, y) > min(FOLLOWS, beyond_chance)


def _leak_warnings(choice: Choice) -> list[str]:
    inputs = {column.name for column in choice.inputs}
    left_out = {name: leak for name, leak in choice.leaks.items() if name not in inputs}
    used = {name: leak for name, leak in choice.leaks.items() if name in inputs}
    warnings = []
    if left_out:
        warnings.append(
            f"Left out as a likely leak: {_with_signs(left_out)}. "
            "Name the inputs to use one all the same."
        )
    if used:
        warnings.append(
            f"Possible leak: {_with_signs(used)}. An input that is not known before the test "
            "makes the scores too good, and should be excluded."
        )
    return warnings


def _with_signs(leaks: dict[str, Leak]) -> str:
    names_by_text: dict[str, list[str]] = {}
    for name, leak in leaks.items():
        names_by_text.setdefault(leak.text, []).append(name)
    parts = [f"{listed(names, most=MOST_LISTED)} ({text})" for text, names in names_by_text.items()]
    return "; ".join(parts[:MOST_LISTED])


def _mixed_warnings(inputs: list[Column]) -> list[str]:
    mixed = [column.name for column in inputs if _is_category_of_mostly_numbers(column)]
    if not mixed:
        return []
    return [f"Taken as categories, because numbers and words are mixed: {listed(mixed)}."]


def _is_category_of_mostly_numbers(column: Column) -> bool:
    if column.is_number:
        return False
    rows = len(column.kinds)
    return bool(rows / 2 < np.count_nonzero(column.kinds == Kind.NUMBER) < rows)
