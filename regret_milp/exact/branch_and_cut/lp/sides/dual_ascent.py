"""Wong's dual ascent in a layered graph: many cuts at once that together give a strong bound.

A node's set holds the copies that reach one of its own along arcs that are paid for. Its dual rises
until one more entering arc is paid for, and then the set grows. Small sets go first.
"""

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT, CostGraph

from ...tolerances import ZERO


@leaf
def _grow(graph: CostGraph, left: FloatTable, node: int, inside: Mask, queue: Ints) -> int:
    """Fills `queue` with the node's set, and returns its size: 0 if the root has been reached."""
    levels = len(left)
    for copy in range(len(inside)):
        inside[copy] = copy // levels == node
    for level in range(1, levels):
        queue[level - 1] = node * levels + level
    size, done = levels - 1, 0
    while done < size:
        head, level, done = queue[done] // levels, queue[done] % levels, done + 1
        for arc in range(graph.first[head], graph.first[head + 1]):
            copy = graph.tail[arc] * levels + level - 1
            if left[level, arc] <= ZERO and not inside[copy]:
                if copy == ROOT:
                    return 0
                queue[size], inside[copy], size = copy, True, size + 1
    return size


@leaf
def _pay(graph: CostGraph, left: FloatTable, members: Ints, inside: Mask, amount: float) -> float:
    """Take `amount` off the arcs that enter the set. Returns the least that one has left."""
    levels, least = len(left), np.inf
    for copy in members:
        head, level = copy // levels, copy % levels
        for arc in range(graph.first[head], graph.first[head + 1]):
            if not inside[graph.tail[arc] * levels + level - 1]:
                left[level, arc] -= amount
                least = min(least, left[level, arc])
    return least


@kernel
def ascend(
    graph: CostGraph, left: FloatTable, sizes: Floats, sets: MaskTable, duals: Floats
) -> int:
    """Fills `sets` and `duals` as far as they have room, and counts them. It can be called again.

    `left[level, arc]` is the unpaid cost of each copy, and `sizes` the last of each node's set.
    """
    queue, count = np.full(sets.shape[1], 0), 0
    while count < len(sets):
        node = ROOT
        for other in range(graph.nodes):
            if sizes[other] < sizes[node]:
                node = other
        if node == ROOT:
            break
        size = _grow(graph, left, node, sets[count], queue)
        if size > sizes[node]:
            sizes[node] = size
            continue
        rise = _pay(graph, left, queue[:size], sets[count], 0.0)
        if rise == np.inf:
            sizes[node] = np.inf
            continue
        _pay(graph, left, queue[:size], sets[count], rise)
        duals[count], count = rise, count + 1
    return count
