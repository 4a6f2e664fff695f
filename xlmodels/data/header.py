"""From the rows above a table's data to each column's name and unit."""

from collections import Counter
from dataclasses import dataclass

from xlmodels.data.grid import Grid
from xlmodels.data.places import letters
from xlmodels.data.units import is_unit, unbracketed
from xlmodels.data.values import is_missing


@dataclass(frozen=True)
class Heading:
    """A column's `place` in the sheet and its name. A header of several rows gives it `aliases` too."""

    place: int
    name: str
    unit: str = ""
    aliases: tuple[str, ...] = ()
    named: bool = True


def headings(grid: Grid, rows: list[int], places: list[int]) -> tuple[list[Heading], int | None]:
    """The heading of each column in `places`, and which of `rows` holds most of the names.

    A column goes by its lowest header cell. The cells above are joined to it only where it would be unclear alone.
    """
    lines = {row: [grid.text(row, place) for place in places] for row in rows}
    units = [""] * len(places)
    for row in rows[1:]:
        above = [lines[upper] for upper in lines if upper < row]
        whole = _is_unit_row(lines[row], above)
        for at, text in enumerate(lines[row]):
            inner = unbracketed(text)
            if text and (whole or (inner != text and is_unit(inner))):
                if whole and not any(line[at] for line in above) and not is_unit(inner) and at:
                    continue
                units[at], lines[row][at] = "" if is_missing(inner) or (not at and not is_unit(inner)) else inner, ""
    rows = [row for row in rows if any(lines[row])]
    for upper, lower in zip(rows, rows[1:], strict=False):
        lines[upper] = _spread(grid, upper, places, lines[upper], lines[lower])
    stacks = [list(dict.fromkeys(filter(None, (lines[row][at] for row in rows)))) for at in range(len(places))]
    found = [
        Heading(place, name, unit, tuple({*stack, " ".join(stack), f"{name} ({unit})"} - {name, ""}), bool(stack))
        for place, name, unit, stack in zip(places, _names(stacks, units, places), units, stacks, strict=True)
    ]
    return found, rows[-1] if rows else None


def _is_unit_row(line: list[str], above: list[list[str]]) -> bool:
    """Symbols such as h, d and t are units only under a full row of names, and in the company of a clearer one."""
    cells = [text for text in line if text]
    names = [next((upper[at] for upper in reversed(above) if upper[at]), "") for at, text in enumerate(line) if text]
    clear = [text for text in cells if is_unit(text, alone=True) or is_missing(text) or unbracketed(text) != text]
    known = [text for text in cells if text in clear or is_unit(text) or text.lower() in ("unit", "units", "1")]
    if len(known) == len(cells) == len(clear):
        return True
    distinct_names = len(set(names) - {""}) >= 0.8 * len(cells)
    repeats = len(set(cells)) <= 0.7 * len(cells)
    return distinct_names and (repeats or (bool(clear) and len(known) >= 0.5 * len(cells)))


def _spread(grid: Grid, row: int, places: list[int], line: list[str], below: list[str]) -> list[str]:
    """A group heading covers its merged cells, or where nothing is merged, the blanks to its right."""
    merged = [area for area in grid.merged if area.top <= row < area.bottom]
    spread = list(line)
    for at in range(1, len(line)):
        joined = any(area.left < places[at] < area.right for area in merged) if merged else below[at] and below[at - 1]
        if joined and not line[at]:
            spread[at] = spread[at - 1]
    return spread


def _names(stacks: list[list[str]], units: list[str], places: list[int]) -> list[str]:
    names = [stack[-1] if stack else f"Column {letters(place)}" for stack, place in zip(stacks, places, strict=True)]
    names = [" ".join(stack[-2:]) if name[0].isdigit() else name for name, stack in zip(names, stacks, strict=True)]
    longer = (
        [" ".join(stack[-2:]) for stack in stacks],
        [" ".join(stack) for stack in stacks],
        [f"{' '.join(stack)} ({unit})" if unit else "" for stack, unit in zip(stacks, units, strict=True)],
    )
    for options in longer:
        counts = Counter(names)
        names = [option if option and counts[name] > 1 else name for name, option in zip(names, options, strict=True)]
    return distinct(names, [f"column {letters(place)}" for place in places])


def distinct(names: list[str], tags: list[str]) -> list[str]:
    """Names that occur twice each get their tag, so that neither is ever taken for the other."""
    counts = Counter(names)
    return [f"{name} ({tag})" if counts[name] > 1 else name for name, tag in zip(names, tags, strict=True)]
