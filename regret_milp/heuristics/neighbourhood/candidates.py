"""The arcs that a search may use: the few a node that a good tree is likely to need."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Ints, Mask
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import cheapest_tree

# A good arborescence may take a poor arc, just to turn a path round that the rival could reverse.
_DIRECTED_LAYERS, _UNDIRECTED_LAYERS = 12, 5


class Candidates(NamedTuple):
    """The arcs that a search may use, and those that it must keep."""

    arcs: Ints
    first: Ints  # as in `CostGraph`
    required: Mask


def candidates_in(graph: CostGraph, allowed: Mask, required: Mask) -> Candidates:
    arcs = allowed.nonzero()[0]
    return Candidates(arcs, arcs.searchsorted(graph.first), required)


def promising_arcs(graph: CostGraph) -> Mask:
    """The midpoint tree, the best tree that avoids it, and so on: a few arcs across every cut."""
    cost = graph.lower + (graph.upper - graph.lower) / 2
    chosen = (graph.tail == ROOT) & graph.free_root
    used_up = graph.upper.max() + (graph.upper.max() - graph.lower.min())
    for _ in range(_DIRECTED_LAYERS if graph.directed else _UNDIRECTED_LAYERS):
        tree = cheapest_tree(graph, cost)
        chosen[tree], cost[tree] = True, used_up
    if graph.directed:  # a path can be reversed only if each of its arcs can
        pairs = graph.tail[chosen] * graph.nodes + graph.head[chosen]
        chosen |= np.isin(graph.head * graph.nodes + graph.tail, pairs)
    return chosen
