"""Inputs that would give the answer away: the target restated, a value computed from it, or another result."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xlmodels.data.column import Column
from xlmodels.data.roles import words_of
from xlmodels.data.units import same_unit, split_unit
from xlmodels.model.arrays import Floats
from xlmodels.names import listed

MOST_ROWS = 2000  # are enough to see a relation
RESTATES = "restates the target"

_FAILURE = re.compile(r"\b(failure (mode|type|pattern|mechanism|load)|(mode|type) of failure|at failure|limit state)\b")
_MEASURED = re.compile(
    r"\b(slump|flow|deflection|drift|ductility|failure|crack(ing)? (load|width|moment)|(peak|ultimate|max\w*) "
    r"(load|moment|displacement|force)|predicted|prediction|residual)\b"
)
_TAGS = ("test", "exp", "experimental", "measured", "obs", "observed", "actual")


@dataclass(frozen=True)
class Leak:
    """Why a column may give the answer away. Only a `certain` one is left out unasked."""

    why: str
    certain: bool = True


def find_leaks(target: Column, inputs: list[Column], order: list[str]) -> dict[str, Leak]:
    """The suspects among `inputs`. `order` names every column of the table, from left to right."""
    rows = slice(None, None, 1 + len(target.numbers) // MOST_ROWS)
    y = target.numbers[rows]
    numbers = {column.name: column.numbers[rows] for column in inputs if column.is_number}
    after = set(order[order.index(target.name) + 1 :]) if order.index(target.name) >= len(order) / 3 else set()
    leaks = {}
    for column in inputs:
        if leak := _judge(column, numbers.get(column.name), target, y, column.name in after):
            leaks[column.name] = leak
    free = {name: values for name, values in numbers.items() if name not in leaks or not leaks[name].certain}
    leaks |= _computed(y, free, after)
    # Results are kept side by side. Where several are evident, so are the columns between them.
    results = [order.index(name) for name, leak in leaks.items() if leak.certain and "result" in leak.why]
    if len(results) >= 3:
        near = [place for place in (*results, order.index(target.name))]
        between = set(order[min(near) : max(near)]) & {column.name for column in inputs}
        if len(between) < 0.6 * len(inputs):
            leaks = dict.fromkeys(between, Leak("stands among the measured results")) | {
                name: leak for name, leak in leaks.items() if leak.certain or name not in between
            }
    return {column.name: leaks[column.name] for column in inputs if column.name in leaks}


def related(first: Floats, second: Floats) -> float:
    """The size of the rank correlation over the rows that have both, or 0 if there are too few."""
    both = ~np.isnan(first + second)
    if both.sum() < 8 or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return abs(float(np.corrcoef(pd.DataFrame({0: first[both], 1: second[both]}).rank().to_numpy().T)[0, 1]))


def is_named_after(column: Column, target: Column) -> bool:
    """Whether the header holds the target's name, as "log V", "V/bd" and "V (kip)" do for "V (kN)"."""
    stem, name = _stem(target), split_unit(column.name)[0]
    flags = re.IGNORECASE if len(stem) > 2 else re.NOFLAG
    return bool(re.search(rf"(?<![^\W_])(log|ln)?{re.escape(stem)}(test|exp)?(?![^\W_]|')", name, flags))


def _judge(column: Column, x: Floats | None, target: Column, y: Floats, after: bool) -> Leak | None:
    words = " ".join(words_of(column.name))
    if _FAILURE.search(words):
        return Leak("another result: it is known only after the test")
    if x is not None:
        strength, named = related(x, y), is_named_after(column, target)
        given = ~np.isnan(x)
        if strength > (0.98 if named else 0.9995) or _is_rounded_multiple(x[given], y[given]):
            return Leak(RESTATES)
        if given.sum() >= 8 and np.isclose(x, y)[given].mean() > 0.5 and len(np.unique(x[given])) > 5:
            return Leak("another result: it equals the target in most rows")
        sides = split_unit(column.name)[0].split("/")
        if (
            named
            and len(sides) > 1
            and any(side.strip("( )").removesuffix("_test") in _spellings(target) for side in sides)
        ):
            return Leak("a ratio computed from the target")
        alike = bool(column.unit) and same_unit(column.unit, target.unit)
        if alike and strength > 0.8 and _family(column) == _family(target):
            return Leak(
                "another result of the same kind",
                certain=after or len(_family(target)) > 1 or _family(target).isupper(),
            )
        if (alike and strength > 0.95) or (named and strength > 0.8):
            return Leak("follows the target closely, like another result or a prediction of it", certain=False)
    if _MEASURED.search(words):
        return Leak("named like another measured result", certain=False)
    return Leak("stands after the target, where results are kept", certain=False) if after else None


def _stem(target: Column) -> str:
    """The target's name without its unit and without "test" or "exp"."""
    name = split_unit(target.name)[0]
    return re.sub(rf"(?<=.)[_, ]*({'|'.join(_TAGS)})$", "", name) if len(name) < 12 else name


def _spellings(target: Column) -> set[str]:
    return {
        split_unit(target.name)[0],
        _stem(target),
        *(_stem(target) + joint + tag for joint in ("", "_", ",") for tag in _TAGS),
    }


def _family(column: Column) -> str:
    """What results of one kind share: V in Vu and Vcr, su in su,VST, "compressive" in "Compressive strength 7 d"."""
    first = re.match(r"[^\W\d_]*", column.name)[0]  # type: ignore[index]
    return first.lower() if len(first) > 5 else first[:1] if first[:1].isupper() else first


def _is_rounded_multiple(x: Floats, y: Floats) -> bool:
    """Whether `x` is a straight line in `y` or in its logarithm, but for its own rounding."""
    steps = np.diff(np.unique(x))
    if len(steps) < 12 or not np.ptp(y):
        return False
    step = next((10.0**-digits for digits in range(6) if np.allclose(x, x.round(digits), rtol=0, atol=1e-9)), 0.0)
    forms = [y, np.log(y)] if (y > 0).all() else [y]
    lines = (np.polyval(np.polyfit(form - form.mean(), x, 1), form - form.mean()) for form in forms)
    return any(np.abs(line - x).max() < 0.6 * step for line in lines)


def _computed(y: Floats, numbers: dict[str, Floats], after: set[str]) -> dict[str, Leak]:
    """Columns that give the target exactly when multiplied or added with a few others, as V/(b d) does with b and d."""
    leaks: dict[str, Leak] = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        for scale in (np.log, np.positive):
            while members := _identity(scale(y), {name: scale(x) for name, x in numbers.items() if name not in leaks}):
                # Designs repeat their sizes, while what is computed from a measurement is as varied as it is.
                variety = {name: len(np.unique(numbers[name])) for name in members}
                name = max(
                    reversed(members), key=lambda name: (name in after, "/" in split_unit(name)[0], variety[name])
                )
                others = [each for each in members if each != name]
                certain = name in after or variety[name] > 1.5 * max(variety[each] for each in others)
                leaks[name] = Leak(
                    f"seems computed from the target: with {listed(others)} it gives it exactly", certain
                )
                if not certain:
                    break
    return leaks


def _identity(y: Floats, columns: dict[str, Floats]) -> list[str]:
    """Two to five columns of which `y` is an exact linear function, if there are such."""
    names = [name for name, x in columns.items() if np.isfinite(x).mean() > 0.9][: len(y) // 3]
    cells = np.column_stack([y, *(columns[name] for name in names)])
    cells = cells[np.isfinite(cells).all(axis=1)]
    if len(cells) < 2 * len(names) + 8 or not np.ptp(cells[:, 0]):
        return []
    spread = cells.std(axis=0)
    cells = (cells - cells.mean(axis=0)) / np.where(spread > 0, spread, 1)
    products = cells.T @ cells / len(cells) + 1e-9 * np.eye(len(spread))
    kept, members = list(range(len(spread))), []
    while len(kept) > 2:  # drop the column that is missed least, until the fit is no longer exact
        inverse = np.linalg.inv(products[np.ix_(kept, kept)])
        if 1 / inverse[0, 0] > 1e-4:
            break
        members = [names[at - 1] for at in kept[1:]]
        without = inverse[0, 0] - inverse[0, 1:] ** 2 / np.diag(inverse)[1:]
        del kept[1 + int(np.argmax(without))]
    return members if len(members) <= 5 else []
