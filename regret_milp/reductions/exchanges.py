"""Edges that every optimal undirected tree has or lacks, since one exchange would improve it.

To take an edge costs the tree u, and costs the rival `clip(level, l, u) - l`, where `level` is the
bottleneck between its ends without it. So the regret rises by the difference, the edge's *price*.
Levels rise with each other edge taken, which bounds the price to an interval within [l, u]. The
bottleneck tests on those intervals fix edges, fixed edges narrow the levels, and so on.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, FloatTable, Ints, IntTable
from ..kernels import kernel, subkernel
from ..trees.graph import CostGraph
from ..trees.kruskal import bottlenecks, kruskal
from ..trees.rooted import replacement_costs, rooted
from ..trees.structures import heap_pop, heap_push, singletons
from ..trees.worst_case import scored

# An edge that is only assumed or shown to be OUT or IN can still take part in an exchange.
FORBIDDEN, OUT, FREE, IN, REQUIRED = range(-2, 3)
IMPOSSIBLE = -1
_ROUNDING = 2.0**-50
_ROUNDS_A_PROBE = 8


class Sortings(NamedTuple):
    """The last order of the edges by each of a round's four costs, since few of those change."""

    edges: IntTable
    costs: FloatTable


class Prices(NamedTuple):
    """Infinite for an edge that cannot leave the tree (`most`), or cannot be in it (`least`)."""

    least: Floats
    most: Floats
    lowest_level: Floats


@kernel
def unsorted(edges: int) -> Sortings:
    sortings = Sortings(np.empty((4, edges), np.int64), np.empty((4, edges)))
    for row in range(4):
        for edge in range(edges):
            sortings.edges[row, edge], sortings.costs[row, edge] = edge, np.nan
    return sortings


@kernel
def prices(graph: CostGraph, state: Ints, sortings: Sortings) -> Prices:
    low, high = graph.lower.copy(), graph.upper.copy()
    for edge in range(len(state)):
        if state[edge] != FREE:
            low[edge] = high[edge] = high[edge] if state[edge] >= IN else low[edge]
    lowest, highest = _levels(graph, low, sortings, 0), _levels(graph, high, sortings, 1)
    for edge in range(len(state)):
        lower, upper = graph.lower[edge], graph.upper[edge]
        error = _ROUNDING * max(-lower, upper)
        low[edge] = min(max(upper - (highest[edge] - lower) - error, lower), upper)
        high[edge] = min(max(upper - (lowest[edge] - lower) + error, lower), upper)
        if state[edge] <= OUT or state[edge] == REQUIRED:
            low[edge] = -state[edge] * np.inf
        if state[edge] >= IN or state[edge] == FORBIDDEN:
            high[edge] = -state[edge] * np.inf
    return Prices(low, high, lowest)


@kernel
def fix_edges(graph: CostGraph, state: Ints, sortings: Sortings) -> int:
    """One round, which changes `state`. Returns how many edges it fixed, or `IMPOSSIBLE`."""
    least, most, _ = prices(graph, state, sortings)
    lowest, highest = _levels(graph, least, sortings, 2), _levels(graph, most, sortings, 3)
    count = 0
    for edge in range(len(state)):
        closes_cycle = state[edge] >= IN and highest[edge] == -np.inf
        if closes_cycle or (state[edge] <= OUT and lowest[edge] == np.inf):
            return IMPOSSIBLE
        if state[edge] == FREE and (least[edge] > highest[edge] or most[edge] < lowest[edge]):
            if least[edge] > highest[edge] and most[edge] < lowest[edge]:
                return IMPOSSIBLE
            state[edge], count = OUT if least[edge] > highest[edge] else IN, count + 1
    return count


@kernel
def probe(graph: CostGraph, state: Ints, edge: int, sortings: Sortings) -> int:
    """Fix what follows both from taking a free edge and from leaving it out, and count that."""
    taken, left, count = state.copy(), state.copy(), 0
    taken[edge], left[edge] = IN, OUT
    if not _may_hold(graph, taken, sortings):
        taken = left
    if not _may_hold(graph, left, sortings):
        left = taken
    for other in range(len(state)):
        if state[other] != taken[other] == left[other]:
            state[other], count = taken[other], count + 1
    return count


@subkernel
def _may_hold(graph: CostGraph, state: Ints, sortings: Sortings) -> bool:
    for _ in range(_ROUNDS_A_PROBE):
        count = fix_edges(graph, state, sortings)
        if count <= 0:
            return count != IMPOSSIBLE
    return True


@kernel
def best_by_fixing(graph: CostGraph, start: Ints, most_rounds: int) -> Ints:
    """The best tree, by branching and fixing alone. Empty if that takes too many rounds."""
    edges, scenario, sortings = len(start), graph.lower.copy(), unsorted(len(start))
    stack, height = np.empty((min(edges, most_rounds) + 2, edges), np.int64), 1
    best, least_regret = np.full(0, -1), np.inf
    for edge in range(edges):
        stack[0, edge] = start[edge]
    for _ in range(most_rounds):
        state = stack[height - 1]
        count = fix_edges(graph, state, sortings)
        if count > 0:
            continue
        widest, width = -1, -1.0
        for edge in range(edges):
            if state[edge] == FREE and graph.upper[edge] - graph.lower[edge] > width:
                widest, width = edge, graph.upper[edge] - graph.lower[edge]
        if count != IMPOSSIBLE and widest >= 0:
            for edge in range(edges):
                stack[height, edge] = state[edge]
            state[widest], stack[height, widest], height = OUT, IN, height + 1
            continue
        if count != IMPOSSIBLE:
            tree, size = np.full(graph.nodes - 1, -1), 0
            for edge in range(edges):
                if state[edge] >= IN:
                    tree[size], size = edge, size + 1
            regret = scored(graph, scenario, tree).regret
            if regret < least_regret:
                best, least_regret = tree, regret
        height -= 1
        if not height:
            return best
    return np.full(0, -1)


@subkernel
def _levels(graph: CostGraph, cost: Floats, sortings: Sortings, row: int) -> Floats:
    """For each edge, the bottleneck between its ends in the graph without it."""
    edges, order, rising = len(cost), sortings.edges[row], sortings.costs[row]
    _sort_again(order, rising, cost)
    tail, head, levels = np.empty(edges, np.int64), np.empty(edges, np.int64), np.empty(edges)
    for rank in range(edges):
        tail[rank], head[rank] = graph.tail[order[rank]], graph.head[order[rank]]
    ranked = CostGraph(graph.nodes, tail, head, rising, rising, graph.first, order, False, False)
    tree = kruskal(ranked, rising)
    hung, by_rank = rooted(ranked, tree), bottlenecks(ranked, tree, rising)
    spare = replacement_costs(ranked, hung, singletons(edges), hung)
    for node in range(1, graph.nodes):
        by_rank[hung.arc[node]] = spare[node]
    for rank in range(edges):
        levels[order[rank]] = by_rank[rank]
    return levels


@subkernel
def _sort_again(order: Ints, rising: Floats, cost: Floats) -> None:
    """Take out the edges whose cost has changed, and merge them in again from the far end."""
    keys, waiting = np.empty(len(cost)), np.empty(len(cost), np.int64)
    kept = size = 0
    for rank, edge in enumerate(order):
        if cost[edge] == rising[rank]:
            order[kept], rising[kept], kept = edge, cost[edge], kept + 1
        else:
            size = heap_push(keys, waiting, size, -cost[edge], edge)
    while size:
        rank = kept + size - 1
        if kept and rising[kept - 1] > -keys[0]:
            order[rank], rising[rank], kept = order[kept - 1], rising[kept - 1], kept - 1
        else:
            order[rank], rising[rank] = waiting[0], -keys[0]
            size = heap_pop(keys, waiting, size)
