"""The steps that all methods share, from an instance to its solution."""

import logging
import math
import threading
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from . import clock
from .arrays import Ints
from .constraints import constraint_rows, in_own_labels
from .exact.bound_rival.masks import within_masks
from .hosting import hosted
from .incumbent import Incumbent
from .instance import Instance
from .kernels import ensure_compiled
from .linear import NO_ROWS, LinearRows, stacked
from .methods import DEFAULT_METHOD, METHODS, WITH_A_BOUND_RIVAL, Method
from .reductions.canonical import canonical_graph, canonical_tree, instance_arcs
from .rules import Rules, shape_of
from .run import Run
from .settings import Settings
from .solution import NoTreeError, Progress, Solution, Status
from .starts import allowed_arcs
from .tally import LOG, Tally
from .trees.graph import CostGraph
from .trees.shape import Shape
from .trees.worst_case import cheapest_tree_at_any_cost, worst_scenario

if TYPE_CHECKING:
    from .extension import Extension

PROGRESS_SECONDS = 0.1
_LOG_LINE = "%1s %8s %10s %16s %16s %8s"
_NO_TREE = "no spanning tree meets the side constraints"
_FEW_NODES = 9  # so small a problem reaches few kernels, and need not wait for the others


def run_method(
    instance: Instance,
    settings: Settings,
    run: Run,
    rows: LinearRows = NO_ROWS,
    extension: "Extension | None" = None,
) -> Solution:
    """`rows` and `extension` are further side constraints, over the instance's arc numbers."""
    method, constraints = settings.method, in_own_labels(instance, settings.constraints)
    common, shape = constraint_rows(instance, constraints), shape_of(instance, constraints)
    start = None if settings.start is None else allowed_arcs(instance, settings.start, constraints)
    bind_rival = bool(settings.bind_rival and constraints)
    if len(instance.labels) > _FEW_NODES:
        ensure_compiled()

    LOG.info("%s on %s nodes and %s arcs", method, len(instance.labels), len(instance.lower))
    run.started, run.tally, run.root_nodes = clock.now(), Tally(), run.nodes
    with hosted(run):
        graph, log = canonical_graph(instance), _Log(settings.progress)
        graph, rivals_rules = _bound_graph(graph, common, shape) if bind_rival else (graph, None)
        rules = _rules(graph, stacked([common, rows]), shape)
        if extension:
            rules = replace(rules, extension=extension.renumbered(graph.origin))
        if rivals_rules and graph.directed:  # a forced arc is now the only one into its node
            rules = replace(rules, required=rules.required & ~rivals_rules.required)
        chosen, incumbent = METHODS[method], Incumbent(graph, run, rules, on_tree=log.note)
        with run.loading():
            if rivals_rules and rivals_rules.coupled:
                chosen, incumbent = _with_bound_rival(method, incumbent, rivals_rules, log)
            improve = getattr(import_module(f"regret_milp.{chosen.module}"), chosen.function)
        with run.reporting(lambda: log.note(incumbent)):
            if start is not None:
                incumbent.offer(canonical_tree(instance, graph, start))
            # A heuristic goes on from the user's start, though the midpoint tree be better.
            keep = chosen.from_midpoint and (chosen.exact or incumbent.tree is None)
            if not incumbent.start_at_midpoint(keep=keep):
                log.note(incumbent)
            first_bound, has_phases = incumbent.bound, chosen is METHODS[DEFAULT_METHOD]
            if not (incumbent.closed and chosen.exact):
                with run.tally.phase("other" if has_phases else method):
                    improve(incumbent)
        log.note(incumbent, final=True)

    if incumbent.tree is None:
        if incumbent.bound == math.inf:
            raise NoTreeError(_NO_TREE, proved=True)
        cause = "before the interrupt" if run.interrupted else "within the time limit"
        if not (chosen.exact or run.must_stop()):
            cause = f"by {method}; an exact method would find one, or prove that there is none"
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
    terms: dict[str, Any] = {"constraints": constraints, "tolerance": run.gap}
    terms["other_constraints"] = bool(len(rows.lower) or extension)
    # The default method's parts each have a root of their own.
    root = last.lower_bound - run.tally.gained_by_branching if has_phases else incumbent.root_bound
    root = min(max(root, first_bound), last.lower_bound)
    terms["statistics"] = run.tally.statistics(root, run.nodes)
    LOG.info("\n%s", terms["statistics"])
    if rivals_rules:
        rival, terms["regret_is_exact"] = _bound_rival_of(incumbent, rivals_rules)
        terms["bound_rival"] = tuple(instance_arcs(instance, graph, rival).tolist())
    return Solution(instance, arcs, status, *figures, tuple(log.trace), **terms)


def _rules(graph: CostGraph, rows: LinearRows, shape: Shape | None) -> Rules:
    return replace(Rules.from_rows(graph.arcs, rows.renumbered(graph.origin)), shape=shape)


def _bound_graph(
    graph: CostGraph, rows: LinearRows, shape: Shape | None
) -> tuple[CostGraph, Rules]:
    """The graph that holds a rival to the forced and forbidden arcs, and all its rules there."""
    within = within_masks(graph, _rules(graph, rows, shape))
    if within is None:
        raise NoTreeError(_NO_TREE, proved=True)
    return within, _rules(within, rows, shape)


def _with_bound_rival(
    method: str, free: Incumbent, rules: Rules, log: "_Log"
) -> tuple[Method, Incumbent]:
    from .exact.bound_rival.scoring import BoundIncumbent, RuledRivals

    if method not in WITH_A_BOUND_RIVAL:
        raise ValueError(
            f"{method} can bind the rival only to forced and forbidden edges and allowed roots; "
            f"choose from {', '.join(WITH_A_BOUND_RIVAL)}"
        )
    rivals = RuledRivals(free.graph, rules, free.run)
    return WITH_A_BOUND_RIVAL[method], BoundIncumbent(rivals, free.rules, log.note)


def _bound_rival_of(incumbent: Incumbent, rules: Rules) -> tuple[Ints, bool]:
    """The best allowed rival found for the incumbent's tree, and whether it is proved so."""
    graph, tree = incumbent.graph, incumbent.tree
    assert tree is not None
    if rivals := getattr(incumbent, "rivals", None):
        return rivals.score(tree)[1:]
    scenario = worst_scenario(graph, tree)
    if not graph.directed:  # among edges that tie, the forced ones go first
        scenario[rules.required] = -np.inf
    return cheapest_tree_at_any_cost(graph, scenario), True


class _Log:
    """Keeps the trace of an incumbent, and tells the user's callback and the log."""

    def __init__(self, progress: Callable[[Progress], object] | None) -> None:
        self.progress, self.due = progress, 0.0
        self.trace: list[Progress] = []
        self.logged: Progress | None = None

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
        if LOG.isEnabledFor(logging.INFO):
            self._write(now, final)
        if self.progress and (final or seconds >= self.due):
            self.due = seconds + PROGRESS_SECONDS
            self.progress(now)

    def _write(self, now: Progress, final: bool) -> None:
        """A line for a better tree, marked *, and otherwise ever more seldom."""
        last = self.logged
        better = now.regret < (last.regret if last else math.inf)
        if last is None:
            LOG.info(_LOG_LINE, "", "seconds", "nodes", "best tree", "bound", "gap")
        elif not final and now.seconds < last.seconds + (
            last.seconds / 20 if better else min(max(last.seconds / 2, 0.5), 10)
        ):
            return
        self.logged = now
        values = (f"{now.regret:.9g}", f"{now.lower_bound:.9g}", f"{now.gap:.2%}")
        LOG.info(_LOG_LINE, "*" * better, f"{now.seconds:.2f}", f"{now.nodes:,}", *values)
