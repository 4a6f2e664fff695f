"""From a table to the rows and columns of one study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from xlmodels.data import audit, roles
from xlmodels.data.choice import Choice, accept, choose
from xlmodels.data.column import Column
from xlmodels.data.dataset import Dataset
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.model.arrays import Bools
from xlmodels.names import find, level_key, listed

LEAST_ROWS = 10
LEAST_STUDIES = 3
MOST_NAMED_LEVELS = 1000


def select(
    table: Table,
    target: str,
    inputs: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    group: str | None = None,
    skip: str | None = None,
    baseline: str | None = None,
) -> Dataset:
    """The data of one study. With no `inputs`, the safe ones are chosen, and an evident source column is the group."""
    names = _Names(table)
    y = names.take(target, "target")
    marks = names.take(skip or next(iter(find("Leave out", table.columns)), None), "marks the rows to leave out")
    source = names.take(None if level_key(group) == "none" else group, "group")
    base = names.take(baseline, "baseline")
    named = [table.column(name) for name in inputs]
    for name in exclude:
        names.uses.setdefault(table.column(name).name, "excluded")
    assert y is not None

    rows = _Rows(table)
    if marks:
        rows.drop(
            ~np.isin(pd.Series(marks.labels).fillna("0").map(level_key), ("0", "no", "n", "false", "-")),
            f"marked in '{marks.name}'",
        )
    _check_target(table, y, rows.kept)
    rows.drop(~y.filled & ~y.unreadable, f"no value of '{y.name}'")
    rows.drop_unreadable([y])
    rows.require_enough(y)

    evident = _evident_source(table, names, rows.kept) if not group else None
    if evident and not named:
        source = names.take(evident.name, "group")
    groups = roles.studies(source) if source else None

    coded = {table.column(name).name for name in categories}
    columns = {name: column.typed(False) if name in coded else column for name, column in table.columns.items()}
    choice = _choice(table, names, y, named, columns, rows.kept, groups)
    if evident and named and evident not in named:
        choice.warnings.append(
            f"'{evident.name}' seems to say which study each row is from. Name it as the group, or the scores will "
            "be too good for a new study."
        )
    used = [columns[column.name] for column in choice.inputs]
    if base:
        used.insert(_place_of(base, named), _checked_baseline(base))
    if not used:
        why = "; ".join(f"'{name}' ({why})" for name, why in list(choice.left_out.items())[:10])
        raise InputError(
            f"No column is left to predict '{y.name}' from. "
            + (f"Name the inputs. Left out: {why}." if why else "Add columns of inputs.")
        )
    rows.drop_unreadable(used)
    if base:
        rows.drop(~base.filled, f"no value of the baseline '{base.name}'")
    rows.drop(~np.any([column.filled for column in used], axis=0), "no value of any input")
    rows.require_enough(y)
    return _dataset(table, names, rows, choice, y, used, groups, base)


class _Names:
    """The columns that were given a part other than input, and that part."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.uses: dict[str, str] = {}

    def take(self, name: str | None, use: str) -> Column | None:
        if use != "target" and (name is None or name == ""):
            return None
        column = self.table.column(name)
        if column.name in self.uses:
            raise InputError(
                f"'{column.name}' is the {self.uses[column.name]}, so it cannot be used in another way too."
            )
        self.uses[column.name] = use
        return column


class _Rows:
    """Which rows are still `kept`, and why each of the others is not."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.kept = np.ones(len(table.rows), bool)
        self.left_out: dict[str, Any] = {}
        self.warnings: list[str] = []

    def drop(self, rows: Bools, why: str) -> None:
        if (rows := rows & self.kept).any():
            self.left_out[why] = self.table.rows[rows]
            self.kept = self.kept & ~rows

    def drop_unreadable(self, columns: list[Column]) -> None:
        among = self.kept
        faulty = [column for column in columns if (column.unreadable & among).any()]
        for column in faulty:
            self.drop(column.unreadable, f"'{column.name}' cannot be read")
        lost, problems = among.sum() - self.kept.sum(), " ".join(self.table.problem(each, among) for each in faulty[:5])
        if lost > max(3, among.sum() / 3) or (lost and self.kept.sum() < LEAST_ROWS):
            raise InputError(f"{lost:,} of {among.sum():,} rows cannot be used. {problems}")
        if lost:
            self.warnings.append(f"{audit.counted(lost, 'row')} left out. {problems}")

    def require_enough(self, target: Column) -> None:
        if self.kept.sum() < LEAST_ROWS:
            why = "".join(f" {audit.counted(len(rows), 'row')} left out: {why}." for why, rows in self.left_out.items())
            raise InputError(
                f"Too few rows: training needs at least {LEAST_ROWS}, and {self.table.source} has {self.kept.sum()} "
                f"with a value of '{target.name}'.{why}"
            )
        if not np.ptp(values := target.numbers[self.kept]):
            raise InputError(f"The target '{target.name}' is constant ({values[0]:g}), so there is nothing to learn.")


def _check_target(table: Table, target: Column, among: Bools) -> None:
    words = np.flatnonzero(target.typed(True).unreadable & among)
    if not target.is_number and len(words):
        raise InputError(
            f"The target '{target.name}' must be numbers, but it holds text, as in {table.quote(target, words[:1])}. "
            "Choose a column of measured values."
        )


def _evident_source(table: Table, names: _Names, kept: Bools) -> Column | None:
    sources = [column for column in table.columns.values() if column.name not in names.uses and roles.is_source(column)]
    useful = [
        column for column in sources if LEAST_STUDIES <= roles.studies(column)[kept].nunique() <= 0.8 * kept.sum()
    ]
    return min(useful, key=lambda column: column.is_number, default=None)


def _choice(
    table: Table,
    names: _Names,
    y: Column,
    named: list[Column],
    columns: dict[str, Column],
    kept: Bools,
    groups: pd.Series | None,
) -> Choice:
    for column in named:
        if names.uses.get(column.name) in ("target", "group"):
            raise InputError(f"'{column.name}' is the {names.uses[column.name]}, so it cannot be an input too.")
    wanted = dict.fromkeys(column.name for column in named) or columns
    candidates = [columns[name].take(kept) for name in wanted if name not in names.uses]
    if not named:
        return choose(table, y.take(kept), candidates, None if groups is None else groups[kept])
    for column in candidates:
        if not (column.filled | column.unreadable).any():
            raise InputError(f"The input '{column.name}' is empty in every row that has a value of '{y.name}'.")
        if not column.is_number and (levels := len(pd.unique(column.labels))) > MOST_NAMED_LEVELS:
            raise InputError(
                f"The input '{column.name}' has {levels:,} different labels. At most {MOST_NAMED_LEVELS:,} can be learnt."
            )
    return accept(table, y.take(kept), candidates)


def _place_of(base: Column, named: list[Column]) -> int:
    return named.index(base) if base in named else len(base.numbers) + 10**6


def _checked_baseline(base: Column) -> Column:
    if not base.is_number:
        raise InputError(f"The baseline '{base.name}' must be numbers: a prediction of the target for each row.")
    return base


def _dataset(
    table: Table,
    names: _Names,
    rows: _Rows,
    choice: Choice,
    y: Column,
    used: list[Column],
    groups: pd.Series | None,
    base: Column | None,
) -> Dataset:
    kept = rows.kept
    uses = {name: f"left out: {why}" for name, why in choice.left_out.items()}
    uses |= {column.name: "input" if column.is_number else "input (category)" for column in used}
    uses |= {
        name: f"input; possible leak: {leak.why}" for name, leak in choice.leaks.items() if name not in choice.left_out
    }
    tables, remarks = audit.study(table, uses | names.uses, [*used, y], kept, rows.left_out)
    if len(used) >= kept.sum():
        remarks.append(
            f"There are {len(used)} inputs for only {kept.sum()} rows. Expect a weak model, and name fewer inputs."
        )
    return Dataset(
        x=pd.DataFrame({column.name: column.values[kept] for column in used}),
        y=y.numbers[kept],
        target=y.name,
        rows=table.rows[kept],
        groups=None if groups is None else groups[kept].reset_index(drop=True),
        baseline=base.name if base else None,
        units={column.name: column.unit for column in (*used, y) if column.unit and column.is_number},
        source=table.source,
        warnings=[*table.cautions, *rows.warnings, *choice.warnings, *remarks],
        audit=tables,
    )
