"""Limits on how deep a tree is, and on how much hangs from each of its root's arcs."""

from typing import NamedTuple

from ..arrays import Ints
from .graph import CostGraph
from .rooted import rooted


class Shape(NamedTuple):
    """`depth` counts from `ROOT`, and so a free root's extra arc too. The graph's number of nodes
    stands for no limit. An undirected graph with a shape has its user's root at `ROOT`."""

    depth: int
    subtree: int

    def fits(self, graph: CostGraph, tree: Ints) -> bool:
        hung = rooted(graph, tree)
        branches = hung.size[hung.depth == 1 + graph.free_root]
        return bool(hung.depth.max() <= self.depth and branches.max(initial=0) <= self.subtree)
