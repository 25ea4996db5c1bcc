"""A result's plots: the tree, all pairs, the tree against its worst rival, and their intervals."""

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..analysis.certainty import CERTAIN, EXCLUDED, OPEN
from ..arrays import Ints
from ..fitted import WELL_SUPPORTED, Fit
from ..instance import Instance
from ..solution import Solution
from . import drawing
from .drawing import FONT_SIZE, PAGE_WIDTH, PLAIN_TEXT, Note, Panel, Stroke, text_width
from .fits import brief_findings, delay_text, findings, share_text
from .heatmap import draw_heatmap, heatmap_panel, heatmap_title
from .summary import verdict
from .text import edge_text, number_text

# Okabe and Ito's colours, which stay apart under colour blindness.
CERTAINTY = (
    Stroke(CERTAIN, "#009E73", 2.4),
    Stroke(OPEN, "#E69F00", 1.4, "--"),
    Stroke(EXCLUDED, "#CC79A7", 1.6, ":"),
)
SUPPORTED = Stroke(f"support of {share_text(WELL_SUPPORTED)} or more", "#0072B2", 2.0)
UNSETTLED = Stroke("supported, direction unsettled", "#56B4E9", 2.0, "-.")
DOUBTFUL = Stroke("less support", "#D55E00", 2.0, "--")
UNLINKED = Stroke("interval starts at 0", "0.45", 2.0, ":")
SHARED = Stroke("in both", "0.65", 1.1)
TREE_ONLY = Stroke("only in the tree", "#0072B2", 2.2)
RIVAL_ONLY = Stroke("only in the rival", "#D55E00", 2.2, "--")

INTERVAL_ROW, INTERVAL_WIDTH, AXIS_HEIGHT = 0.17, 3.0, 0.5
ROWS_A_COLUMN = 40
MOST_NOTED_ARCS = 200


class _Arcs(NamedTuple):
    """What a drawing of a tree shows."""

    title: str
    layers: dict[Stroke, list[int]]
    notes: dict[int, Note]


def result_sheet(solution: Solution, fit: Fit | None, kind: str, positions: Any) -> Figure:
    instance = solution.instance
    tree, pairs, rivals, intervals = [], [], [], []
    if kind in ("all", "tree"):
        tree = [_arcs_panel(instance, _tree(solution, fit), positions)]
    if kind == "heatmap" or (kind == "all" and fit):
        pairs = [heatmap_panel(solution, fit)]
    if kind in ("all", "rival"):
        rivals = [_arcs_panel(instance, arcs, positions) for arcs in _rivals(solution)]
    if kind in ("all", "intervals"):
        intervals = [_interval_panel(solution, fit)]
    tall = any(panel.height > panel.width for panel in tree)
    rows = [tree + rivals, pairs + intervals] if tall else [tree, pairs + intervals, rivals]
    return drawing.sheet(rows, findings(fit) if fit else [verdict(solution)])


def draw_on(axes: Axes, solution: Solution, fit: Fit | None, kind: str, positions: Any) -> None:
    """One plot on the user's own axes, which keep what they hold."""
    legend: list[Stroke] = []
    if kind == "heatmap":
        title = heatmap_title(fit)
        draw_heatmap(axes, solution, fit)
    elif kind == "intervals":
        title, legend = _interval_title(fit), [s for s, arcs in _contest(solution).items() if arcs]
        _draw_intervals(axes, solution, fit, arcs := _contested(solution), len(arcs))
    else:
        from .maps import draw_map, tree_positions

        both = _Arcs("The tree and its worst rival", _contest(solution), {})
        title, layers, notes = both if kind == "rival" else _tree(solution, fit)
        if positions is None:
            axes.set_axis_off()
        if not axes.has_data():
            axes.margins(0.1)
            axes.set_aspect(positions.aspect if positions else "auto", adjustable="datalim")
        xy = positions.xy if positions else tree_positions(solution.instance, solution.arcs)
        draw_map(axes, solution.instance, xy, layers, notes)
        legend = [stroke for stroke in layers if layers[stroke]]
    if legend:
        place: Any = "lower right" if kind == "intervals" else "best"
        lines = [Line2D([], [], c=s.colour, lw=s.width, ls=s.dashes, label=s.name) for s in legend]
        axes.legend(handles=lines, fontsize=FONT_SIZE - 2, frameon=False, loc=place)
    letters = max(int(15 * axes.bbox.width / axes.figure.dpi), 30)
    said = brief_findings(fit) if fit else verdict(solution)
    lines_of_text = [textwrap.fill(text, letters) for text in (said, title)]
    axes.set_title("\n".join(lines_of_text), loc="left", fontsize=FONT_SIZE - 1, **PLAIN_TEXT)


def _arcs_panel(instance: Instance, arcs: _Arcs, positions: Any) -> Panel:
    if positions is None:
        return drawing.tree_panel(instance, arcs.layers, arcs.title, arcs.notes)
    from .maps import map_panel  # late, since reading positions takes pandas

    return map_panel(instance, positions, arcs.layers, arcs.title, arcs.notes)


def _tree(solution: Solution, fit: Fit | None) -> _Arcs:
    arcs = np.array(solution.arcs, np.int64)
    if fit is None or fit.support is None:
        labels = solution.certainty.labels[arcs]
        kinds = {
            s._replace(name=f"{sum(labels == s.name)} {s.name}"): labels == s.name
            for s in CERTAINTY
        }
        title = f"The tree: worst-case regret {number_text(solution.regret)} ({solution.status})"
    else:
        good, linked = fit.well_supported[arcs], fit.linked[arcs]
        unsettled = fit.unsettled[arcs]
        kinds = {SUPPORTED: good & ~unsettled, UNSETTLED: good & unsettled}
        kinds |= {DOUBTFUL: linked & ~good, UNLINKED: ~linked}
        support = "support either way" if fit.intervals.same_step else "support"
        delays = _delays(fit, arcs)
        title = f"The tree, with weight in nats{', delay' * (len(delays) > 1)} and {support}"
        title += f"; every delay is {min(delays)}" if len(delays) == 1 else ""
    layers = {stroke: arcs[own].tolist() for stroke, own in kinds.items()}
    return _Arcs(title, layers, _notes(fit, arcs) if fit else {})


def _notes(fit: Fit, arcs: Ints) -> dict[int, Note]:
    weights = fit.estimates[arcs]
    thickness = 0.4 + 1.1 * np.sqrt(weights.clip(0) / (weights.max() or 1))
    support, notes = fit.link_support, {}
    delayed = fit.linked & (len(_delays(fit, arcs)) > 1)
    for arc, weight, factor in zip(arcs.tolist(), weights, thickness, strict=True):
        above = number_text(weight, 2) + (f", {_delay_note(fit, arc)}" if delayed[arc] else "")
        below = "" if support is None else share_text(support[arc])
        notes[arc] = (
            Note(above, below, factor) if len(arcs) <= MOST_NOTED_ARCS else Note("", "", factor)
        )
    return notes


def _delays(fit: Fit, arcs: Ints) -> set[str]:
    if not fit.instance.directed or fit.intervals.delay is None:
        return set()
    return {delay_text(fit, arc) for arc in arcs[fit.linked[arcs]]}


def _delay_note(fit: Fit, arc: int) -> str:
    """A bare number would not say what it is."""
    text = delay_text(fit, arc)
    return text if text[-1].isalpha() else f"lag {text}"


def _contest(solution: Solution) -> dict[Stroke, list[int]]:
    tree, rival = set(solution.arcs), set(solution.worst_case.rival_arcs)
    groups = {SHARED: tree & rival, TREE_ONLY: tree - rival, RIVAL_ONLY: rival - tree}
    return {stroke: sorted(arcs) for stroke, arcs in groups.items()}


def _rivals(solution: Solution) -> list[_Arcs]:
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
        _Arcs(text, {SHARED: groups[SHARED], own: groups[own]}, {}) for own, text in titles.items()
    ]


def _contested(solution: Solution) -> Ints:
    """The arcs of the tree and of its rival, best first."""
    instance = solution.instance
    arcs = np.array(sorted({*solution.arcs, *solution.worst_case.rival_arcs}), np.int64)
    middle = (instance.lower + instance.upper)[arcs] * (1 if instance.sense == "min" else -1)
    return arcs[middle.argsort(kind="stable")]


def _interval_panel(solution: Solution, fit: Fit | None) -> Panel:
    """In columns that share one scale."""
    arcs = _contested(solution)
    margin = max((text_width(_arc_name(solution, arc)) for arc in arcs), default=0) + 0.2
    step = margin + INTERVAL_WIDTH + 0.2
    count = min(math.ceil(len(arcs) / ROWS_A_COLUMN), int(PAGE_WIDTH / step))
    rows = math.ceil(max(len(arcs), 1) / max(count, 1))

    def draw(panel: Axes) -> None:
        first = None
        for place, column in enumerate(np.array_split(arcs, count) if count else []):
            frame = (place * step + margin, 0, INTERVAL_WIDTH, INTERVAL_ROW * rows)
            axes = panel.inset_axes(frame, transform=panel.transData, sharex=first)
            first = first or axes
            _draw_intervals(axes, solution, fit, column, rows)

    legend = [stroke for stroke, own in _contest(solution).items() if own]
    size = max(count, 1) * step, INTERVAL_ROW * rows + AXIS_HEIGHT
    return Panel(_interval_title(fit), legend, *size, draw)


def _interval_title(fit: Fit | None) -> str:
    return "Intervals, with a dot at the worst scenario" + " and a tick at the estimate" * bool(fit)


def _arc_name(solution: Solution, arc: int) -> str:
    return drawing.shortened(edge_text(solution.instance, arc), 48)


def _draw_intervals(axes: Axes, solution: Solution, fit: Fit | None, arcs: Ints, rows: int) -> None:
    instance, worst = solution.instance, solution.worst_case.weights
    for (_, colour, width, dashes), own in _contest(solution).items():
        here = np.flatnonzero(np.isin(arcs, own))
        ends = instance.lower[arcs[here]], instance.upper[arcs[here]]
        axes.hlines(here, *ends, color=colour, linestyle=dashes, linewidth=width)
        axes.plot(worst[arcs[here]], here, "o", color=colour, markersize=4)
    if fit:
        axes.plot(fit.estimates[arcs], range(len(arcs)), "k|", markersize=7)
    for row, arc in enumerate(arcs):  # as ticks, thousands of names would take far longer
        place: dict[str, Any] = {"ha": "right", "transform": axes.get_yaxis_transform()}
        drawing.write(axes, -0.025, row, _arc_name(solution, arc), **place)
    axes.set(ylim=(rows - 0.5, -0.5), yticks=[])
    axes.set_xlabel("nats" if fit else "weight", fontsize=FONT_SIZE)
    axes.locator_params(axis="x", nbins=4)
    axes.tick_params(labelsize=FONT_SIZE)
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["left", "right", "top"]].set_visible(False)
