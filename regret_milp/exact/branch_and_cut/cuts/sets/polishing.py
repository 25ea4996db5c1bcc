"""Light sets that few rows cover, whatever their weights. Later duals find those harder to mend."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Ints, IntTable, Mask
from regret_milp.kernels import inlined, kernel, leaf
from regret_milp.trees.graph import ROOT

from .block import MEMBERS, WIDTH
from .hypergraph import Hypergraph
from .ragged import Ragged

_CREEP = 0.01  # what a covering row adds to a set's cover, whatever its weight
_MOST_PASSES = 12


class _Set(NamedTuple):
    held: IntTable  # for each row, its members and its tails in the set
    inside: Mask
    listed: Mask
    nodes: Ints  # all that are or were inside, or might join


@inlined
def _change(rows: Hypergraph, held: IntTable, node: int, step: int) -> tuple[float, int]:
    """In the cover, and in the number of covering rows, as `node` joins (`step` 1) or leaves."""
    cover, count, alone = 0.0, 0, int(step < 0)
    for index in range(rows.start[2 * node], rows.start[2 * node + 1]):
        row = rows.row[index]
        if held[row, 0] == alone and not held[row, 1]:
            cover, count = cover + rows.weight[row], count + 1
    for index in range(rows.start[2 * node + 1], rows.start[2 * node + 2]):
        row = rows.row[index]
        if held[row, 1] == alone and held[row, 0]:
            cover, count = cover - rows.weight[row], count - 1
    return step * cover, step * count


@inlined
def _flip(rows: Hypergraph, now: _Set, node: int, step: int) -> None:
    now.inside[node] = step > 0
    for index in range(rows.start[2 * node], rows.start[2 * node + 2]):
        now.held[rows.row[index], int(index >= rows.start[2 * node + 1])] += step


@inlined
def _list_tails(rows: Hypergraph, now: _Set, node: int, count: int) -> int:
    """Of the covering rows into `node`. Returns the new length of the list."""
    for index in range(rows.start[2 * node], rows.start[2 * node + 1]):
        if not now.held[rows.row[index], 1]:
            for slot in range(MEMBERS, WIDTH):
                tail = rows.blocks[rows.row[index], slot]
                if tail == ROOT:
                    break
                if not now.listed[tail]:
                    now.listed[tail], now.nodes[count], count = True, tail, count + 1
    return count


@leaf
def _polish(rows: Hypergraph, now: _Set, nodes: Ints, into: Ints) -> int:
    """Returns the size of the set that was put `into`."""
    cover, size = 0.0, len(nodes)
    for index, node in enumerate(nodes):
        cover += _change(rows, now.held, node, 1)[0]
        now.nodes[index], now.listed[node] = node, True
        _flip(rows, now, node, 1)
    count, ceiling = size, (1 + cover) / 2
    for _ in range(_MOST_PASSES):
        index, flips = 0, 0
        while index < count:
            node, index = now.nodes[index], index + 1
            step = -1 if now.inside[node] else 1
            rise, more = _change(rows, now.held, node, step)
            merit = rise + _CREEP * (more + step / 4)
            if merit < 0 and cover + rise <= ceiling and size + step > 1:
                _flip(rows, now, node, step)
                cover, size, flips = cover + rise, size + step, flips + 1
            if now.inside[node]:
                count = _list_tails(rows, now, node, count)
        if not flips:
            break
    size = 0
    for node in now.nodes[:count]:
        now.listed[node] = False
        if now.inside[node]:
            into[size], size = node, size + 1
            _flip(rows, now, node, -1)
    return size


@kernel
def polished(rows: Hypergraph, sets: Ragged) -> Ragged:
    """By flips of single nodes. Each set keeps half of its shortfall; some may be left out."""
    nodes = len(rows.start) // 2
    inside, listed = np.full(nodes, False), np.full(nodes, False)
    now = _Set(np.full((len(rows.weight), 2), 0), inside, listed, np.full(nodes, 0))
    start, item = np.full(len(sets.start), 0), np.empty(2 * len(sets.item) + nodes, np.int64)
    done = 0
    while done + 1 < len(start) and start[done] + nodes <= len(item):
        given = sets.item[sets.start[done] : sets.start[done + 1]]
        start[done + 1] = start[done] + _polish(rows, now, given, item[start[done] :])
        done += 1
    return Ragged(start[: done + 1], item[: start[done]])
