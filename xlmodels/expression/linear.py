"""Linear equations and their conditions as papers print them. The text is parsed, and never run."""

import math
import re
from collections.abc import Sequence

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats
from xlmodels.names import find, listed

_SPELLINGS = {
    "−": "-",
    "–": "-",
    "‐": "-",
    "≤": "<=",
    "⩽": "<=",
    "≥": ">=",
    "⩾": ">=",
    "×": "*",
    "·": "*",
    "⋅": "*",
    "∗": "*",
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:\s*\*\s*10\^\(?([-+]?[0-9]{1,3})\)?)?")
_EXPONENT = re.compile(r"[eE]([-+]?[0-9]{1,3})(?![0-9.])")
_SIGN, _TIMES = re.compile(r"[-+]"), re.compile(r"\*")
_RELATION = re.compile(r"<=|>=|<|>|=")
_AND = re.compile(r"and\b|&&?|;|,(?![0-9])", re.IGNORECASE)
_IF = re.compile(r"if\b", re.IGNORECASE)
_ALWAYS = ("", "always", "all", "all rows")


def equation(text: str, names: Sequence[str], target: str) -> tuple[float, Floats]:
    """The constant, and the coefficient of each of `names`, in a text such as "y = -2.77ET + 0.29F/C + 120"."""
    left, equals, right = text.partition("=")
    if equals and not find(left, [target, "y", ""]):  # ln(V) = or V/bd = would be another model
        raise InputError(
            f"The equation must give '{target}' itself. If '{left.strip()}' is that, delete it and the =."
        )
    reader = _Reader(right if equals else text, names)
    terms: dict[int | None, float] = {}
    while not terms or not reader.finished:
        sign = reader.take(_SIGN)
        if terms and not sign:
            raise reader.fault("+ or -")
        number = reader.signed() if sign and reader.sees(_SIGN) else reader.number()
        times = number is not None and reader.take(_TIMES)
        place = reader.name()
        if place is None and (number is None or times):
            raise reader.fault("a number or an input")
        if number is None and reader.take(_TIMES) and (number := reader.number()) is None:
            raise reader.fault("a number")
        if place in terms:
            twice = "two constants" if place is None else f"'{names[place]}' twice"
            raise InputError(
                f"The equation has {twice}. That is usually a misprint: check it, and join the terms."
            )
        terms[place] = (-1 if sign == "-" else 1) * (1.0 if number is None else number)
    return terms.get(None, 0.0), np.array([terms.get(place, 0.0) for place in range(len(names))])


def condition(text: str, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The box `lower < x <= upper` of a text such as "200 < MT <= 400 and ET > 2", over the inputs and their negatives.

    x < t is kept as -x > -t. The float just below t would do in Python, but a spreadsheet takes it for t.
    """
    lower, upper = np.full(2 * len(names), -np.inf), np.full(2 * len(names), np.inf)
    if text.strip().lower() in _ALWAYS:
        return lower, upper
    reader = _Reader(text, names)
    reader.take(_IF)
    while True:
        for place, relation, bound in _comparisons(reader):
            for at, limit, above, within in (
                (place, bound, ">", "<="),
                (place + len(names), 0 - bound, "<", ">="),
            ):
                if relation == above:
                    lower[at] = max(lower[at], limit)
                elif relation in (within, "="):
                    upper[at] = min(upper[at], limit)
        if reader.finished:
            return lower, upper
        if not reader.take(_AND):
            raise reader.fault("'and' (for 'or', give each case a rule of its own)")


def _comparisons(reader: "_Reader") -> list[tuple[int, str, float]]:
    """One input between one or two bounds, each turned to read: input, relation, bound."""
    found = []
    if (place := reader.name()) is None:
        bound, relation = reader.signed(), reader.relation()
        if (place := reader.name()) is None:
            raise reader.fault("an input")
        found.append((place, relation.translate(str.maketrans("<>", "><")), bound))
        if not reader.sees(_RELATION):
            return found
    return [*found, (place, reader.relation(), reader.signed())]


class _Reader:
    def __init__(self, text: str, names: Sequence[str]) -> None:
        self.rest, self.names = _plain(text), names
        self.spellings = [_plain(name) for name in names]

    @property
    def finished(self) -> bool:
        return not self.rest

    def fault(self, expected: str) -> InputError:
        where = f"at '{self.rest[:20]}'" if self.rest else "at the end"
        return InputError(
            f"Expected {expected} {where}. Use decimal points, and the inputs {listed(self.names)}."
        )

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.rest))

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.rest)
        return self._advance(found.end()) if found else ""

    def relation(self) -> str:
        if not self.sees(_RELATION):
            raise self.fault("<, <=, >, >= or =")
        return self.take(_RELATION)

    def name(self) -> int | None:
        """The input whose name comes next: the longest, in its own case if any fits so."""
        fits = [place for place, name in enumerate(self.spellings) if _starts(self.rest, name)]
        longest = max((len(self.spellings[place]) for place in fits), default=0)
        fits = [place for place in fits if len(self.spellings[place]) == longest]
        fits = [place for place in fits if self.rest.startswith(self.spellings[place])] or fits
        if len(fits) != 1:
            return None
        self._advance(longest)
        return fits[0]

    def number(self) -> float | None:
        found = _NUMBER.match(self.rest)
        if not found:
            return None
        power, end = found[2] or "0", found.end()
        if not found[2] and (exponent := _EXPONENT.match(self.rest, end)):
            if any(_starts(self.rest[end:], name) for name in self.spellings):
                raise InputError(
                    f"'{self.rest[: exponent.end()]}' could be one number or hold an input. Add a *, or write *10^."
                )
            power, end = exponent[1], exponent.end()
        value = float(f"{found[1]}e{power}")
        if not math.isfinite(value):
            raise self.fault("a smaller number")
        self._advance(end)
        return value

    def signed(self) -> float:
        sign, number = self.take(_SIGN), self.number()
        if number is None:
            raise self.fault("a number or an input")
        return -number if sign == "-" else number

    def _advance(self, length: int) -> str:
        taken, self.rest = self.rest[:length], self.rest[length:].lstrip()
        return taken


def _starts(text: str, name: str) -> bool:
    after = text[len(name) : len(name) + 1]
    return text[: len(name)].lower() == name.lower() and not (after.isalnum() or after == "_")


def _plain(text: str) -> str:
    """Printed signs as typed ones. Raised digits become ^, so that 10² is never read as 102."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+", lambda raised: "^" + raised[0].translate(_RAISED), text)
    return re.sub(r" ?/ ?", "/", " ".join(text.translate(str.maketrans(_SPELLINGS)).split()))
