"""In a layered graph, the nodes to whose copies the root cannot send a whole unit."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT

from ...tolerances import ZERO

_ENOUGH = 0.99
_NESTED = 2  # cuts for each node: after the first, its arcs count as full


class _Residual(NamedTuple):
    """Arc `2a` is arc `a`, and `2a + 1` its reverse. They are listed by their heads."""

    tail: Ints
    first: Ints
    entering: Ints
    room: Floats


def starved_sets(tail: Ints, head: Ints, y: Floats, nodes: int, levels: int) -> MaskTable:
    """The smallest sides of their minimum cuts, as masks over the copies."""
    tails, heads = np.c_[tail, head].ravel(), np.c_[head, tail].ravel()
    entering = np.argsort(heads, kind="stable")
    first = np.searchsorted(heads[entering], np.arange(nodes * levels + 1))
    sets = np.zeros((_NESTED * nodes, nodes * levels), np.bool_)
    return sets[
        : _cut_off(_Residual(tails, first, entering, np.zeros(len(tails))), y, levels, sets)
    ]


@leaf
def _augment(
    graph: _Residual, node: int, levels: int, reached: Mask, onwards: Ints, queue: Ints
) -> float:
    """Search back from the node's copies. If that fails, `reached` is a cut's side."""
    for copy in range(len(reached)):
        reached[copy] = False
    for level in range(levels):
        queue[level] = node * levels + level
        reached[queue[level]], onwards[queue[level]] = True, -1
    size, done = levels, 0
    while done < size and not reached[ROOT]:
        copy, done = queue[done], done + 1
        for arc in graph.entering[graph.first[copy] : graph.first[copy + 1]]:
            if graph.room[arc] > ZERO and not reached[graph.tail[arc]]:
                queue[size], size = graph.tail[arc], size + 1
                reached[graph.tail[arc]], onwards[graph.tail[arc]] = True, arc
    if not reached[ROOT]:
        return 0.0
    amount, arc = 1.0, onwards[ROOT]
    while arc >= 0:
        amount, arc = min(amount, graph.room[arc]), onwards[graph.tail[arc ^ 1]]
    arc = onwards[ROOT]
    while arc >= 0:
        graph.room[arc] -= amount
        graph.room[arc ^ 1] += amount
        arc = onwards[graph.tail[arc ^ 1]]
    return amount


@kernel
def _cut_off(graph: _Residual, y: Floats, levels: int, sets: MaskTable) -> int:
    copies, count = sets.shape[1], 0
    onwards, queue = np.full(copies, 0), np.full(copies, 0)
    for node in range(1, copies // levels):
        for arc in range(len(y)):
            graph.room[2 * arc], graph.room[2 * arc + 1] = y[arc], 0.0
        sent, found = 0.0, 0
        while sent < _ENOUGH and found < _NESTED:
            amount = _augment(graph, node, levels, sets[count], onwards, queue)
            sent += amount
            if not amount:
                for arc in range(0, len(graph.room), 2):
                    if sets[count, graph.tail[arc + 1]] and not sets[count, graph.tail[arc]]:
                        graph.room[arc] = 1.0
                count, found = count + 1, found + 1
    return count
