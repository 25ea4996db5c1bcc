"""The best of two trees. Two good trees of a large graph differ in many separate places, and each
is the better one in some of them."""

import numpy as np

from ..arrays import Ints, Mask
from ..kernels import kernel
from ..run import Run
from ..trees.graph import ROOT, CostGraph
from ..trees.rooted import rooted
from ..trees.structures import find, singletons, unite
from ..trees.worst_case import worst_case
from .neighbourhood.scoring import NOISE


def crossed(graph: CostGraph, tree: Ints, other: Ints, run: Run) -> Ints:
    """`tree`, with the arcs of `other` in each place where they lower its regret."""
    own, offered = rooted(graph, tree), rooted(graph, other)
    regret, taken = worst_case(graph, tree).regret, own.arc == offered.arc
    taken &= own.parent == offered.parent
    place = _places(own.parent, offered.parent)
    for label in np.unique(place[~taken]).tolist():
        if run.must_stop():
            break
        trial = _grafted(own.parent, offered.parent, place, taken, label)
        arcs = np.where(trial, offered.arc, own.arc)[1:]
        if graph.free_root and np.count_nonzero(graph.tail[arcs] == ROOT) > 1:
            continue
        if (lower := worst_case(graph, arcs).regret) < regret * (1 - NOISE):
            tree, taken, regret = arcs, trial, lower
    return tree


@kernel
def _places(own: Ints, offered: Ints) -> Ints:
    """From each node's two parents. A path that the trees run in opposite ways is one place."""
    place = singletons(len(own))
    for node in range(1, len(own)):
        if offered[own[node]] == node:
            unite(place, node, own[node])
    for node in range(len(own)):
        place[node] = find(place, node)
    return place


@kernel
def _grafted(own: Ints, offered: Ints, place: Ints, taken: Mask, label: int) -> Mask:
    """The nodes that take the offered parent: also those of one more place, and of any that a
    cycle then forces to."""
    taken, met_from = taken.copy(), np.full(len(own), 0)
    while label >= 0:
        for node in range(len(own)):
            met_from[node] = ROOT
            taken[node] |= place[node] == label
        label = -1
        for start in range(1, len(own)):
            node = start
            while node != ROOT and met_from[node] == ROOT:
                met_from[node], node = start, offered[node] if taken[node] else own[node]
            if met_from[node] == start:
                while taken[node]:
                    node = offered[node]
                label = place[node]
                break
    return taken
