"""The steps that all methods share, from an instance to its solution."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import clock
from .constraints import constraint_rows, in_own_labels
from .hosting import hosted
from .incumbent import Incumbent
from .instance import Instance
from .kernels import ensure_compiled
from .linear import NO_ROWS, LinearRows, stacked
from .methods import METHODS, method_names
from .reductions.canonical import canonical_graph, instance_arcs
from .rules import Rules, shape_of
from .run import Run
from .settings import Settings
from .solution import NoTreeError, Progress, Solution, Status

if TYPE_CHECKING:
    from .extension import Extension

PROGRESS_SECONDS = 0.1
_FEW_NODES = 9  # so small a problem reaches few kernels, and need not wait for the others


def run_method(
    instance: Instance,
    settings: Settings,
    run: Run,
    rows: LinearRows = NO_ROWS,
    extension: "Extension | None" = None,
) -> Solution:
    """`rows` and `extension` are further side constraints, over the instance's arc numbers."""
    method, chosen = settings.method, METHODS[settings.method]
    constraints = in_own_labels(instance, settings.constraints)
    terms: dict[str, Any] = {"constraints": constraints, "tolerance": run.gap}
    terms["other_constraints"] = bool(len(rows.lower) or extension)
    rows = stacked([constraint_rows(instance, constraints), rows])
    shape = shape_of(instance, constraints)
    if (len(rows.lower) or extension or shape) and not chosen.takes_rules:
        able = ", ".join(method_names(takes_rules=True))
        raise ValueError(f"{method} cannot honour side constraints; choose from {able}")
    if len(instance.labels) > _FEW_NODES:
        ensure_compiled()
    improve = getattr(import_module(f"regret_milp.{chosen.module}"), chosen.function)

    run.started = clock.now()
    with hosted(run):
        graph = canonical_graph(instance)
        rules = replace(Rules.from_rows(graph.arcs, rows.renumbered(graph.origin)), shape=shape)
        if extension:
            rules = replace(rules, extension=extension.renumbered(graph.origin))
        log = _Log(settings.progress)
        incumbent = Incumbent(graph, run, rules, on_tree=log.note)
        if not incumbent.start_at_midpoint(keep=chosen.from_midpoint):
            log.note(incumbent)
        if not (incumbent.closed and chosen.exact):
            with run.reporting(lambda: log.note(incumbent)):
                improve(incumbent)
        log.note(incumbent, final=True)

    if incumbent.tree is None:
        if incumbent.bound == math.inf:
            raise NoTreeError("no spanning tree meets the side constraints", proved=True)
        cause = "before the interrupt" if run.interrupted else "within the time limit"
        raise NoTreeError(f"no tree that meets the side constraints was found {cause}")
    if chosen.exact and incumbent.closed:
        status = Status.OPTIMAL
    elif run.interrupted:
        status = Status.INTERRUPTED
    else:
        status = Status.TIME_LIMIT if chosen.exact else Status.FEASIBLE
    arcs = tuple(instance_arcs(instance, graph, incumbent.tree).tolist())
    last = log.trace[-1]
    figures = (last.regret, last.lower_bound, method, run.seconds, run.nodes)
    return Solution(instance, arcs, status, *figures, tuple(log.trace), **terms)


class _Log:
    """Keeps the trace of an incumbent, and tells the user's callback."""

    def __init__(self, progress: Callable[[Progress], object] | None) -> None:
        self.progress, self.due = progress, 0.0
        self.trace: list[Progress] = []

    def note(self, incumbent: Incumbent, final: bool = False) -> None:
        if threading.get_ident() != incumbent.run.thread:
            return
        seconds = incumbent.run.seconds
        now = Progress(
            seconds, incumbent.regret, min(incumbent.bound, incumbent.regret), incumbent.run.nodes
        )
        last = self.trace[-1] if self.trace else None
        # Bounds are kept ever more sparsely, so that a long search leaves a short trace.
        moved = last and now.lower_bound > last.lower_bound and seconds > 1.05 * last.seconds
        if final or not last or now.regret < last.regret or moved:
            self.trace.append(now)
        if self.progress and (final or seconds >= self.due):
            self.due = seconds + PROGRESS_SECONDS
            self.progress(now)
