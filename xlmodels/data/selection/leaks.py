"""Inputs that would give the answer away: the target restated, a value computed from it, or another result."""

import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from xlmodels.arrays import Floats
from xlmodels.cells.column import Column
from xlmodels.cells.units import same_unit, split_unit
from xlmodels.data.selection.roles import words_of
from xlmodels.names import listed

MOST_ROWS = 2000  # are enough to see a relation
RESTATES = "restates the target"
_NAMED = "named like another measured result"

_FAILURE = re.compile(
    r"\b(failure (mode|type|pattern|mechanism|load)|(mode|type) of failure|at failure|limit state)\b"
)
_MEASURED = re.compile(
    r"\b(slump|flow|deflection|drift|ductility|failure|crack(ing)? (load|width|moment)|(peak|ultimate|max\w*) "
    r"(load|moment|displacement|force)|predicted|prediction|residual)\b"
)
_DERIVED = re.compile(
    r"(?i)(test|exp)\w*.*/|/.*(pred|calc|code)|normali[sz]ed|residual|error|\btau|τ"
)
_CONDITIONS = ("°C", "°F", "K", "h", "d")  # a heat or an age may well fix the result
_TAGS = ("test", "exp", "experimental", "measured", "obs", "observed", "actual")


@dataclass(frozen=True)
class Leak:
    """Why a column may give the answer away. Only a `certain` one is left out unasked."""

    why: str
    certain: bool = True


_NONE = Leak("", certain=False)
_SHADOW = Leak(
    "follows the target closely, like another result or a prediction of it", certain=False
)


def find_leaks(target: Column, inputs: list[Column], order: list[str]) -> dict[str, Leak]:
    """The suspects among `inputs`. If the columns' places are to count, `order` names them all from left to right."""
    rows = slice(None, None, 1 + len(target.numbers) // MOST_ROWS)
    y = target.numbers[rows]
    numbers = {column.name: column.numbers[rows] for column in inputs if column.is_number}
    place = order.index(target.name) if order else 0
    later = set(order[place + 1 :])
    after = (
        later if place >= len(order) / 2 else set()
    )  # results stand last, unless the target stands first
    judged = {
        each.name: _judge(each, numbers.get(each.name), target, y, later, after) for each in inputs
    }
    imposed = {
        column.name
        for column in inputs
        if any(same_unit(column.unit, unit) for unit in _CONDITIONS)
    }
    leaks = _shadows(y, numbers, imposed) | {name: leak for name, leak in judged.items() if leak}
    results = [
        column
        for column in inputs
        if leaks.get(column.name, _NONE).why.startswith("another result")
    ]
    leaks |= _ratios(inputs, target, results)
    leaks |= _computed(
        y, {name: x for name, x in numbers.items() if not leaks.get(name, _NONE).certain}, after
    )
    for name in _among_results(inputs, target, results, order):
        if not leaks.get(name, _NONE).certain:
            leaks[name] = Leak("stands among the measured results")
    return {column.name: leaks[column.name] for column in inputs if column.name in leaks}


def related(first: Floats, second: Floats) -> float:
    """The size of the rank correlation over the rows that have both, or 0 if there are too few."""
    both = ~np.isnan(first + second)
    if both.sum() < 8 or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return abs(
        float(
            np.corrcoef(pd.DataFrame({0: first[both], 1: second[both]}).rank().to_numpy().T)[0, 1]
        )
    )


def is_named_after(column: Column, target: Column) -> bool:
    """Whether the header holds the target's name, as "log V", "V/bd" and "V (kip)" do for "V (kN)"."""
    stem, name = _stem(target), split_unit(column.name)[0]
    flags = re.IGNORECASE if len(stem) > 2 else re.NOFLAG
    return bool(
        re.search(rf"(?<![^\W_])(log|ln)?{re.escape(stem)}(test|exp)?(?![^\W_]|')", name, flags)
    )


def _judge(
    column: Column, x: Floats | None, target: Column, y: Floats, later: set[str], results: set[str]
) -> Leak | None:
    words, after = " ".join(words_of(column.name)), column.name in results
    if _FAILURE.search(words):
        return Leak("another result, known only after the test")
    if x is None:
        return Leak(_NAMED, certain=column.name in later) if _MEASURED.search(words) else None
    strength, named, given = related(x, y), is_named_after(column, target), ~np.isnan(x)
    twin = split_unit(column.name)[0] == split_unit(target.name)[0]
    in_step = (
        strength > (0.8 if twin else 0.98) if named else strength > 0.9995 and given.sum() >= 30
    )
    if in_step or _is_rounded_multiple(x[given], y[given]):
        return Leak(RESTATES)
    if len(np.unique(x[given])) > 8 and np.isclose(x, y)[given].mean() > 0.5:
        return Leak("another result, equal to the target in most rows")
    alike = bool(column.unit) and same_unit(column.unit, target.unit)
    if alike and strength > 0.8 and (family := _family(column)) == _family(target):
        evident = (
            after or len(family) > 1 or (family.isupper() and strength > 0.9)
        )  # fc is known before ft
        return Leak("another result of the same kind", evident)
    if (alike and strength > 0.95) or (named and strength > 0.8):
        return _SHADOW
    if _MEASURED.search(words) or (alike and strength > 0.3 and _family(target) in words.split()):
        return Leak(_NAMED, certain=after and strength > 0.25)
    return (
        Leak("stands after the target, where results are kept", certain=False)
        if after and strength > 0.3
        else None
    )


def _shadows(y: Floats, numbers: dict[str, Floats], imposed: set[str]) -> dict[str, Leak]:
    """Among many inputs, one that is as varied as the target and nearly fixes it alone is too good to be true."""
    varied = [
        name for name, x in numbers.items() if len(np.unique(x)) > max(20, 0.7 * len(np.unique(y)))
    ]
    return {
        name: _SHADOW
        for name in set(varied) - imposed
        if len(numbers) >= 5 and related(numbers[name], y) > 0.95
    }


def _ratios(inputs: list[Column], target: Column, results: list[Column]) -> dict[str, Leak]:
    """The columns whose header divides the target, or another of the `results`, by something, or the reverse."""
    stem = _stem(target)
    spellings = {
        stem,
        split_unit(target.name)[0],
        *(stem + joint + tag for joint in ("", "_", ",") for tag in _TAGS),
    }
    sources = dict.fromkeys((split_unit(each.name)[0] for each in results), "another result")
    sources |= dict.fromkeys(spellings, "the target")
    leaks = {}
    for column in inputs:
        sides = [side.strip() for side in split_unit(column.name)[0].split("/")]
        found = [sources[side] for side in sides if side in sources]
        if (
            column.is_number and found and len(sides) > 1 and sides != ["M", "V"]
        ):  # M/V is the shear span
            leaks[column.name] = Leak(f"a ratio computed from {found[0]}")
    return leaks


def _among_results(
    inputs: list[Column], target: Column, results: list[Column], order: list[str]
) -> list[str]:
    """Results are kept side by side. Where several are evident, so are those between, and neighbours of their kind."""
    if len(results) < 3 or not order:
        return []
    places = [order.index(column.name) for column in (*results, target)]
    first, last = min(places), max(places)
    block = [column for column in inputs if first <= order.index(column.name) <= last]
    kinds = {(column.name[0], column.unit) for column in block if column.unit}
    neighbours = [column for column in inputs if order.index(column.name) in (first - 1, last + 1)]
    block += [column for column in neighbours if (column.name[0], column.unit) in kinds]
    return [column.name for column in block] if len(block) < 0.6 * len(inputs) else []


def _stem(target: Column) -> str:
    """The target's name without its unit and without "test" or "exp"."""
    name = split_unit(target.name)[0]
    return re.sub(rf"(?<=.)[_, ]*({'|'.join(_TAGS)})$", "", name) if len(name) < 12 else name


def _family(column: Column) -> str:
    """What results of one kind share: V in Vu and Vcr, su in su,VST, "compressive" in "Compressive strength 7 d"."""
    first = "".join(takewhile(str.isalpha, column.name))
    return first.lower() if len(first) > 5 else first[:1] if first[:1].isupper() else first


def _is_rounded_multiple(x: Floats, y: Floats) -> bool:
    """Whether `x` is a straight line in `y` or in its logarithm, but for its own rounding."""
    if len(np.unique(x)) < 8 or not np.ptp(y):
        return False
    allowed = np.clip(0.6 * _step(x), 1e-6 * np.ptp(x), 0.02 * np.ptp(x))
    forms = [form - form.mean() for form in ([y, np.log(y)] if (y > 0).all() else [y])]
    return any(
        np.abs(np.polyval(np.polyfit(form, x, 1), form) - x).max() < allowed for form in forms
    )


def _step(x: Floats) -> float:
    """The last decimal place that `x` is rounded to, or 0."""
    return next(
        (10.0**-digits for digits in range(6) if np.nanmax(np.abs(x - x.round(digits))) <= 1e-9),
        0.0,
    )


def _computed(y: Floats, numbers: dict[str, Floats], after: set[str]) -> dict[str, Leak]:
    """Columns that give the target when multiplied or added with a few others, as V/(b d) does with b and d.

    The true inputs of an exact law do so too, so it takes a telling name or place to be certain.
    """
    leaks: dict[str, Leak] = {}
    variety = {
        name: len(np.unique(x)) for name, x in numbers.items()
    }  # designs repeat their sizes; results do not
    derived = {
        name for name in numbers if _DERIVED.search(split_unit(name)[0]) and variety[name] > 8
    }
    for scale in (np.log, np.positive):
        with np.errstate(divide="ignore", invalid="ignore"):
            scaled, columns = (
                scale(y),
                {name: scale(x) for name, x in numbers.items() if name not in leaks},
            )
        while True:
            members = _identity(scaled, columns, 1e-4)
            if not members and not derived.intersection(
                members := _identity(scaled, columns, 2e-3)
            ):
                break
            name = max(
                reversed(members), key=lambda name: (name in derived, name in after, variety[name])
            )
            certain = name in after | derived and 2 * variety[name] > max(
                variety[each] for each in members
            )
            # A law uses all its inputs, and its result has more digits than they have.
            if (
                certain
                or name in derived
                or len(members) < len(numbers)
                or _step(numbers[name]) < _step(y)
            ):
                others = listed([each for each in members if each != name])
                leaks[name] = Leak(f"seems computed from the target with {others}", certain)
            del columns[name]
    return leaks


def _identity(y: Floats, columns: dict[str, Floats], unexplained: float) -> list[str]:
    """Two to five columns of which `y` is a linear function, but for an `unexplained` share of its variance."""
    names = [name for name, x in columns.items() if np.isfinite(x).mean() > 0.9][: len(y) // 3]
    cells = np.column_stack([y, *(columns[name] for name in names)])
    cells = cells[np.isfinite(cells).all(axis=1)]
    if len(cells) < 2 * len(names) + 8 or not np.ptp(cells[:, 0]):
        return []
    spread = cells.std(axis=0)
    cells = (cells - cells.mean(axis=0)) / np.where(spread > 0, spread, 1)
    products = cells.T @ cells / len(cells) + 1e-9 * np.eye(len(spread))
    kept, members = list(range(len(spread))), []
    while len(kept) > 2:  # drop the column that is missed least, until the fit fails
        inverse = np.linalg.inv(products[np.ix_(kept, kept)])
        if 1 / inverse[0, 0] > unexplained:
            break
        members = [names[at - 1] for at in kept[1:]]
        without = inverse[0, 0] - inverse[0, 1:] ** 2 / np.diag(inverse)[1:]
        del kept[1 + int(np.argmax(without))]
    return members if len(members) <= 5 else []
