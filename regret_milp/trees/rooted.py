"""A tree hung from the root, and the edges that could mend it."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel, leaf
from .graph import ROOT, CostGraph
from .structures import find, singletons, unite


class Rooted(NamedTuple):
    """A tree hung from `ROOT`."""

    parent: Ints
    arc: Ints  # from the parent
    depth: Ints
    place: Ints  # in preorder, so a node's subtree takes the `size` places from its own on
    size: Ints


@kernel
def rooted(graph: CostGraph, tree: Ints) -> Rooted:
    nodes = graph.nodes
    degree, arc, order = np.full(nodes, 0), np.full(nodes, 0), np.full(nodes, 0)
    parent, depth = np.full(nodes, -1), np.full(nodes, 0)
    place, size = np.full(nodes, 0), np.full(nodes, 1)
    for edge in tree:
        for end in (graph.tail[edge], graph.head[edge]):
            degree[end] += 1
            arc[end] ^= edge
    # Strip leaves: the XOR of a leaf's edges is its one edge.
    stripped = 0
    for node in range(nodes):
        while node != ROOT and degree[node] == 1:
            edge = arc[node]
            parent[node] = graph.tail[edge] + graph.head[edge] - node
            degree[node], order[stripped] = 0, node
            stripped += 1
            place[node] = size[parent[node]]  # as yet counted from the parent's
            size[parent[node]] += size[node]
            node = parent[node]
            degree[node] -= 1
            arc[node] ^= edge
    for step in range(stripped - 1, -1, -1):
        depth[order[step]] = depth[parent[order[step]]] + 1
        place[order[step]] += place[parent[order[step]]]
    arc[ROOT] = -1
    return Rooted(parent, arc, depth, place, size)


@leaf
def below(tree: Rooted, node: int, top: int) -> bool:
    return 0 <= tree.place[node] - tree.place[top] < tree.size[top]


@leaf
def lower_end(graph: CostGraph, tree: Rooted, arc: int) -> int:
    """The node that hangs from `arc`, or `ROOT` if the tree does not use it."""
    if tree.arc[graph.head[arc]] == arc:
        return graph.head[arc]
    return graph.tail[arc] if tree.arc[graph.tail[arc]] == arc else ROOT


@kernel
def replacement_costs(graph: CostGraph, tree: Rooted, edges: Ints, besides: Rooted) -> Floats:
    """For each node, the least lower cost of an edge that could replace the one above it.

    It is one of `edges`, which must rise, and in neither tree.
    """
    costs = np.full(graph.nodes, np.inf)
    unpriced = singletons(graph.nodes)  # skips the nodes that have their cost
    for edge in edges:
        if lower_end(graph, besides, edge) or lower_end(graph, tree, edge):
            continue
        one, other = find(unpriced, graph.tail[edge]), find(unpriced, graph.head[edge])
        while one != other:
            if tree.depth[one] < tree.depth[other]:
                one, other = other, one
            costs[one], unpriced[one] = graph.lower[edge], tree.parent[one]
            one = find(unpriced, one)
    return costs


@kernel
def exchange_labels(graph: CostGraph, tree: Ints, in_tree: Mask) -> Ints:
    """Classes of edges: each is linked to those on its cycle in `tree` that it could undercut."""
    hung, label = rooted(graph, tree), singletons(len(in_tree))
    # Lower costs rise, so a tree edge that one edge cannot undercut is skipped for good.
    contested, top_of_class = singletons(graph.nodes), singletons(graph.nodes)
    for edge in range(len(in_tree)):
        if in_tree[edge]:
            continue
        one, other = graph.tail[edge], graph.head[edge]
        for start, end in ((one, other), (other, one)):
            node, last = find(contested, start), -1
            while not below(hung, end, node):
                if graph.lower[edge] < graph.upper[hung.arc[node]]:
                    unite(label, edge, hung.arc[node])
                    if last >= 0:
                        top_of_class[last] = node
                    node = last = find(top_of_class, node)
                else:
                    contested[node] = hung.parent[node]
                node = find(contested, hung.parent[node])
    for edge in range(len(in_tree)):
        label[edge] = find(label, edge)
    return label
