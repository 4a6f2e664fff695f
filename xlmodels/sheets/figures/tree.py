"""A model tree, drawn from left to right. Every split and leaf has lines of its own, so no labels can collide."""

import textwrap
from dataclasses import dataclass, field

import numpy as np

from xlmodels.model.forms.form import PrintedRule
from xlmodels.sheets.figures.panels import Axis, Figure, Label, Plot, Series
from xlmodels.sheets.style import CREAM, GREY, PALE
from xlmodels.sheets.text import shorten, wrap_equation

MOST_LINES = 82  # of text on a page
_WIDTH = 128  # characters across the page
_LINE = 0.0158  # a line's height, as a share of the width


@dataclass(eq=False)
class Node:
    """The numbered rules that share their first `depth` conditions. An opened node has a yes and a no child."""

    rules: dict[int, PrintedRule]
    depth: int = 0
    children: list["Node"] = field(default_factory=list)

    @property
    def question(self) -> str:
        return next(iter(self.rules.values())).conditions[self.depth]

    @property
    def rows(self) -> int:
        return sum(leaf.rows or 0 for leaf in self.rules.values())

    def open(self) -> None:
        yes = {
            number: leaf
            for number, leaf in self.rules.items()
            if leaf.conditions[self.depth] == self.question
        }
        no = {number: leaf for number, leaf in self.rules.items() if number not in yes}
        self.children = [Node(yes, self.depth + 1), Node(no, self.depth + 1)]

    def in_order(self) -> list["Node"]:
        return (
            [*self.children[0].in_order(), self, *self.children[1].in_order()]
            if self.children
            else [self]
        )


def grow(leaves: list[PrintedRule], most: int) -> Node:
    """The tree of `leaves`, opened to at most `most` tips, the branches with most rows first."""
    root = Node(dict(enumerate(leaves, 1)))
    tips = [root]
    while len(tips) < min(most, len(leaves)):
        node = max(
            (tip for tip in tips if len(tip.rules) > 1), key=lambda tip: (tip.rows, -tip.depth)
        )
        node.open()
        tips.remove(node)
        tips += node.children
    return root


def tree(key: str, title: str, leaves: list[PrintedRule]) -> Figure:
    """The tree with its equations if they fit on a page, else with rule numbers, and only its top if need be."""
    nodes = grow(leaves, MOST_LINES // 3).in_order()
    depth = max(node.depth for node in nodes)
    note = "Start at the left, and go up for yes and down for no."
    step = min(4, 30 / depth)
    words = {node: _words(node, int(_WIDTH - step * depth - 6)) for node in nodes}
    if (
        sum(text.count("\n") + 1.5 for text in words.values()) > MOST_LINES
        or len(nodes) < 2 * len(leaves) - 1
    ):
        step = min(10, 60 / depth)
        words = {node: _words(node, 0) for node in nodes}
        note += " The table gives each rule's conditions and equation."

    heights = np.array([words[node].count("\n") + 1.5 for node in nodes])
    ys = dict(zip(nodes, heights / 2 - heights.cumsum(), strict=True))
    xs = {node: step * (node.depth if node.children else depth) + 1 for node in nodes}
    series, labels = [], []
    for node in nodes:
        labels.append(
            Label(xs[node], ys[node], words[node], "left", CREAM if node.children else PALE)
        )
        for child in node.children:
            x, y = xs[node] + 1, ys[child]
            series.append(
                Series(np.array([x, x, xs[child] + 1]), np.array([ys[node], y, y]), "line", GREY)
            )
    plot = Plot(
        Axis("", 0, _WIDTH, 1), Axis("", -heights.sum(), 0, 1), series, grid=False, labels=labels
    )
    return Figure(key, title, note, [plot], _LINE * (heights.sum() + 1), native=False)


def _words(node: Node, room: int) -> str:
    """A node's label. A leaf's equation is wrapped to `room` characters, or left out if there is none."""
    if node.children:
        return f"{shorten(node.question, 90)}?" + ("" if node.depth else "   yes ↑   no ↓")
    first, *others = node.rules
    rows = f" ({node.rows:,} rows)" if node.rows else ""
    if others:
        return f"{len(node.rules)} rules, from rule {first}{rows}"
    if not room:
        return f"Rule {first}{rows}"
    equation = shorten(node.rules[first].equation, 10**6)
    lines = wrap_equation(f"Rule {first}{rows}: {equation}", lambda line: len(line) <= room).split(
        "\n"
    )
    return "\n".join(textwrap.fill(line, room) for line in lines)
