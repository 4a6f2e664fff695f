"""Numbers that a column holds as text: which mark is the decimal one, and what a percentage or a unit means."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from xlmodels.cells.grid import Grid, Kind
from xlmodels.cells.text import Reading, decimal_mark
from xlmodels.cells.units import same_unit
from xlmodels.model.arrays import UNREADABLE, Bools, Floats, Ints


@dataclass(frozen=True)
class Written:
    """The column's unit, whether 10% was read as 0.1, and a text such as 1,234 that nothing settles."""

    unit: str = ""
    fractions: bool = False
    ambiguous: str = ""


def settle(
    grid: Grid, codes: Ints, counts: Ints, numbers: Floats, unit: str
) -> tuple[Floats, Written]:
    """The value of each of a column's texts `codes`, which occur `counts` times beside its stored `numbers`."""
    result = np.where(grid.text_kinds[codes] > Kind.MISSING, UNREADABLE, np.nan)
    found = {at: reading for at, code in enumerate(codes) if (reading := grid.readings[code])}
    if not found:
        return result, Written(unit)
    places, stored = list(found), numbers[~np.isnan(numbers)]
    values, doubtful = _by_decimal_mark(grid, list(found.values()), stored)

    units = np.array([reading.unit for reading in found.values()])
    percent = units == "%"
    fractions = (
        percent.any()
        and _fitting(np.append(stored, values[units == ""]), values[percent], values[percent] / 100)
        != 0
    )
    if fractions:
        values[percent] = [float(f"{value / 100:.15g}") for value in values[percent]]

    carried = Counter(
        {
            each: counts[places][units == each].sum()
            for each in sorted(set(units.tolist()) - {"", "%"})
        }
    )
    if not unit and 2 * carried.total() > counts[places].sum() + len(stored):
        unit = carried.most_common(1)[0][0]
    foreign = np.isin(units, [each for each in carried if not same_unit(each, unit)])
    result[places] = np.where(foreign | doubtful, UNREADABLE, values)
    ambiguous = grid.texts[codes[places][doubtful.argmax()]] if doubtful.any() else ""
    return result, Written(unit, bool(fractions), ambiguous)


def _by_decimal_mark(grid: Grid, readings: list[Reading], stored: Floats) -> tuple[Floats, Bools]:
    """The values, and which are in doubt. The column's own marks decide, or else its sizes and the file's marks."""
    point, comma = (
        np.array([each.point for each in readings]),
        np.array([each.comma for each in readings]),
    )
    values, twofold = np.where(np.isnan(point), comma, point), np.abs(point - comma) > 0
    marks = {decimal_mark(readings)} - {""}
    if twofold.any() and not marks:
        fitting = _fitting(np.append(stored, values[~twofold]), point[twofold], comma[twofold])
        marks = {grid.decimal, "" if fitting is None else ".,"[fitting]} - {""}
    if len(marks) == 1:
        return np.where(twofold, comma if "," in marks else point, values), np.zeros(
            len(values), bool
        )
    # With no evidence at all, 1.234 is taken as typed, unless the file has the semicolons of a decimal comma.
    return values, twofold & (bool(marks) | grid.semicolons | (np.abs(point) > np.abs(comma)))


def _fitting(known: Floats, *options: Floats) -> int | None:
    """Which of the options alone is of the size of the `known` numbers, if one is."""
    known = np.abs(known[known != 0])
    if not len(known):
        return None
    low, high = np.percentile(known, [5, 95])
    fits = [low / 8 <= np.median(np.abs(option)) <= high * 8 for option in options]
    return fits.index(True) if sum(fits) == 1 else None
