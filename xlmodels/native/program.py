"""A calculation as a list of short formulas. A sheet gives each a column, and a LAMBDA gives each a name.

Every formula travels with its value on the rows at hand, so that a workbook shows results before it is recalculated.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from xlmodels.native.tables import Tables

ROOM = 4000  # characters for one step, which leaves a LAMBDA as many again for its parameters
_REFERENCE = re.compile("\x01(\\d+)\x02")


class Term(NamedTuple):
    """Formula text, and its value on each row."""

    text: str
    values: Any


@dataclass(frozen=True)
class Step:
    """A titled formula. A step with `members` has none: it names those neighbouring steps as one row vector."""

    title: str
    term: Term
    members: range = range(0)


class Program:
    """Steps by number. The first `width` numbers stand for the input cells.

    A step is worked out where `gate` is 1. Elsewhere it is "", or the gate's error if that is one.
    """

    def __init__(self, width: int, tables: Tables) -> None:
        self.width, self.tables = width, tables
        self.steps: dict[int, Step] = {}
        self.results: dict[str, Term] = {}
        self.gate: Term | None = None
        self._known: dict[object, Term] = {}

    def step(self, title: str, term: Term) -> Term:
        """Work `term` out once, and return a reference to it."""
        if _REFERENCE.fullmatch(term.text):
            return term
        if term.text not in self._known:
            self._known[term.text] = Term(self._add(Step(title, self.gated(term))), term.values)
        return self._known[term.text]

    def vector(self, titles: Sequence[str], terms: Sequence[Term]) -> str:
        """A reference to `terms` side by side."""
        key, first = tuple(term.text for term in terms), self.width + len(self.steps)
        if key not in self._known:
            for title, term in zip(titles, terms, strict=True):
                self._add(Step(title, self.gated(term)))
            self._known[key] = Term(
                self._add(Step("", Term("", None), range(first, first + len(terms)))), None
            )
        return self._known[key].text

    def joined(self, title: str, terms: Sequence[Term], operator: str = "+") -> Term:
        """The sum of `terms`, or with "&" their text, in as many steps as its length needs."""
        text, values = terms[0]
        for term in terms[1:]:
            if len(text) + len(term.text) > ROOM:
                text = self.step(f"{title}, so far", Term(text, values)).text
            text, values = f"{text}{operator}{term.text}", values + term.values
        return Term(text, values)

    def gated(self, term: Term) -> Term:
        if self.gate is None:
            return term
        values = np.broadcast_to(term.values, len(self.gate.values)).tolist()
        shown = [
            value if gate == 1 else gate
            for value, gate in zip(values, self.gate.values, strict=True)
        ]
        return Term(f'IF({self.gate.text}=1,{term.text},"")', shown)

    def _add(self, step: Step) -> str:
        number = self.width + len(self.steps)
        self.steps[number] = step
        return reference(number)


def reference(number: int) -> str:
    """Stands for an input or a step in formula text, and is as long as what will replace it."""
    return f"\x01{number:09}\x02"


def referred(text: str) -> set[int]:
    return set(map(int, _REFERENCE.findall(text)))


def resolved(text: str, address: Callable[[int], str]) -> str:
    return _REFERENCE.sub(lambda found: address(int(found[1])), text)
