"""The default method: the MILP with its flow and dual blocks projected out."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from ..compiling import Floats, Ints, Mask, MaskTable
from ..record import Record
from ..reductions.scaling import SCALED_REGRET, scaled
from ..trees.graph import CostGraph, cost_graph
from .bounding import Bounder
from .highs import Stopped
from .parts import solve_by_parts
from .quick_search import quick_search
from .relaxations.choices import OFF
from .relaxations.rival import NoRival
from .root import best_relaxation, cutting_planes, first_program, settle_root
from .search import Search


class _StartAgain(Exception):
    """A new tree calls for a new scale."""


def branch_and_cut(record: Record) -> None:
    with contextlib.suppress(Stopped):
        if not record.rules.binding:
            solve_by_parts(record, _solve)
            return
        while not record.finished():
            with contextlib.suppress(_StartAgain):
                (_find_any_tree if record.tree is None else _solve)(record)


class RootCuts(NamedTuple):
    """Rows for another solver's model of a record's graph. x_a is 1 if the tree has edge a."""

    planes: list[tuple[float, Floats]]  # the rival's cost θ is at most `constant + slopes·x`
    subtours: MaskTable  # the tree has at most |S| - 1 arcs inside each of these node sets
    allowed: Mask  # every tree that is better than the record's lies within these arcs


def root_cuts(record: Record) -> RootCuts:
    """The root of the search on a scaled record with a tree. It may get a better one, and a bound.

    Raises `highs.Stopped` at the time limit or Ctrl-C.
    """
    assert record.tree is not None
    rival = cutting_planes(record, record.rules.allowed)
    settle_root(Bounder(record, 0.0), rival, record.bound)
    program = rival.program
    allowed = np.append(program.choices.edges(program.state != OFF), record.tree)
    return RootCuts(list(rival.planes()), program.subtours, record.graph.mask(allowed))


def _find_any_tree(record: Record) -> None:
    """Search by the arcs' ranks, which need no scaling, for a tree that meets the rules."""
    graph, arcs = record.graph, np.arange(record.graph.arcs)
    rank = np.argsort(np.argsort(graph.lower + graph.upper)) / max(graph.arcs, 1)
    options = {"directed": graph.directed, "free_root": graph.free_root}
    ranked = cost_graph(graph.nodes, graph.tail, graph.head, rank, rank, arcs, **options)
    trial = Record(ranked, record.run, record.rules.renumbered(ranked.origin))

    def found(tree: Ints) -> None:
        record.offer(ranked.origin[tree])
        raise _StartAgain

    trial.on_tree = found
    if graph.nodes > 1:
        rival = NoRival(first_program(trial, trial.rules.allowed))
        Search(Bounder(trial, 0.0), rival, 0.0).finish()
    record.prove(math.inf)


def _solve(unscaled: Record) -> None:
    step = _common_step(unscaled.graph, unscaled.regret) * SCALED_REGRET / unscaled.regret
    record = scaled(unscaled)
    pass_on = record.on_tree

    def found(tree: Ints) -> None:
        pass_on(tree)
        if record.regret < SCALED_REGRET / 100:
            raise _StartAgain

    record.on_tree = found
    bounder = Bounder(record, step)
    is_open = record.rules.allowed
    if record.graph.directed and not len(record.rules.rows.lower):
        is_open = quick_search(bounder)
    if record.closed:
        return
    rival, bound = best_relaxation(bounder, is_open)
    bound = settle_root(bounder, rival, bound)
    if bound < bounder.cutoff:
        Search(bounder, rival, bound).finish()


def _common_step(graph: CostGraph, regret: float) -> float:
    """A number that divides every regret, if there is one large enough to be of use; else 0."""
    costs = np.unique(np.append(graph.lower, graph.upper))
    costs -= costs[0]
    closest = np.diff(costs).min(initial=regret)
    for divisor in range(1, 11):
        step = closest / divisor
        if step < 1e-4 * regret:
            break
        if 2 * graph.nodes * np.abs(costs - step * (costs / step).round()).max() < 1e-10 * regret:
            return float(step)
    return 0.0
