"""The cheapest undirected tree, and the dearest edge on each of its paths."""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel, subkernel
from .graph import CostGraph
from .structures import heap_pop, heap_push, singletons, unite


@subkernel
def kruskal(graph: CostGraph, cost: Floats) -> Ints:
    """The edges by rising cost, or none if there is no spanning tree.

    Edges come sorted by lower cost, so only those that cost more wait in a heap.
    """
    edges = len(cost)
    keys, waiting = np.empty(edges), np.empty(edges, np.int64)
    group, tree = singletons(graph.nodes), np.full(graph.nodes - 1, -1)
    taken = size = following = 0
    while taken < graph.nodes - 1:
        if size and (following == edges or keys[0] <= graph.lower[following]):
            edge = waiting[0]
            size = heap_pop(keys, waiting, size)
        elif following == edges:
            return np.full(0, -1)
        else:
            edge = following
            following += 1
            if cost[edge] > graph.lower[edge]:
                if cost[edge] < np.inf:
                    size = heap_push(keys, waiting, size, cost[edge], edge)
                continue
        if unite(group, graph.tail[edge], graph.head[edge]):
            tree[taken] = edge
            taken += 1
    return tree


@kernel
def bottlenecks(graph: CostGraph, tree: Ints, cost: Floats) -> Floats:
    """For each edge, the highest cost on the tree's path between its ends.

    The tree's edges must come by rising cost, as `kruskal` gives them.
    """
    # Joined by size and never compressed, the sets stay shallow and remember when they met.
    above, size = singletons(graph.nodes), np.full(graph.nodes, 1)
    joined = np.full(graph.nodes, len(tree))
    for step in range(len(tree)):
        one, other = graph.tail[tree[step]], graph.head[tree[step]]
        while above[one] != one or above[other] != other:
            one, other = above[one], above[other]
        if size[one] > size[other]:
            one, other = other, one
        above[one], joined[one] = other, step
        size[other] += size[one]
    highest = np.zeros(len(cost))
    for edge in range(len(cost)):
        one, other, step = graph.tail[edge], graph.head[edge], 0
        while one != other:
            if joined[one] > joined[other]:
                one, other = other, one
            step, one = joined[one], above[one]
        highest[edge] = cost[tree[step]]
    return highest
