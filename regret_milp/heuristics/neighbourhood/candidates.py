"""The arcs that a search may use: the few a node that a good tree is likely to need."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import cheapest_tree, cheapest_tree_at_any_cost

# A good arborescence may take a poor arc, just to turn a path round that the rival could reverse.
_DIRECTED_LAYERS, _UNDIRECTED_LAYERS = 12, 5
_NEAR_TIE = 0.1  # of an edge's width


class Candidates(NamedTuple):
    """The arcs that a search may use, and those that it must keep."""

    arcs: Ints
    first: Ints  # as in `CostGraph`
    required: Mask


def candidates_in(graph: CostGraph, allowed: Mask, required: Mask) -> Candidates:
    arcs = allowed.nonzero()[0]
    return Candidates(arcs, arcs.searchsorted(graph.first), required)


def cheapest_allowed_tree(graph: CostGraph, cost: Floats, allowed: Mask, required: Mask) -> Ints:
    if allowed.all() and not required.any() and (cost >= graph.lower).all():
        return cheapest_tree(graph, cost)
    if graph.directed:
        allowed = required | (allowed & ~np.isin(graph.head, graph.head[required]))
    else:
        cost = np.where(required, -np.inf, cost)
    return cheapest_tree_at_any_cost(graph, np.where(allowed, cost, np.inf))


def promising_arcs(graph: CostGraph) -> Mask:
    """The midpoint tree, the best tree that avoids it, and so on: a few arcs across every cut."""
    layers = _DIRECTED_LAYERS if graph.directed else _UNDIRECTED_LAYERS
    if graph.arcs <= layers * graph.nodes:
        return np.ones(graph.arcs, np.bool_)
    width = graph.upper - graph.lower
    cost = graph.lower + width / 2
    chosen = (graph.tail == ROOT) & graph.free_root
    used_up = graph.upper.max() + (graph.upper.max() - graph.lower.min())
    for _ in range(layers):
        tree = cheapest_tree(graph, cost)
        chosen[tree], cost[tree] = True, used_up
    if graph.directed:  # a path can be reversed only if each of its arcs can
        pairs = graph.tail[chosen] * graph.nodes + graph.head[chosen]
        chosen |= np.isin(graph.head * graph.nodes + graph.tail, pairs)
    else:  # among near ties, the layers are an arbitrary choice
        chosen |= cost - _NEAR_TIE * width <= np.median((graph.lower + width / 2)[tree])
    return chosen
