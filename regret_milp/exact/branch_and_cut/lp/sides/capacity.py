"""Cuts for a limit of Q nodes under each of the root's arcs.

A set S needs k = ⌈|S| / Q⌉ arcs from outside, so at most |S| - k lie inside it. That fails only if
S holds a free root, whose extra arc therefore makes up the difference. With a fixed root, each arc
between S and another node also uses up room, which gives the multistar row

    Q x(inside S) + x(between S and other nodes than the root) ≤ (Q - 1) |S|
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, MaskTable
from regret_milp.kernels import kernel
from regret_milp.linear import Entries, LinearRows
from regret_milp.programs.propagation import Lines, grouped_lines
from regret_milp.trees.graph import ROOT

from ..bits import distinct
from ..ledger import Kind, Ledger
from ..open_arcs import Orientation
from .side import Side

_LEAST_EXCESS = 0.01
_MOST_CUTS = 40  # of each kind in a round
_MOST_GROWTH = 150  # nodes beyond Q


class _Support(NamedTuple):
    neighbours: Lines  # by x both ways, without the root
    rootless: Floats  # each node's share of not being a free root


class CapacityCuts(Side):
    name = "capacity"

    def __init__(self, ledger: Ledger, ways: Orientation, capacity: int) -> None:
        super().__init__(ledger, ways)
        self.capacity = capacity

    def separate(self, x: Floats, support: Ints) -> int:
        graph, nodes = self.graph, self.graph.nodes
        tail, head, share = graph.tail[support], graph.head[support], x[support]
        both = Entries(np.append(tail, head), np.append(head, tail), np.tile(share, 2))
        neighbours = grouped_lines(both.where(np.tile(tail != ROOT, 2)), nodes)
        rootless = np.ones(nodes)
        if graph.free_root:
            rootless[head[tail == ROOT]] -= share[tail == ROOT]
        sizes, excess = np.zeros(nodes, np.int64), np.zeros(nodes)
        added = 0
        for multistar in (False, True)[: 2 - graph.free_root]:
            orders = _grown_sets(
                _Support(neighbours, rootless), self.capacity, multistar, sizes, excess
            )
            seeds = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > _LEAST_EXCESS)]
            sets = np.zeros((len(seeds), nodes), np.bool_)
            line, place = (np.arange(orders.shape[1]) < sizes[seeds, None]).nonzero()
            sets[line, orders[seeds[line], place]] = True
            added += self._add(distinct(sets)[:_MOST_CUTS], multistar)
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


@kernel
def _grown_sets(
    support: _Support, capacity: int, multistar: bool, sizes: Ints, excess: Floats
) -> IntTable:
    """From each seed, the nodes in the order in which they are most tied to those before.

    `sizes` gets how many of them make the most violated row, and `excess` by how much.
    """
    (first, other, share), nodes = support.neighbours, len(sizes)
    orders = np.full((nodes, min(nodes - 1, capacity + _MOST_GROWTH)), 0)
    tie, seen_by, frontier = np.zeros(nodes), np.full(nodes, -1), np.full(nodes, 0)
    for seed in range(1, nodes):
        frontier[0], tie[seed], seen_by[seed], waiting = seed, 0.0, seed, 1
        inside = around = roots = excess[seed] = 0.0
        for size in range(1, orders.shape[1] + 1):
            if not waiting:
                break
            best = 0
            for place in range(waiting):
                node, rival = frontier[place], frontier[best]
                if tie[node] + support.rootless[node] > tie[rival] + support.rootless[rival]:
                    best = place
            node, waiting = frontier[best], waiting - 1
            orders[seed, size - 1], frontier[best] = node, frontier[waiting]
            inside, roots = inside + tie[node], roots + 1 - support.rootless[node]
            around -= 2 * tie[node]
            for entry in range(first[node], first[node + 1]):
                if seen_by[other[entry]] != seed:
                    frontier[waiting], waiting = other[entry], waiting + 1
                    seen_by[other[entry]], tie[other[entry]] = seed, 0.0
                tie[other[entry]] += share[entry]
                around += share[entry]
            needed = (size + capacity - 1) // capacity
            over = inside - (needed - 1) * roots - size + needed
            if multistar:
                over = inside - size + (around + size) / capacity
            if over > excess[seed]:
                sizes[seed], excess[seed] = size, over
    return orders
