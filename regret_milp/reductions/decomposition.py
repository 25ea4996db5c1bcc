"""Independent parts of a problem without side constraints. Their regrets add up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel
from ..run import Run
from ..trees.graph import ROOT, CostGraph
from . import directed, undirected


class Pieces(NamedTuple):
    """Many graphs in one set of arrays, by rising number of arcs. Each numbers its own nodes."""

    arcs_before: Ints  # each piece, and then in all
    nodes_before: Ints  # likewise, without their roots
    tail: Ints
    head: Ints
    lower: Floats
    upper: Floats
    origin: Ints  # each arc's number in the whole graph
    directed: bool
    free_root: Mask  # for each piece


class Decomposition(NamedTuple):
    pieces: Pieces
    join: Callable[[Ints], Ints]  # from the arcs of one tree of each piece to one of no more regret


def decompose(graph: CostGraph, run: Run | None = None) -> Decomposition:
    """Without the arcs that presolve drops. Once `run` must stop, the pieces get no smaller."""
    if graph.directed:
        glued, label, free = directed.separated(graph, run)
        return Decomposition(_pieces(glued, label, free), lambda arcs: arcs)
    glued, label, join = undirected.separated(graph)
    return Decomposition(_pieces(glued, label, np.zeros(graph.nodes, np.bool_)), join)


def _pieces(glued: CostGraph, label: Ints, free: Mask) -> Pieces:
    """Of a graph in which nodes of different labels meet only at `ROOT`."""
    arc_label = label[np.maximum(glued.tail, glued.head)]
    size = np.bincount(arc_label)
    labels = np.argsort(size, kind="stable")[np.count_nonzero(size == 0) :]
    rank = np.zeros(len(size), np.min_scalar_type(len(size)))  # small types sort by radix
    rank[labels] = np.arange(len(labels))
    node_rank = rank[label[1:]]
    nodes, arcs = np.argsort(node_rank, kind="stable"), np.argsort(rank[arc_label], kind="stable")
    nodes_before = np.searchsorted(node_rank[nodes], np.arange(len(labels) + 1))
    number = np.full(glued.nodes, ROOT)
    number[nodes + 1] = np.arange(1, glued.nodes) - nodes_before[node_rank[nodes]]
    return Pieces(
        np.append(0, size[labels].cumsum()),
        nodes_before,
        number[glued.tail[arcs]],
        number[glued.head[arcs]],
        glued.lower[arcs],
        glued.upper[arcs],
        glued.origin[arcs],
        glued.directed,
        free[nodes[nodes_before[:-1]] + 1],
    )


@kernel
def piece(pieces: Pieces, index: int) -> CostGraph:
    arcs = slice(pieces.arcs_before[index], pieces.arcs_before[index + 1])
    nodes = pieces.nodes_before[index + 1] - pieces.nodes_before[index] + 1
    head, first = pieces.head[arcs], np.full(nodes + 1 if pieces.directed else 0, 0)
    if pieces.directed:
        for arc in range(len(head)):
            first[head[arc] + 1] = arc + 1
    return CostGraph(
        nodes,
        pieces.tail[arcs],
        head,
        pieces.lower[arcs],
        pieces.upper[arcs],
        first,
        pieces.origin[arcs],
        pieces.directed,
        pieces.free_root[index],
    )
