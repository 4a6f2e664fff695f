"""Which columns of a table are a study's inputs, and why the others are not."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.cells.column import Column
from xlmodels.cells.text import Kind
from xlmodels.data.selection import roles
from xlmodels.data.selection.leaks import RESTATES, Leak, find_leaks, is_named_after, related
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.names import listed

MOST_NAMED_LEVELS = 1000


@dataclass
class Choice:
    """The `inputs`, the reason for each column that is `left_out`, and the suspected `leaks` among both."""

    inputs: list[Column]
    left_out: dict[str, str] = field(default_factory=dict)
    leaks: dict[str, Leak] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def drop(self, reasons: dict[str, str]) -> None:
        self.left_out |= reasons
        self.inputs = [column for column in self.inputs if column.name not in reasons]

    def uses(self) -> dict[str, str]:
        """What becomes of each column, for the audit."""
        uses = {name: f"input; possible leak: {leak.why}" for name, leak in self.leaks.items()}
        plain = {
            column.name: "input" if column.is_number else "input (category)"
            for column in self.inputs
        }
        return plain | uses | {name: f"left out: {why}" for name, why in self.left_out.items()}


def choose(
    table: Table, target: Column, candidates: list[Column], groups: pd.Series | None
) -> Choice:
    """The candidates that are safe to learn from. All columns hold only the rows of the study."""
    choice = Choice(candidates)
    added = roles.added_columns(list(table.columns.values()))
    choice.drop({column.name: "added by a prediction" for column in added})
    if table.header_row:
        choice.drop(
            {column.name: "has no header" for column in choice.inputs if not column.heading.named}
        )
    while worst := _most_unreadable(choice.inputs):
        choice.drop({worst.name: f"{worst.unreadable.sum():,} cells cannot be read"})
        choice.warnings.append(
            f"'{worst.name}' is not used. {table.problem(table.columns[worst.name])}"
        )
    unfit = {column: why for column in choice.inputs if (why := roles.unfit(column, groups))}
    choice.drop(
        {
            each.name: why
            for each, why in unfit.items()
            if why != roles.RUNNING or not _is_swept(each, target)
        }
    )
    choice.leaks = find_leaks(target, choice.inputs, list(table.columns))
    choice.drop({name: leak.why for name, leak in choice.leaks.items() if leak.certain})
    _restore_cause(choice, target, candidates)
    return _warned(choice)


def accept(target: Column, inputs: list[Column]) -> Choice:
    """The inputs that the user named, with a warning for each that looks wrong."""
    leaks = find_leaks(target, inputs, [])
    choice = Choice(inputs, leaks=leaks)
    for column in inputs:
        if not (column.filled | column.unreadable).any():
            raise InputError(
                f"The input '{column.name}' is empty in every row that has a value of '{target.name}'."
            )
        if not column.is_number and (levels := len(pd.unique(column.labels))) > MOST_NAMED_LEVELS:
            raise InputError(
                f"The input '{column.name}' has {levels:,} labels. The limit is {MOST_NAMED_LEVELS:,}."
            )
        why = roles.unfit(column)
        if why.startswith(("labels", "marks", "free", "dates")) or roles.is_numbering(column):
            choice.warnings.append(
                f"The input '{column.name}' may tell nothing about a new specimen ({why})."
            )
    return _warned(choice)


def _most_unreadable(columns: list[Column]) -> Column | None:
    """The column to give up, if unreadable cells would otherwise cost more than a tenth of the rows."""
    columns = [column for column in columns if column.unreadable.any()]
    lost = np.any([column.unreadable for column in columns], axis=0)
    return (
        max(columns, key=lambda column: column.unreadable.sum())
        if lost.sum() > max(3, lost.size / 10)
        else None
    )


def _is_swept(column: Column, target: Column) -> bool:
    """Whether 1, 2, 3 is an input that was stepped through: the target follows it, but was not just sorted by it."""
    return not roles.names_tests(column) and 0.5 < related(column.numbers, target.numbers) < 0.99


def _restore_cause(choice: Choice, target: Column, candidates: list[Column]) -> None:
    """In y = 2x, x restates y and may count 1, 2, 3. It is the input all the same if nothing else bears on y."""
    causes = [
        column
        for column in candidates
        if choice.left_out.get(column.name) in (RESTATES, roles.RUNNING)
        and not (is_named_after(column, target) or roles.names_tests(column))
        and (not choice.inputs or related(column.numbers, target.numbers) > 0.9)
    ]
    if causes and not any(_bears_on(column, target.numbers) for column in choice.inputs):
        del choice.left_out[causes[0].name]
        choice.inputs = [
            column for column in candidates if column is causes[0] or column in choice.inputs
        ]
        if len(choice.inputs) == 1:
            choice.leaks.pop(causes[0].name, None)


def _bears_on(column: Column, y: Floats) -> bool:
    x = (
        column.numbers
        if column.is_number
        else pd.Series(y).groupby(column.labels).transform("mean").to_numpy()
    )
    return related(x, y) > min(0.5, 3 / np.sqrt(len(y)))


def _warned(choice: Choice) -> Choice:
    used = [column.name for column in choice.inputs]
    if gone := {name: leak for name, leak in choice.leaks.items() if name not in used}:
        choice.warnings.append(
            f"Left out as a likely leak: {_reasons(gone)}. Name the inputs to use one all the same."
        )
    if kept := {name: leak for name, leak in choice.leaks.items() if name in used}:
        choice.warnings.append(
            f"Possible leak: {_reasons(kept)}. An input that is not known before the test makes the scores too good, "
            "and should be excluded."
        )
    mixed = [
        each.name
        for each in choice.inputs
        if not each.is_number and 0.5 < (each.kinds == Kind.NUMBER).mean() < 1
    ]
    if mixed:
        choice.warnings.append(
            f"Taken as categories, because numbers and words are mixed: {listed(mixed)}."
        )
    return choice


def _reasons(leaks: dict[str, Leak]) -> str:
    names: dict[str, list[str]] = {}
    for name, leak in leaks.items():
        names.setdefault(leak.why, []).append(name)
    return "; ".join(f"{listed(each, most=6)} ({why})" for why, each in list(names.items())[:6])
