"""Arcs that no scenario favours. Neither an optimal tree nor any rival needs them.

Under side constraints the best allowed tree may need one, so they must then be kept.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel, leaf
from ..run import Run
from ..trees.graph import ROOT, CostGraph
from ..trees.kruskal import bottlenecks
from ..trees.structures import heap_pop, heap_push
from ..trees.worst_case import cheapest_tree

_ROUNDING = 1 + 1e-12  # path lengths are sums, so a tie may look like a small excess
_NODES_AT_A_TIME = 32


def useful_arcs(graph: CostGraph, run: Run | None = None) -> Mask:
    """False only for arcs that are in no cheapest tree of any scenario."""
    if not graph.directed:
        return graph.lower <= bottlenecks(graph, cheapest_tree(graph, graph.upper), graph.upper)
    return within_reach(graph, *reduced_costs(graph), run)


def within_reach(graph: CostGraph, lower: Floats, upper: Floats, run: Run | None = None) -> Mask:
    """`lower` and `upper` bound each arc's reduced cost: its cost less the least into its head."""
    # Every set of Edmonds' dual that arc (i, j) enters is also entered by any path to j from i or
    # from the root, so the arc is tight only if its reduced cost is at most that path's length.
    reach = _distances_from_root(graph, upper)[graph.head]
    if graph.free_root:
        reach[graph.tail != ROOT] = np.inf
    useful = lower <= reach * _ROUNDING
    core = graph._replace(lower=lower, upper=upper).subgraph(useful)
    beaten = np.zeros(core.arcs, np.bool_)
    for start in range(1, graph.nodes, _NODES_AT_A_TIME):
        if run and run.must_stop():
            break
        _mark_detours(core, start, min(start + _NODES_AT_A_TIME, graph.nodes), beaten)
    useful[core.origin[beaten]] = False
    return useful


def least_costs(graph: CostGraph) -> Floats:
    """The lowest lower cost into each node but `ROOT`, which every tree pays."""
    return np.append(0.0, graph.lower[graph.first[1:-1]])


def reduced_costs(graph: CostGraph) -> tuple[Floats, Floats]:
    """Lower and upper costs less `least_costs`; a free root's arcs shift as one, to start at 0."""
    shift = least_costs(graph)[graph.head]
    lower, upper = graph.lower - shift, graph.upper - shift
    if graph.free_root and graph.arcs:
        extra = graph.tail == ROOT
        lower[extra] = upper[extra] = lower[extra] - lower[extra].min()
    return lower, upper


@kernel
def _distances_from_root(graph: CostGraph, length: Floats) -> Floats:
    following, first_out = np.full(len(length), -1), np.full(graph.nodes, -1)
    for arc in range(len(length)):
        following[arc], first_out[graph.tail[arc]] = first_out[graph.tail[arc]], arc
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
def _mark_detours(graph: CostGraph, start: int, stop: int, beaten: Mask) -> None:
    """Search backwards from each head, no further than its dearest arc."""
    keys, items = np.empty(len(beaten) + 1), np.empty(len(beaten) + 1, np.int64)
    distance, settled = np.full(graph.nodes, np.inf), np.full(graph.nodes, 0)
    for head in range(start, stop):
        radius = 0.0
        for arc in range(graph.first[head], graph.first[head + 1]):
            if graph.tail[arc] != ROOT:
                radius = max(radius, graph.lower[arc])
        distance[head] = keys[0] = 0.0
        items[0], size, count = head, 1, 0
        while size:
            reached, node = keys[0], items[0]
            size = heap_pop(keys, items, size)
            if reached > distance[node]:
                continue
            settled[count] = node
            count += 1
            for arc in range(graph.first[node], graph.first[node + 1]):
                if reached + graph.lower[arc] >= radius:
                    break
                length = reached + graph.upper[arc]
                if length < radius and graph.tail[arc] != ROOT:
                    size = _relax(distance, keys, items, size, graph.tail[arc], length)
        for arc in range(graph.first[head], graph.first[head + 1]):
            beaten[arc] = graph.lower[arc] > distance[graph.tail[arc]] * _ROUNDING
        for index in range(count):
            distance[settled[index]] = np.inf
