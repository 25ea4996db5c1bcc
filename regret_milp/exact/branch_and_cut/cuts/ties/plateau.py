"""A band of costs that every interval either spans or avoids.

Raising a threshold through it changes nothing, so there the rival pays the band's height for each
further component that is left of the cheaper edges, once the tree's own are taken out.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask, MaskTable
from regret_milp.trees.graph import CostGraph
from regret_milp.trees.worst_case import worst_case

from ...lp.open_arcs import Orientation

_FEWEST_NODES, _MOST_NODES = 3, 2000  # there are tables over all pairs
_LEAST_SHARE = 1 / 3  # of the regret


class Plateau(NamedTuple):
    bottom: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def flattened(self, graph: CostGraph) -> CostGraph:
        """With this band taken out of the costs."""

        def lowered(cost: Floats) -> Floats:
            return np.where(cost >= self.top, self.bottom + (cost - self.top), cost)

        return graph._replace(lower=lowered(graph.lower), upper=lowered(graph.upper))


def widest_plateau(graph: CostGraph, tree: Ints) -> Plateau:
    """The one in which the tree's own intervals have the most width."""
    levels = np.unique(np.append(graph.lower, graph.upper))
    begun, ended = (np.sort(side[tree]) for side in (graph.lower, graph.upper))
    spanning = begun.searchsorted(levels[:-1], "right") - ended.searchsorted(levels[:-1], "right")
    band = np.argmax(np.diff(levels) * spanning)
    return Plateau(levels[band], levels[band + 1])


def has_plateau(graph: CostGraph, tree: Ints) -> bool:
    if graph.directed or not _FEWEST_NODES <= graph.nodes <= _MOST_NODES:
        return False
    rest = widest_plateau(graph, tree).flattened(graph)
    return worst_case(rest, tree).regret <= (1 - _LEAST_SHARE) * worst_case(graph, tree).regret


class Links(NamedTuple):
    """Each edge below the plateau's top, from both ends; those of `v` at `first[v]:first[v + 1]`.

    A link is *open* if its edge spans the plateau. The others hold their ends together, and so do
    parallel edges, of which a tree has only one.
    """

    first: Ints
    node: Ints
    other: Ints
    edge: Ints
    is_open: Mask
    outwards: Ints  # the arc from `node` to `other`, or -1
    adjacent: MaskTable

    @property
    def may_be_alone(self) -> Mask:
        return np.bincount(self.node, ~self.is_open, len(self.adjacent)) == 0


def links_of(ways: Orientation, plateau: Plateau) -> Links:
    graph = ways.problem
    edge = np.flatnonzero(graph.lower <= plateau.bottom)
    node = np.append(graph.tail[edge], graph.head[edge])
    other = np.append(graph.head[edge], graph.tail[edge])
    outwards, edge = ways.arcs_of[edge].T.ravel(), np.tile(edge, 2)
    adjacent = np.zeros((graph.nodes, graph.nodes), np.bool_)
    adjacent[node, other] = True
    order = np.argsort(node, kind="stable")
    node, other, edge = node[order], other[order], edge[order]
    first = np.searchsorted(node, np.arange(graph.nodes + 1))
    _, pair, twins = np.unique(node * graph.nodes + other, return_inverse=True, return_counts=True)
    is_open = (graph.upper[edge] >= plateau.top) & (twins[pair] == 1)
    return Links(first, node, other, edge, is_open, outwards[order], adjacent)
