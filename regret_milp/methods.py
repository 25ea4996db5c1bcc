"""The table of methods, and the steps that all of them share."""

import math
import numbers
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from . import clock
from .constraints import Constraints, constraint_rows
from .incumbent import Incumbent
from .instance import Instance
from .kernels import ensure_compiled
from .linear import LinearRows
from .reductions.canonical import canonical_graph, instance_arcs
from .rules import Rules
from .run import Run
from .solution import Progress, Solution, Status
from .trees.worst_case import midpoint_tree, worst_case

if TYPE_CHECKING:
    from .extension import Extension

SMALLEST_GAP = 1e-9  # below it, the LP's own tolerances would decide
PROGRESS_SECONDS = 0.1
_FEW_NODES = 9  # so small a problem reaches few kernels, and need not wait for the others


class NoTreeError(ValueError):
    """No tree meets the side constraints: none at all if `proved`, or else none found in time."""

    proved = False


class Method(NamedTuple):
    """`function(incumbent)` improves an `Incumbent` that holds the midpoint tree, if allowed."""

    module: str
    function: str
    exact: bool
    takes_rules: bool = False
    from_midpoint: bool = True  # if not, the incumbent starts with no tree


METHODS = {
    "branch-and-cut": Method(
        "exact.branch_and_cut.method", "branch_and_cut", True, takes_rules=True
    ),
    "milp": Method("exact.milp", "milp", True, takes_rules=True),
    "milp-plain": Method("exact.milp", "milp_plain", True, takes_rules=True),
    "benders": Method("exact.benders", "benders", True, takes_rules=True),
    "conde": Method("exact.conde", "conde", True, takes_rules=True),
    "enumerate": Method("exact.enumeration", "enumerate_trees", True, takes_rules=True),
    "midpoint": Method("heuristics.scenarios", "midpoint", False),
    "pessimistic": Method("heuristics.scenarios", "pessimistic", False, from_midpoint=False),
    "sampling": Method("heuristics.scenarios", "sampling", False),
    "local-search": Method("heuristics.local_search", "local_search", False),
    "tabu": Method("heuristics.tabu", "tabu", False),
    "annealing": Method("heuristics.annealing", "annealing", False),
}


def solve(
    instance: Instance | Any,
    method: str = "branch-and-cut",
    *,
    constraints: Constraints | None = None,
    time_limit: float | None = None,
    gap: float = 1e-6,
    threads: int | None = None,
    seed: int = 0,
    progress: Callable[[Progress], object] | None = None,
) -> Solution:
    """Find the spanning tree of least worst-case regret, in an instance or its `build_model`.

    An exact method runs until its tree is proved within the relative `gap`, `time_limit` seconds
    have passed, or Ctrl-C is pressed. `threads` defaults to the machine's cores; `progress` is
    called about ten times a second.
    """
    run = new_run(time_limit=time_limit, gap=gap, threads=threads, seed=seed)
    if isinstance(instance, Instance):
        return run_method(instance, method, run, constraint_rows(instance, constraints), progress)
    if not hasattr(instance, "_blueprint"):
        raise TypeError(f"solve takes an Instance or its model, not {type(instance).__name__}")
    from .model.solving import solve_model

    return solve_model(instance, method, run, constraints, progress)


def new_run(*, time_limit: float | None, gap: float, threads: int | None, seed: int) -> Run:
    time_limit = math.inf if time_limit is None else time_limit
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        threads = len(affinity(0)) if affinity else os.cpu_count() or 1
    if not (isinstance(time_limit, numbers.Real) and time_limit >= 0):
        raise ValueError(f"time_limit must be a number of seconds, 0 or more, not {time_limit!r}")
    if not (isinstance(gap, numbers.Real) and 0 <= gap < 1):
        raise ValueError(f"gap must be a share, at least 0 and below 1, not {gap!r}")
    for name, value, least in (("threads", threads, 1), ("seed", seed, 0)):
        if not (isinstance(value, numbers.Integral) and value >= least):
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return Run(float(time_limit), max(float(gap), SMALLEST_GAP), int(threads), int(seed))


def named_method(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]


def run_method(
    instance: Instance,
    method: str,
    run: Run,
    rows: LinearRows,
    progress: Callable[[Progress], object] | None,
    extension: "Extension | None" = None,
) -> Solution:
    """`rows` and `extension` are side constraints over the instance's arc numbers."""
    chosen = named_method(method)
    if (len(rows.lower) or extension) and not chosen.takes_rules:
        able = ", ".join(name for name, other in METHODS.items() if other.takes_rules)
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
        log = _Log(progress)
        incumbent, midpoint = Incumbent(graph, run, rules, on_tree=log.note), midpoint_tree(graph)
        incumbent.prove(worst_case(graph, midpoint).regret / 2)
        if not (chosen.from_midpoint and incumbent.offer(midpoint)):
            log.note(incumbent)
        if not (incumbent.closed and chosen.exact):
            with run.reporting(lambda: log.note(incumbent)):
                improve(incumbent)
        log.note(incumbent, final=True)

    if incumbent.tree is None:
        if incumbent.bound == math.inf:
            error = NoTreeError("no spanning tree meets the side constraints")
            error.proved = True
            raise error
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
