"""Independent parts of a problem without side constraints. Their regrets add up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..kernels import kernel
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.rooted import rooted
from ..trees.structures import find, singletons, unite
from ..trees.worst_case import cheapest_tree


class Decomposition(NamedTuple):
    parts: list[CostGraph]  # those that offer a choice; `origin` points into the whole graph
    join: Callable[[Ints], Ints]  # from one tree of each part to a tree of no greater total regret


def decompose(graph: CostGraph) -> Decomposition:
    return _strong_components(graph) if graph.directed else _exchange_classes(graph)


def _groups(label: Ints) -> list[Ints]:
    order = np.argsort(label, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(label[order])) + 1) if len(order) else []


def _strong_components(graph: CostGraph) -> Decomposition:
    """Arcs into a strong component close no cycle, so they all hang from a root of its own."""
    component = _component_of(graph)
    inside = component[graph.tail] == component[graph.head]
    start = cheapest_tree(graph, graph.lower)
    free = component[graph.head[start[graph.tail[start] == ROOT][0]]] if graph.free_root else -1
    keep = np.flatnonzero((graph.tail != ROOT) | (component[graph.head] == free) | (free < 0))
    parts, certain = [], []
    for group in _groups(component[graph.head[keep]]):
        arcs = keep[group]
        if len(arcs) == 1:
            certain.append(arcs[0])
            continue
        nodes, head = np.unique(graph.head[arcs], return_inverse=True)
        tail = np.where(inside[arcs], np.searchsorted(nodes, graph.tail[arcs]) + 1, ROOT)
        columns = (tail, head + 1, graph.lower[arcs], graph.upper[arcs], arcs)
        is_free = bool(component[nodes[0]] == free)
        parts.append(cost_graph(len(nodes) + 1, *columns, directed=True, free_root=is_free))
    return Decomposition(parts, lambda arcs: np.append(arcs, np.array(certain, np.int64)))


@kernel
def _component_of(graph: CostGraph) -> Ints:
    """Path-based strong components, walking arcs backwards.

    scipy's take four times as long on 15 nodes, and importing them adds 0.2 s to a 0.5 s command.
    """
    nodes = graph.nodes
    group, state = singletons(nodes), np.full(nodes, 0)  # 0 unseen, 1 open, 2 complete
    cursor, walk, leaders = np.full(nodes, 0), np.full(nodes, 0), np.full(nodes, 0)
    for start in range(nodes):
        depth = open_groups = 0
        node = start if state[start] == 0 else -1
        while node >= 0 or depth:
            if node >= 0:
                state[node], cursor[node] = 1, graph.first[node]
                walk[depth] = leaders[open_groups] = node
                depth, open_groups, node = depth + 1, open_groups + 1, -1
            current = walk[depth - 1]
            if cursor[current] == graph.first[current + 1]:
                depth -= 1
                if leaders[open_groups - 1] == current:
                    state[current] = 2
                    open_groups -= 1
                continue
            other = find(group, graph.tail[cursor[current]])
            cursor[current] += 1
            if state[other] == 0:
                node = other
            while state[other] == 1 and leaders[open_groups - 1] != other:
                open_groups -= 1
                group[leaders[open_groups]] = other
    for node in range(nodes):
        group[node] = find(group, node)
    return group


def _exchange_classes(graph: CostGraph) -> Decomposition:
    """Link each edge to those on its cycle in the all-lower tree that it could ever undercut.

    At any cost level, edges in different classes share no cycle of undecided edges, so Kruskal's
    choices in one class never depend on another. An edge with no link is in every cheapest tree or
    in none. A part is its class with the rest of the all-lower tree contracted.
    """
    lower, upper = _untied(graph)
    untied = graph._replace(lower=np.full(graph.arcs, -np.inf))
    start = cheapest_tree(untied, lower)
    label = exchange_labels(graph._replace(lower=lower, upper=upper), start, graph.mask(start))
    certain = start[np.bincount(label)[label[start]] == 1]
    parts = []
    for edges in _groups(label):
        if len(edges) > 1:
            node = _contracted(graph, start[label[start] != label[edges[0]]])
            ends = node[np.array([graph.tail[edges], graph.head[edges]])]
            nodes, ends = np.unique(ends, return_inverse=True)
            tail, head = ends.reshape(2, -1)
            columns = (tail, head, graph.lower[edges], graph.upper[edges], edges)
            parts.append(cost_graph(len(nodes), *columns, directed=False))

    def join(edges: Ints) -> Ints:
        # The union may hold a cycle. The cheapest tree of its best scenario is never worse.
        return cheapest_tree(untied, np.where(graph.mask(np.append(edges, certain)), lower, upper))

    return Decomposition(parts, join)


def _untied(graph: CostGraph) -> tuple[np.ndarray, np.ndarray]:
    """The ranks of the intervals' ends, as if intervals shrank and points moved by a hair."""
    point = graph.lower == graph.upper
    kind = np.append(np.where(point, 1, 2), np.where(point, 1, 0))
    rank = np.empty(2 * graph.arcs)
    rank[np.lexsort((kind, np.append(graph.lower, graph.upper)))] = np.arange(2 * graph.arcs)
    lower, upper = rank.reshape(2, -1)
    return lower, np.where(point, lower, upper)


@kernel
def exchange_labels(graph: CostGraph, tree: Ints, in_tree: Mask) -> Ints:
    hung = rooted(graph, tree)
    label = singletons(len(in_tree))
    for edge in range(len(in_tree)):
        one, other = graph.tail[edge], graph.head[edge]
        while one != other and not in_tree[edge]:
            if hung.depth[one] < hung.depth[other]:
                one, other = other, one
            if graph.lower[edge] < graph.upper[hung.arc[one]]:
                unite(label, edge, hung.arc[one])
            one = hung.parent[one]
    for edge in range(len(in_tree)):
        label[edge] = find(label, edge)
    return label


@kernel
def _contracted(graph: CostGraph, edges: Ints) -> Ints:
    group = singletons(graph.nodes)
    for edge in edges:
        unite(group, graph.tail[edge], graph.head[edge])
    for node in range(graph.nodes):
        group[node] = find(group, node)
    return group
