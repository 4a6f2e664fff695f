"""From a table to the rows and columns of one study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xlmodels.arrays import Bools, Ints
from xlmodels.cells.column import Column
from xlmodels.cells.headings import match_heading
from xlmodels.data import audit
from xlmodels.data.dataset import Dataset
from xlmodels.data.selection import roles
from xlmodels.data.selection.choice import Choice, accept, choose
from xlmodels.data.table import Table
from xlmodels.errors import InputError
from xlmodels.names import find, level_key

LEAST_ROWS = 10
LEAST_STUDIES = 3
_UNMARKED = ("0", "no", "n", "false", "-")


def select(
    table: Table,
    target: str,
    inputs: Sequence[str] = (),
    exclude: Sequence[str] = (),
    categories: Sequence[str] = (),
    group: str | None = None,
    skip: str | None = None,
    baseline: str | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
) -> Dataset:
    """The data of one study. With no `inputs`, the safe ones are chosen, and an evident source column is the group."""
    coded = {column.name: column.as_labels() for column in map(table.column, categories)}
    study = _Study(replace(table, columns=table.columns | coded), target)
    if skip := skip or next(iter(find("Leave out", table.columns)), None):
        study.skip_marked(skip)
    study.require_target()
    base = study.assign(baseline, "baseline") if baseline else None
    if group and level_key(group) != "none":
        study.group_by(group)
    named = list(dict.fromkeys(map(study.column, inputs)))
    if not group:
        study.seek_group(named)
    for column in map(study.column, exclude):
        study.uses.setdefault(column.name, "excluded")
    choice = study.choose_inputs(named)
    chosen = {column.name for column in choice.inputs}
    used = [
        column
        for column in named or study.table.columns.values()
        if column.name in chosen or column is base
    ]
    used = used if base is None or base in used else [*used, base]
    dataset = study.dataset(choice, used, base)
    return replace(dataset, directions=study.directions(used, increasing, decreasing))


def _are_studies(labels: pd.Series) -> bool:
    """Not labels of single tests, nor a bibliography beside the first rows, whose last entry would get all the rest."""
    sizes = labels.value_counts()
    return LEAST_STUDIES <= len(sizes) <= 0.8 * len(labels) and (
        sizes.median() > 1 or sizes.max() < len(labels) / 2
    )


class _Study:
    """A selection in the making: the part that each column plays, the rows still `kept`, and why the others are not."""

    def __init__(self, table: Table, target: str) -> None:
        self.table = table
        self.uses: dict[str, str] = {}
        self.kept = np.ones(len(table.rows), bool)
        self.left_out: dict[str, Ints] = {}
        self.warnings = list(table.cautions)
        self.groups: pd.Series | None = None
        self.target = self.assign(target, "target")

    def column(self, name: str) -> Column:
        column = self.table.column(name)
        if column.heading.named and not self.table.has_heading(name):
            self.warnings.append(
                f"No header is '{name}', so it was taken as the letter of the column '{column.name}'."
            )
        return column

    def assign(self, name: str, use: str) -> Column:
        column = self.column(name)
        if column.name in self.uses:
            raise InputError(
                f"'{column.name}' cannot be both the {self.uses[column.name]} and the {use}."
            )
        self.uses[column.name] = use
        return column

    def skip_marked(self, name: str) -> None:
        marks = self.assign(name, "mark of rows to leave out")
        unmarked = pd.Series(marks.labels).fillna("0").map(level_key).isin(_UNMARKED).to_numpy()
        self._drop(~unmarked | (marks.unreadable & ~marks.filled), f"marked in '{marks.name}'")

    def require_target(self) -> None:
        target = self.target
        if not target.is_number:
            words = np.flatnonzero(target.as_numbers().unreadable)[:1]
            found = (
                f"it holds text, as in {self.table.quote(target, words)}"
                if len(words)
                else "it is a category"
            )
            raise InputError(
                f"The target '{target.name}' must be numbers, but {found}. Choose a measured column."
            )
        self._drop(~target.filled & ~target.unreadable, f"no value of '{target.name}'")
        self._drop_unreadable([target])
        self._require_enough()

    def group_by(self, name: str) -> None:
        source = self.assign(name, "group")
        self.groups = roles.studies(source) if source.filled.any() else None
        self._drop_unreadable([source.as_labels()])

    def seek_group(self, named: list[Column]) -> None:
        """Take an evident source column as the group, or if the inputs were `named`, only point it out."""
        free = [
            column for column in self._free() if column not in named and roles.is_source(column)
        ]
        useful = [column for column in free if _are_studies(roles.studies(column)[self.kept])]
        source = min(useful, key=lambda column: column.is_number, default=None)
        if source and named:
            self.warnings.append(
                f"'{source.name}' seems to say which study each row is from. Name it as the group, or the scores "
                "will be too good for a new study."
            )
        elif source:
            self.group_by(source.name)
        elif not named and roles.are_citations(self.table.sections.values()):
            headings = pd.Series(self.table.sections).reindex(self.table.rows, method="ffill")
            self.groups = (
                headings.fillna(roles.NO_STUDY).reset_index(drop=True).rename("section headings")
            )

    def choose_inputs(self, named: list[Column]) -> Choice:
        for column in named:
            if self.uses.get(column.name) in ("target", "group"):
                raise InputError(
                    f"'{column.name}' cannot be both the {self.uses[column.name]} and an input."
                )
        candidates = [
            column.take(self.kept)
            for column in named or self._free()
            if column.name not in self.uses
        ]
        if named:
            return accept(self.target.take(self.kept), candidates)
        groups = None if self.groups is None else self.groups[self.kept]
        return choose(self.table, self.target.take(self.kept), candidates, groups)

    def dataset(self, choice: Choice, inputs: list[Column], base: Column | None) -> Dataset:
        if base:
            if not base.is_number:
                raise InputError(
                    f"The baseline '{base.name}' must be numbers: a prediction for each row."
                )
            self._drop(~base.filled & ~base.unreadable, f"no value of the baseline '{base.name}'")
        if not inputs:
            why = "".join(f" '{name}': {why}." for name, why in list(choice.left_out.items())[:10])
            raise InputError(
                f"No column is left to predict '{self.target.name}' from. Name the inputs.{why}"
            )
        self._drop_unreadable(inputs)
        self._drop(~np.any([column.filled for column in inputs], axis=0), "no value of any input")
        self._require_enough()
        kept, used = self.kept, [*inputs, self.target]
        tables, remarks = audit.study(
            self.table, choice.uses() | self.uses, used, kept, self.left_out
        )
        if len(inputs) >= kept.sum():
            remarks.append(
                f"There are {len(inputs)} inputs for only {kept.sum()} rows. Expect a weak model."
            )
        return Dataset(
            x=pd.DataFrame({column.name: column.values[kept] for column in inputs}),
            y=self.target.numbers[kept],
            target=self.target.name,
            rows=self.table.rows[kept],
            groups=None if self.groups is None else self.groups[kept].reset_index(drop=True),
            baseline=base.name if base else None,
            units={column.name: column.unit for column in used if column.unit and column.is_number},
            fractions=frozenset(column.name for column in inputs if column.notation.percentages),
            source=self.table.source,
            warnings=[*self.warnings, *choice.warnings, *remarks],
            audit=tables,
        )

    def directions(
        self, inputs: list[Column], increasing: Sequence[str], decreasing: Sequence[str]
    ) -> dict[str, int]:
        """By an input's name, 1 where the result must rise with it and -1 where it must fall."""
        headings = [column.heading for column in inputs]
        directions: dict[str, int] = {}
        for names, sign in ((increasing, 1), (decreasing, -1)):
            for name in names:
                column = inputs[match_heading(name, headings, "input")]
                if not column.is_number:
                    raise InputError(f"'{column.name}' is a category, so it has no direction.")
                if directions.get(column.name) == -sign:
                    raise InputError(
                        f"'{column.name}' is listed as both increasing and decreasing."
                    )
                directions[column.name] = sign
        return directions

    def _free(self) -> list[Column]:
        return [column for name, column in self.table.columns.items() if name not in self.uses]

    def _drop(self, rows: Bools, why: str) -> None:
        if (rows := rows & self.kept).any():
            self.left_out[why] = self.table.rows[rows]
            self.kept = self.kept & ~rows

    def _drop_unreadable(self, columns: list[Column]) -> None:
        among = self.kept
        faulty = [column for column in columns if (column.unreadable & among).any()]
        for column in faulty:
            self._drop(column.unreadable, f"'{column.name}' cannot be read")
        lost, problems = (
            among.sum() - self.kept.sum(),
            " ".join(self.table.problem(each, among) for each in faulty[:5]),
        )
        if lost > max(3, among.sum() / 3) or (lost and self.kept.sum() < LEAST_ROWS):
            raise InputError(f"{lost:,} of {among.sum():,} rows cannot be used. {problems}")
        if lost:
            self.warnings.append(
                f"{'1 row is' if lost == 1 else f'{lost:,} rows are'} left out. {problems}"
            )

    def _require_enough(self) -> None:
        values = self.target.numbers[self.kept]
        if len(values) < LEAST_ROWS:
            why = "".join(
                f" Left out: {len(rows):,} ({why})." for why, rows in self.left_out.items()
            )
            raise InputError(
                f"Too few rows: training needs at least {LEAST_ROWS}, and {self.table.source} has {len(values)}.{why}"
            )
        if not np.ptp(values):
            raise InputError(
                f"The target '{self.target.name}' is constant ({values[0]:g}): there is nothing to learn."
            )
