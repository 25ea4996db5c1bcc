"""The root of the search: which relaxation suits a problem, and how far it goes unbranched."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Mask
from regret_milp.incumbent import Incumbent

from .bounding import Bounder
from .cuts.greedy import GreedyCuts
from .cuts.order import OrderCuts
from .cuts.rival import CuttingPlanes, Rival
from .cuts.sets.block_rival import BlockRival
from .cuts.ties.plateau import has_plateau
from .cuts.ties.rival import PlateauRival
from .lp.open_arcs import OFF, Orientation
from .lp.program import TreeProgram
from .rounds import GLANCE, ROOT_EFFORT
from .search import Search
from .soft_root import SoftRoot

_FIRST_ARCS = 4  # into each node; the rest are priced in
# Order cuts do not close a gap of this share, or of the mean regret of so many nodes.
_WIDE_GAP, _WIDE_GAP_IN_NODES = 0.1, 30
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


def search_by_lp(bounder: Bounder, rival: Rival, proved: float) -> None:
    bound = settle_root(bounder, rival, proved)
    if bound >= bounder.cutoff:
        bounder.discard(bound)
    else:
        Search(bounder, rival, bound).finish()


def _by_planes(bounder: Bounder, is_open: Mask) -> None:
    search_by_lp(bounder, cutting_planes(bounder.incumbent, is_open), bounder.incumbent.bound)


def _by_plateau(bounder: Bounder, is_open: Mask) -> None:
    incumbent = bounder.incumbent
    assert incumbent.tree is not None
    rival = PlateauRival(first_program(incumbent, is_open), incumbent.tree)
    search_by_lp(bounder, rival, incumbent.bound)


def _by_orders(bounder: Bounder, is_open: Mask) -> None:
    cuts = cutting_planes(bounder.incumbent, is_open)
    bound = bounder.tighten(cuts, bounder.incumbent.bound, GLANCE).proved
    is_shaped = bounder.incumbent.rules.shape  # then the gap lies with the tree, not its rival
    if bound < bounder.cutoff and not is_shaped and _hedges_on_direction(cuts.program):
        _by_blocks(bounder, is_open)
    else:
        search_by_lp(bounder, cuts, bound)


def _by_blocks(bounder: Bounder, is_open: Mask) -> None:
    incumbent, (soft, sizes) = bounder.incumbent, SoftRoot(bounder, is_open).climb()
    if not incumbent.closed:
        rival = BlockRival(first_program(incumbent, is_open), soft, sizes)
        search_by_lp(bounder, rival, incumbent.bound)


def _has_plateau(bounder: Bounder) -> bool:
    assert bounder.incumbent.tree is not None
    return has_plateau(bounder.incumbent.graph, bounder.incumbent.tree)


def _gap_is_wide(bounder: Bounder) -> bool:
    """After the quick search, whose bound is nearly that of the order cuts."""
    incumbent, graph = bounder.incumbent, bounder.incumbent.graph
    wide = min(_WIDE_GAP, _WIDE_GAP_IN_NODES / graph.nodes)
    searched = graph.directed and not incumbent.rules.coupled
    return searched and (bounder.is_tied or incumbent.bound < (1 - wide) * incumbent.regret)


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


class Family(NamedTuple):
    suits: Callable[[Bounder], bool]
    solve: Callable[[Bounder, Mask], None]  # from the arcs that a better tree may use


# A problem gets the first family of cuts that suits it.
FAMILIES = {
    "block": Family(_gap_is_wide, _by_blocks),
    "order": Family(lambda bounder: bounder.incumbent.graph.directed, _by_orders),
    "plateau": Family(_has_plateau, _by_plateau),
    "greedy": Family(lambda bounder: not bounder.incumbent.graph.directed, _by_planes),
}


def solve_by_cuts(bounder: Bounder, is_open: Mask) -> None:
    next(each for each in FAMILIES.values() if each.suits(bounder)).solve(bounder, is_open)


def settle_root(bounder: Bounder, rival: Rival, proved: float) -> float:
    """Tighten with ever dearer cuts, and rule out for good the arcs that each bound allows."""
    program = rival.program
    while proved < bounder.cutoff:
        bound = bounder.tighten(rival, proved, ROOT_EFFORT)
        proved = bound.proved
        if proved < bounder.cutoff:
            bounder.try_tree(program, polish=True)
        if proved < bounder.cutoff:
            program.set_state(bounder.fixed_by_reduced_cost(program.state, bound))
            if (program.state == OFF).any():
                program.forget_arcs_that_are_off()
            if not rival.strengthen():
                break
    bounder.prove(proved)
    return proved
