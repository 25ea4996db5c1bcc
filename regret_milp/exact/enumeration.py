"""Score every spanning tree. It shares no bound or reduction with the other methods."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Ints
from ..incumbent import Incumbent
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree_at_any_cost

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
    waiting = [np.ones(graph.arcs)]  # 0 for the arcs that are kept, and infinite for those left out
    while waiting:
        cost = waiting.pop()
        tree = cheapest_tree_at_any_cost(graph, cost)
        if len(tree) < graph.nodes - 1 or (cost[tree] == 0).sum() < (cost == 0).sum():
            continue
        yield tree
        for arc in tree[cost[tree] > 0].tolist():
            waiting.append(cost.copy())
            waiting[-1][arc], cost[arc] = np.inf, 0.0
