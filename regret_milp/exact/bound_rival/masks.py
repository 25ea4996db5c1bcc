"""Forced and forbidden arcs bind the rival by a change of the graph, and so cost no time."""

import numpy as np

from regret_milp.rules import Rules
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import cheapest_tree


def within_masks(graph: CostGraph, rules: Rules) -> CostGraph | None:
    """A graph in which some cheapest tree of each scenario heeds the masks. None if none can.

    It keeps the arcs' `origin`. An undirected tree must still be told to use the required edges.
    """
    keep, required = rules.allowed.copy(), rules.required
    if graph.directed:
        heads = graph.head[required]
        if len(np.unique(heads)) < len(heads):
            return None
        keep &= required | ~np.isin(graph.head, heads)
        if (required & (graph.tail == ROOT) & graph.free_root).any():
            keep &= required | (graph.tail != ROOT)
    part = graph.subgraph(keep)
    if (required & ~keep).any() or len(cheapest_tree(part, part.lower)) < graph.nodes - 1:
        return None
    origin, forced = graph.origin[part.origin], required[part.origin]
    if not graph.directed and forced.any():  # both trees have them, so their costs cancel
        least = part.lower.min()
        part = part.with_costs(
            np.where(forced, least, part.lower), np.where(forced, least, part.upper)
        )
        origin = origin[part.origin]
    return part._replace(origin=origin)
