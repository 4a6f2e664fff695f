"""Finding the leaks among a study's inputs."""

from xlmodels.cells.column import Column
from xlmodels.data.selection.leaks import naming
from xlmodels.data.selection.leaks.alone import leak_alone
from xlmodels.data.selection.leaks.computed import computed_leaks
from xlmodels.data.selection.leaks.excerpt import Excerpt
from xlmodels.data.selection.leaks.leak import Leak, Sign

LEAST_RESULTS_IN_BLOCK = 3  # fewer do not show that results are kept side by side
MOST_BLOCK_SHARE = 0.6  # of the inputs; results that span more are strewn among true inputs


def find_leaks(target: Column, inputs: list[Column], order: list[str]) -> dict[str, Leak]:
    """The suspects among `inputs`, by name.

    `order` names all of the table's columns from left to right. If empty, places do not count.
    """
    excerpt = Excerpt.of(target, inputs, order)
    leaks: dict[str, Leak] = {}
    results = []
    for column in inputs:
        leak = leak_alone(column, excerpt)
        if leak:
            leaks[column.name] = leak
        if leak and leak.is_result:
            results.append(column)
    leaks |= _ratios(inputs, target, results)

    suspects = [column for column in _not_certain(inputs, leaks) if column.is_number]
    leaks |= computed_leaks(suspects, excerpt)
    for column in _not_certain(_among_results(inputs, target, results, order), leaks):
        leaks[column.name] = Leak(Sign.AMONG_RESULTS, is_certain=True)
    return {column.name: leaks[column.name] for column in inputs if column.name in leaks}


def _not_certain(columns: list[Column], leaks: dict[str, Leak]) -> list[Column]:
    certain = {name for name, leak in leaks.items() if leak.is_certain}
    return [column for column in columns if column.name not in certain]


def _ratios(inputs: list[Column], target: Column, results: list[Column]) -> dict[str, Leak]:
    """The columns whose header is a ratio with the target, or another result, on either side."""
    signs = dict.fromkeys(map(naming.without_unit, results), Sign.RATIO_OF_RESULT)
    signs |= dict.fromkeys(naming.spellings_of(target), Sign.RATIO_OF_TARGET)
    leaks = {}
    for column in inputs:
        found = [signs[side] for side in naming.sides_of_ratio(column) if side in signs]
        if found:
            leaks[column.name] = Leak(found[0], is_certain=True)
    return leaks


def _among_results(
    inputs: list[Column], target: Column, results: list[Column], order: list[str]
) -> list[Column]:
    """The columns between several evident results, and neighbours of their kind."""
    if len(results) < LEAST_RESULTS_IN_BLOCK or not order:
        return []
    place_of = {name: place for place, name in enumerate(order)}
    places = [place_of[column.name] for column in (*results, target)]
    first = min(places)
    last = max(places)
    between = [column for column in inputs if first <= place_of[column.name] <= last]
    neighbours = [column for column in inputs if place_of[column.name] in (first - 1, last + 1)]
    block = between + [each for each in neighbours if _is_like_any(each, between)]
    return block if len(block) < MOST_BLOCK_SHARE * len(inputs) else []


def _is_like_any(column: Column, others: list[Column]) -> bool:
    """Whether it has the unit and the initial of one of the `others`."""
    if not column.unit:
        return False
    return any(other.unit == column.unit and other.name[:1] == column.name[:1] for other in others)
