"""The root of the search: which relaxation suits a problem, and how far it goes unbranched."""

import numpy as np

from ..compiling import Mask
from ..record import Record
from ..trees.worst_case import cheapest_tree
from .bounding import GLANCE, ROOT_EFFORT, Bounder
from .relaxations.choices import OFF, Orientation
from .relaxations.greedy_cuts import GreedyCuts
from .relaxations.order_cuts import OrderCuts
from .relaxations.program import TreeProgram
from .relaxations.rival import CuttingPlanes, Rival
from .relaxations.sets.block_rival import BlockRival
from .relaxations.sets.stars import StarRival

_FIRST_ARCS = 4  # into each node; the rest are priced in
_FIRST_ARCS_WITH_SETS = 8  # since there each round of pricing is dear
_MOST_NODES_WITH_SETS = 2000  # the set LP keeps tables over all pairs of nodes
_LEAST_TWO_WAY = 2.0


def first_program(record: Record, is_open: Mask) -> TreeProgram:
    ways = Orientation(record.graph)
    arcs = ways.cheapest_into_each_node(_FIRST_ARCS)
    if record.tree is not None:
        arcs = np.union1d(arcs, ways.arcs_of[record.tree][ways.arcs_of[record.tree] >= 0])
    return TreeProgram(record, ways, is_open[ways.graph.origin], arcs)


def cutting_planes(record: Record, is_open: Mask) -> CuttingPlanes:
    assert record.tree is not None
    family = OrderCuts if record.graph.directed else GreedyCuts
    return family(first_program(record, is_open), record.tree)


def best_relaxation(bounder: Bounder, is_open: Mask) -> tuple[Rival, float]:
    """Cuts, unless the set LP promises to close a gap that they cannot. Also the bound so far."""
    record, graph = bounder.record, bounder.record.graph
    sets_fit = graph.nodes <= _MOST_NODES_WITH_SETS
    if sets_fit and not graph.directed and (graph.upper - graph.lower).max() < 2.5 * bounder.step:
        program = first_program(record, is_open)
        return StarRival(program, cheapest_tree(program.graph, program.graph.upper)), record.bound
    cuts = cutting_planes(record, is_open)
    if not sets_fit or not isinstance(cuts, OrderCuts):
        return cuts, record.bound
    bound = bounder.tighten(cuts, record.bound, GLANCE).proved
    if bound >= bounder.cutoff or not _hedges_on_direction(cuts.program):
        return cuts, bound
    old = cuts.program
    arcs = np.union1d(old.support, old.ways.cheapest_into_each_node(_FIRST_ARCS_WITH_SETS))
    program = TreeProgram(record, old.ways, old.choices.is_open, arcs)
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
