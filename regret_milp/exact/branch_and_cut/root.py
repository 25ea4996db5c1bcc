"""The root of the search: which relaxation suits a problem, and how far it goes unbranched."""

import numpy as np

from regret_milp.arrays import Mask
from regret_milp.incumbent import Incumbent
from regret_milp.trees.worst_case import cheapest_tree

from .bounding import GLANCE, ROOT_EFFORT, Bounder
from .cuts.greedy import GreedyCuts
from .cuts.order import OrderCuts
from .cuts.rival import CuttingPlanes, Rival
from .cuts.sets.block_rival import BlockRival
from .cuts.sets.stars import StarRival
from .lp.choices import OFF, Orientation
from .lp.program import TreeProgram

_FIRST_ARCS = 4  # into each node; the rest are priced in
_FIRST_ARCS_WITH_SETS = 8  # since there each round of pricing is dear
_MOST_NODES_WITH_SETS = 2000  # the set LP keeps tables over all pairs of nodes
_LEAST_TWO_WAY = 2.0


def first_program(incumbent: Incumbent, is_open: Mask) -> TreeProgram:
    ways = Orientation(incumbent.graph)
    arcs = ways.cheapest_into_each_node(_FIRST_ARCS)
    if incumbent.tree is not None:
        arcs = np.union1d(arcs, ways.arcs_of[incumbent.tree][ways.arcs_of[incumbent.tree] >= 0])
    return TreeProgram(incumbent, ways, is_open[ways.graph.origin], arcs)


def cutting_planes(incumbent: Incumbent, is_open: Mask) -> CuttingPlanes:
    assert incumbent.tree is not None
    family = OrderCuts if incumbent.graph.directed else GreedyCuts
    return family(first_program(incumbent, is_open), incumbent.tree)


def best_relaxation(bounder: Bounder, is_open: Mask) -> tuple[Rival, float]:
    """Cuts, unless the set LP promises to close a gap that they cannot. Also the bound so far."""
    incumbent, graph = bounder.incumbent, bounder.incumbent.graph
    sets_fit = graph.nodes <= _MOST_NODES_WITH_SETS
    if sets_fit and not graph.directed and (graph.upper - graph.lower).max() < 2.5 * bounder.step:
        program = first_program(incumbent, is_open)
        return StarRival(
            program, cheapest_tree(program.graph, program.graph.upper)
        ), incumbent.bound
    cuts = cutting_planes(incumbent, is_open)
    if not sets_fit or not isinstance(cuts, OrderCuts):
        return cuts, incumbent.bound
    bound = bounder.tighten(cuts, incumbent.bound, GLANCE).proved
    if bound >= bounder.cutoff or not _hedges_on_direction(cuts.program):
        return cuts, bound
    old = cuts.program
    arcs = np.union1d(old.support, old.ways.cheapest_into_each_node(_FIRST_ARCS_WITH_SETS))
    program = TreeProgram(incumbent, old.ways, old.choices.is_open, arcs)
    program.add_subtours(old.subtours)
    return BlockRival(program, cuts), bound


def _hedges_on_direction(program: TreeProgram) -> bool:
    """Whether much of x runs both ways between two nodes. The rival's best answer to that is to
    reverse short paths, which no single order of the nodes allows."""
    graph, x = program.graph, program.x[program.support]
    tail, head = graph.tail[program.support], graph.head[program.support]
    pair = np.unique(
        np.minimum(tail, head) * graph.nodes + np.maximum(tail, head), return_inverse=True
    )[1]
    two_way = np.minimum(np.bincount(pair, x * (tail < head)), np.bincount(pair, x * (tail > head)))
    return two_way.sum() > max(_LEAST_TWO_WAY, np.minimum(x, 1 - x).sum() / 6)


def settle_root(bounder: Bounder, rival: Rival, proved: float) -> float:
    """Tighten with ever dearer cuts, and rule out for good the arcs that each bound allows."""
    program = rival.program
    while proved < bounder.cutoff:
        bound = bounder.tighten(rival, proved, ROOT_EFFORT)
        proved = bound.proved
        if proved < bounder.cutoff:
            bounder.round(rival, polish=True)
        if proved < bounder.cutoff:
            program.set_state(bounder.fixed_by_reduced_cost(program.state, bound))
            if (program.state == OFF).any():
                program.forget_arcs_that_are_off()
            if not rival.strengthen():
                break
    bounder.prove(proved)
    return proved
