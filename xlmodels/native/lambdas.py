"""A program as named LAMBDAs. Its steps are too long for one name, so they run in a chain of hidden ones."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from xlmodels.expression.worksheet import MOST_CHARACTERS, MOST_LET_NAMES, MOST_PARAMETERS
from xlmodels.native.program import Program, Step, reference, referred, resolved
from xlmodels.xlsx.naming import BAD_START, defined_name

_WHICH = "_xlpm.which"


class Lambda(NamedTuple):
    """A defined name. One that gives no `result` is for the others to call."""

    name: str
    formula: str
    result: str = ""


def lambdas(
    name: str, inputs: Sequence[str], order: Sequence[int], program: Program
) -> list[Lambda]:
    """A function for each result, then the chain. Empty if there are too many inputs for a LAMBDA.

    The functions take the inputs in `order`.
    """
    parameters, found = _parameters(inputs), []
    taken, passed = ",".join(parameters[place] for place in order), ",".join(parameters)
    for which, title in enumerate(program.results, 1):
        formula = f"_xlfn.LAMBDA({taken},{_link(name, 1)}({which},{passed}))"
        found.append(
            Lambda(defined_name(name, "" if which == 1 else title.lower()), formula, title)
        )
    narrow = all(len(step.members) <= MOST_PARAMETERS for step in program.steps.values())
    chain = _chain(name, program) if narrow else []
    return (
        found + chain
        if chain and all(len(item.formula) < MOST_CHARACTERS for item in found + chain)
        else []
    )


def _parameters(inputs: Sequence[str]) -> list[str]:
    """The inputs' names, which Excel shows while a call is typed. It ignores case, so D and d must differ."""
    taken: dict[str, str] = {}
    for place, name in enumerate(inputs, 1):
        text = "_".join(re.findall("[A-Za-z0-9]+", "".join(map(_spelt, name))))[:24]
        text = defined_name(text if text and not BAD_START.match(text) else f"x_{text}")
        while text.casefold() in taken:
            text += f"_{place}"
        taken[text.casefold()] = f"_xlpm.{text}"
    return list(taken.values())


def _spelt(character: str) -> str:
    """rho for ρ and e for é: not every engine takes other letters in a parameter."""
    greek = re.match(r"GREEK \w+ LETTER (?:FINAL )?(\w+)", unicodedata.name(character, ""))
    return f" {greek[1].lower()} " if greek else unicodedata.normalize("NFKD", character)[0]


def _chain(name: str, program: Program) -> list[Lambda]:
    """Each link works out as many steps as fit, and hands what later steps need to the next."""
    formulas = {number: _formula(step) for number, step in program.steps.items()}
    ending = f"CHOOSE({_WHICH},{','.join(term.text for term in program.results.values())})"
    last_use = {
        used: number
        for number, text in [*formulas.items(), (1 << 30, ending)]
        for used in referred(text)
    }
    end = program.width + len(formulas)

    def handed(start: int) -> list[str]:
        needed = [
            number
            for number in range(start)
            if number < program.width == start or last_use.get(number, 0) >= start
        ]
        return [_WHICH, *map(reference, needed)]

    def link(start: int, stop: int, count: int) -> str:
        result = ending if stop == end else f"{_link(name, count + 1)}({','.join(handed(stop))})"
        names = "".join(f"{reference(number)},{formulas[number]}," for number in range(start, stop))
        return f"_xlfn.LAMBDA({','.join(handed(start))},_xlfn.LET({names}{result}))"

    # A range would be broadcast against the model's tables, and give a number that means nothing.
    start, given = program.width, ",".join(handed(program.width))
    size = "*".join(
        f"{side}({'&'.join(map(reference, range(start)))})" for side in ("ROWS", "COLUMNS")
    )
    links = [f"_xlfn.LAMBDA({given},IF(IFERROR({size},1)>1,#VALUE!,{_link(name, 2)}({given})))"]
    while start < end:
        stops = range(min(end, start + MOST_LET_NAMES), start, -1)
        stop = next(
            (stop for stop in stops if len(link(start, stop, len(links) + 1)) < MOST_CHARACTERS),
            None,
        )
        if stop is None or len(handed(start)) > MOST_PARAMETERS:
            return []
        links.append(link(start, stop, len(links) + 1))
        start = stop
    return [
        Lambda(_link(name, count), resolved(text, "_xlpm.v_{}".format))
        for count, text in enumerate(links, 1)
    ]


def _formula(step: Step) -> str:
    if not step.members:
        return step.term.text
    places = ",".join(str(place) for place in range(1, len(step.members) + 1))
    return f"CHOOSE({{{places}}},{','.join(map(reference, step.members))})"


def _link(name: str, count: int) -> str:
    return defined_name(name, f"steps_{count}")
