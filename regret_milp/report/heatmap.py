"""Every pair's weight as a colour, with the tree marked."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from ..fitted import Fit
from ..solution import Solution
from ..wording import label_text
from .drawing import FONT_SIZE, PLAIN_TEXT, Panel, shortened, text_width

MOST_NAMED_NODES = 80
CELL, LEAST_SIDE, MOST_SIDE = 0.16, 2.4, 8.0  # inches
MARK = "#D55E00"


def heatmap_panel(solution: Solution, fit: Fit | None) -> Panel:
    names = _names(solution)
    side = min(max(CELL * len(solution.instance.labels), LEAST_SIDE), MOST_SIDE)
    margin = max(map(text_width, names), default=0.2) + 0.4

    def draw(panel: Axes) -> None:
        axes = panel.inset_axes((margin, 0, side, side), transform=panel.transData)
        draw_heatmap(axes, solution, fit)

    return Panel(heatmap_title(fit), [], margin + side * 1.08 + 0.7, side + margin, draw)


def heatmap_title(fit: Fit | None) -> str:
    return f"All pairs: the tree framed{', links above 0 dotted' if fit else ''}"


def draw_heatmap(axes: Axes, solution: Solution, fit: Fit | None) -> None:
    instance, nodes = solution.instance, len(solution.instance.labels)
    weights = fit.estimates if fit else (instance.lower + instance.upper) / 2
    ends = np.c_[instance.source, instance.target][None]
    ends = ends if instance.directed else np.concatenate([ends, ends[..., ::-1]])
    matrix = np.full((nodes, nodes), np.nan)
    for way in ends:  # of parallel arcs, the best shows
        (np.fmax if instance.sense == "max" else np.fmin).at(matrix, tuple(way.T), weights)
    picture = axes.imshow(matrix, cmap="Blues", vmin=0 if fit else None, interpolation="nearest")
    axes.set_facecolor("0.88")
    cell = min(axes.bbox.size) * 72 / axes.figure.dpi / nodes  # points
    if fit:
        rows, columns = ends[:, fit.linked].reshape(-1, 2).T
        dot: dict[str, Any] = {"s": (0.22 * cell) ** 2, "linewidth": 0.03 * cell}
        axes.scatter(
            columns, rows, facecolor="0.1", edgecolor="white", rasterized=len(rows) > 5000, **dot
        )
    marked = ends[:, list(solution.arcs)].reshape(-1, 2)
    frames = [Rectangle((column - 0.5, row - 0.5), 1, 1) for row, column in marked]
    style = {"facecolor": "none", "edgecolor": MARK, "linewidth": np.clip(cell / 8, 0.7, 1.8)}
    axes.add_collection(PatchCollection(frames, clip_on=False, zorder=3, **style), autolim=False)
    if names := _names(solution):
        size = min(FONT_SIZE, 0.85 * cell)
        axes.set_xticks(range(nodes), names, rotation=90, fontsize=size, **PLAIN_TEXT)
        axes.set_yticks(range(nodes), names, fontsize=size, **PLAIN_TEXT)
    axes.tick_params(length=0)
    if instance.directed:
        axes.set_xlabel("target", fontsize=FONT_SIZE)
        axes.set_ylabel("source", fontsize=FONT_SIZE)
    scale = axes.figure.colorbar(picture, cax=axes.inset_axes((1.04, 0, 0.04, 1)))
    scale.set_label("estimate, nats" if fit else "midpoint", fontsize=FONT_SIZE)
    scale.ax.tick_params(labelsize=FONT_SIZE)


def _names(solution: Solution) -> list[str]:
    labels = solution.instance.labels
    return [shortened(label_text(v), 20) for v in labels] if len(labels) <= MOST_NAMED_NODES else []
