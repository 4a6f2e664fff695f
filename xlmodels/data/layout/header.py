"""From the rows above a table's data to each column's name and unit."""

from collections import Counter

from xlmodels.cells.headings import Heading, distinct
from xlmodels.cells.text import is_missing
from xlmodels.cells.units import is_unit, unbracketed
from xlmodels.data.grid import Grid
from xlmodels.xlsx.addresses import letters

_NO_UNIT = ("unit", "units", "unit:", "units:", "1")


def headings(
    grid: Grid, rows: list[int], places: list[int]
) -> tuple[dict[int, Heading], int | None]:
    """The heading of each column in `places`, and the last of the `rows` that has names.

    A column goes by its lowest header cell. The cells above are joined to it only where it would be unclear alone.
    """
    typed = [[grid.text(row, place) for place in places] for row in rows]
    lines = [_spread(grid, row, places, typed, depth) for depth, row in enumerate(rows)]
    units = [""] * len(places)
    for depth, line in enumerate(lines[1:], 1):
        whole = is_unit_row(typed[depth], typed[:depth])
        for at, text in enumerate(line):
            inner = unbracketed(text)
            if (
                text
                and any(upper[at] for upper in lines[:depth])
                and (whole or (inner != text and is_unit(inner)))
            ):
                units[at], line[at] = (
                    inner if is_unit(inner) or (inner != text and not is_missing(inner)) else "",
                    "",
                )
    stacks = [
        list(dict.fromkeys(filter(None, (line[at] for line in lines)))) for at in range(len(places))
    ]
    found = {
        place: Heading(name, unit, _aliases(name, stack, unit), bool(stack))
        for place, name, unit, stack in zip(
            places, _names(stacks, units, places), units, stacks, strict=True
        )
    }
    return found, max(
        (row for row, line in zip(rows, lines, strict=True) if any(line)), default=None
    )


def is_unit_row(line: list[str], above: list[list[str]], strictly: bool = False) -> bool:
    """Symbols such as h, d and t are units only under a full row of names, and in the company of a clearer one.

    Unless `strictly`, so is any row that repeats itself there, as names do not.
    """
    cells = [text for text in line if text]
    names = {
        next((upper[at] for upper in reversed(above) if upper[at]), "")
        for at, text in enumerate(line)
        if text
    }
    clear = [
        text
        for text in cells
        if is_unit(text, alone=True) or is_missing(text) or unbracketed(text) != text
    ]
    known = [text for text in cells if text in clear or is_unit(text) or text.lower() in _NO_UNIT]
    if len(clear) == len(cells):
        return True
    telling = any(not is_missing(text) for text in clear) and 2 * len(known) >= len(cells)
    symbols = len(known) == len(cells) and (bool(clear) or len(set(cells)) < len(cells))
    repetitive = not strictly and len(set(cells)) <= 0.6 * len(cells)
    return len(names - {""}) >= 0.8 * len(cells) - 1 and (telling or symbols or repetitive)


def _spread(
    grid: Grid, row: int, places: list[int], typed: list[list[str]], depth: int
) -> list[str]:
    """A group heading covers its merged cells, or where nothing is merged, the blanks to its right."""
    merged = [
        area for area in grid.merged if area.top <= row < area.bottom and area.right - area.left > 1
    ]
    line = list(typed[depth])
    below = [any(lower[at] for lower in typed[depth + 1 :]) for at in range(len(line))]
    for at in range(1, len(line)):
        open_ended = below[at - 1] and not any(upper[at] for upper in typed[:depth])
        joined = (
            any(area.left < places[at] < area.right for area in merged) if merged else open_ended
        )
        if joined and below[at] and not line[at]:
            line[at] = line[at - 1]
    return line


def _names(stacks: list[list[str]], units: list[str], places: list[int]) -> list[str]:
    names = [
        stack[-1] if stack else f"Column {letters(place)}"
        for stack, place in zip(stacks, places, strict=True)
    ]
    names = [
        " ".join(stack[-2:]) if name[0].isdigit() else name
        for name, stack in zip(names, stacks, strict=True)
    ]
    longer = (
        [" ".join(stack[-2:]) for stack in stacks],
        [" ".join(stack) for stack in stacks],
        [
            f"{' '.join(stack)} ({unit})" if unit else ""
            for stack, unit in zip(stacks, units, strict=True)
        ],
    )
    for options in longer:
        counts = Counter(names)
        names = [
            option if option and counts[name] > 1 else name
            for name, option in zip(names, options, strict=True)
        ]
    return distinct(names, [letters(place) for place in places])


def _aliases(name: str, stack: list[str], unit: str) -> tuple[str, ...]:
    parts = {*stack, " ".join(stack[-2:]), " ".join(stack)}
    return tuple(sorted({*parts, *(f"{part} ({unit})" for part in parts if unit)} - {name, ""}))
