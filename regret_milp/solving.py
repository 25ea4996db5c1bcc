"""The steps that all methods share, from an instance to its solution."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from . import clock
from .constraints import constraint_rows
from .incumbent import Incumbent
from .instance import Instance
from .kernels import ensure_compiled
from .linear import NO_ROWS, LinearRows, stacked
from .methods import METHODS, method_names
from .reductions.canonical import canonical_graph, instance_arcs
from .rules import Rules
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
    rows = stacked([constraint_rows(instance, settings.constraints), rows])
    if (len(rows.lower) or extension) and not chosen.takes_rules:
        able = ", ".join(method_names(takes_rules=True))
        raise ValueError(f"{method} cannot honour side constraints; choose from {able}")
    if len(instance.labels) > _FEW_NODES:
        ensure_compiled()
    improve = getattr(import_module(f"regret_milp.{chosen.module}"), chosen.function)

    run.started = clock.now()
    with _interruptible(run):
        graph = canonical_graph(instance)
        rules = Rules.from_rows(graph.arcs, rows.renumbered(graph.origin))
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
    return Solution(instance, arcs, status, *figures, tuple(log.trace))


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


@contextmanager
def _interruptible(run: Run) -> Iterator[None]:
    """The first Ctrl-C asks the method to stop; a second one raises as usual."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def ask_to_stop(*_: object) -> None:
        run.interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
