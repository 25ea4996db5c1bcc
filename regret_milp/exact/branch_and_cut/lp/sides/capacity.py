"""Cuts for a limit of Q nodes under each of the root's arcs.

A set S needs k = ⌈|S| / Q⌉ arcs from outside, so at most |S| - k lie inside it. That fails only if
S holds a free root, whose extra arc therefore makes up the difference. With a fixed root, each arc
between S and another node also uses up room, which gives the multistar row

    Q x(inside S) + x(between S and other nodes than the root) ≤ (Q - 1) |S|
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.linear import Entries, LinearRows
from regret_milp.programs.propagation import Lines, grouped_lines
from regret_milp.trees.graph import ROOT

from ..bits import distinct
from ..ledger import Kind, Ledger
from ..open_arcs import Orientation
from .side import Side

_LEAST_EXCESS = 0.01
_MOST_CUTS = 40  # of each kind in a round
_MOST_SEEDS = 200
_MOST_GROWTH = 150  # nodes beyond Q


class _Support(NamedTuple):
    neighbours: Lines  # by x both ways, without the root
    rootless: Floats  # each node's share of not being a free root


class CapacityCuts(Side):
    name = "capacity"

    def __init__(self, ledger: Ledger, ways: Orientation, capacity: int) -> None:
        super().__init__(ledger, ways)
        self.capacity, self.random = capacity, np.random.default_rng(0)

    def separate(self, x: Floats, support: Ints) -> int:
        graph, nodes = self.graph, self.graph.nodes
        tail, head, share = graph.tail[support], graph.head[support], x[support]
        both = Entries(np.append(tail, head), np.append(head, tail), np.tile(share, 2))
        neighbours = grouped_lines(both.where(np.tile(tail != ROOT, 2)), nodes)
        rootless = np.ones(nodes)
        if graph.free_root:
            rootless[head[tail == ROOT]] -= share[tail == ROOT]
        added, seeds = 0, self.random.permutation(np.arange(1, nodes))[:_MOST_SEEDS]
        for multistar in (False, True)[: 2 - graph.free_root]:
            sets = np.zeros((len(seeds), nodes), np.bool_)
            excess = _grow_sets(
                _Support(neighbours, rootless), self.capacity, multistar, seeds, sets
            )
            order = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > _LEAST_EXCESS)]
            added += self._add(distinct(sets[order])[:_MOST_CUTS], multistar)
        return added

    def _add(self, sets: MaskTable, multistar: bool) -> int:
        if len(sets):
            arcs, size, capacity = (
                np.flatnonzero(self.ledger.is_open),
                sets.sum(axis=1),
                self.capacity,
            )
            from_root = self.graph.tail[arcs] == ROOT
            tails, heads = sets[:, self.graph.tail[arcs]], sets[:, self.graph.head[arcs]]
            if multistar:
                most = size - size / capacity
                value = (tails & heads) + ((tails != heads) & ~from_root) / capacity
            else:
                most = size - np.ceil(size / capacity)
                spare = (size - most - 1)[:, None] * self.graph.free_root
                value = (tails & heads) - spare * (heads & from_root)
            line, place = value.nonzero()
            entries = Entries(line, arcs[place], value[line, place])
            self.ledger.add_rows(Kind.CAPACITY, LinearRows(most - np.inf, most, entries))
        return len(sets)


class _Growth(NamedTuple):
    inside: Mask
    tie: Floats  # x between each node and the set
    sums: Floats  # x inside the set, x across its edge, and its share of a free root


@leaf
def _flip(support: _Support, growth: _Growth, node: int) -> None:
    (first, other, share), (inside, tie, sums) = support.neighbours, growth
    sign, inside[node] = -1.0 if inside[node] else 1.0, not inside[node]
    sums[0] += sign * tie[node]
    sums[1] -= 2 * sign * tie[node]
    sums[2] += sign * (1 - support.rootless[node])
    for entry in range(first[node], first[node + 1]):
        tie[other[entry]] += sign * share[entry]
        sums[1] += sign * share[entry]


@leaf
def _next_to_flip(support: _Support, growth: _Growth, leaving: bool, barred: int) -> int:
    """The outsider that is most tied to the set, or the member that is least."""
    best, most = ROOT, -np.inf
    for node in range(1, len(growth.tie)):
        merit = (growth.tie[node] + support.rootless[node]) * (-1 if leaving else 1)
        if growth.inside[node] == leaving and merit > most and node != barred:
            best, most = node, merit
    return best


@kernel
def _grow_sets(
    support: _Support, capacity: int, multistar: bool, seeds: Ints, sets: MaskTable
) -> Floats:
    """From each seed, the most violated set on the way, and by how much.

    A set takes the node most tied to it. Then it drops its weakest, if a better one can come in.
    """
    nodes, excess = sets.shape[1], np.zeros(len(seeds))
    for row, seed in enumerate(seeds):
        growth = _Growth(np.full(nodes, False), np.zeros(nodes), np.zeros(3))
        sums, size, node = growth.sums, 0, seed
        while node != ROOT and size < capacity + _MOST_GROWTH:
            before = sums[0]
            _flip(support, growth, node)
            weakest = _next_to_flip(support, growth, True, seed)
            if weakest != ROOT and sums[0] - growth.tie[weakest] > before + _LEAST_EXCESS:
                _flip(support, growth, weakest)
            else:
                size += 1
            needed = (size + capacity - 1) // capacity
            over = sums[0] - (needed - 1) * sums[2] - size + needed
            if multistar:
                over = sums[0] - size + (sums[1] + size) / capacity
            if over > excess[row] + _LEAST_EXCESS:
                excess[row] = over
                for other in range(nodes):
                    sets[row, other] = growth.inside[other]
            node = _next_to_flip(support, growth, False, ROOT)
    return excess
