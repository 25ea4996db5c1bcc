"""What a tabu walk remembers, and the best move that this leaves it."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import Rooted, lower_end
from regret_milp.trees.structures import heap_pop, heap_push
from regret_milp.trees.worst_case import Scored

from .candidates import Candidates
from .moves import list_moves, most_promising
from .position import Position
from .scoring import NOISE, WORK, Scorer, nothing, try_moves


class Walk(NamedTuple):
    number: int
    near: Ints  # for each node, the last walk that could bring in an arc there
    dropped: Ints  # for each arc, the last walk that dropped it
    keys: Floats  # room for a heap of arcs, by the bound of their best move
    queue: Ints
    luck: Floats  # in [0, 1), for breaking ties


@leaf
def note_changes(
    graph: CostGraph, walk: Walk, before: Position, after: Position, spread: bool
) -> None:
    """Make the dropped arcs tabu and, if `spread`, let the walk go where either tree changed."""
    for node in range(1, graph.nodes):
        if not lower_end(graph, after.own, before.own.arc[node]):
            walk.dropped[before.own.arc[node]] = walk.number
    if spread:
        _mark_ends(graph, walk, before.own, after.own)
        _mark_ends(graph, walk, after.own, before.own)
        _mark_ends(graph, walk, before.rival, after.rival)


@leaf
def _mark_ends(graph: CostGraph, walk: Walk, tree: Rooted, other: Rooted) -> None:
    """Of the arcs that only `tree` has, but not a free root's extra node, which is near all."""
    for node in range(1, graph.nodes):
        if not lower_end(graph, other, tree.arc[node]):
            walk.near[node] = walk.number
            if not (graph.free_root and tree.parent[node] == ROOT):
                walk.near[tree.parent[node]] = walk.number


@subkernel
def best_move(
    graph: CostGraph,
    candidates: Candidates,
    scorer: Scorer,
    walk: Walk,
    at: Position,
    ceiling: float,
) -> tuple[Scored, int]:
    """The best tree below `ceiling` by a move that is near and not tabu, and the move's arc."""
    moves, tally, keys, queue = scorer.moves, scorer.tally, walk.keys, walk.queue
    regret, noise, size = at.regret, NOISE * abs(at.regret), 0
    tally[WORK] += 8 * graph.nodes + len(candidates.arcs)
    for arc in candidates.arcs:
        is_near = walk.number in (walk.near[graph.tail[arc]], walk.near[graph.head[arc]])
        if is_near and walk.dropped[arc] != walk.number:
            listed = list_moves(graph, candidates, at, arc, ceiling - regret, moves)
            tally[WORK] += 8 + 2 * listed
            if listed:
                bound = moves.bound[most_promising(moves, listed, 0)]
                bound += noise * walk.luck[(walk.number + arc) % len(walk.luck)]
                size = heap_push(keys, queue, size, bound, arc)
    best, entered = nothing(), -1
    while size and regret + keys[0] < ceiling:
        listed = list_moves(graph, candidates, at, queue[0], ceiling - regret, moves)
        start = most_promising(moves, listed, walk.number) if listed else 0
        trial = try_moves(graph, scorer, at, queue[0], listed, start, ceiling)
        if trial.regret < np.inf:
            best, entered, ceiling = trial, queue[0], trial.regret - noise
        else:
            size = heap_pop(keys, queue, size)
    return best, entered
