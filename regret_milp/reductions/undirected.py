"""An undirected graph as classes of edges that compete only with each other.

At any cost level, edges in different classes of `exchange_labels` share no cycle of undecided
edges, so Kruskal's choices in one class never depend on another. An edge with no link is in every
cheapest tree or in none. A part is its class with the rest of the all-lower tree contracted.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Ints, IntTable
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.rooted import Rooted, exchange_labels, rooted
from ..trees.worst_case import cheapest_tree
from .presolve import useful_arcs


def separated(graph: CostGraph) -> tuple[CostGraph, Ints, Callable[[Ints], Ints]]:
    """The parts glued at `ROOT`, each node's class, and how to join their trees."""
    ranked = _untied(graph, np.flatnonzero(useful_arcs(graph)))
    start = cheapest_tree(ranked, ranked.lower)
    label, hung = exchange_labels(ranked, start, ranked.mask(start)), rooted(ranked, start)
    node_label = np.append(-1, label[hung.arc[1:]])
    tail, head = _contracted(hung, node_label, np.array([ranked.tail, ranked.head]), label)
    keep = tail != head

    def join(edges: Ints) -> Ints:
        # The union may hold a cycle. The cheapest tree of its best scenario is never worse.
        chosen = graph.mask(edges)[ranked.origin]
        return ranked.origin[cheapest_tree(ranked, np.where(chosen, ranked.lower, ranked.upper))]

    glued = graph.subgraph(ranked.origin[keep])._replace(tail=tail[keep], head=head[keep])
    return glued, node_label, join


def _untied(graph: CostGraph, edges: Ints) -> CostGraph:
    """With the ranks of the intervals' ends, as if intervals shrank and points moved by a hair."""
    lower, upper = graph.lower[edges], graph.upper[edges]
    point = lower == upper
    kind = np.append(np.where(point, 1, 2), np.where(point, 1, 0))
    rank = np.empty(2 * len(edges))
    rank[np.lexsort((kind, np.append(lower, upper)))] = np.arange(len(rank))
    lower, upper = rank.reshape(2, -1)
    columns = (graph.tail[edges], graph.head[edges], lower, np.where(point, lower, upper), edges)
    return cost_graph(graph.nodes, *columns, directed=False)


def _contracted(tree: Rooted, node_label: Ints, ends: IntTable, label: Ints) -> IntTable:
    """For each end, the lowest node at or above it that has the edge's label, or else `ROOT`."""
    # In preorder, the subtrees of one label's nodes are nested stretches of one line.
    nodes = len(node_label)
    starts = node_label * nodes + tree.place
    order = starts.argsort()
    starts, stops = starts[order], np.sort(starts + tree.size)

    def begun_and_open(points: Ints) -> tuple[Ints, Ints]:
        begun = starts.searchsorted(points, side="right")
        return begun, begun - stops.searchsorted(points, side="right")

    begun, depth = begun_and_open(starts)
    by_depth = np.sort(depth * nodes + begun - 1)
    begun, depth = begun_and_open(label * nodes + tree.place[ends])
    innermost = by_depth[by_depth.searchsorted(depth * nodes + begun - 1, side="right") - 1]
    return np.where(depth > 0, order[innermost % nodes], ROOT)
