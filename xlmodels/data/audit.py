"""The data audit: what was read from where, and what deserves a second look."""

from typing import Any

import numpy as np
import pandas as pd

from xlmodels.arrays import Bools, Floats, Ints
from xlmodels.cells.column import Column
from xlmodels.data.readers.dialect import DELIMITERS
from xlmodels.data.selection import roles
from xlmodels.data.table import Table
from xlmodels.names import listed

MOST_LINES = 50
MOST_COLUMNS = 250
SPARSE = 0.5

Tables = dict[str, pd.DataFrame]


def inspect(table: Table) -> Tables:
    """The audit of a whole table, by title. A part with nothing to say is left out."""
    labels = ("labels", roles.RUNNING)
    measured = [
        column for column in table.columns.values() if not roles.unfit(column).startswith(labels)
    ]
    return _audit(table, {}, measured, np.ones(len(table.rows), bool), {})


def study(
    table: Table,
    uses: dict[str, str],
    columns: list[Column],
    kept: Bools,
    left_out: dict[str, Ints],
) -> tuple[Tables, list[str]]:
    """The audit of the `columns` and rows that a study uses, and the sentences from it that belong in the verdict."""
    tables, remarks = _audit(table, uses, columns, kept, left_out), []
    if (slips := tables.get("Possible unit slips")) is not None:
        cells = [
            f"{line.Cells.split(',')[0]} in '{line.Column}'" for line in slips.head(3).itertuples()
        ]
        remarks.append(
            f"Some values look like unit slips, and were used as they are: see {', '.join(cells)}."
        )
    return tables, remarks


def _audit(
    table: Table,
    uses: dict[str, str],
    columns: list[Column],
    kept: Bools,
    left_out: dict[str, Ints],
) -> Tables:
    tables = {
        "What was read": _origin(table, kept if uses else None),
        "Columns": [
            _described(column, uses) for column in list(table.columns.values())[:MOST_COLUMNS]
        ],
        "Rows left out": _left_out(table, left_out),
        "Unreadable cells": _unreadable(table),
        "Duplicate rows": _duplicates(table, columns, kept),
        "Sparse columns": _sparse(columns, kept),
        "Possible unit slips": _slips(table, columns, kept),
    }
    return {title: pd.DataFrame(lines) for title, lines in tables.items() if lines}


def _origin(table: Table, kept: Bools | None) -> list[dict[str, Any]]:
    facts = {
        "Source": table.source,
        "Rows of data": f"{len(table.rows):,}",
        "Columns": f"{len(table.columns):,}",
    }
    if kept is not None:
        facts["Rows used"] = f"{kept.sum():,}"
    if table.last_column:
        facts["Header"] = (
            f"row {table.header_row}" if table.header_row else "none: columns go by their letters"
        )
    if table.dialect:
        mark = "comma" if table.dialect.decimal == "," else "point"
        facts["Format"] = (
            f"separated by {DELIMITERS[table.dialect.delimiter]}, with a decimal {mark}"
        )
    if table.beside:
        where = (
            "column" + "s" * (len(table.beside) > 1) + " " + ", ".join(table.beside[:MOST_LINES])
        )
        facts["Not read"] = f"the cells beside the table, in {where}"
    if table.cautions:
        facts["Caution"] = " ".join(table.cautions)
    return [{"Item": item, "Value": value} for item, value in facts.items()]


def _described(column: Column, uses: dict[str, str]) -> dict[str, Any]:
    values = column.values[column.filled]
    if not len(values):
        kind, content = "empty", ""
    elif column.is_number:
        kind, content = "number", f"{values.min():.6g} to {values.max():.6g}"
        content += " (10% is read as 0.1)" * bool(column.notation.percentages)
    else:
        levels = [
            level if len(level) <= 16 else f"{level[:15]}…"
            for level in pd.Series(values).value_counts().index
        ]
        kind, content = (
            "date" if column.is_date else "text",
            listed(levels, most=3 if len(levels) == 3 else 2),
        )
    line: dict[str, Any] = {"Column": column.name} | (
        {"At": column.letter} if column.letter else {}
    )
    line |= {"Kind": kind, "Unit": column.unit, "Filled": len(values), "Values": content}
    return line | {"Use": uses.get(column.name, "not named as an input")} if uses else line


def _left_out(table: Table, left_out: dict[str, Ints]) -> list[dict[str, Any]]:
    reasons: dict[str, Any] = {}
    for row, why in table.skipped.items():
        reasons.setdefault(why, []).append(row)
    return [
        {"Why": why, "Count": len(rows), "Rows": _ranges(rows)}
        for why, rows in (left_out | reasons).items()
    ][:MOST_LINES]


def _unreadable(table: Table) -> list[dict[str, Any]]:
    lines = []
    for column in table.columns.values():
        if len(places := np.flatnonzero(column.unreadable)):
            lines.append(
                {
                    "Column": column.name,
                    "Count": len(places),
                    "Cells": table.quote(column, places, 20),
                }
            )
    return lines[:MOST_LINES]


def _duplicates(table: Table, columns: list[Column], kept: Bools) -> list[dict[str, Any]]:
    """Rows that agree in every one of `columns`. They may be repeat tests, so they stay."""
    if not columns:
        return []
    cells = pd.DataFrame({column.name: column.values[kept] for column in columns})
    keys = pd.util.hash_pandas_object(cells, index=False).set_axis(table.rows[kept])
    keys = keys[keys.duplicated(keep=False)]
    first = keys.unique()[:20]
    lines = [(_ranges(keys.index[keys == key], 10), (keys == key).sum()) for key in first]
    if rest := keys.nunique() - len(first):
        lines.append((f"{rest:,} more sets", (~keys.isin(first)).sum()))
    return [{"Identical rows (all kept)": rows, "Count": count} for rows, count in lines]


def _sparse(columns: list[Column], kept: Bools) -> list[dict[str, Any]]:
    counts = {column.name: int(column.filled[kept].sum()) for column in columns}
    total = int(kept.sum())
    sparse = {name: count for name, count in counts.items() if count < SPARSE * total}
    return [
        {"Column": name, "Filled": count, "Share": f"{count / total:.0%}"}
        for name, count in sparse.items()
    ][:MOST_LINES]


def _slips(table: Table, columns: list[Column], kept: Bools) -> list[dict[str, Any]]:
    lines = []
    for column in columns:
        values = np.where(kept, column.numbers, np.nan)
        if column.is_number and len(places := np.flatnonzero(_stand_apart(values))):
            usual = np.delete(values, places)[np.abs(np.delete(values, places)) > 0]
            others = f"{usual.min():.6g} to {usual.max():.6g}"
            lines.append(
                {"Column": column.name, "Cells": table.quote(column, places), "The others": others}
            )
    return lines[:MOST_LINES]


def _stand_apart(values: Floats) -> Bools:
    """The few sizes that a gap parts from the rest: a wider one, as a ratio, than from its near side to the median."""
    sizes = np.abs(values)
    ordered = np.sort(sizes[sizes > 0])
    if len(ordered) < 10:
        return np.zeros(len(sizes), bool)
    logs, few = np.log10(ordered / np.median(ordered)), len(ordered) // 5
    near = np.minimum(np.abs(logs[:-1]), np.abs(logs[1:]))
    gaps = np.flatnonzero(np.diff(logs) > 0.65 + 1.2 * near)
    # Where a column reaches zero, an amount is natural however small, unless the others are all much alike.
    faint = np.nanmin(values) <= 0 <= np.nanmax(values) and logs[-1] - logs[few] > 0.6
    low = 0 if faint else max((ordered[at + 1] for at in gaps if at < few), default=0)
    high = min((ordered[at] for at in gaps if at >= len(logs) - 1 - few), default=np.inf)
    return (sizes > 0) & ((sizes < low) | (sizes > high))


def _ranges(rows: Any, most: int = 60) -> str:
    """Row numbers in short: 3, 7 to 9, 15."""
    rows = np.sort(np.asarray(rows))
    starts = np.flatnonzero(np.diff(rows, prepend=rows[0] - 2) != 1)
    ends = [*starts[1 : most + 1], len(rows)][:most]
    runs = [
        f"{rows[start]}" + f" to {rows[end - 1]}" * int(end - start > 1)
        for start, end in zip(starts, ends, strict=False)
    ]
    return ", ".join(runs) + (f" and {len(rows) - ends[-1]:,} more" if ends[-1] < len(rows) else "")
