"""Limits on a tree's shape in a sparse graph, where random moves seldom reach an allowed tree."""

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.trees.graph import ROOT, CostGraph, both_ways
from regret_milp.trees.rooted import rooted
from regret_milp.trees.shape import Shape

_MOST_STEPS = 5e7  # roots that are tried, times arcs


class OutOfReach(Exception):
    """No tree of the allowed arcs has this shape."""


def shallow_tree(graph: CostGraph, allowed: Mask, shape: Shape, cheap: Ints, cost: Floats) -> Ints:
    """A tree within the depth that keeps much of the `cheap` one; or that one, if none is found.

    A node's level is its depth there, or the latest that leaves room for what hangs from it in a
    tree of fewest hops. Either way it has a possible parent at a lower level.
    """
    ways = both_ways(graph)
    ways = ways.subgraph(allowed[ways.origin])._replace(origin=ways.origin[allowed[ways.origin]])
    if not graph.free_root and (ways.tail == ROOT).sum() * shape.subtree < graph.nodes - 1:
        raise OutOfReach
    depth = rooted(graph, cheap).depth
    hops = _fewest_hops(ways, shape.depth) if depth.max() > shape.depth else None
    if hops is None:
        return cheap

    def cheapest_from_above(level: Ints) -> Ints:
        above = level[ways.tail] < level[ways.head]
        if graph.free_root:
            above &= (ways.tail != ROOT) | (hops[ways.head] == 1)
        order = np.lexsort((cost[ways.origin], ~above, ways.head))
        return order[ways.first[1:-1]]

    parent = np.append(ROOT, ways.tail[cheapest_from_above(hops)])
    latest = np.full(graph.nodes, shape.depth)
    for node in np.argsort(-hops)[:-1].tolist():
        latest[parent[node]] = min(latest[parent[node]], latest[node] - 1)
    keeps_root = not graph.free_root or (depth[hops == 1] == 1).all()
    return ways.origin[cheapest_from_above(np.minimum(depth, latest) if keeps_root else latest)]


def _fewest_hops(ways: CostGraph, most: int) -> Ints | None:
    """From `ROOT`, by way of the most central node if the root is free. None if that is too far."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    ends = ways.tail.astype(np.int32), ways.head.astype(np.int32)  # scipy 1.13 takes no others
    links = csr_array((np.ones(ways.arcs), ends), (ways.nodes, ways.nodes))
    roots = ways.head[ways.tail == ROOT] if ways.free_root else np.array([ROOT])
    tried = roots[:: 1 + int(len(roots) * ways.arcs / _MOST_STEPS)]
    hops = dijkstra(links, indices=tried, unweighted=True) + ways.free_root
    hops[:, ROOT] = 0
    hops = hops[hops.max(axis=1).argmin()]
    if hops.max() <= most:
        return hops.astype(np.int64)
    if len(tried) == len(roots):
        raise OutOfReach
    return None
