"""The cheapest arborescence and its dual, by Edmonds' contractions.

Each contracted set keeps a skew heap of its nodes, keyed by the reduced cost of the node's best arc
from outside. Arcs are sorted by lower cost, so finding that arc reads only the first few.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel, leaf, subkernel
from .graph import ROOT, CostGraph
from .structures import find, heap_pop, heap_push, singletons

_UNSEEN, _ON_PATH, _ROOTED = 0, 1, 2
_HUB = 64  # arcs


class Contraction(NamedTuple):
    """Edmonds' nested sets. Sets below `nodes` are single nodes; a set precedes those around it."""

    sets: int  # 0 if the graph has no spanning tree
    around: Ints  # the next larger set, or -1
    dual: Floats  # all sum to the tree's cost, and those that an arc enters to at most its own
    entering: Ints


class _Heaps(NamedTuple):
    left: Ints
    right: Ints
    key: Floats
    pending: Floats  # still to be added to the keys of all descendants


@leaf
def _shift(heaps: _Heaps, top: int, amount: float) -> None:
    if top >= 0:
        heaps.key[top] += amount
        heaps.pending[top] += amount


@leaf
def _settle(heaps: _Heaps, top: int) -> None:
    _shift(heaps, heaps.left[top], heaps.pending[top])
    _shift(heaps, heaps.right[top], heaps.pending[top])
    heaps.pending[top] = 0.0


@leaf
def _meld(heaps: _Heaps, one: int, other: int) -> int:
    if one < 0 or other < 0:
        return max(one, other)
    if heaps.key[other] < heaps.key[one]:
        one, other = other, one
    top = one
    while other >= 0:
        _settle(heaps, one)
        below = heaps.right[one]
        heaps.right[one] = heaps.left[one]
        if below < 0 or heaps.key[other] < heaps.key[below]:
            below, other = other, below
        heaps.left[one] = below
        one = below
    return top


@leaf
def _best_from_outside(graph: CostGraph, cost: Floats, group: Ints, cursor: Ints, node: int) -> int:
    own = find(group, node)
    best, least = -1, np.inf
    for arc in range(cursor[node], graph.first[node + 1]):
        if graph.lower[arc] >= least or (graph.free_root and graph.tail[arc] == ROOT):
            break
        if cost[arc] < least:
            if find(group, graph.tail[arc]) != own:
                best, least = arc, cost[arc]
            elif arc == cursor[node]:
                cursor[node] += 1
    return best


class _Queues(NamedTuple):
    """For each node, a binary heap of the arcs before its cursor, from `graph.first[node]` on."""

    cursor: Ints
    size: Ints
    keys: Floats
    arcs: Ints


@leaf
def _best_by_queue(graph: CostGraph, cost: Floats, group: Ints, queues: _Queues, node: int) -> int:
    """A hub may take in its neighbours one by one, and to scan them each time is quadratic."""
    own, start, size = find(group, node), graph.first[node], queues.size[node]
    keys, arcs = queues.keys[start:], queues.arcs[start:]
    while size and find(group, graph.tail[arcs[0]]) == own:
        size = heap_pop(keys, arcs, size)
    for arc in range(queues.cursor[node], graph.first[node + 1]):
        if (size and graph.lower[arc] >= keys[0]) or (graph.free_root and graph.tail[arc] == ROOT):
            break
        queues.cursor[node] += 1
        if cost[arc] < np.inf and find(group, graph.tail[arc]) != own:
            size = heap_push(keys, arcs, size, cost[arc], arc)
    queues.size[node] = size
    return arcs[0] if size else -1


@kernel
def contract(graph: CostGraph, cost: Floats) -> Contraction:
    """Needs `cost >= graph.lower`. An arc of infinite cost is absent."""
    nodes, size = graph.nodes, 2 * graph.nodes
    around, entering, dual = np.full(size, -1), np.full(size, -1), np.zeros(size)
    group, state, path = singletons(size), np.full(size, _UNSEEN), np.full(size, -1)
    heaps = _Heaps(np.full(nodes, -1), np.full(nodes, -1), np.zeros(nodes), np.zeros(nodes))
    heap, best, cursor = np.full(size, -1), np.full(nodes, -1), np.full(nodes, -1)
    queues = _Queues(cursor, np.full(nodes, 0), np.empty(len(cost)), np.empty(len(cost), np.int64))
    # A free root's arcs are a last resort, so they stay out of the heaps and need no large cost.
    root_arc, root_key = np.full(size, -1), np.zeros(size)
    apart = nodes - 1  # sets that lie in no other
    for node in range(1, nodes):
        cursor[node] = graph.first[node]
        best[node] = _best_from_outside(graph, cost, group, cursor, node)
        if best[node] >= 0:
            heap[node], heaps.key[node] = node, cost[best[node]]
        last = graph.first[node + 1] - 1
        root_key[node] = np.inf
        if graph.free_root and last >= graph.first[node] and graph.tail[last] == ROOT:
            root_arc[node], root_key[node] = last, cost[last]

    state[ROOT] = _ROOTED
    sets, has_root = nodes, False
    for start in range(1, nodes):
        current, depth = find(group, start), 0
        while state[current] == _UNSEEN:
            state[current], path[depth] = _ON_PATH, current
            depth += 1
            # Only a free root's arcs enter the set of all nodes, so the rest need no reading.
            top = -1 if graph.free_root and apart == 1 else heap[current]
            while top >= 0 and find(group, graph.tail[best[top]]) == current:
                _settle(heaps, top)
                rest = _meld(heaps, heaps.left[top], heaps.right[top])
                if graph.first[top + 1] - graph.first[top] > _HUB:
                    arc = _best_by_queue(graph, cost, group, queues, top)
                else:
                    arc = _best_from_outside(graph, cost, group, cursor, top)
                if arc >= 0:
                    heaps.key[top] += cost[arc] - cost[best[top]]
                    best[top], heaps.left[top], heaps.right[top] = arc, -1, -1
                    rest = _meld(heaps, rest, top)
                top = rest
            heap[current] = top
            if top >= 0:
                entering[current], dual[current] = best[top], heaps.key[top]
            elif root_key[current] < np.inf and not has_root:
                entering[current], dual[current] = root_arc[current], root_key[current]
                has_root = True
            else:
                return Contraction(0, around, dual, entering)
            _shift(heaps, top, -dual[current])
            root_key[current] -= dual[current]

            current = find(group, graph.tail[entering[current]])
            if state[current] == _ON_PATH:
                root_key[sets] = np.inf
                while around[current] < 0:
                    depth, apart = depth - 1, apart - 1
                    member = path[depth]
                    around[member] = group[member] = sets
                    heap[sets] = _meld(heaps, heap[sets], heap[member])
                    if root_key[member] < root_key[sets]:
                        root_arc[sets], root_key[sets] = root_arc[member], root_key[member]
                current = sets
                sets, apart = sets + 1, apart + 1
        for step in range(depth):
            state[path[step]] = _ROOTED
    return Contraction(sets, around, dual, entering)


@subkernel
def expanded(graph: CostGraph, nested: Contraction) -> Ints:
    """The arc into each of the nodes 1, 2, ..., or no arcs if there is no spanning tree.

    It uses up `nested.entering`.
    """
    tree = np.full(graph.nodes - 1 if nested.sets else 0, -1)
    for outer in range(nested.sets - 1, 0, -1):
        arc = nested.entering[outer]
        if arc >= 0:
            inner = graph.head[arc]
            tree[inner - 1] = arc
            while inner != outer:
                nested.entering[inner] = -1
                inner = nested.around[inner]
    return tree
