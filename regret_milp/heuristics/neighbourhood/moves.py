"""The trees next to a given one.

A move brings in one arc, cuts the arc above a node on the cycle that it closes, and hangs the
loose subtree from the new arc. In a digraph the path up to the cut must then be reversed. A free
root's extra arc moves the root, and the old root may instead take any arc from the new one's side.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import below, lower_end

from .candidates import Candidates
from .position import Position, exchange_bound


class Moves(NamedTuple):
    """Room for the moves that bring in one arc."""

    bound: Floats  # on the change in regret
    cut: Ints  # the node that loses the arc above it
    shortcut: Ints  # the arc that it takes in place of a reversed path, or -1
    entering: Ints


@subkernel
def room_for_moves(graph: CostGraph, candidates: Candidates) -> Moves:
    size = graph.nodes + len(candidates.arcs)
    cut, shortcut = np.empty(size, np.int64), np.empty(size, np.int64)
    return Moves(np.empty(size), cut, shortcut, np.empty(size, np.int64))


@leaf
def list_moves(
    graph: CostGraph, candidates: Candidates, at: Position, arc: int, limit: float, moves: Moves
) -> int:
    """Fills `moves` with those that might change the regret by less than `limit`; counts them."""
    own, count = at.own, 0
    tail, node = graph.tail[arc], graph.head[arc]
    if lower_end(graph, own, arc):
        return 0
    if not graph.directed:
        while tail != node:
            if own.depth[node] < own.depth[tail]:
                tail, node = node, tail
            change, gain = exchange_bound(graph, at, node, arc)
            if change + gain < limit and not candidates.required[own.arc[node]]:
                count = _note(moves, count, change + gain, node, -1)
            node = own.parent[node]
        return count

    moves_root = graph.free_root and tail == ROOT
    entering, total, reply = arc, 0.0, 0.0
    while entering >= 0 and not below(own, tail, node) and not candidates.required[own.arc[node]]:
        change, gain = exchange_bound(graph, at, node, entering)
        total, reply = total + change, max(reply, gain)
        if total + reply < limit and (not moves_root or own.parent[node] == ROOT):
            count = _note(moves, count, total + reply, node, -1)
        entering, node = at.reverse[node], own.parent[node]
    if moves_root:
        new_root = old_root = graph.head[arc]
        while own.parent[old_root] != ROOT:
            old_root = own.parent[old_root]
        if old_root == new_root or candidates.required[own.arc[new_root]]:
            return count
        total, reply = exchange_bound(graph, at, new_root, arc)
        for index in range(candidates.first[old_root], candidates.first[old_root + 1]):
            shortcut = candidates.arcs[index]
            if below(own, graph.tail[shortcut], new_root):
                change, gain = exchange_bound(graph, at, old_root, shortcut)
                bound = total + change + max(reply, gain)
                if bound < limit and not candidates.required[own.arc[old_root]]:
                    count = _note(moves, count, bound, old_root, shortcut)
    return count


@leaf
def _note(moves: Moves, count: int, bound: float, cut: int, shortcut: int) -> int:
    moves.bound[count], moves.cut[count], moves.shortcut[count] = bound, cut, shortcut
    return count + 1


@leaf
def most_promising(moves: Moves, listed: int, turn: int) -> int:
    """The move of lowest bound. `turn` breaks ties, so that a search wanders across them."""
    best = start = turn % listed
    for step in range(listed):
        move = start + step - (listed if start + step >= listed else 0)
        if moves.bound[move] < moves.bound[best]:
            best = move
    return best


@leaf
def entering_arcs(graph: CostGraph, at: Position, arc: int, moves: Moves, move: int) -> int:
    """Fills `moves.entering` with all the arcs that one move brings in, and counts them."""
    moves.entering[0], moves.entering[1] = arc, moves.shortcut[move]
    if moves.shortcut[move] >= 0:
        return 2
    node, count = graph.head[arc], 1
    while graph.directed and node != moves.cut[move]:
        moves.entering[count] = at.reverse[node]
        node, count = at.own.parent[node], count + 1
    return count


@subkernel
def moved(graph: CostGraph, at: Position, moves: Moves, move: int, count: int) -> Ints:
    """The tree that a move leads to, after `entering_arcs`."""
    tree = np.empty(graph.nodes - 1, np.int64)
    for node in range(1, graph.nodes):
        tree[node - 1] = at.own.arc[node]
    for index in range(count):
        arc = moves.entering[index]
        tree[(graph.head[arc] if graph.directed else moves.cut[move]) - 1] = arc
    return tree
