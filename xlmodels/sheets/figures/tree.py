"""A model tree, drawn from left to right.

Every question and every rule has lines of the page to itself, so no labels can collide. Across the
page the unit is a character, and down it a line of text.
"""

import textwrap
from dataclasses import dataclass, field

import numpy as np

from xlmodels.model.forms.form import PrintedRule
from xlmodels.sheets.figures.panels import Axis, Figure, Label, Plot, Series
from xlmodels.sheets.style import CREAM, GREY, PALE
from xlmodels.sheets.text import one_line, shorten, wrap_equation

_PAGE_LINES = 82
_PAGE_WIDTH = 128
_LINE_ASPECT = 0.0158  # a line's height, as a share of the page's width
_GAP = 0.5  # between labels
_MOST_TIPS = _PAGE_LINES // 3  # a tip and its question take a line and a gap each
_MARGIN = 1
_EQUATION_MARGINS = 6
_QUESTION_LETTERS = 90
# The indent of each level, and the most for all levels together. Equations need the room.
_INDENT_BESIDE_EQUATIONS = 4
_TOTAL_INDENT_BESIDE_EQUATIONS = 30
_INDENT = 10
_TOTAL_INDENT = 60


@dataclass(eq=False)
class Node:
    """The rules, by their numbers, that share their first `depth` conditions.

    An opened node has two children, for yes and for no. Any other is a tip of the drawing.
    """

    rules: dict[int, PrintedRule]
    depth: int = 0
    children: list["Node"] = field(default_factory=list)

    @property
    def question(self) -> str:
        first_rule = next(iter(self.rules.values()))
        return first_rule.conditions[self.depth]

    @property
    def rows(self) -> int:
        """The training rows under this node, or 0 if they were not recorded."""
        return sum(rule.rows or 0 for rule in self.rules.values())

    def open(self) -> None:
        yes: dict[int, PrintedRule] = {}
        no: dict[int, PrintedRule] = {}
        for number, rule in self.rules.items():
            side = yes if rule.conditions[self.depth] == self.question else no
            side[number] = rule
        self.children = [Node(yes, self.depth + 1), Node(no, self.depth + 1)]

    def from_top_to_bottom(self) -> list["Node"]:
        """This node and those below it, in the order in which they stand down the page."""
        if not self.children:
            return [self]
        yes, no = self.children
        return [*yes.from_top_to_bottom(), self, *no.from_top_to_bottom()]


def grow(rules: list[PrintedRule], most_tips: int) -> Node:
    """The tree of `rules`, with at most `most_tips` tips. Branches with more rows open first."""
    root = Node(dict(enumerate(rules, start=1)))
    tips = [root]
    while len(tips) < min(most_tips, len(rules)):
        branches = [tip for tip in tips if len(tip.rules) > 1]
        largest = max(branches, key=lambda branch: (branch.rows, -branch.depth))
        largest.open()
        tips.remove(largest)
        tips += largest.children
    return root


def tree(key: str, title: str, rules: list[PrintedRule]) -> Figure:
    """The tree with its equations if they fit on a page, and otherwise with the rules' numbers.

    If even those do not fit, only the top of the tree is drawn.
    """
    nodes = grow(rules, _MOST_TIPS).from_top_to_bottom()
    depth = max(node.depth for node in nodes)
    note = "Start at the left, and go up for yes and down for no."

    indent = min(_INDENT_BESIDE_EQUATIONS, _TOTAL_INDENT_BESIDE_EQUATIONS / depth)
    room = int(_PAGE_WIDTH - indent * depth - _EQUATION_MARGINS)
    labels = {node: _label(node, room_for_equation=room) for node in nodes}
    if len(rules) > _MOST_TIPS or _total_height(labels) > _PAGE_LINES:
        indent = min(_INDENT, _TOTAL_INDENT / depth)
        labels = {node: _label(node, room_for_equation=None) for node in nodes}
        note += " The table gives each rule's conditions and equation."

    plot = _plot(labels, indent, depth)
    aspect = _LINE_ASPECT * (_total_height(labels) + _MARGIN)
    return Figure(key, title, note, [plot], aspect, native=False)


def _plot(labels: dict[Node, str], indent: float, depth: int) -> Plot:
    """The labels one below another, with a bent line from each question to its two answers."""
    x = {}
    y = {}
    top = 0.0
    for node, words in labels.items():
        level = node.depth if node.children else depth  # the tips line up on the right
        x[node] = indent * level + _MARGIN
        y[node] = top - _height(words) / 2
        top -= _height(words)

    boxes = []
    lines = []
    for node, words in labels.items():
        fill = CREAM if node.children else PALE
        boxes.append(Label(x[node], y[node], words, align="left", fill=fill))
        for child in node.children:
            # A line starts and ends a character inside the boxes, which hide its ends.
            across = np.array([x[node], x[node], x[child]]) + 1
            down = np.array([y[node], y[child], y[child]])
            lines.append(Series(across, down, "line", GREY))
    return Plot(
        x=Axis("", low=0, high=_PAGE_WIDTH, step=1),
        y=Axis("", low=-_total_height(labels), high=0, step=1),
        series=lines,
        grid=False,
        labels=boxes,
    )


def _height(words: str) -> float:
    return len(words.split("\n")) + _GAP


def _total_height(labels: dict[Node, str]) -> float:
    return sum(_height(words) for words in labels.values())


def _label(node: Node, room_for_equation: int | None) -> str:
    """A node's words. A rule's equation is wrapped to so many characters, or left out for None."""
    if node.children:
        question = f"{shorten(node.question, _QUESTION_LETTERS)}?"
        return f"{question}   yes ↑   no ↓" if node.depth == 0 else question

    number = min(node.rules)
    rows = f" ({node.rows:,} rows)" if node.rows else ""
    if len(node.rules) > 1:
        return f"{len(node.rules)} rules, from rule {number}{rows}"
    if room_for_equation is None:
        return f"Rule {number}{rows}"
    equation = one_line(node.rules[number].equation)
    return _wrap(f"Rule {number}{rows}: {equation}", room_for_equation)


def _wrap(equation: str, room: int) -> str:
    """Break lines between terms, and within a term only if it is longer than a line."""
    by_term = wrap_equation(equation, fits=lambda line: len(line) <= room)
    return "\n".join(textwrap.fill(line, room) for line in by_term.split("\n"))
