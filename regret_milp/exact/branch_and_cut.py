"""The default method: the MILP with its flow and dual blocks projected out."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from ..compiling import Floats, Ints, Mask, MaskTable
from ..heuristics.local_search import improve_tree
from ..record import Record
from ..reductions.scaling import SCALED_REGRET, scaled
from ..trees.graph import CostGraph, both_ways, cost_graph
from ..trees.worst_case import cheapest_tree
from .bounding import Bounder
from .highs import Stopped
from .parts import solve_by_parts
from .relaxations.greedy_cuts import GreedyCuts
from .relaxations.order_cuts import OrderCuts
from .relaxations.program import OFF, TreeProgram
from .relaxations.rival import CuttingPlanes, NoRival, Rival
from .relaxations.sets.node_rows import node_rows
from .relaxations.sets.rival import BlockRival
from .relaxations.sets.stars import StarRival
from .search import Search

P = dict(arcs=4, setarcs=8, trace=0, sets=1, cut_nodes=30, switch=0.04, stars=1)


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
    """Rows for another solver's model of a record's graph. x_a is 1 if the tree has arc or edge a."""

    planes: list[tuple[float, Floats]]  # the rival's cost θ is at most `constant + slopes·x`
    subtours: MaskTable  # the tree has at most |S| - 1 arcs inside each of these node sets
    allowed: Mask  # every tree that is better than the record's lies within these arcs


def root_cuts(record: Record) -> RootCuts:
    """The root of the search on a scaled record that has a tree, and may get a better one and a bound.

    Raises `highs.Stopped` at the time limit or Ctrl-C.
    """
    bounder = Bounder(record, 0.0)
    rival = _cutting_planes(record)
    _root(bounder, rival, record.bound)
    program = rival.program
    allowed = record.graph.mask(program.open_edges) | record.graph.mask(record.tree)
    return RootCuts(list(rival.planes()), program.subtours, allowed)


def _cutting_planes(record: Record) -> CuttingPlanes:
    return (OrderCuts if record.graph.directed else GreedyCuts)(_program(record), record.tree)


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
        Search(Bounder(trial, 0.0), NoRival(_program(trial)), 0.0).finish()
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
    program = _program(record)
    if not record.graph.directed and P["stars"] and step and (record.graph.upper - record.graph.lower).max() < 2.5 * step:
        rival = StarRival(program, cheapest_tree(program.graph, program.graph.upper))
    else:
        rival = (OrderCuts if record.graph.directed else GreedyCuts)(program, record.tree)
    bound = _root(bounder, rival, record.bound)
    if bound < bounder.cutoff and P["sets"] and record.graph.directed and 1 - bound / record.regret > P["switch"]:
        rival = _set_lp(record, rival)
        bound = _root(bounder, rival, bound)
    if bound >= bounder.cutoff:
        bounder.prove(bound)
        return
    Search(bounder, rival, bound).finish()


def _program(record: Record) -> TreeProgram:
    ways = both_ways(record.graph)
    edges = ways.origin[np.arange(ways.arcs) - ways.first[ways.head] < P["arcs"]]
    edges = np.unique(edges) if record.tree is None else np.union1d(edges, record.tree)
    return TreeProgram(record, record.rules.allowed, record.rules.required, edges)


def _set_lp(record: Record, cuts: OrderCuts) -> BlockRival:
    old, graph = cuts.program, record.graph
    allowed = graph.mask(old.choices.origin[old.state != OFF])
    program = TreeProgram(record, allowed, record.rules.required, np.union1d(old.arc_of[old.arc_of >= 0], np.flatnonzero(np.arange(graph.arcs) - graph.first[graph.head] < P['setarcs'])))
    program.add_subtours(old.subtours)
    scenario = graph.lower + old.x * (graph.upper - graph.lower)
    rival = BlockRival(program, cheapest_tree(graph, scenario))
    parents = cuts.parents[old.row_idle[old.cut_rows[1:]] < 2]
    best, backup = np.divmod(np.unique(parents[:, 0] * graph.arcs + parents[:, 1]), graph.arcs)
    rival.add_rows(node_rows(graph, best, backup))
    rival.add_sets(rival.dual_sets(scenario))
    return rival


def _root(bounder: Bounder, rival: Rival, bound: float) -> float:
    while True:
        bound = bounder.tighten(rival, bound, root=True)
        if bound < bounder.cutoff:
            bounder.round(rival, polish=True)
        if P["trace"] and rival.graph.nodes > 20: print(f"root {type(rival).__name__} t={bounder.record.run.seconds:.2f} gap={100-100*bound/bounder.record.regret:.3f}% v={rival.program.lp.value:.4f} b={bound:.4f} ub={bounder.record.regret:.4f} n={rival.graph.nodes} live={rival.program.choices.arcs}")
        if bound >= bounder.cutoff:
            return bound
        rival.program.set_state(bounder.fixed_by_reduced_cost(rival))
        rival.program.forget_arcs_that_are_off()
        if not rival.strengthen():
            return bound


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
