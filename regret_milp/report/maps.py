"""Arcs between nodes that have places of their own, drawn on any axes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from ..arrays import Floats
from ..files.positions import Positions
from ..instance import Instance
from ..wording import label_text
from .drawing import NOTE_SIZE, PLAIN_TEXT, Note, Panel, Stroke, shortened, text_width
from .layout import hung_nodes

MOST_NAMED_NODES = 150
NAME_SIZE = 8
# Where a text may stand beside its point, the best first.
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def map_panel(
    instance: Instance,
    positions: Positions,
    layers: Mapping[Stroke, Sequence[int]],
    title: str,
    notes: Mapping[int, Note],
) -> Panel:
    across, up = np.ptp(positions.xy, axis=0) * [1, positions.aspect]
    shape = np.clip(up / across if across else 1, 0.4, 1.4)
    width = min(max(5.5, 1.7 * len(instance.labels) ** 0.5), 14) / max(shape, 1)

    def draw(panel: Axes) -> None:
        axes = panel.inset_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.margins(0.1)
        axes.set_aspect(positions.aspect, adjustable="datalim")
        draw_map(axes, instance, positions.xy, layers, notes)

    return Panel(title, [stroke for stroke in layers if layers[stroke]], width, width * shape, draw)


def tree_positions(instance: Instance, arcs: Sequence[int]) -> Floats:
    """Growing to the right, with each node level with the middle of its leaves."""
    order = hung_nodes(instance, arcs)
    leaves: list[list[int]] = [[] for _ in order]
    xy = np.zeros((len(order), 2))
    for row, step in enumerate(reversed(order)):
        below = leaves[step.node] or [row]
        xy[step.node] = step.depth, np.mean(below)
        if step.parent >= 0:
            leaves[step.parent] += [min(below), max(below)]
    return xy


def draw_map(
    axes: Axes,
    instance: Instance,
    xy: Floats,
    layers: Mapping[Stroke, Sequence[int]],
    notes: Mapping[int, Note],
) -> None:
    """Above whatever the axes hold already."""
    for stroke, arcs in layers.items():
        for arc in arcs:
            width = stroke.width * (notes[arc].thickness if arc in notes else 1)
            arrow = FancyArrowPatch(
                xy[instance.source[arc]],
                xy[instance.target[arc]],
                arrowstyle="-|>" if instance.directed else "-",
                mutation_scale=6 + 2 * width,
                shrinkA=3,
                shrinkB=3,
                color=stroke.colour,
                linestyle=stroke.dashes,
                linewidth=width,
                joinstyle="miter",
                zorder=3,
            )
            axes.add_artist(arrow)
    axes.scatter(
        xy[:, 0], xy[:, 1], s=22, facecolor="white", edgecolor="0.15", linewidth=1, zorder=4
    )
    if len(xy) > MOST_NAMED_NODES:
        return
    axes.autoscale_view()
    axes.apply_aspect()
    drawn = [arc for arcs in layers.values() for arc in arcs]
    room = _Room(axes, xy, xy[instance.source[drawn]], xy[instance.target[drawn]])
    for label, point in zip(instance.labels, xy, strict=True):
        room.write(shortened(label_text(label)), point, NAME_SIZE, "0.1", insist=True)
    for arc in drawn:
        if arc in notes and (text := "\n".join(filter(None, notes[arc][:2]))):
            middle = (xy[instance.source[arc]] + xy[instance.target[arc]]) / 2
            room.write(text, middle, NOTE_SIZE, "0.35", insist=False)


class _Room:
    """Sets each text on the side of its point where it covers least. Lengths are in points."""

    def __init__(self, axes: Axes, nodes: Floats, tails: Floats, heads: Floats) -> None:
        self.axes = axes
        self.boxes = [(*self._place(node), 3.0, 3.0) for node in nodes]  # centre and half sizes
        self.frame = axes.bbox.get_points() * 72 / axes.figure.dpi
        along = np.linspace(0, 1, 60)[:, None, None]
        self.lines = self._place((tails + along * (heads - tails)).reshape(-1, 2))

    def write(self, text: str, point: Floats, size: float, colour: str, *, insist: bool) -> None:
        lines = text.split("\n")
        width = max(text_width(line, size) for line in lines)
        half = np.array([36 * width + 1, 0.58 * size * len(lines)])
        offsets = _SIDES * (half + 3.5)
        centres, boxes = self._place(point) + offsets, np.array(self.boxes)
        overlaps = (half + boxes[:, 2:] - np.abs(centres[:, None] - boxes[:, :2])).clip(0)
        covered = overlaps.prod(axis=2).sum(axis=1)
        crossed = (np.abs(centres[:, None] - self.lines) < half + 1).all(axis=2).sum(axis=1)
        outside = ((centres - half < self.frame[0]) | (centres + half > self.frame[1])).any(axis=1)
        side = np.lexsort((crossed, outside, covered))[0]
        if covered[side] and not insist:
            return
        self.boxes.append((*centres[side], *half))
        self.axes.annotate(
            text,
            tuple(point),
            tuple(offsets[side]),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=size,
            color=colour,
            bbox={"boxstyle": "square,pad=0.05", "fc": "white", "ec": "none", "alpha": 0.7},
            zorder=5,
            **PLAIN_TEXT,
        )

    def _place(self, point: Floats) -> Floats:
        return self.axes.transData.transform(point) * 72 / self.axes.figure.dpi
