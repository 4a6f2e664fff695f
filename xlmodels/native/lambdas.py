"""A program as named LAMBDAs.

Its steps are too long for one name. So they run in a chain of hidden names, in which each link
works out as many steps as fit, and hands what later steps need to the next.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from xlmodels.expression.worksheet import MOST_CHARACTERS, MOST_LET_NAMES, MOST_PARAMETERS
from xlmodels.native.program import Program, Result, Step, reference, referred, resolved
from xlmodels.xlsx.naming import LIKE_R1C1, defined_name

LONGEST_PARAMETER = 24  # characters; every link repeats its parameters
_WHICH = "_xlpm.which"  # the number of the result that is wanted


class Lambda(NamedTuple):
    """A defined name. One that gives no `result` is for the others to call."""

    name: str
    formula: str
    result: Result | None = None


def lambdas(
    name: str, inputs: Sequence[str], order: Sequence[int], program: Program
) -> list[Lambda]:
    """A function for each result, then the chain. Empty if a LAMBDA cannot take so many inputs.

    The functions take the `inputs` in `order`.
    """
    if any(len(step.members) > MOST_PARAMETERS for step in program.steps.values()):
        return []
    parameters = _parameters(inputs)
    taken = ",".join(parameters[place] for place in order)
    passed = ",".join(parameters)
    functions = []
    for which, result in enumerate(program.results, 1):
        formula = f"_xlfn.LAMBDA({taken},{_link_name(name, 1)}({which},{passed}))"
        functions.append(Lambda(defined_name(name, function_suffix(result)), formula, result))

    chain = _Chain(name, program).links()
    all_fit = all(len(each.formula) < MOST_CHARACTERS for each in functions + chain)
    return functions + chain if chain and all_fit else []


def function_suffix(result: Result) -> str:
    """What follows a study's name in the name of a result's function."""
    return "" if result == Result.PREDICTION else result.lower()


def _parameters(inputs: Sequence[str]) -> list[str]:
    """The inputs' names, which Excel shows as a call is typed. To Excel, D and d are the same."""
    parameters: dict[str, str] = {}
    for place, name in enumerate(inputs, 1):
        words = re.findall("[A-Za-z0-9]+", "".join(map(_spelt, name)))
        text = "_".join(words)[:LONGEST_PARAMETER]
        if not text or LIKE_R1C1.match(text):
            text = f"x_{text}"
        text = defined_name(text)
        while text.casefold() in parameters:
            text += f"_{place}"
        parameters[text.casefold()] = f"_xlpm.{text}"
    return list(parameters.values())


def _spelt(character: str) -> str:
    """rho for ρ and e for é: not every engine takes other letters in a parameter."""
    greek = re.match(r"GREEK \w+ LETTER (?:FINAL )?(\w+)", unicodedata.name(character, ""))
    return f" {greek[1].lower()} " if greek else unicodedata.normalize("NFKD", character)[0]


class _Chain:
    def __init__(self, name: str, program: Program) -> None:
        self.name = name
        self.first = program.width
        self.end = program.next_number
        self.formulas = {number: _formula(step) for number, step in program.steps.items()}
        results = ",".join(term.text for term in program.results.values())
        self.ending = f"CHOOSE({_WHICH},{results})"
        readers = [*self.formulas.items(), (self.end, self.ending)]
        self.last_reader = {used: number for number, text in readers for used in referred(text)}

    def links(self) -> list[Lambda]:
        """The hidden names, or none if some step cannot be handed all that it needs."""
        formulas = [self._entrance()]
        start = self.first
        while start < self.end:
            count = len(formulas) + 1
            stop = self._furthest_stop(start, count)
            if stop is None or len(self._handed(start)) > MOST_PARAMETERS:
                return []
            formulas.append(self._link(start, stop, count))
            start = stop
        return [
            Lambda(_link_name(self.name, count), resolved(formula, "_xlpm.v_{}".format))
            for count, formula in enumerate(formulas, 1)
        ]

    def _entrance(self) -> str:
        """The first link refuses a range, which would be broadcast against the model's tables."""
        parameters = ",".join(self._handed(self.first))
        all_inputs = "&".join(map(reference, range(self.first)))
        cell_count = f"IFERROR(ROWS({all_inputs})*COLUMNS({all_inputs}),1)"
        onwards = f"{_link_name(self.name, 2)}({parameters})"
        return f"_xlfn.LAMBDA({parameters},IF({cell_count}>1,#VALUE!,{onwards}))"

    def _furthest_stop(self, start: int, count: int) -> int | None:
        for stop in range(min(self.end, start + MOST_LET_NAMES), start, -1):
            if len(self._link(start, stop, count)) < MOST_CHARACTERS:
                return stop
        return None

    def _link(self, start: int, stop: int, count: int) -> str:
        """The `count`-th link, which works out the steps from `start` up to `stop`."""
        result = self.ending
        if stop < self.end:
            result = f"{_link_name(self.name, count + 1)}({','.join(self._handed(stop))})"
        steps = "".join(f"{reference(at)},{self.formulas[at]}," for at in range(start, stop))
        return f"_xlfn.LAMBDA({','.join(self._handed(start))},_xlfn.LET({steps}{result}))"

    def _handed(self, start: int) -> list[str]:
        """The parameters of a link that begins at step `start`. The first one gets every input."""
        needed = [
            number
            for number in range(start)
            if start == self.first or self.last_reader.get(number, 0) >= start
        ]
        return [_WHICH, *map(reference, needed)]


def _formula(step: Step) -> str:
    if not step.members:
        return step.term.text
    places = ",".join(str(place) for place in range(1, len(step.members) + 1))
    return f"CHOOSE({{{places}}},{','.join(map(reference, step.members))})"


def _link_name(name: str, count: int) -> str:
    return defined_name(name, f"steps_{count}")
