"""Reductions of a digraph that keep the cheapest trees of every scenario.

An arc's tail matters only for the cycles that the arc could close. So it can be moved towards the
root as long as the same sets of arcs form trees, which shortens presolve's paths, and in the end
leaves groups of nodes that meet only at the root.
"""

import numpy as np

from ..arrays import Ints, Mask
from ..run import Run
from ..trees.connectivity import dominators, strong_components
from ..trees.graph import ROOT, CostGraph
from ..trees.rooted import rooted
from .presolve import useful_arcs

_MOST_ROUNDS = 30  # real networks need under ten; a made-up one could need one for each node


def separated(graph: CostGraph, run: Run | None) -> tuple[CostGraph, Ints, Mask]:
    """The reduced graph, each node's strong component in it, and the nodes with a free root."""
    graph = graph._replace(origin=np.arange(graph.arcs))
    free = np.full(graph.nodes, graph.free_root)
    for _ in range(_MOST_ROUNDS):
        before = graph = _only(graph, useful_arcs(graph, free))
        graph, free = _between_siblings(graph, free)
        component = strong_components(graph)
        graph, free = _within_components(graph, free, component)
        if graph is before or (run and run.must_stop()):
            break
    return graph, component, free


def _between_siblings(graph: CostGraph, free: Mask) -> tuple[CostGraph, Mask]:
    """Every tree has a node's dominators above it, so cycles matter only among siblings in the
    dominator tree. Move each tail to the head's sibling that dominates it, or else to the root.

    That merges a node with one arc into its parent, and makes a loop of an arc into a dominator.
    """
    above, nodes = dominators(graph), np.arange(graph.nodes)
    if (above == ROOT).all():
        return graph, free
    hung = rooted(graph._replace(tail=above, head=nodes), nodes[1:])
    key = hung.depth * graph.nodes + hung.place
    order = key.argsort()
    tail = np.where(graph.tail == above[graph.head], ROOT, graph.tail)
    deeper = np.flatnonzero((above[tail] != above[graph.head]) & (tail != ROOT))
    wanted = hung.depth[graph.head[deeper]] * graph.nodes + hung.place[tail[deeper]]
    tail[deeper] = order[key[order].searchsorted(wanted, side="right") - 1]
    return _only(graph._replace(tail=tail), tail != graph.head), free & (above == ROOT)


def _within_components(graph: CostGraph, free: Mask, component: Ints) -> tuple[CostGraph, Mask]:
    """An arc into a strong component closes no cycle, and shows that a free root lies elsewhere."""
    from_root = graph.tail == ROOT
    across = (component[graph.tail] != component[graph.head]) & ~from_root
    if not across.any():
        return graph, free
    entered = np.bincount(component[graph.head[across]], minlength=graph.nodes)[component] > 0
    graph = graph._replace(tail=np.where(across, ROOT, graph.tail))
    return _only(graph, ~(from_root & (free & entered)[graph.head])), free & ~entered


def _only(graph: CostGraph, keep: Mask) -> CostGraph:
    return graph.subgraph(keep)._replace(origin=graph.origin[keep])
