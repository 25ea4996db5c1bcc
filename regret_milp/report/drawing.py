"""Trees as panels, and panels on one sheet.

Lengths are in inches: the sheet grows with the tree, and the lettering keeps its size.
"""

import io
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ..instance import Instance
from ..wording import label_text
from .layout import HungNode, hung_nodes

NOTE_SIZE, FONT_SIZE, TITLE_SIZE = 7, 9, 11
ROW, NOTED_ROW, CAPTION_ROW = 0.22, 0.38, 0.19
ARC_LENGTH = 0.42
PAGE_WIDTH = 16.0
MARGIN = 0.25
HEADING = 0.62
LONGEST_LABEL = 32
MOST_PIXELS = 60e6
LEAST_CAPTION_WIDTH = 5.5
# A label stays text, whatever dollar signs or backslashes it holds.
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
# Journals refuse matplotlib's Type 3 fonts.
TRUE_TYPE: dict[Any, Any] = {"pdf.fonttype": 42, "ps.fonttype": 42}


class Stroke(NamedTuple):
    """A way to draw arcs, and its entry in the legend. Dashes keep them apart without colour."""

    name: str
    colour: str
    width: float = 1.6
    dashes: str = "-"


class Note(NamedTuple):
    """What is written above an arc and below it, and a factor on its stroke's width."""

    above: str
    below: str
    thickness: float


class Panel(NamedTuple):
    """`draw` gets axes of `width` by `height` whose coordinates are inches from the top left."""

    title: str
    legend: Sequence[Stroke]
    width: float
    height: float
    draw: Callable[[Axes], None]


class _Box(NamedTuple):
    text: str
    left: float
    right: float
    row: float


class _Sheet(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(TRUE_TYPE):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows other figures only once pyplot has been used."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def sheet(rows: Sequence[Sequence[Panel]], caption: Sequence[str] = (), dpi: float = 120) -> Figure:
    """Each row's panels side by side, unless that would make the sheet too wide.

    The sentences of `caption` stand above them all.
    """
    area = sum(panel.width * panel.height for row in rows for panel in row)
    page_width = max(PAGE_WIDTH, 1.4 * area**0.5)
    placed = []
    right = bottom = MARGIN
    for row in rows:
        left, top = MARGIN, bottom
        for panel in row:
            key_width = sum(text_width(stroke.name) + 0.65 for stroke in panel.legend)
            width = max(panel.width, key_width, text_width(panel.title, TITLE_SIZE))
            if left > MARGIN and left + width > page_width:
                left, top = MARGIN, bottom
            placed.append((panel, left, top + HEADING))
            left += width + 2 * MARGIN
            right = max(right, left - MARGIN)
            bottom = max(bottom, top + HEADING + panel.height + MARGIN)

    right = max(right, LEAST_CAPTION_WIDTH) if caption else right
    lines = [line for text in caption for line in _wrapped(text, right - 2 * MARGIN)]
    height = bottom + CAPTION_ROW * len(lines)
    figure = _Sheet(figsize=(right, height), dpi=min(dpi, (MOST_PIXELS / right / height) ** 0.5))
    for number, line in enumerate(lines):
        place = MARGIN / right, 1 - (MARGIN + CAPTION_ROW * number) / height
        figure.text(*place, line, fontsize=FONT_SIZE, **PLAIN_TEXT)
    for panel, left, top in placed:
        frame = np.array([left, bottom - top - panel.height, panel.width, panel.height])
        axes = figure.add_axes(tuple(frame / [right, height, right, height]))
        axes.set(xlim=(0, panel.width), ylim=(panel.height, 0))
        axes.set_axis_off()
        write(axes, 0, 0.12 - HEADING, panel.title, fontsize=TITLE_SIZE)
        _add_legend(axes, panel.legend)
        panel.draw(axes)
    return figure


def tree_panel(
    instance: Instance,
    layers: Mapping[Stroke, Sequence[int]],
    title: str,
    notes: Mapping[int, Note] | None = None,
) -> Panel:
    """A spanning tree, growing to the right. `layers` shares its arcs out among strokes."""
    order = hung_nodes(instance, [arc for arcs in layers.values() for arc in arcs])
    names = [shortened(label_text(label)) for label in instance.labels]
    texts = {text for note in (notes or {}).values() for text in note[:2] if text}
    level = max((text_width(text, NOTE_SIZE) for text in texts), default=0.0)
    row = NOTED_ROW if texts else ROW
    boxes, sprouts = _place(order, names, row, level)
    ends = {step.arc: (sprouts[step.parent], boxes[step.node]) for step in order[1:]}
    shown = list(dict.fromkeys([*boxes.values(), *sprouts.values()]))
    layers = {stroke: arcs for stroke, arcs in layers.items() if len(arcs)}

    def draw(axes: Axes) -> None:
        for stroke, arcs in layers.items():
            widths = [stroke.width * (notes[arc].thickness if notes else 1) for arc in arcs]
            _draw_arcs(axes, [ends[arc] for arc in arcs], stroke, widths, level, instance.directed)
        for arc, note in notes.items() if notes and texts else ():
            _, left, _, middle = ends[arc][1]
            for text, shift in ((note.above, -0.085), (note.below, 0.095)):
                style = {"ha": "right", "fontsize": NOTE_SIZE, "color": "0.2"}
                write(axes, left - 0.11, middle + shift, text, **style)
        frame = {"boxstyle": "round,pad=0.22", "facecolor": "0.95", "edgecolor": "0.75"}
        for box in shown:
            write(axes, (box.left + box.right) / 2, box.row, box.text, ha="center", bbox=frame)

    width, height = max(box.right for box in shown), max(box.row for box in shown) + row / 2
    return Panel(title, list(layers), width, height, draw)


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    style = {"fontsize": FONT_SIZE, "va": "center_baseline", **style}
    axes.text(x, y, text, **PLAIN_TEXT, **style)


def text_width(text: str, size: float = FONT_SIZE) -> float:
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def shortened(text: str, longest: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since labels that are alike tend to differ at one end."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def _wrapped(text: str, width: float) -> list[str]:
    share = width / text_width(text)
    return [text] if share > 1.02 else textwrap.wrap(text, int(0.95 * share * len(text)))


def _place(
    order: list[HungNode], names: list[str], row: float, level: float
) -> tuple[dict[int, _Box], dict[int, _Box]]:
    """Each node's box, and the box that its children grow from.

    The two differ where a subtree would run off the page, and starts again at the margin.
    `row` is the distance between leaves, and `level` the room that arcs need for their notes.
    """
    children: dict[int, list[int]] = {step.node: [] for step in order}
    for step in order[1:]:
        children[step.parent].append(step.node)
    boxes: dict[int, _Box] = {}
    sprouts: dict[int, _Box] = {}
    starts, following = [order[0].node], row / 2
    for start in starts:
        spans, waiting = [], [(start, 0.0)]
        rows: dict[int, float] = {}
        while waiting:
            node, left = waiting.pop()
            text = "… " * (node in boxes) + names[node]
            right = left + text_width(text) + 0.08
            if children[node] and right > PAGE_WIDTH - 3:
                starts.append(node)
                text, right = f"{text} …", right + text_width(" …")
            else:
                # A fan of many arcs needs more room to spread.
                reach = right + ARC_LENGTH + level + min(0.02 * len(children[node]), 0.8)
                waiting += [(child, reach) for child in reversed(children[node])]
            if not children[node] or (node != start and node == starts[-1]):
                rows[node], following = following, following + row
            spans.append((node, text, left, right))
        for node, text, left, right in reversed(spans):
            if node not in rows:
                rows[node] = (rows[children[node][0]] + rows[children[node][-1]]) / 2
            sprouts[node] = _Box(text, left, right, rows[node])
            boxes.setdefault(node, sprouts[node])
        following += row / 2
    return boxes, sprouts


def _draw_arcs(
    axes: Axes,
    ends: list[tuple[_Box, _Box]],
    stroke: Stroke,
    widths: list[float],
    level: float,
    directed: bool,
) -> None:
    """Each bends, and then runs level to its tip."""
    start = np.array([(parent.right, parent.row) for parent, _ in ends])
    stop = np.array([(child.left - 0.04 * directed, child.row) for _, child in ends])
    bend = stop - start - (level + 0.09, 0)
    along = np.linspace(0, 1, 20)
    curves = start[:, None] + np.c_[along, (1 - np.cos(np.pi * along)) / 2] * bend[:, None]
    curves = np.concatenate([curves, stop[:, None]], axis=1)
    style: dict[str, Any] = {"color": stroke.colour, "clip_on": False}
    lines = LineCollection(list(curves), linewidths=widths, linestyle=stroke.dashes, **style)
    axes.add_collection(lines, autolim=False)
    if directed:
        axes.plot(*stop.T, ">", markersize=min(4.5 + level * 4, 6), **style)


def _add_legend(axes: Axes, strokes: Sequence[Stroke]) -> None:
    left, row = 0.0, 0.38 - HEADING
    for name, colour, width, dashes in strokes:
        axes.plot([left, left + 0.3], [row, row], dashes, c=colour, linewidth=width, clip_on=False)
        write(axes, left + 0.38, row, name, color="0.25")
        left += text_width(name) + 0.65
