"""A beam search for blocks whose rows are likely to be violated.

One split of x into choices costs the rival no more than the worst split does, so the estimate of a
block's violation errs on the high side.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT

from . import MEMBERS, WIDTH
from .attachment import (
    BARRED,
    OUTSIDE,
    Local,
    Scenarios,
    attach,
    block_size,
    gather,
    mark,
    new_local,
    new_scenarios,
    split,
)
from .point import SLOTS, Point, cover

_BEAM = 3  # blocks of each size kept for each node
_GROWTH = 6  # children that a block may have, on average
_SEEN = 1 << 14


def promising_blocks(
    point: Point, moved: Mask, known: IntTable, largest: int, violation: float
) -> IntTable:
    """Grown around the fractional nodes at which x has `moved`, alone or in `known` blocks.

    The most violated for their size come first.
    """
    nodes = len(point.x)
    fractional = (np.abs(point.x - 0.5) < 0.5 - 1e-6).any(axis=1) & moved
    node, rank = (
        fractional[:, None] & (np.arange(2) < 1 + (point.promising[:, 1:2] > 0))
    ).nonzero()
    blocks = np.zeros((len(node), WIDTH), np.int64)
    blocks[:, 0], blocks[:, MEMBERS] = node, point.promising[node, rank]
    known = known[fractional[known[:, :MEMBERS]].any(axis=1)]
    sizes = (known[:, :MEMBERS] != ROOT).sum(axis=1)
    keys = np.random.default_rng(0).integers(1 << 56, size=(2, nodes))
    seen = np.full(_SEEN, -1)
    found, merits = [blocks[:0]], [np.zeros(0)]
    for size in range(2, largest + 1):
        grown = np.zeros((_GROWTH * len(blocks), WIDTH), np.int64)
        excess = np.zeros(len(grown))
        count = _grow(point, blocks, keys, seen, grown, excess)
        old = known[sizes == size]
        order = np.argsort(-np.append(excess[:count], np.zeros(len(old))), kind="stable")
        blocks = np.concatenate([grown[:count], old])[order]
        blocks = blocks[_spread(blocks, keys)]
        excess = _refine(point, blocks)
        found.append(blocks[excess > violation])
        merits.append(excess[excess > violation] / size)
    return np.concatenate(found)[np.argsort(-np.concatenate(merits), kind="stable")]


@leaf
def _excess(
    point: Point, blocks: IntTable, row: int, place: Ints, local: Local, mix: Scenarios
) -> float:
    gather(point, blocks, row, place, local)
    excess, size, scenario = cover(point.duals, blocks, row), block_size(blocks, row), 0
    while mix.weight[scenario] > 0 and excess > -np.inf:
        excess -= mix.weight[scenario] * attach(local, size, mix.raised, scenario, False)
        scenario += 1
    return excess


@leaf
def _add_best_tail(
    point: Point,
    blocks: IntTable,
    row: int,
    first_member: int,
    tries: int,
    excess: float,
    place: Ints,
    local: Local,
    mix: Scenarios,
) -> float:
    """Try new tails for the members from `first_member` on, and keep the best if it helps."""
    free = MEMBERS
    while free < WIDTH and blocks[row, free] != ROOT:
        free += 1
    if free == WIDTH:
        return excess
    best = ROOT
    for member in range(first_member, block_size(blocks, row)):
        tried = 0
        for rank in range(SLOTS):
            tail = point.promising[blocks[row, member], rank]
            if tail == ROOT or tried == tries:
                break
            if place[tail] == BARRED:
                blocks[row, free], place[tail], tried = tail, OUTSIDE, tried + 1
                value = _excess(point, blocks, row, place, local, mix)
                place[tail] = BARRED
                if value > excess + 1e-7:
                    best, excess = tail, value
    blocks[row, free], place[best] = best, OUTSIDE
    return excess


@leaf
def _joins_both_ways(point: Point, blocks: IntTable, row: int, place: Ints, node: int) -> bool:
    """Whether the block could be `node`'s parent, and x links the two."""
    linked = parent = False
    for slot in range(SLOTS):
        parent |= place[point.promising[node, slot]] < OUTSIDE
        linked |= point.x[node, slot] > 1e-3 and place[point.tail[node, slot]] < OUTSIDE
    for member in range(block_size(blocks, row) * (parent and not linked)):
        child = blocks[row, member]
        for slot in range(SLOTS):
            linked |= point.tail[child, slot] == node and point.x[child, slot] > 1e-3
    return parent and linked


@leaf
def _key(blocks: IntTable, row: int, keys: IntTable, slots: int) -> int:
    key = 0
    for slot in range(slots):
        key += keys[int(slot >= MEMBERS), blocks[row, slot]]
    return key


@kernel
def _grow(
    point: Point, blocks: IntTable, keys: IntTable, seen: Ints, grown: IntTable, excess: Floats
) -> int:
    """Extend each block by each neighbour, and perhaps by one tail for it."""
    place, local, mix = np.full(len(point.x), BARRED), new_local(), new_scenarios()
    count = 0
    for row in range(len(blocks)):
        size = block_size(blocks, row)
        mark(place, blocks, row, True)
        for index in range(size * SLOTS):
            node = point.promising[blocks[row, index // SLOTS], index % SLOTS]
            if node == ROOT or place[node] < OUTSIDE or count == len(grown):
                continue
            if not _joins_both_ways(point, blocks, row, place, node):
                continue
            for slot in range(WIDTH):
                grown[count, slot] = blocks[row, slot] * (blocks[row, slot] != node)
            grown[count, size] = node
            key = _key(grown, count, keys, WIDTH)
            if seen[key % _SEEN] == key:
                continue
            seen[key % _SEEN], place[node] = key, size
            split(point, grown, count, place, mix)
            value = _excess(point, grown, count, place, local, mix)
            excess[count] = _add_best_tail(point, grown, count, size, 3, value, place, local, mix)
            mark(place, grown, count, False)
            mark(place, blocks, row, True)
            count += excess[count] > -np.inf
        mark(place, blocks, row, False)
    return count


@kernel
def _spread(blocks: IntTable, keys: IntTable) -> Mask:
    """Keep a block if a member's beam has room, but only two with the same members."""
    keep, uses = np.zeros(len(blocks), np.bool_), np.full(keys.shape[1], 0)
    copies, last = np.full(_SEEN, 0), np.full(_SEEN, -1)
    for row in range(len(blocks)):
        size, least = block_size(blocks, row), _BEAM
        for member in range(size):
            least = min(least, uses[blocks[row, member]])
        slot, key = _key(blocks, row, keys, MEMBERS) % _SEEN, _key(blocks, row, keys, WIDTH)
        if least < _BEAM and copies[slot] < 2 and last[slot] != key:
            keep[row], last[slot] = True, key
            copies[slot] += 1
            for member in range(size):
                uses[blocks[row, member]] += 1
    return keep


@kernel
def _refine(point: Point, blocks: IntTable) -> Floats:
    """Add and drop tails greedily, in place. Returns the estimated violations."""
    place, local, mix = np.full(len(point.x), BARRED), new_local(), new_scenarios()
    excess = np.zeros(len(blocks))
    for row in range(len(blocks)):
        mark(place, blocks, row, True)
        split(point, blocks, row, place, mix)
        best = _excess(point, blocks, row, place, local, mix)
        for _ in range(2):
            before = best
            best = _add_best_tail(point, blocks, row, 0, 2, best, place, local, mix)
            for slot in range(MEMBERS, WIDTH):
                tail = blocks[row, slot]
                if tail != ROOT:
                    blocks[row, slot], place[tail] = ROOT, BARRED
                    value = _excess(point, blocks, row, place, local, mix)
                    if value > best + 1e-7:
                        best = value
                    else:
                        blocks[row, slot], place[tail] = tail, OUTSIDE
            if best <= before:
                break
        excess[row] = best
        mark(place, blocks, row, False)
    return excess
