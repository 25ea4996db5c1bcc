"""Arcs that no scenario favours. Neither an optimal tree nor any rival needs them.

Under side constraints the best allowed tree may need one, so they must then be kept.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel, leaf
from ..trees.graph import ROOT, CostGraph
from ..trees.kruskal import bottlenecks
from ..trees.structures import heap_pop, heap_push, linked_lists
from ..trees.worst_case import cheapest_tree

_ROUNDING = 1 + 1e-10  # path lengths are sums, so a tie may look like a small excess
# To search every detour is quadratic, and the long ones beat few arcs.
_STEPS_IN_ALL, _LEAST_STEPS_A_NODE, _MOST_STEPS_A_NODE = 30_000_000, 200, 5000


def useful_arcs(graph: CostGraph, free: Mask | None = None) -> Mask:
    """False only for arcs that are in no cheapest tree of any scenario.

    Let a and b enter one node. Each set of Edmonds' dual that a enters and b does not is entered
    by every path to b's tail from a's, or from the root. So a is tight only if it costs no more
    than b plus that path, in which an arc counts by its excess over the cheapest into its head.

    `free` marks the nodes whose arcs from `ROOT` are a free root's, if that is not all or none.
    """
    if not graph.directed:
        return graph.lower <= bottlenecks(graph, cheapest_tree(graph, graph.upper), graph.upper)
    first, node = graph.first[1:-1], graph.head - 1
    free = np.full(graph.nodes, graph.free_root) if free is None else free
    lower, upper, extra = graph.lower, graph.upper, free[graph.head] & (graph.tail == ROOT)
    if graph.free_root:  # its arcs are lifted above all others, which cancels in their own test
        level = np.minimum.reduceat(np.where(extra, np.inf, upper), first)
        dear = level[free[1:] & (level < np.inf)].max(initial=0.0)
        lower, upper, least = lower.copy(), upper.copy(), lower[extra].min(initial=np.inf)
        lower[extra], upper[extra] = lower[extra] - least + dear, upper[extra] - least + dear
    level = np.minimum.reduceat(upper, first)
    cheapest_other = lower[first][node]
    cheapest_other[first] = np.where(
        np.diff(graph.first[1:]) > 1, np.roll(lower, -1)[first], np.inf
    )
    excess = np.maximum(upper - cheapest_other, 0.0)
    lower, upper = lower - level[node], upper - level[node]

    reach = np.minimum.reduceat(distances_from_root(graph, excess)[graph.tail] + upper, first)
    useful = (lower <= reach[node] * _ROUNDING) | (free[graph.head] & ~extra)
    core = graph._replace(lower=lower, upper=upper).subgraph(useful & ~extra)
    steps = min(max(_STEPS_IN_ALL // graph.nodes, _LEAST_STEPS_A_NODE), _MOST_STEPS_A_NODE)
    useful[core.origin[_beaten_by_detours(core, excess[core.origin], steps)]] = False
    return useful


@kernel
def distances_from_root(graph: CostGraph, length: Floats) -> Floats:
    first_out, following = linked_lists(graph.tail, graph.nodes)
    keys, items = np.empty(len(length) + 1), np.empty(len(length) + 1, np.int64)
    distance = np.full(graph.nodes, np.inf)
    distance[ROOT] = keys[0] = 0.0
    items[0], size = ROOT, 1
    while size:
        reached, node = keys[0], items[0]
        size = heap_pop(keys, items, size)
        arc = first_out[node] if reached == distance[node] else -1
        while arc >= 0:
            size = _relax(distance, keys, items, size, graph.head[arc], reached + length[arc])
            arc = following[arc]
    return distance


@leaf
def _relax(distance: Floats, keys: Floats, items: Ints, size: int, node: int, length: float) -> int:
    if length >= distance[node]:
        return size
    distance[node] = length
    return heap_push(keys, items, size, length, node)


@kernel
def _beaten_by_detours(graph: CostGraph, excess: Floats, most_steps: int) -> Mask:
    """Search backwards from each head, no further than its dearest arc."""
    first, beaten = graph.first, np.full(len(excess), False)
    keys, items = np.empty(len(excess) + 1), np.empty(len(excess) + 1, np.int64)
    distance, settled = np.full(graph.nodes, np.inf), np.full(graph.nodes, 0)
    for head in range(1, graph.nodes):
        radius, size, count, steps = 0.0, 0, 0, 0
        for arc in range(first[head], first[head + 1]):
            if graph.tail[arc] != ROOT:
                radius = max(radius, graph.lower[arc])
        for arc in range(first[head], first[head + 1]):
            if graph.upper[arc] < radius:
                size = _relax(distance, keys, items, size, graph.tail[arc], graph.upper[arc])
        while size:
            reached, node = keys[0], items[0]
            size = heap_pop(keys, items, size)
            if reached > distance[node]:
                continue
            settled[count] = node
            count += 1
            for arc in range(first[node], first[node + 1]):
                least_excess = graph.lower[arc] - graph.lower[first[node]]
                if node == head or steps > most_steps or reached + least_excess >= radius:
                    break
                length, steps = reached + excess[arc], steps + 1
                if length < radius:
                    size = _relax(distance, keys, items, size, graph.tail[arc], length)
        for arc in range(first[head], first[head + 1]):
            beaten[arc] = graph.lower[arc] > distance[graph.tail[arc]] * _ROUNDING
        for index in range(count):
            distance[settled[index]] = np.inf
    return beaten
