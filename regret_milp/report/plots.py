"""A solution's three plots: the tree, the tree against its worst rival, and their intervals."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis.certainty import CERTAIN, EXCLUDED, OPEN
from ..arrays import Floats
from ..solution import Solution
from . import drawing
from .drawing import FONT_SIZE, PAGE_WIDTH, Panel, Stroke, text_width, tree_panel, write
from .text import edge_text, number_text

# Okabe and Ito's colours, which stay apart under colour blindness.
CERTAINTY = (
    Stroke(CERTAIN, "#009E73", 2.4),
    Stroke(OPEN, "#E69F00", 1.4, "--"),
    Stroke(EXCLUDED, "#CC79A7", 1.6, ":"),
)
SHARED = Stroke("in both", "0.65", 1.1)
TREE_ONLY = Stroke("only in the tree", "#0072B2", 2.2)
RIVAL_ONLY = Stroke("only in the rival", "#D55E00", 2.2, "--")

INTERVAL_ROW, INTERVAL_WIDTH, AXIS_HEIGHT = 0.17, 3.0, 0.5
ROWS_A_COLUMN = 40


def solution_figure(solution: Solution, kind: str, estimates: Floats | None) -> Figure:
    tree = [_certainty_panel(solution)] if kind in ("all", "tree") else []
    rivals = _rival_panels(solution) if kind in ("all", "rival") else []
    intervals = [_interval_panel(solution, estimates)] if kind in ("all", "intervals") else []
    tall = any(panel.height > panel.width for panel in tree)
    return drawing.sheet([tree + rivals, intervals] if tall else [tree, rivals, intervals])


def _certainty_panel(solution: Solution) -> Panel:
    arcs = np.array(solution.arcs, np.int64)
    labels = solution.certainty.labels[arcs]
    layers = {}
    for stroke in CERTAINTY:
        own = arcs[labels == stroke.name].tolist()
        layers[stroke._replace(name=f"{len(own)} {stroke.name}")] = own
    title = f"The tree: worst-case regret {number_text(solution.regret)} ({solution.status})"
    return tree_panel(solution.instance, layers, title)


def _contest(solution: Solution) -> dict[Stroke, list[int]]:
    tree, rival = set(solution.arcs), set(solution.worst_case.rival_arcs)
    groups = {SHARED: tree & rival, TREE_ONLY: tree - rival, RIVAL_ONLY: rival - tree}
    return {stroke: sorted(arcs) for stroke, arcs in groups.items()}


def _rival_panels(solution: Solution) -> list[Panel]:
    groups, worst = _contest(solution), solution.worst_case
    tree, rival = (
        number_text(math.fsum(worst.weights[list(arcs)]), 6)
        for arcs in (solution.arcs, worst.rival_arcs)
    )
    titles = {
        TREE_ONLY: f"In its worst scenario the tree weighs {tree}",
        RIVAL_ONLY: f"Its rival weighs {rival}, better by {number_text(worst.regret)}",
    }
    return [
        tree_panel(solution.instance, {SHARED: groups[SHARED], own: groups[own]}, title)
        for own, title in titles.items()
    ]


def _interval_panel(solution: Solution, estimates: Floats | None) -> Panel:
    """The arcs of the tree and its rival, best first, in columns that share one scale."""
    instance, groups, worst = solution.instance, _contest(solution), solution.worst_case.weights
    stroke_of = {arc: stroke for stroke, arcs in groups.items() for arc in arcs}
    middle = (instance.lower + instance.upper) * (1 if instance.sense == "min" else -1)
    arcs = np.array(sorted(stroke_of, key=lambda arc: middle[arc]), np.int64)
    names = {arc: drawing.shortened(edge_text(instance, arc), 48) for arc in stroke_of}
    margin = max(map(text_width, names.values()), default=0) + 0.2
    step = margin + INTERVAL_WIDTH + 0.2
    count = min(math.ceil(len(arcs) / ROWS_A_COLUMN), int(PAGE_WIDTH / step))
    columns = np.array_split(arcs, count) if count else []
    height = INTERVAL_ROW * math.ceil(max(len(arcs), 1) / max(count, 1))

    def draw(panel: Axes) -> None:
        first = None
        for place, column in enumerate(columns):
            frame = (place * step + margin, 0, INTERVAL_WIDTH, height)
            axes = panel.inset_axes(frame, transform=panel.transData, sharex=first)
            first = first or axes
            rows = INTERVAL_ROW * (np.arange(len(column)) + 0.5)
            for arc, row in zip(column, rows, strict=True):
                write(panel, frame[0] - 0.08, row, names[arc], ha="right")
            for (_, colour, width, dashes), own in groups.items():
                here = np.isin(column, own)
                ends = instance.lower[column[here]], instance.upper[column[here]]
                axes.hlines(rows[here], *ends, color=colour, linestyle=dashes, linewidth=width)
                axes.plot(worst[column[here]], rows[here], "o", color=colour, markersize=4)
            if estimates is not None:
                axes.plot(estimates[column], rows, "k|", markersize=7)
            axes.set(ylim=(height, 0), yticks=[])
            axes.set_xlabel("weight" if estimates is None else "nats", fontsize=FONT_SIZE)
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(labelsize=FONT_SIZE)
            axes.grid(axis="x", alpha=0.3)
            axes.spines[["left", "right", "top"]].set_visible(False)

    title = "Intervals, with a dot at the worst scenario"
    title += " and a tick at the estimate" * (estimates is not None)
    legend = [stroke for stroke, own in groups.items() if own]
    return Panel(title, legend, max(count, 1) * step, height + AXIS_HEIGHT, draw)
