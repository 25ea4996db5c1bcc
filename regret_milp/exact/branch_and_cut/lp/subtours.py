"""Node sets S in which a fractional tree has more than |S| - 1 edges.

With one arc into each node these rows describe arborescences too, so directions are ignored.
Each node can carry one unit of its edges' weight. An edge fits if, after loads are passed along,
its ends have room for it and one unit more; if not, the nodes that were reached are overfull.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.structures import find, singletons, unite

from ..tolerances import ZERO

_VIOLATION = 1e-4  # a set that is overfull by less would hardly move the bound


class _Ends(NamedTuple):
    """Edge `e` has the ends `2e` and `2e + 1`, linked into one list for each node."""

    node: Ints
    first: Ints
    following: Ints
    weight: Floats


@leaf
def _link(ends: _Ends, end: int, node: int, weight: float) -> None:
    ends.node[end], ends.weight[end] = node, weight
    ends.following[end], ends.first[node] = ends.first[node], end


@leaf
def _make_room(
    loads: _Ends, room: Floats, one: int, other: int, wanted: float, came_by: Ints, queue: Ints
) -> float:
    """Returns the room still lacking. If any is, `came_by` marks the full nodes with -1 or more."""
    while wanted - room[one] - room[other] > ZERO:
        for node in range(len(came_by)):
            came_by[node] = -2
        came_by[one] = came_by[other] = -1
        queue[0], queue[1], size, done, spare = one, other, 2, 0, -1
        while done < size and spare < 0:
            end = loads.first[queue[done]]
            done += 1
            while end >= 0:
                node = loads.node[end ^ 1]
                if loads.weight[end] > ZERO and came_by[node] == -2:
                    came_by[node], queue[size] = end, node
                    size += 1
                    if room[node] > ZERO:
                        spare = node
                end = loads.following[end]
        if spare < 0:
            return wanted - room[one] - room[other]
        amount, node = min(room[spare], wanted - room[one] - room[other]), spare
        while came_by[node] >= 0:
            amount, node = min(amount, loads.weight[came_by[node]]), loads.node[came_by[node]]
        room[spare] -= amount
        room[node] += amount
        while came_by[spare] >= 0:
            loads.weight[came_by[spare]] -= amount
            loads.weight[came_by[spare] ^ 1] += amount
            spare = loads.node[came_by[spare]]
    return 0.0


@leaf
def _peel(edges: _Ends, sets: MaskTable, row: int, degree: Floats, queue: Ints) -> None:
    """Drop nodes that bring no more than the unit that they add to the limit."""
    size = 0
    for node in range(len(degree)):
        degree[node], end = 0.0, edges.first[node] if sets[row, node] else -1
        while end >= 0:
            degree[node] += edges.weight[end] * sets[row, edges.node[end ^ 1]]
            end = edges.following[end]
        if sets[row, node] and degree[node] <= 1 + ZERO:
            queue[size] = node
            size += 1
    while size:
        size -= 1
        sets[row, queue[size]], end = False, edges.first[queue[size]]
        while end >= 0:
            node = edges.node[end ^ 1]
            if degree[node] > 1 + ZERO >= degree[node] - edges.weight[end]:
                queue[size] = node
                size += 1
            degree[node] -= edges.weight[end]
            end = edges.following[end]


@kernel
def overfull_sets(tail: Ints, head: Ints, x: Floats, sets: MaskTable) -> int:
    """Fills rows of `sets`, and returns how many. Edges must come by falling `x`."""
    nodes, ends = sets.shape[1], 2 * len(x)
    edges = _Ends(np.full(ends, 0), np.full(nodes, -1), np.full(ends, 0), np.zeros(ends))
    loads = _Ends(np.full(ends, 0), np.full(nodes, -1), np.full(ends, 0), np.zeros(ends))
    group, came_by, queue = singletons(nodes), np.full(nodes, 0), np.full(nodes + 1, 0)
    room, degree = np.full(nodes, 1.0), np.zeros(nodes)
    count = 0
    for edge in range(len(x)):
        _link(edges, 2 * edge, tail[edge], x[edge])
        _link(edges, 2 * edge + 1, head[edge], x[edge])
        # Contracting a whole edge hides no overfull set, and leaves a much smaller graph.
        if x[edge] > 1 - ZERO and unite(group, tail[edge], head[edge]):
            continue
        one, other = find(group, tail[edge]), find(group, head[edge])
        excess = x[edge]
        if one != other:
            excess = _make_room(loads, room, one, other, 1 + x[edge], came_by, queue)
            on_one = min(x[edge] - excess, room[one])
            _link(loads, 2 * edge, one, on_one)
            _link(loads, 2 * edge + 1, other, x[edge] - excess - on_one)
            room[one] -= on_one
            room[other] -= x[edge] - excess - on_one
        if excess > _VIOLATION and count < len(sets):
            for node in range(nodes):
                own = find(group, node)
                sets[count, node] = own == one or (one != other and came_by[own] > -2)
            _peel(edges, sets, count, degree, queue)
            count += 1
        edges.weight[2 * edge] = edges.weight[2 * edge + 1] = x[edge] - excess
    return count
