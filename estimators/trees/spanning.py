"""Undirected trees on the nodes 0, ..., m - 1, each held as an array of parents (-1 at a root)."""

from collections.abc import Sequence

import numpy as np

from estimators.arrays import Floats, Integers


def heaviest_tree(weights: Floats) -> Integers:
    """The maximum spanning tree of a symmetric matrix, rooted at node 0 (Prim's method)."""
    parents = np.zeros(len(weights), dtype=np.int64)
    parents[0] = -1
    outside = np.arange(len(weights)) > 0
    best = np.where(outside, weights[0], -np.inf)
    for _ in range(len(weights) - 1):
        node = best.argmax()
        outside[node], best[node] = False, -np.inf
        closer = outside & (weights[node] > best)
        parents[closer], best[closer] = node, weights[node, closer]
    return parents


def edges_of(parents: Integers) -> list[tuple[int, int]]:
    """Each (parent, child)."""
    return [(parent, child) for child, parent in enumerate(parents.tolist()) if parent >= 0]


def rooted(size: int, edges: Sequence[tuple[int, int]]) -> Integers:
    """The parents of a forest whose trees are rooted at their lowest nodes."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array(
        (np.ones(len(edges)), tuple(np.array(edges, np.int32).T)), (size, size)
    ).tocsr()
    trees, tree_of = csgraph.connected_components(graph, directed=False)
    if len(edges) > size - trees:
        raise ValueError("the edges are no tree: they hold a cycle, a loop or an edge twice")
    roots = np.unique(tree_of, return_index=True)[1]
    return csgraph.dijkstra(graph, False, roots, True, min_only=True)[1].clip(-1)


def parents_first(parents: Integers) -> list[int]:
    """The nodes, each after its parent."""
    children: dict[int, list[int]] = {}
    for child, parent in enumerate(parents.tolist()):
        children.setdefault(parent, []).append(child)
    order = children.pop(-1, [])
    for node in order:
        order.extend(children.get(node, []))
    if len(order) < len(parents):
        raise ValueError("the parents are no tree: each node must lead up to a root, marked -1")
    return order
