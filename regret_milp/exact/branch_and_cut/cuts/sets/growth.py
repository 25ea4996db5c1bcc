"""A quick search for light sets: those whose covering rows weigh less than 1.

A set grows from one node by the tail that lowers its cover most. That follows the heaviest rows
backwards, as Edmonds' algorithm does, and so meets a chain of nested sets on one walk.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Ints, Mask
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT

from .block import MEMBERS, WIDTH
from .hypergraph import Hypergraph
from .ragged import Ragged

_VISITS = 2  # a node that so many walks have met starts no other
_PATIENCE = 20  # steps through such nodes before a walk ends
_HEAVIEST = 3.0  # a set with a greater cover will not become light
_ITEMS_A_NODE = 60
# The next set of a chain is kept only if it is so much larger, or so much further short of 1.
_LARGER, _LIGHTER = 1.15, 1.3


class _Walk(NamedTuple):
    members_in: Ints  # of each row
    tails_in: Ints
    path: Ints
    offered: Mask  # the nodes on the path or in `offers`
    offers: Ints  # tails that could join; the last entry counts them


@leaf
def _join(rows: Hypergraph, walk: _Walk, node: int) -> float:
    """Returns the change in cover."""
    change = 0.0
    for index in range(rows.start[2 * node], rows.start[2 * node + 1]):
        row = rows.row[index]
        walk.members_in[row] += 1
        if walk.members_in[row] == 1 and not walk.tails_in[row]:
            change += rows.weight[row]
            for slot in range(MEMBERS, WIDTH):
                tail = rows.blocks[row, slot]
                if tail == ROOT:
                    break
                if not walk.offered[tail]:
                    walk.offered[tail], walk.offers[walk.offers[-1]] = True, tail
                    walk.offers[-1] += 1
    for index in range(rows.start[2 * node + 1], rows.start[2 * node + 2]):
        row = rows.row[index]
        walk.tails_in[row] += 1
        if walk.tails_in[row] == 1 and walk.members_in[row]:
            change -= rows.weight[row]
    return change


@leaf
def _best_offer(rows: Hypergraph, walk: _Walk) -> tuple[int, float]:
    """The tail that would add least to the cover, or `ROOT`, and what it would add."""
    best, least, kept = ROOT, np.inf, 0
    for offer in range(walk.offers[-1]):
        tail, blocked, entry = walk.offers[offer], 0.0, 0.0
        for index in range(rows.start[2 * tail + 1], rows.start[2 * tail + 2]):
            row = rows.row[index]
            if walk.members_in[row] and not walk.tails_in[row]:
                blocked += rows.weight[row]
        if not blocked:
            walk.offered[tail] = False
            continue
        walk.offers[kept], kept = tail, kept + 1
        for index in range(rows.start[2 * tail], rows.start[2 * tail + 1]):
            row = rows.row[index]
            if not (walk.members_in[row] or walk.tails_in[row]):
                entry += rows.weight[row]
        if entry - blocked < least:
            best, least = tail, entry - blocked
    walk.offers[-1] = kept
    return best, least


@leaf
def _clear(rows: Hypergraph, walk: _Walk, size: int) -> None:
    for offer in range(walk.offers[-1]):
        walk.offered[walk.offers[offer]] = False
    walk.offers[-1] = 0
    for node in walk.path[:size]:
        for index in range(rows.start[2 * node], rows.start[2 * node + 2]):
            walk.members_in[rows.row[index]] = walk.tails_in[rows.row[index]] = 0


@kernel
def grown_sets(rows: Hypergraph, seeds: Ints, keys: Ints, light: float) -> Ragged:
    """Sets of two or more nodes with a cover below `light`. `keys` are `family.node_keys`."""
    nodes, count = len(keys), len(rows.weight)
    path, offered, offers = np.full(nodes, 0), np.full(nodes, False), np.full(nodes + 1, 0)
    walk = _Walk(np.full(count, 0), np.full(count, 0), path, offered, offers)
    start, item = np.full(nodes + 1, 0), np.empty((_ITEMS_A_NODE + 1) * nodes, np.int64)
    visits, seen, found = np.full(nodes, 0), np.full(8 * nodes + 1, 0), 0
    for node in seeds:
        size = stale = key = last_size = 0
        cover, last_cover, going = 0.0, 1.0, visits[node] < _VISITS
        while going and found < nodes and start[found] < _ITEMS_A_NODE * nodes:
            path[size], size, key = node, size + 1, key + keys[node]
            stale = stale + 1 if visits[node] >= _VISITS else 0
            visits[node] += 1
            cover += _join(rows, walk, node)
            node, rise = _best_offer(rows, walk)
            differs = size > _LARGER * last_size or 1 - cover > _LIGHTER * (1 - last_cover)
            if cover < light and rise > 0 and size > 1 and differs:
                if seen[key % len(seen)] == key:
                    break
                seen[key % len(seen)], stale, last_size, last_cover = key, 0, size, cover
                for index in range(size):
                    item[start[found] + index] = path[index]
                start[found + 1], found = start[found] + size, found + 1
            going = node != ROOT and stale <= _PATIENCE and cover <= _HEAVIEST
        _clear(rows, walk, size)
    return Ragged(start[: found + 1], item[: start[found]])
