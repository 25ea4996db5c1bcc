"""How every search scores a move: by two cheap bounds, and only then by its exact regret."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import subkernel
from regret_milp.trees.graph import CostGraph
from regret_milp.trees.worst_case import Scored, scored

from .moves import Moves, entering_arcs, moved
from .position import Position
from .rivals import remember, worst_loss

NOISE = 1e-10  # regrets within this share of each other count as equal
# Work is counted, not timed, so that a seed always gives the same tree. A unit is about 10 ns.
WORK_AT_A_TIME = 3_000_000
WORK, SCORED = 0, 1


class Scorer(NamedTuple):
    scenario: Floats  # the lower costs, except while a tree is being scored
    moves: Moves
    tally: Ints  # of `WORK`, and of trees `SCORED`


@subkernel
def nothing() -> Scored:
    no_tree = np.empty(0, np.int64)
    return Scored(np.inf, no_tree, no_tree)


@subkernel
def tallied(graph: CostGraph, scorer: Scorer, tree: Ints) -> Scored:
    scorer.tally[WORK] += (graph.nodes + 8) * (
        20 if graph.free_root else 13 if graph.directed else 3
    )
    scorer.tally[SCORED] += 1
    return scored(graph, scorer.scenario, tree)


@subkernel
def try_moves(
    graph: CostGraph,
    scorer: Scorer,
    at: Position,
    arc: int,
    listed: int,
    start: int,
    ceiling: float,
) -> Scored:
    """The first listed move from `start` on whose regret is below `ceiling`, or else `nothing`."""
    moves, tally = scorer.moves, scorer.tally
    for step in range(listed):
        move = (start + step) % listed
        count = entering_arcs(graph, at, arc, moves, move)
        tally[WORK] += 4 + count
        if (
            graph.directed
            and worst_loss(graph, at.recent, at.own, moves.entering, count) >= ceiling
        ):
            continue
        trial = tallied(graph, scorer, moved(graph, at, moves, move, count))
        if trial.regret < ceiling:
            return trial
        if graph.directed:
            remember(graph, at.recent, at.own, trial.rival, tally[SCORED])
    return nothing()
