"""The graph that every algorithm works on."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask

ROOT = 0


class CostGraph(NamedTuple):
    """Arcs with interval costs, to be minimised. A tree is an array of `nodes - 1` arc numbers.

    Undirected edges are sorted by lower cost. Directed arcs are grouped by head, those into `j` at
    `first[j]:first[j + 1]`, and sorted by lower cost in each group; trees grow from `ROOT`.
    With `free_root`, `ROOT` is an extra node, its arcs come last in their groups, and a tree uses
    exactly one of them, whatever they cost.
    """

    nodes: int
    tail: Ints
    head: Ints
    lower: Floats
    upper: Floats
    first: Ints
    origin: Ints  # each arc's number in whatever this graph was made from
    directed: bool
    free_root: bool

    @property
    def arcs(self) -> int:
        return len(self.tail)

    def mask(self, arcs: Ints) -> Mask:
        chosen = np.zeros(self.arcs, np.bool_)
        chosen[arcs] = True
        return chosen

    def with_costs(self, lower: Floats, upper: Floats) -> "CostGraph":
        """The same arcs, in the order of these costs."""
        columns = (self.tail, self.head, lower, upper, np.arange(self.arcs))
        return cost_graph(self.nodes, *columns, directed=self.directed, free_root=self.free_root)

    def subgraph(self, keep: Mask | Ints) -> "CostGraph":
        """Of the arcs in a mask, or in a rising list."""
        arcs = np.flatnonzero(keep) if keep.dtype == np.bool_ else keep.astype(np.int64)
        return self._replace(
            tail=self.tail[arcs],
            head=self.head[arcs],
            lower=self.lower[arcs],
            upper=self.upper[arcs],
            first=np.searchsorted(arcs, self.first),
            origin=arcs,
        )


def cost_graph(
    nodes: int,
    tail: Ints,
    head: Ints,
    lower: Floats,
    upper: Floats,
    origin: Ints,
    *,
    directed: bool,
    free_root: bool = False,
) -> CostGraph:
    """Put arcs into the order that `CostGraph` promises."""
    order = np.argsort(lower)
    first = np.zeros(0, np.int64)
    if directed:
        group = 2 * head + (free_root & (tail == ROOT))
        for shift in range(0, int(2 * nodes).bit_length(), 16):  # numpy sorts 16 bits by radix
            order = order[np.argsort((group >> shift).astype(np.uint16)[order], kind="stable")]
        first = np.searchsorted(head[order], np.arange(nodes + 1))
    columns = (tail[order], head[order], lower[order], upper[order])
    return CostGraph(int(nodes), *columns, first, origin[order], directed, free_root)


def both_ways(graph: CostGraph) -> CostGraph:
    """A directed graph with the same trees. `origin` gives the edge that each arc stands for."""
    edges = np.arange(graph.arcs)
    if graph.directed:
        return graph._replace(origin=edges)
    tail, head = np.append(graph.tail, graph.head), np.append(graph.head, graph.tail)
    keep = head != ROOT
    edges = np.tile(edges, 2)[keep]
    columns = (tail[keep], head[keep], graph.lower[edges], graph.upper[edges], edges)
    return cost_graph(graph.nodes, *columns, directed=True)
