"""A tree beside its worst rival, and what the rival's simplest replies say of an exchange.

Whatever tree the rival answers with gives a lower bound on the regret. Such bounds cost a few
steps each, and rule out most moves before an Edmonds or Kruskal call is spent on them.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import Rooted, below, lower_end, replacement_costs, rooted
from regret_milp.trees.worst_case import Scored

from .rivals import RecentRivals, no_rivals


class Position(NamedTuple):
    """The arrays are indexed by node."""

    regret: float
    own: Rooted
    rival: Rooted
    displaced: Floats  # the cost of the dearest rival arc that the node's own arc could replace
    spare: Floats  # the cost of an arc that could replace the rival's arc into the node
    reverse: Ints  # an allowed arc from the node to its parent, or -1
    recent: RecentRivals


@leaf
def _cost(graph: CostGraph, own: Rooted, arc: int) -> float:
    return graph.upper[arc] if lower_end(graph, own, arc) else graph.lower[arc]


@leaf
def _can_replace(graph: CostGraph, rival: Rooted, arc: int, node: int) -> bool:
    """Whether `arc`, which must enter `node` if directed, could stand in for the rival's there."""
    if graph.free_root and graph.tail[arc] == ROOT:
        return False
    return below(rival, graph.tail[arc], node) != below(rival, graph.head[arc], node)


@leaf
def _directed_replies(graph: CostGraph, allowed: Ints, at: Position) -> None:
    for node in range(1, graph.nodes):
        taken = at.rival.arc[node]
        if taken == at.own.arc[node]:
            continue
        if _can_replace(graph, at.rival, at.own.arc[node], node):
            at.displaced[node] = graph.lower[taken]
        for arc in range(graph.first[node], graph.first[node + 1]):
            if graph.lower[arc] >= graph.upper[taken]:
                break
            unused = arc != taken and arc != at.own.arc[node]
            if unused and _can_replace(graph, at.rival, arc, node):
                at.spare[node] = graph.lower[arc]
                break
    for arc in allowed:
        tail = graph.tail[arc]
        if at.own.parent[tail] == graph.head[arc] and at.reverse[tail] < 0:
            at.reverse[tail] = arc


@leaf
def _undirected_replies(graph: CostGraph, at: Position) -> None:
    rival = at.rival
    for node in range(1, graph.nodes):
        edge, one, other = at.own.arc[node], node, at.own.parent[node]
        if lower_end(graph, rival, edge):
            continue
        while one != other:
            if rival.depth[one] < rival.depth[other]:
                one, other = other, one
            at.spare[one] = min(at.spare[one], graph.upper[edge])
            at.displaced[node] = max(at.displaced[node], _cost(graph, at.own, rival.arc[one]))
            one = rival.parent[one]


@subkernel
def position(graph: CostGraph, allowed: Ints, now: Scored) -> Position:
    nodes = graph.nodes
    own, rival = rooted(graph, now.tree), rooted(graph, now.rival)
    displaced, reverse = np.full(nodes, -np.inf), np.full(nodes, -1)
    if graph.directed:
        spare = np.full(nodes, np.inf)
    else:
        spare = replacement_costs(graph, rival, allowed, own)
    at = Position(now.regret, own, rival, displaced, spare, reverse, no_rivals(nodes))
    if graph.directed:
        _directed_replies(graph, allowed, at)
    else:
        _undirected_replies(graph, at)
    return at


@leaf
def exchange_bound(graph: CostGraph, at: Position, node: int, entering: int) -> tuple[float, float]:
    """What giving up the arc above `node` for `entering` adds to the regret, at least.

    The first figure holds if the rival stays as it is, and adds up over several exchanges. The
    second is what the rival gains by a reply; replies to two exchanges might close a cycle.
    """
    leaving = at.own.arc[node]
    shared, contested = lower_end(graph, at.rival, leaving), lower_end(graph, at.rival, entering)
    change = graph.lower[entering] if contested else graph.upper[entering]
    change -= graph.lower[leaving] if shared else graph.upper[leaving]
    # The two gains add up, since a cheapest tree's cost is supermodular in the raised edges.
    gain = max(at.displaced[node] - graph.lower[leaving], 0.0)
    if contested:
        gain += max(graph.upper[entering] - at.spare[contested], 0.0)
        if not shared and _can_replace(graph, at.rival, leaving, contested):
            gain = max(gain, graph.upper[entering] - graph.lower[leaving])
    return change, gain
