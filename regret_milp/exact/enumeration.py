"""Score every spanning tree. It shares no bound or reduction with the other methods."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..incumbent import Incumbent
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree

MOST_NODES = 60


def enumerate_trees(incumbent: Incumbent) -> None:
    graph = incumbent.graph
    if graph.nodes - graph.free_root > MOST_NODES:
        raise ValueError(f"enumerate takes at most {MOST_NODES} nodes; use branch-and-cut")
    for tree in spanning_trees(graph):
        incumbent.offer(tree)
        incumbent.run.nodes += 1
        if incumbent.run.must_stop():
            return
    incumbent.prove(math.inf)


def spanning_trees(graph: CostGraph) -> Iterator[Ints]:
    """Each tree once: those besides one tree split by the first of its arcs that they lack."""
    waiting = [(graph.lower, np.zeros(0, np.int64))]
    while waiting:
        cost, kept = waiting.pop()
        tree = _tree_through(graph, cost, kept)
        if len(tree) < graph.nodes - 1:
            continue
        yield tree
        for arc in set(tree.tolist()).difference(kept.tolist()):
            without = cost.copy()
            without[arc] = np.inf
            waiting.append((without, kept))
            kept = np.append(kept, arc)


def _tree_through(graph: CostGraph, cost: Floats, kept: Ints) -> Ints:
    cost = np.where(np.isinf(cost), np.inf, 1.0)
    cost[kept] = 0.0
    tree = cheapest_tree(graph._replace(lower=np.zeros(graph.arcs)), cost)
    return tree if cost[tree].sum() == len(tree) - len(kept) else tree[:0]
