"""Random changes to a rooted tree. Limits on depth and size need several arcs to change at once."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import inlined, leaf
from regret_milp.trees.graph import ROOT, CostGraph, both_ways

_MODULUS = 2**31 - 1
_FROM_THE_ROOT = 0.05  # under a limit these arcs matter, however dear
_NEIGHBOURS = 12  # that a node may adopt


class Ways(NamedTuple):
    """The allowed arcs, both ways if undirected, by rising midpoint into and out of each node."""

    tail: Ints
    head: Ints
    edge: Ints
    first: Ints
    outward: Ints  # the arcs, by tail
    first_outward: Ints
    by_ends: Ints  # the arcs, by head and then by tail
    free_root: bool


def ways_of(graph: CostGraph, allowed: Mask) -> Ways:
    middle = graph.lower / 2 + graph.upper / 2
    ranked = graph.subgraph(allowed)
    ranked = ranked.with_costs(middle[allowed], middle[allowed])
    arcs = both_ways(ranked)
    edge = np.flatnonzero(allowed)[ranked.origin[arcs.origin]]
    outward, by_ends = np.lexsort((arcs.lower, arcs.tail)), np.lexsort((arcs.tail, arcs.head))
    first_outward = np.searchsorted(arcs.tail[outward], np.arange(graph.nodes + 1))
    return Ways(
        arcs.tail, arcs.head, edge, arcs.first, outward, first_outward, by_ends, graph.free_root
    )


class Hanging(NamedTuple):
    """For each node."""

    arc: Ints
    parent: Ints
    depth: Ints


class Move(NamedTuple):
    arcs: Ints  # that come in; each replaces the one into its head
    luck: Ints  # one number, from which the next random one is made


@inlined
def draw(move: Move) -> float:
    """In (0, 1), by Park and Miller's generator, which leaves numba's own state to its users."""
    move.luck[0] = move.luck[0] * 48271 % _MODULUS
    return move.luck[0] / _MODULUS


@leaf
def propose(ways: Ways, tree: Hanging, cost: Floats, move: Move) -> int:
    """Fills `move.arcs` and counts them. They may close a cycle."""
    node = 1 + int(draw(move) * (len(tree.arc) - 1))
    choices, chance = ways.first[node + 1] - ways.first[node], draw(move)
    # Mostly one of the cheapest, but a limit may call for any.
    rank = int(chance * (min(choices, 6) if draw(move) < 0.6 else chance * choices))
    arc, kind = ways.first[node] + rank, draw(move)
    if draw(move) < _FROM_THE_ROOT:
        arc = _between(ways, ROOT, node)
    if arc < 0 or arc == tree.arc[node]:
        return 0
    move.arcs[0] = arc
    if ways.tail[arc] == ROOT and (ways.free_root or draw(move) < 0.5):
        return _reverse(ways, tree, move, len(tree.arc))
    if kind < 0.45:
        return 1
    if kind < 0.65:
        return _reverse(ways, tree, move, int(1 / draw(move)))
    if kind < 0.9:
        return _move_alone(ways, tree, cost, move)
    return _swap(ways, tree, move, node, ways.tail[arc])


@leaf
def _reverse(ways: Ways, tree: Hanging, move: Move, steps: int) -> int:
    """Hang up to so many ancestors from the node that moves."""
    node, count = ways.head[move.arcs[0]], 1
    while count <= steps and tree.parent[node] not in (ROOT, ways.tail[move.arcs[0]]):
        move.arcs[count] = _between(ways, node, tree.parent[node])
        if move.arcs[count] < 0:
            break
        node, count = tree.parent[node], count + 1
    return count


@leaf
def _move_alone(ways: Ways, tree: Hanging, cost: Floats, move: Move) -> int:
    """A node may leave its children behind, and adopt those that gain by it and sink little."""
    node, parent, count = ways.head[move.arcs[0]], ways.tail[move.arcs[0]], 1
    rises, kind = tree.depth[parent] + 1 < tree.depth[node], draw(move)
    keeps_children = rises and kind < 0.5
    if not keeps_children:
        stay_in_branch = draw(move) < 0.5
        for child in range(1, len(tree.arc)):
            if tree.parent[child] == node:
                arc = (
                    _between(ways, tree.parent[node], child)
                    if stay_in_branch
                    else _no_deeper(ways, tree, child)
                )
                if arc >= 0:
                    move.arcs[count], count = arc, count + 1
    if kind < 0.5:
        start = ways.first_outward[node]
        for arc in ways.outward[start : min(ways.first_outward[node + 1], start + _NEIGHBOURS)]:
            child = ways.head[arc]
            fits = (
                tree.depth[child] > tree.depth[parent] + 1
                if keeps_children
                else tree.parent[child] == parent
            )
            if fits and cost[ways.edge[arc]] < cost[ways.edge[tree.arc[child]]]:
                move.arcs[count], count = arc, count + 1
    return count


@leaf
def _swap(ways: Ways, tree: Hanging, move: Move, one: int, other: int) -> int:
    """Two nodes take each other's parent and children."""
    count = 0
    for node in range(1, len(tree.arc) if other != ROOT else 0):
        parent = tree.parent[node]
        if node in (one, other) or parent in (one, other):
            tail = one + other - parent if parent in (one, other) else parent
            arc = _between(ways, tail, one + other - node if node in (one, other) else node)
            if arc < 0:
                return 0
            move.arcs[count], count = arc, count + 1
    return count


@leaf
def _no_deeper(ways: Ways, tree: Hanging, node: int) -> int:
    for arc in range(ways.first[node], ways.first[node + 1]):
        if tree.depth[ways.tail[arc]] < tree.depth[node] and ways.tail[arc] != tree.parent[node]:
            return arc
    return -1


@leaf
def _between(ways: Ways, tail: int, head: int) -> int:
    low, high = ways.first[head], ways.first[head + 1]
    while low < high:
        middle = (low + high) // 2
        if ways.tail[ways.by_ends[middle]] < tail:
            low = middle + 1
        else:
            high = middle
    found = low < ways.first[head + 1] and ways.tail[ways.by_ends[low]] == tail
    return ways.by_ends[low] if found else -1
