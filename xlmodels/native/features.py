"""Features as formulas of the raw inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlmodels.expression.worksheet import number
from xlmodels.model.arrays import Floats
from xlmodels.model.equations import Text
from xlmodels.model.features import Blank, Combination, Feature, Indicator
from xlmodels.model.inputs import Input
from xlmodels.native.program import Program, Term


@dataclass(frozen=True, eq=False)
class Features:
    """`cells` refer to the raw inputs of an accepted row, and `raw` holds their values."""

    program: Program
    columns: Sequence[Input]
    cells: Sequence[str]
    raw: Floats

    def title(self, feature: Feature) -> str:
        return Text(self.columns).feature(feature)

    def vector(self, features: Sequence[Feature]) -> str:
        return self.program.vector(
            [self.title(feature) for feature in features], list(map(self.term, features))
        )

    def term(self, feature: Feature) -> Term:
        """The feature, ready to be multiplied."""
        if isinstance(feature, Combination):
            parts = [
                times(w, self.term(part))
                for part, w in zip(feature.parts, feature.weights, strict=True)
            ]
            return self.program.step(
                self.title(feature), self.program.joined(self.title(feature), parts)
            )
        cell, column = self.cells[feature.input], self.columns[feature.input]
        if isinstance(feature, Blank):
            return Term(f'IF({cell}="",1,0)', feature(self.raw))
        if isinstance(feature, Indicator):
            tests = [
                Term(f"({cell}={code})", self.raw[:, feature.input] == code)
                for code in set(feature.levels)
            ]
            found = self.program.joined(self.title(feature), [Term("0", 0), *tests]).text
            return Term(
                self.unless_blank(feature.input, feature.fill, f"({found})"), feature(self.raw)
            )
        text = self.unless_blank(feature.input, feature.fill, cell)
        # A limit beyond every accepted value never acts.
        if feature.low > min(column.least, feature.fill):
            text = f"MAX({text},{number(feature.low)})"
        if feature.high < max(column.most, feature.fill):
            text = f"MIN({text},{number(feature.high)})"
        if feature.log:
            text = f"LN({text}+{number(feature.shift)})" if feature.shift else f"LN({text})"
        return Term(text, feature(self.raw))

    def unless_blank(self, place: int, fill: float, text: str) -> str:
        return (
            f'IF({self.cells[place]}="",{number(fill)},{text})'
            if self.columns[place].blank
            else text
        )


def times(factor: float, term: Term) -> Term:
    return term if factor == 1 else Term(f"{number(factor)}*{term.text}", factor * term.values)
