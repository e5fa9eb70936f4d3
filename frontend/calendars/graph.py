"""Lays an executed graph out for SVG: the root on the left, and each node's inputs to its right."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from scoring.dataflow.conversation import GraphNode

# In pixels, for the 12-pixel monospaced type that calendars.css sets.
CHARACTER, LINE, PADDING, COLUMN_GAP, ROW_GAP = 7.3, 16, 7, 26, 8
LINE_LENGTH, MOST_LINES = 26, 5


@dataclass
class Box:
    node: GraphNode
    lines: list[str]  # the label, then the value
    x: int = 0
    y: int = 0

    @property
    def width(self) -> int:
        cells = max(sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line) for line in self.lines)
        return round(cells * CHARACTER) + 2 * PADDING

    @property
    def height(self) -> int:
        return len(self.lines) * LINE + PADDING

    @property
    def middle(self) -> int:
        return self.y + self.height // 2

    @property
    def texts(self) -> list[tuple[int, int, str]]:
        return [(self.x + PADDING, self.y + LINE * number, line) for number, line in enumerate(self.lines, 1)]


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[Box]
    edges: list[str]  # SVG paths, from each input to the node that takes it

    @property
    def unusual(self) -> bool:
        return any(box.node.state != "done" or box.node.kind == "earlier" for box in self.boxes)


def draw(graph: Sequence[GraphNode]) -> Drawing | None:
    if not graph:
        return None
    names = {edge.node: edge.name for node in reversed(graph) for edge in node.inputs}
    boxes = [Box(node, _lines(node, names.get(node.id, ""))) for node in graph]
    finished: list[Box] = []  # each after all of its inputs
    placed: set[int] = set()
    bottom = ROW_GAP
    for box in boxes:
        if box.node.id not in placed:
            bottom = _stack(box, boxes, bottom, placed, finished)
    _set_columns(finished[::-1])
    edges = [_edge(boxes[edge.node], box) for box in boxes for edge in box.node.inputs]
    return Drawing(max(box.x + box.width for box in boxes) + 2, bottom, boxes, edges)


def _lines(node: GraphNode, name: str) -> list[str]:
    label = f"{name}={node.label}" if name else node.label
    value = "" if node.value == node.label else node.value
    wrapped = textwrap.wrap(value, LINE_LENGTH, max_lines=MOST_LINES, placeholder="…")
    return [label if len(label) <= 40 else f"{label[:39]}…", *wrapped]


def _stack(box: Box, boxes: list[Box], top: int, placed: set[int], finished: list[Box]) -> int:
    """Give a node and its new inputs a band that no other node enters. Returns the band's bottom."""
    placed.add(box.node.id)
    bottom = top
    for edge in box.node.inputs:
        if edge.node not in placed:
            bottom = _stack(boxes[edge.node], boxes, bottom, placed, finished)
    bottom = max(bottom, top + box.height + ROW_GAP)
    box.y = (top + bottom - ROW_GAP - box.height) // 2
    finished.append(box)
    return bottom


def _set_columns(ordered: list[Box]) -> None:
    """A variable's node has several takers, and stands to the right of them all."""
    columns = {box.node.id: 0 for box in ordered}
    for box in ordered:
        for edge in box.node.inputs:
            columns[edge.node] = max(columns[edge.node], columns[box.node.id] + 1)
    widths = [0] * (max(columns.values()) + 1)
    for box in ordered:
        widths[columns[box.node.id]] = max(widths[columns[box.node.id]], box.width + COLUMN_GAP)
    lefts = list(accumulate(widths, initial=2))
    for box in ordered:
        box.x = lefts[columns[box.node.id]]


def _edge(source: Box, taker: Box) -> str:
    end = taker.x + taker.width
    bend = (source.x + end) // 2
    return f"M{source.x},{source.middle} C{bend},{source.middle} {bend},{taker.middle} {end},{taker.middle}"
