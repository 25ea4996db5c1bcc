"""Rows as arcs from several tails to several members, and the node sets that they enter.

A row *covers* a set that holds one of its members and none of its tails.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import kernel
from regret_milp.trees.graph import ROOT, CostGraph

from .block import MEMBERS, WIDTH
from .ragged import Ragged, grouped

_GRAIN = 2.0**-40  # weights are multiples of it, so that sums are exact and undoing leaves no trace


class Hypergraph(NamedTuple):
    """`row` lists, from `start[2v]`, the rows that have node v as a member, and from
    `start[2v + 1]` those that have it as a tail."""

    blocks: IntTable  # with the spare slots last
    weight: Floats
    start: Ints
    row: Ints


def hypergraph(blocks: IntTable, weight: Floats, nodes: int) -> Hypergraph:
    blocks = np.hstack([blocks[:, :MEMBERS], -np.sort(-blocks[:, MEMBERS:])])
    grains = np.floor(weight.clip(0, 1) / _GRAIN)
    return Hypergraph(blocks, grains * _GRAIN, *grouped(*_roles(blocks), 2 * nodes))


def block_keys(blocks: IntTable, node_keys: Ints) -> Ints:
    """They tell blocks apart, whatever the order of their slots."""
    keys = node_keys[blocks]
    return keys.sum(axis=1) + keys[:, MEMBERS:].sum(axis=1)


def arcs_as_blocks(graph: CostGraph) -> IntTable:
    blocks = np.zeros((graph.arcs, WIDTH), np.int64)
    blocks[:, 0], blocks[:, MEMBERS] = graph.head, graph.tail
    return blocks


def covering(blocks: IntTable, sets: Ragged, nodes: int) -> Ragged:
    """For each set, the rows that cover it."""
    rows = _covering(grouped(*_roles(blocks), 2 * nodes), len(blocks), sets)
    return rows._replace(item=rows.item.copy())  # so as not to hold on to the spare room


@kernel
def _roles(blocks: IntTable) -> tuple[Ints, Ints]:
    """`2v` for a member v and `2v + 1` for a tail, and the row of each."""
    role, rows, count = np.empty(blocks.size, np.int64), np.empty(blocks.size, np.int64), 0
    for row in range(len(blocks)):
        for slot in range(WIDTH):
            if blocks[row, slot] != ROOT:
                role[count], rows[count] = 2 * blocks[row, slot] + (slot >= MEMBERS), row
                count += 1
    return role[:count], rows[:count]


@kernel
def _covering(roles: Ragged, rows: int, sets: Ragged) -> Ragged:
    most = 0
    for node in sets.item:
        most += roles.start[2 * node + 1] - roles.start[2 * node]
    start, found = np.full(len(sets.start), 0), np.empty(most, np.int64)
    seen_by, count = np.full(rows, -1), 0
    for number in range(len(start) - 1):
        nodes = sets.item[sets.start[number] : sets.start[number + 1]]
        for node in nodes:
            for index in range(roles.start[2 * node + 1], roles.start[2 * node + 2]):
                seen_by[roles.item[index]] = number
        for node in nodes:
            for index in range(roles.start[2 * node], roles.start[2 * node + 1]):
                row = roles.item[index]
                if seen_by[row] != number:
                    seen_by[row], found[count] = number, row
                    count += 1
        start[number + 1] = count
    return Ragged(start, found[:count])
