"""From typed cells to raw inputs and the Check, as `Model.read` and `Input.fault` do in Python."""

import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import numpy as np

from xlmodels.expression.worksheet import NOT_AVAILABLE, Error, number, quoted
from xlmodels.model.arrays import Floats
from xlmodels.model.inputs import Input
from xlmodels.names import label, level_key, listed
from xlmodels.native.program import Program, Term, reference
from xlmodels.native.tables import Cells, Tables


def levels_of(column: Input, tables: Tables) -> Cells:
    """A category's levels as they are typed, as they are matched, and by a code that no two others add up to."""
    typed, count = [as_typed(level) for level in column.levels], len(column.levels)
    columns = [typed, map(level_key, column.levels), range(count, 2 * count)]
    return tables.add("Levels", [column.name, "Matched as", "Code"], columns)


def as_typed(level: str) -> float | bool | str:
    """What a cell holds once `level` is typed into it. Numbers and TRUE are spelt as the user's locale spells them."""
    with suppress(ValueError):
        if label(float(level)) == level and math.isfinite(float(level)):
            return float(level)
    return {"true": True, "false": False}.get(level.lower(), level)


def read(
    program: Program, columns: Sequence[Input], rows: Sequence[Sequence[Any]]
) -> tuple[list[str], Floats, Term]:
    """References to the raw inputs ("" for a blank), the raw matrix, and the Check. Refused rows close the gate."""
    cells = [reference(place) for place in range(len(columns))]
    raw = np.array(
        [[column.read(cell) for column, cell in zip(columns, row, strict=True)] for row in rows],
        float,
    )
    errors = [next((cell for cell in row if isinstance(cell, Error)), None) for row in rows]
    filled = [
        error or ("" if np.isnan(values).all() else 1)
        for error, values in zip(errors, raw, strict=True)
    ]
    started = program.step("Filled in", Term(f'IF({_tidied("&".join(cells))}="","",1)', filled))
    check = _check(
        program, columns, rows, started
    )  # before the gate: a row that holds an error has a Check too

    program.gate, found = started, []
    for column, cell, values in zip(columns, cells, raw.T, strict=True):
        shown = np.array([_shown(column, value) for value in values.tolist()], object)
        found.append(program.step(column.name, Term(_reading(column, cell, program.tables), shown)))
    refused = [
        any(isinstance(value, Error) for value in row)
        for row in zip(*(t.values for t in found), strict=True)
    ]
    accepted = [
        (NOT_AVAILABLE if bad else 1) if gate == 1 else gate
        for gate, bad in zip(filled, refused, strict=True)
    ]
    text = f"IF(ISERROR({'&'.join(term.text for term in found)}),NA(),1)"
    program.gate = program.step("Accepted", Term(text, np.array(accepted, object)))
    raw[np.isinf(raw) | np.array([gate != 1 for gate in accepted])[:, None]] = np.nan
    return [term.text for term in found], raw, check


def _check(
    program: Program, columns: Sequence[Input], rows: Sequence[Sequence[Any]], started: Term
) -> Term:
    faults = []
    for place, column in enumerate(columns):
        shown = np.array([_fault_shown(column, row[place]) for row in rows], object)
        faults.append(Term(_fault(column, reference(place), program.tables), shown))
    fault = program.joined("Check", faults, "&")
    reasons = [
        reason[2:] if filled else ""
        for reason, filled in zip(fault.values, started.values, strict=True)
    ]
    return program.step(
        "Check", Term(f'IF(IFERROR({started.text},1)=1,MID({fault.text},3,9999),"")', reasons)
    )


def _tidied(text: str) -> str:
    """TRIM knows only the plain space, and pasted text often holds a line break or a no-break space."""
    return f'TRIM(SUBSTITUTE(SUBSTITUTE({text},CHAR(10)," "),"\u00a0"," "))'


def _is_number(cell: str) -> str:
    return f"ISNUMBER({cell})>ISLOGICAL({cell})"  # LibreOffice counts TRUE as a number


def _within(cell: str, low: float, high: float) -> str:
    """Excel cuts a constant to 15 digits, which could put the greatest tested value outside. So round outwards."""
    low, high = (
        float(Context(15, side).create_decimal(repr(float(end))))
        for end, side in ((low, ROUND_FLOOR), (high, ROUND_CEILING))
    )
    return f"AND({cell}>={number(low)},{cell}<={number(high)})"


def _level(column: Input, cell: str, tables: Tables) -> str:
    """The level's number from 1, or #N/A unless exactly one matches. MATCH would read * and ? as wildcards."""
    levels = levels_of(column, tables)
    matches = f"({cell}={levels[0]})+(LOWER({_tidied(cell)})={levels[1]})>0"
    return f"MATCH(SUMPRODUCT(({matches})*{levels[2]}),{levels[2]},0)"


def _reading(column: Input, cell: str, tables: Tables) -> str:
    blank = '""' if column.blank else "NA()"
    if column.levels:
        return f'IF({_tidied(cell)}="",{blank},{_level(column, cell, tables)}-1)'
    other = f'IF({_tidied(cell)}="","",NA())' if column.blank else "NA()"
    return (
        f"IF({_is_number(cell)},IF({_within(cell, column.least, column.most)},{cell},NA()),{other})"
    )


def _shown(column: Input, value: float) -> float | str:
    if math.isnan(value) and column.blank:
        return ""
    return value if column.least <= value <= column.most else NOT_AVAILABLE


def _fault(column: Input, cell: str, tables: Tables) -> str:
    def says(words: str) -> str:
        return quoted(f"; {column.name} {words}")

    blank = '""' if column.blank else says("is blank")
    named = says("is '") + f"&{cell}&"
    if column.levels:
        unknown = named + quoted(f"', not one of {listed(column.levels, 'or')}")
        fault = f'IF({_tidied(cell)}="",{blank},IF(ISERROR({_level(column, cell, tables)}),{unknown},""))'
    else:
        tested = quoted(f" outside the tested range {column.tested}")
        outside = f'{says("is ")}&{cell}&IF({_within(cell, column.least, column.most)},",",", far")&{tested}'
        unreadable = f"""{named}"', which is "&IF(ISTEXT({cell}),"text, ","")&"not a number\""""
        other = f'IF({_tidied(cell)}="",{blank},{unreadable})'
        fault = f'IF({_is_number(cell)},IF({_within(cell, column.low, column.high)},"",{outside}),{other})'
    return f"IF(ISERROR({cell}),{says('holds an error')},{fault})"


def _fault_shown(column: Input, cell: Any) -> str:
    fault = f"{column.name} holds an error" if isinstance(cell, Error) else column.fault(cell)
    return fault and f"; {fault}"
