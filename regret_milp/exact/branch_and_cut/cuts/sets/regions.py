"""An order of regions, in which the rival takes no arc from a later region to an earlier one.

That costs the bound a little at the borders. But every light set then lies within one region, and
the search for those, which grows much faster than the nodes, stays small.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import kernel
from regret_milp.linear import Entries, joined
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.structures import heap_pop, heap_push, linked_lists

from .block import MEMBERS

_UNUSED = 0.02  # the weight of an arc that no row uses
_ONE_WAY = 0.15  # what a link counts that an order could respect, beside one that runs both ways


def dependencies(graph: CostGraph, blocks: IntTable, weight: Floats) -> Entries:
    """Links from node to node, each with the weight of the rows that need the first earlier."""
    row, slot = blocks[:, 1:].nonzero()
    first, other, inside = blocks[row, 0], blocks[row, slot + 1], slot + 1 < MEMBERS
    return joined(
        Entries(graph.tail, graph.head, np.full(graph.arcs, _UNUSED)),
        Entries(other, first, weight[row]),
        Entries(first, other, weight[row]).where(inside),
    )


def region_levels(graph: CostGraph, links: Entries, size: int) -> Ints:
    """Each node's place in an order of regions of about `size`, which few heavy links run against.

    The root reaches every node without a step back.
    """
    label = _clusters(links.where(links.line != ROOT), graph.nodes, size)
    return _levels(graph, _ranks(links, label)[label])


def _clusters(links: Entries, nodes: int, size: int) -> Ints:
    """Merge clusters in pairs, those with the most weight between them for their size first."""
    label, (tail, head, weight) = np.arange(nodes), links
    while True:
        sizes, apart = np.bincount(label), tail != head
        tail, head, weight = tail[apart], head[apart], weight[apart]
        pair, link = np.unique(
            np.minimum(tail, head) * nodes + np.maximum(tail, head), return_inverse=True
        )
        one, other = np.divmod(pair, nodes)
        ways = np.array([np.bincount(link, weight * way) for way in (tail < head, tail > head)])
        merit = (ways.min(axis=0) + _ONE_WAY * ways.max(axis=0)) / np.sqrt(
            sizes[one] * sizes[other]
        )
        fitting = np.flatnonzero(sizes[one] + sizes[other] <= size)
        if not len(fitting):
            return np.unique(label, return_inverse=True)[1]
        best = fitting[np.argsort(-merit[fitting], kind="stable")[: 1 + len(fitting) // 3]]
        merged = _matched(one[best], other[best], len(sizes))
        label, tail, head = merged[label], merged[tail], merged[head]


@kernel
def _matched(one: Ints, other: Ints, clusters: int) -> Ints:
    """Each cluster's new label, after merging the pairs that share none with an earlier pair."""
    merged, taken = np.full(clusters, 0), np.full(clusters, False)
    for cluster in range(clusters):
        merged[cluster] = cluster
    for index in range(len(one)):
        if not (taken[one[index]] or taken[other[index]]):
            taken[one[index]] = taken[other[index]] = True
            merged[other[index]] = one[index]
    return merged


def _ranks(links: Entries, label: Ints) -> Ints:
    """Next comes a cluster that is reached, and gives the later ones most beyond what it needs."""
    tail, head, weight = label[links.line], label[links.across], links.value
    tail, head, weight = Entries(tail, head, weight).where(tail != head)
    count = label.max() + 1
    rank, cluster = np.full(count, count), label[ROOT]
    for place in range(count):
        rank[cluster] = place
        later = (rank[tail] == count) & (rank[head] == count)
        surplus = np.bincount(tail, weight * later, count) - np.bincount(
            head, weight * later, count
        )
        reached = np.bincount(head, rank[tail] < count, count) > 0
        cluster = np.where(reached & (rank == count), surplus, -np.inf).argmax()
    return rank


@kernel
def _levels(graph: CostGraph, rank: Ints) -> Ints:
    """For each node, the least over all paths from the root of the highest rank on the path."""
    first_out, following = linked_lists(graph.tail, graph.nodes)
    keys, items = np.empty(graph.nodes), np.empty(graph.nodes, np.int64)
    level, size = np.full(graph.nodes, -1), 1
    level[ROOT], keys[0], items[0] = 0, 0.0, ROOT
    while size:
        node = items[0]
        size, arc = heap_pop(keys, items, size), first_out[node]
        while arc >= 0:
            head, arc = graph.head[arc], following[arc]
            if level[head] < 0:
                level[head] = max(level[node], rank[head])
                size = heap_push(keys, items, size, float(level[head]), head)
    return level
