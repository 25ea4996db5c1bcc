"""Performance profiles (Dolan and Moré) and bounds over time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ..arrays import Floats
from ..report.drawing import sheet, shortened, text_width
from ..solution import Status
from ..wording import label_text
from .outcome import Outcome
from .standings import Standings

SHORTEST_SECONDS = 1e-3  # shorter times are mostly noise, and their ratios would mislead
COLUMN_WIDTH, PANEL_HEIGHT, LEGEND_ROW = 3.4, 1.8, 0.17  # inches
FONT_SIZE = 8
Curves = dict[str, Floats]


def profiles(standings: Standings) -> Figure:
    def time_to_best(run: Outcome) -> float:
        best = standings.best[run.instance]
        return next((p.seconds for p in run.trace if best.excess(p.regret) == 0), math.inf)

    def time_to_proof(run: Outcome) -> float:
        return (run.seconds or 0.0) if run.status == Status.OPTIMAL else math.inf

    excesses = {
        method: np.nan_to_num(np.array([standings.excess(r) for r in runs], float), nan=np.inf)
        for method, runs in standings.by_method.items()
    }
    timed = {
        "Time to a best tree": time_ratios(standings, time_to_best),
        "Time to a proof": time_ratios(standings, time_to_proof),
    }
    # One curve alone ranks nothing, and neither do curves that all find the best tree.
    timed = {title: curves for title, curves in timed.items() if len(curves) > 1}
    with_quality = not timed or any(values.any() for values in excesses.values())
    styles = _styles(standings)
    figure, panels = _column(with_quality + len(timed), styles, sharex=False)
    if with_quality:
        quality = panels.pop(0)
        quality.set_xscale("symlog", linthresh=1e-4, linscale=0.5)
        _draw_profile(quality, excesses, styles, start=0, least_end=0.01)
        quality.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        _label(quality, "Regret", "excess over the best known", "share of runs within")
    for axes, (title, curves) in zip(panels, timed.items(), strict=True):
        axes.set_xscale("log")
        _draw_profile(axes, curves, styles, start=1, least_end=10)
        _label(axes, title, "multiple of the fastest method's time", "share of runs within")
    return figure


def time_ratios(standings: Standings, time_of: Callable[[Outcome], float]) -> Curves:
    """Each run's time over the least for its instance and seed; infinite if it never got there."""
    fastest: dict[tuple[str, int], float] = {}
    for run in standings.runs:
        problem = run.instance, run.seed
        fastest[problem] = min(fastest.get(problem, math.inf), time_of(run))

    def ratio(run: Outcome) -> float:
        seconds, least = time_of(run), max(fastest[run.instance, run.seed], SHORTEST_SECONDS)
        return math.inf if seconds == math.inf else max(seconds / least, 1)

    curves = {name: np.array([*map(ratio, runs)]) for name, runs in standings.by_method.items()}
    return {name: ratios for name, ratios in curves.items() if np.isfinite(ratios).any()}


def bounds(standings: Standings, instance: str | None) -> Figure:
    best = standings.best
    if instance is None and len(best) == 1:
        [instance] = best
    if instance is None:
        units = {name: known.regret for name, known in best.items() if known.regret > 0}
    elif instance in best:
        units = {instance: 1.0}
    else:
        raise ValueError(f"{instance!r} is not among the instances of this comparison")
    runs = [run for run in standings.runs if run.trace and run.instance in units]
    if not runs:
        raise ValueError("there is nothing to plot: no run has a tree of positive regret")
    end = 1.5 * max(10 * SHORTEST_SECONDS, *(run.trace[-1].seconds for run in runs))
    times = np.geomspace(SHORTEST_SECONDS, end, 400)
    # A heuristic's bound is only that of the midpoint tree.
    exact = [run for run in runs if run.status != Status.FEASIBLE]
    shown = {"regret": runs} | ({"lower bound": exact} if exact else {})
    styles = _styles(standings)
    figure, panels = _column(len(shown), styles, sharex=True)
    title = f"Mean over {len(units)} instances" if instance is None else label_text(instance)
    for row, (axes, (quantity, own)) in enumerate(zip(panels, shown.items(), strict=True)):
        for method, style in styles.items():
            states = [_states(r, times)[row] / units[r.instance] for r in own if r.method == method]
            if states:
                axes.step(times, np.mean(states, axis=0), where="post", **style)
        level = 1.0 if instance is None else best[instance].regret
        axes.axhline(level, color="0.6", linewidth=0.7, zorder=0)
        axes.set(xscale="log", xlim=(times[0], times[-1]))
        across = "seconds" if axes is panels[-1] else ""
        _label(axes, "" if row else title, across, quantity + " / best known" * (instance is None))
    return figure


def _column(panels: int, styles: dict[str, Any], *, sharex: bool) -> tuple[Figure, list[Axes]]:
    """Panels one above another, with the legend beneath, as wide as a journal's column."""
    names = [shortened(label_text(method)) for method in styles]
    longest = max((text_width(name, FONT_SIZE) for name in names), default=0)
    across = max(int(COLUMN_WIDTH / (longest + 0.6)), 1)
    height = PANEL_HEIGHT * panels + LEGEND_ROW * (1 + math.ceil(len(names) / across))
    figure = sheet([], dpi=300)  # unlike a plain Figure, it shows in a notebook
    figure.set(size_inches=(COLUMN_WIDTH, height), layout_engine="constrained")
    lines = [Line2D([], [], **style) for style in styles.values()]
    place: dict[str, Any] = {"loc": "outside lower center", "ncols": across, "columnspacing": 1}
    legend = figure.legend(lines, [""] * len(lines), frameon=False, fontsize=FONT_SIZE, **place)
    # Set afterwards, since older versions of matplotlib drop a label that starts with "_".
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    return figure, list(figure.subplots(panels, sharex=sharex, squeeze=False)[:, 0])


def _label(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set_title(title, fontsize=FONT_SIZE + 1, parse_math=False)
    axes.set_xlabel(across, fontsize=FONT_SIZE)
    axes.set_ylabel(up, fontsize=FONT_SIZE)
    axes.tick_params(which="both", labelsize=FONT_SIZE - 1)


def _states(run: Outcome, times: Floats) -> Floats:
    """The regret and the bound that the run held at each time; NaN before its first tree."""
    seconds, regrets, lower_bounds, _ = np.array(run.trace).T
    latest = np.searchsorted(seconds, times, side="right") - 1
    return np.where(latest >= 0, [regrets[latest], lower_bounds[latest]], np.nan)


def _draw_profile(
    axes: Axes, curves: Curves, styles: dict[str, Any], start: float, least_end: float
) -> None:
    reached = {method: np.sort(values[values < 1e300]) for method, values in curves.items()}
    end = max([least_end, *(1.5 * values.max(initial=0) for values in reached.values())])
    for method, values in reached.items():
        shares = np.r_[0 : len(values) + 1, len(values)] / len(curves[method])
        axes.step(np.r_[start, values, end], shares, where="post", **styles[method])
    axes.set(xlim=(start, end), ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)


def _styles(standings: Standings) -> dict[str, Any]:
    """Later lines are thinner, so that those under them show where methods tie."""
    dashes, count = ("-", "--", "-."), len(standings.by_method)
    widths = np.linspace(0.9 + min(0.25 * count, 1.6), 0.9, count)
    return {
        method: {"color": f"C{k % 10}", "linestyle": dashes[k % 3], "linewidth": widths[k]}
        for k, method in enumerate(standings.by_method)
    }
