"""What a tabu walk remembers, and the best move that this leaves it."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.kruskal import Rooted
from regret_milp.trees.structures import heap_pop, heap_push
from regret_milp.trees.worst_case import Scored

from .moves import Choices, list_moves, most_promising
from .position import Position, lower_end
from .scoring import NOISE, WORK, Scorer, nothing, try_moves


class Memory(NamedTuple):
    near: Ints  # for each node, the last walk that could bring in an arc there
    dropped: Ints  # for each arc, the last walk that dropped it
    keys: Floats  # room for a heap of arcs, by the bound of their best move
    queue: Ints


@leaf
def note_changes(
    graph: CostGraph, memory: Memory, before: Position, after: Position, walk: int, spread: bool
) -> None:
    """Make the dropped arcs tabu and, if `spread`, let the walk go where either tree changed."""
    for node in range(1, graph.nodes):
        if not lower_end(graph, after.own, before.own.arc[node]):
            memory.dropped[before.own.arc[node]] = walk
    if spread:
        _mark_ends(graph, memory.near, before.own, after.own, walk)
        _mark_ends(graph, memory.near, after.own, before.own, walk)
        _mark_ends(graph, memory.near, before.rival, after.rival, walk)


@leaf
def _mark_ends(graph: CostGraph, near: Ints, tree: Rooted, other: Rooted, walk: int) -> None:
    """Of the arcs that only `tree` has, but not a free root's extra node, which is near all."""
    for node in range(1, graph.nodes):
        if not lower_end(graph, other, tree.arc[node]):
            near[node] = walk
            if not (graph.free_root and tree.parent[node] == ROOT):
                near[tree.parent[node]] = walk


@subkernel
def best_move(
    graph: CostGraph,
    choice: Choices,
    scorer: Scorer,
    memory: Memory,
    at: Position,
    regret: float,
    ceiling: float,
    walk: int,
    luck: Floats,
) -> tuple[Scored, int]:
    """The best tree below `ceiling` by a move that is near and not tabu, and the move's arc."""
    moves, tally, keys, queue = scorer.moves, scorer.tally, memory.keys, memory.queue
    noise, size = NOISE * abs(regret), 0
    tally[WORK] += 8 * graph.nodes + len(choice.arcs)
    for arc in choice.arcs:
        is_near = walk in (memory.near[graph.tail[arc]], memory.near[graph.head[arc]])
        if is_near and memory.dropped[arc] != walk:
            listed = list_moves(graph, choice, at, arc, ceiling - regret, moves)
            tally[WORK] += 8 + 2 * listed
            if listed:
                bound = moves.bound[most_promising(moves, listed, 0)]
                bound += noise * luck[(walk + arc) % len(luck)]
                size = heap_push(keys, queue, size, bound, arc)
    best, entered = nothing(), -1
    while size and regret + keys[0] < ceiling:
        listed = list_moves(graph, choice, at, queue[0], ceiling - regret, moves)
        start = most_promising(moves, listed, walk) if listed else 0
        trial = try_moves(graph, scorer, at, queue[0], listed, start, ceiling)
        if trial.regret < np.inf:
            best, entered, ceiling = trial, queue[0], trial.regret - noise
        else:
            size = heap_pop(keys, queue, size)
    return best, entered
