"""The numbers in which leaks are looked for, and where their columns stand."""

from dataclasses import dataclass

from xlmodels.arrays import Floats
from xlmodels.cells.column import Column

MOST_ROWS = 2000  # enough to see a relation in


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The target's numbers `y`, and by name those of the inputs, in evenly spread rows."""

    target: Column
    y: Floats
    numbers: dict[str, Floats]
    after_target: frozenset[str]
    # The same columns, unless the target stands near the start and so is followed by inputs.
    in_place_of_results: frozenset[str]

    @classmethod
    def of(cls, target: Column, inputs: list[Column], order: list[str]) -> "Excerpt":
        rows = slice(None, None, 1 + len(target.numbers) // MOST_ROWS)
        numbers = {column.name: column.numbers[rows] for column in inputs if column.is_number}
        place = order.index(target.name) if order else 0
        after = frozenset(order[place + 1 :])
        results = after if place >= len(order) / 2 else frozenset()
        return cls(target, target.numbers[rows], numbers, after, results)
