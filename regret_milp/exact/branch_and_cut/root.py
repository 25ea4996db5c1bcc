"""The root of the search: which relaxation suits a problem, and how far it goes unbranched."""

import numpy as np

from regret_milp.arrays import Mask
from regret_milp.incumbent import Incumbent

from .bounding import Bounder
from .cuts.families import FAMILIES
from .cuts.greedy import GreedyCuts
from .cuts.order import OrderCuts
from .cuts.rival import CuttingPlanes, Rival
from .lp.open_arcs import OFF, Orientation
from .lp.program import TreeProgram
from .rounds import GLANCE, ROOT_EFFORT

_FIRST_ARCS = 4  # into each node; the rest are priced in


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
    """That of the first family that suits the problem, and the bound so far."""
    incumbent, bound = bounder.incumbent, bounder.incumbent.bound
    assert incumbent.tree is not None
    family = next(each for each in FAMILIES.values() if each.suits(incumbent.graph, incumbent.tree))
    rival = family.start(first_program(incumbent, is_open), incumbent.tree)
    if family.successor:
        bound = bounder.tighten(rival, bound, GLANCE).proved
        if bound < bounder.cutoff:
            rival = family.successor(rival) or rival
    return rival, bound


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
