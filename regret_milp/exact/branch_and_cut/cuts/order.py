"""Order cuts, for directed graphs.

Put the nodes in any order that starts at the root. A rival that gives each node a parent from
earlier in the order always gets a tree. If p and q are the cheapest two such arcs into a node, x
raises at most one of them, so the rival pays at most `l_p + (min(u_p, l_q) - l_p) x_p` there.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask
from regret_milp.kernels import kernel, leaf, subkernel
from regret_milp.linear import Entries, joined, ones_at
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import rooted
from regret_milp.trees.structures import heap_pop, heap_push
from regret_milp.trees.worst_case import cheapest_tree

from ..lp.program import TreeProgram
from ..tolerances import ZERO
from .rival import CuttingPlanes

_BACKUPS = 6  # arcs tried as a node's second choice
_TRIES = 6  # orders built at one point
_CUTS_A_ROUND = 3
_FADED = 1e-3  # the centre forgets an arc that it uses less


class Mixture(NamedTuple):
    """A fractional tree."""

    x: Floats
    support: Ints
    scenario: Floats  # the lower costs, except during a call


class Cut(NamedTuple):
    parents: IntTable  # the arcs p and q into each node
    rise: Floats  # p's coefficient


class OrderCuts(CuttingPlanes):
    """The rival's cost is an ideal, in which every node has its two cheapest arcs, plus a loss.

    Orders differ from the ideal at few nodes, so the cuts on the loss are sparse.
    """

    name = "order"

    def __init__(self, program: TreeProgram, tree: Ints) -> None:
        super().__init__(program)
        graph = self.graph = program.graph
        self.random = np.random.default_rng(0)
        self.scenario = graph.lower.copy()
        self.centre = np.zeros(graph.arcs)
        self.centre[tree] = 1.0
        self.centre_support = np.sort(tree)
        self.ideal = graph.first[1:-1]
        second = np.minimum(self.ideal + 1, graph.first[2:] - 1)
        self.ideal_rise = rise_with_backup(graph, self.ideal, second)
        most = graph.upper[tree].sum() + np.abs(self.ideal_rise).sum() + 1  # bounds both terms
        self.add_terms(np.array([-most, -most]), np.array([most, most]))
        first = np.zeros(1, np.int64)
        ideal = Entries(0 * self.ideal, self.ideal, -self.ideal_rise)
        program.add_cuts(np.zeros(1), ideal, ones_at(first, first), equal=True, keep=True)
        self.parents = np.zeros((0, 2, graph.nodes - 1), np.int64)
        self._add(*self._cuts_near(self.centre, self.centre_support, 2)[:2])

    def separate(self, violation: float) -> int:
        program, graph = self.program, self.graph
        support = np.union1d(self.centre_support, program.support)
        # Cuts at a point that trails the solution swing less, and so converge sooner.
        self.centre[support] = (self.centre[support] + program.x[support]) / 2
        self.centre[support[self.centre[support] < _FADED]] = 0.0
        self.centre_support = support[self.centre[support] > 0]
        for point, arcs in ((self.centre, self.centre_support), (program.x, program.support)):
            parents, rise, merit = self._cuts_near(point, arcs, _TRIES)
            value = (graph.lower[parents[:, 0]] + rise * program.x[parents[:, 0]]).sum(axis=1)
            best = np.unique(merit, return_index=True)[1]
            best = best[value[best] < program.rival_values.sum() - violation][:_CUTS_A_ROUND]
            if len(best):
                self._add(parents[best], rise[best])
                break
        return len(best)

    def planes(self) -> Iterator[tuple[float, Floats]]:
        graph = self.graph
        for best, backup in self.parents:
            rise = rise_with_backup(graph, best, backup)
            yield graph.lower[best].sum(), np.bincount(best, rise, graph.arcs).astype(float)

    def keep_only(self, cuts: Mask, columns: Mask) -> None:
        self.parents = self.parents[cuts[1:]]

    def _cuts_near(
        self, x: Floats, support: Ints, tries: int
    ) -> tuple[np.ndarray, FloatTable, Floats]:
        """For each try: the arcs p and q into each node, p's coefficient, and the value at `x`."""
        size = self.graph.nodes - 1
        parents, rise = np.empty((tries, 2, size), np.int64), np.empty((tries, size))
        value, mixture = np.empty(tries), Mixture(x, support, self.scenario)
        for index, draws in enumerate(self.random.random((tries, 2, size + 1))):
            cut, draws = Cut(parents[index], rise[index]), draws if index else np.empty((2, 0))
            value[index] = order_cut(self.graph, mixture, draws, cut)
        return parents, rise, value

    def _add(self, parents: np.ndarray, rise: FloatTable) -> None:
        best = parents[:, 0]
        same = best == self.ideal
        line, node = (~same | (rise != self.ideal_rise)).nonzero()
        other = ~same[line, node]
        arcs = joined(
            Entries(line, self.ideal[node], self.ideal_rise[node] - rise[line, node] * ~other),
            Entries(line[other], best[line, node][other], -rise[line, node][other]),
        )
        lines = np.arange(len(best))
        self.program.add_cuts(self.graph.lower[best].sum(1), arcs, ones_at(lines, 0 * lines + 1))
        self.parents = np.concatenate([self.parents, parents])


def rise_with_backup(graph: CostGraph, best: Ints, backup: Ints) -> Floats:
    """What raising `best` costs a rival that can turn to `backup`. The same arc means none."""
    instead = np.where(backup == best, np.inf, graph.lower[backup])
    return np.minimum(graph.upper[best], instead) - graph.lower[best]


@leaf
def pair_cost(graph: CostGraph, x: Floats, one: int, other: int) -> float:
    """What a rival that may use either of two arcs into a node pays on average."""
    if graph.lower[other] < graph.lower[one]:
        one, other = other, one
    raised = graph.upper[one] if one == other else min(graph.upper[one], graph.lower[other])
    return graph.lower[one] + (raised - graph.lower[one]) * x[one]


@leaf
def _put_before(
    tail: int, head: int, needs: IntTable, order: Ints, place: Ints, late: Ints
) -> bool:
    """Delay `head`, and all that needs it, until after `tail`. Fails if `tail` itself needs it."""
    start, stop, count = place[head], place[tail], 0
    if stop < start:
        return True
    for position in range(start, stop + 1):
        node = order[position]
        if node == head or place[needs[0, node]] < 0 or place[needs[1, node]] < 0:
            late[count], place[node] = node, ~position
            count += 1
    possible = place[tail] >= 0
    if possible:
        for position in range(start, stop + 1):
            if place[order[position]] >= 0:
                order[start] = order[position]
                place[order[start]] = start
                start += 1
    for index in range(count):
        node = late[index]
        place[node] = start + index if possible else ~place[node]
        order[place[node]] = node
    return possible


@subkernel
def _order_around(graph: CostGraph, x: Floats, tree: Ints, noise: Floats) -> Ints:
    """Each node's place in an order that suits `tree` and the second choices that gain most."""
    nodes, hung = graph.nodes, rooted(graph, tree)
    order, place, late = np.full(nodes, 0), np.full(nodes + 1, 0), np.full(nodes, 0)
    needs = np.full((2, nodes), 0)
    keys, items, size = np.empty(nodes * (_BACKUPS + 1)), np.full(nodes * (_BACKUPS + 1), 0), 0
    for node in range(1, nodes):
        size = heap_push(keys, items, size, float(hung.depth[node]), node)
        needs[0, node] = hung.parent[node]
    for position in range(1, nodes):
        order[position], place[items[0]] = items[0], position
        size = heap_pop(keys, items, size)

    for arc in tree:
        node, alone = graph.head[arc], pair_cost(graph, x, arc, arc)
        first = graph.first[node]
        for other in range(first, min(graph.first[node + 1], first + _BACKUPS)):
            gain = alone - pair_cost(graph, x, arc, other)
            if gain > ZERO:
                size = heap_push(keys, items, size, -gain * noise[node], other)
    while size:
        tail, head = graph.tail[items[0]], graph.head[items[0]]
        size = heap_pop(keys, items, size)
        if needs[1, head] == ROOT and _put_before(tail, head, needs, order, place, late):
            needs[1, head] = tail if tail != ROOT else needs[0, head]
    return place


@kernel
def order_cut(graph: CostGraph, mixture: Mixture, draws: FloatTable, cut: Cut) -> float:
    """An order from the rival's tree in x's mean scenario or, given `draws`, in a random one."""
    (x, support, scenario), (parents, rise) = mixture, cut
    for arc in support:
        share = x[arc]
        if draws.size:
            before = draws[0, graph.head[arc]]
            draws[0, graph.head[arc]] -= share
            share = 1.0 if 0 <= before < share else 0.0
        scenario[arc] += max(share, 0.0) * (graph.upper[arc] - graph.lower[arc])
    tree = cheapest_tree(graph, scenario)
    for arc in support:
        scenario[arc] = graph.lower[arc]
    noise = np.full(graph.nodes, 1.0)
    for node in range(draws.shape[1]):
        noise[node] += draws[1, node]
    place = _order_around(graph, x, tree, noise)

    value = 0.0
    for node in range(1, graph.nodes):
        best = backup = -1
        for arc in range(graph.first[node], graph.first[node + 1]):
            if best >= 0 and graph.lower[arc] >= graph.upper[best]:
                break
            in_order = best < 0 or graph.lower[arc] >= graph.lower[best]  # a root's arc may not be
            if in_order and place[graph.tail[arc]] < place[node]:
                if best >= 0:
                    backup = arc
                    break
                best = arc
        parents[0, node - 1], parents[1, node - 1] = best, best if backup < 0 else backup
        raised = graph.upper[best] if backup < 0 else graph.lower[backup]
        rise[node - 1] = raised - graph.lower[best]
        value += graph.lower[best] + rise[node - 1] * x[best]
    return value
