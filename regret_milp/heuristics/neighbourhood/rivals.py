"""The rivals that beat the last few moves. Similar moves tend to lose to the same rival.

Only digraphs need them. There a rival may answer by reversing a whole path, which no bound for a
single exchange foresees.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import CostGraph
from regret_milp.trees.rooted import Rooted

_KEPT = 16


class RecentRivals(NamedTuple):
    arcs: IntTable  # by node, then by rival
    loss: Floats  # of the current tree, to each rival
    change: Floats  # room for `worst_loss` to work in


@subkernel
def no_rivals(nodes: int) -> RecentRivals:
    return RecentRivals(
        np.empty((nodes, _KEPT), np.int64), np.full(_KEPT, -np.inf), np.empty(_KEPT)
    )


@leaf
def remember(graph: CostGraph, rivals: RecentRivals, own: Rooted, rival: Ints, turn: int) -> None:
    """Keep `rival` in place of the one from `_KEPT` turns ago."""
    slot, loss = turn % _KEPT, 0.0
    for node in range(1, graph.nodes):
        rivals.arcs[node, slot] = rival[node - 1]
        if rival[node - 1] != own.arc[node]:
            loss += graph.upper[own.arc[node]] - graph.lower[rival[node - 1]]
    rivals.loss[slot] = loss


@leaf
def worst_loss(
    graph: CostGraph, rivals: RecentRivals, own: Rooted, entering: Ints, count: int
) -> float:
    """A lower bound on the regret once the tree has taken the first `count` arcs of `entering`."""
    for slot in range(_KEPT):
        rivals.change[slot] = 0.0
    for index in range(count):
        new = entering[index]
        node = graph.head[new]
        old = own.arc[node]
        new_lower, new_upper = graph.lower[new], graph.upper[new]
        old_lower, old_upper = graph.lower[old], graph.upper[old]
        for slot in range(_KEPT):
            taken = rivals.arcs[node, slot]
            paid = new_lower if taken == new else new_upper
            rivals.change[slot] += paid - (old_lower if taken == old else old_upper)
    worst = -np.inf
    for slot in range(_KEPT):
        worst = max(worst, rivals.loss[slot] + rivals.change[slot])
    return worst
