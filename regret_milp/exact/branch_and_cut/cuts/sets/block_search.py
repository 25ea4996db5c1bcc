"""Blocks whose rows are likely to be violated: small ones by a beam search, long ones by walks.

One split of x into choices costs the rival no more than the worst split does, so the estimate of a
block's violation errs on the high side.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask
from regret_milp.kernels import inlined, kernel, leaf, subkernel
from regret_milp.trees.graph import ROOT

from ...tolerances import LEAST_GAIN, WHOLE
from .attachment import Attacher, attach, gather, new_attacher
from .block import BARRED, MEMBERS, OUTSIDE, WIDTH, block_size, mark
from .family import first_seen
from .hypergraph import block_keys
from .mix import Mix, new_mix, split
from .point import SLOTS, Point, cover
from .walks import walked_blocks

LARGEST_GROWN = 8  # longer blocks come from walks
_BEAM = 3  # blocks of each size kept for each node
_GROWTH = 4  # children that a block may have, on average
_SEEN = 1 << 14
_LAST_RESORT = 1e6  # the cost of an arc into the first member, for a block that has no tail yet
_LINKED = 1e-3  # the least x by which a block grows


class _Bench(NamedTuple):
    """Room to work on one block."""

    place: Ints
    arcs: Attacher
    mix: Mix
    paid: FloatTable  # for each choice, the duals of the sets around each member


def promising_blocks(
    point: Point, moved: Mask, known: IntTable, largest: int, violation: float
) -> IntTable:
    """Around the fractional nodes at which x has `moved`, new or from `known` blocks.

    The most violated for their size come first.
    """
    fractional = (np.abs(point.x - 0.5) < 0.5 - WHOLE).any(axis=1) & moved
    known = known[fractional[known[:, :MEMBERS]].any(axis=1)]
    sizes = (known[:, :MEMBERS] != ROOT).sum(axis=1)
    keys = np.random.default_rng(0).integers(1 << 56, size=(2, len(point.x)))
    has_second = point.promising[:, 1] != ROOT
    node, rank = np.c_[fractional, fractional & has_second].nonzero()
    blocks, seen = np.zeros((len(node), WIDTH), np.int64), np.full(_SEEN, -1)
    blocks[:, 0], blocks[:, MEMBERS] = node, point.promising[node, rank]
    found, merits = [blocks[:0]], [np.zeros(0)]

    def keep_violated(blocks: IntTable, size: int) -> None:
        excess = _refine(point, blocks)
        found.append(blocks[excess > violation])
        merits.append(excess[excess > violation] / size)

    for size in range(2, min(largest, LARGEST_GROWN) + 1):
        grown = np.zeros((_GROWTH * len(blocks), WIDTH), np.int64)
        excess = np.zeros(len(grown))
        count = _grow(point, blocks, keys, seen, grown, excess)
        old = known[sizes == size]
        order = np.argsort(-np.append(excess[:count], np.zeros(len(old))), kind="stable")
        blocks = np.concatenate([grown[:count], old])[order]
        blocks = blocks[_spread(blocks, keys)]
        keep_violated(blocks, size)
    if largest > LARGEST_GROWN:
        walked = walked_blocks(point, fractional, LARGEST_GROWN + 1)
        blocks = np.concatenate([known[sizes > LARGEST_GROWN], walked])
        blocks = blocks[first_seen(block_keys(blocks, keys[0]))]
        _refine(point, blocks)  # they have room for more tails than one pass adds
        keep_violated(blocks, LARGEST_GROWN)
    return np.concatenate(found)[np.argsort(-np.concatenate(merits), kind="stable")]


@subkernel
def _new_bench(point: Point) -> _Bench:
    mix = new_mix()
    return _Bench(np.full(len(point.x), BARRED), new_attacher(), mix, np.zeros(mix.raised.shape))


@leaf
def _excess(point: Point, block: Ints, bench: _Bench) -> float:
    """The left side of the block's row, less the rival's mean cost against `bench.mix`."""
    arcs, mix, size = bench.arcs, bench.mix, block_size(block)
    gather(point, block, bench.place, arcs)
    last = min(arcs.listed[0], SLOTS - 1)
    arcs.slot[0, last], arcs.source[0, last], arcs.cost[0, 2 * last] = SLOTS, OUTSIDE, _LAST_RESORT
    arcs.listed[0], excess, choice = last + 1, cover(point.duals, block), 0
    while mix.weight[choice] > 0 and excess > -np.inf:
        excess -= mix.weight[choice] * attach(arcs, size, mix.raised[choice])[0]
        for member in range(size):
            bench.paid[choice, member] = arcs.paid[member]
        choice += 1
    return excess


@inlined
def _saving(point: Point, bench: _Bench, node: int, tail: int) -> float:
    """An arc from outside saves what the duals around its head exceed its cost by."""
    member, slot, saving, choice = bench.place[node], 0, 0.0, 0
    while point.tail[node, slot] != tail:
        slot += 1
    while bench.mix.weight[choice] > 0:
        is_raised = bench.mix.raised[choice, member] == slot
        cost = point.upper[node, slot] if is_raised else point.lower[node, slot]
        saving += bench.mix.weight[choice] * max(bench.paid[choice, member] - cost, 0.0)
        choice += 1
    return saving


@leaf
def _add_tail(point: Point, block: Ints, bench: _Bench, first: int) -> float:
    """After `_excess`, add the best tail for a member from `first` on. Returns what it gains."""
    free, best, most, before = MEMBERS, ROOT, LEAST_GAIN, cover(point.duals, block)
    while free < WIDTH and block[free] != ROOT:
        free += 1
    if free == WIDTH:
        return 0.0
    for member in range(first, block_size(block)):
        for tail in point.promising[block[member]]:
            if tail == ROOT:
                break
            gain = (
                _saving(point, bench, block[member], tail) if bench.place[tail] == BARRED else 0.0
            )
            if gain > most:
                block[free] = tail
                gain -= before - cover(point.duals, block)
                if gain > most:
                    best, most = tail, gain
    block[free], bench.place[best] = best, OUTSIDE
    return most if best != ROOT else 0.0


@leaf
def _drop_tails(point: Point, block: Ints, bench: _Bench, excess: float) -> float:
    covered = cover(point.duals, block)
    for slot in range(MEMBERS, WIDTH):
        tail = block[slot]
        if tail != ROOT:
            block[slot], bench.place[tail] = ROOT, BARRED
            without = cover(point.duals, block)
            value = _excess(point, block, bench) if without > covered + LEAST_GAIN else -np.inf
            if value > excess + LEAST_GAIN:
                excess, covered = value, without
            else:
                block[slot], bench.place[tail] = tail, OUTSIDE
    return excess


@inlined
def _joins_both_ways(point: Point, block: Ints, place: Ints, node: int) -> bool:
    """Whether the block could be `node`'s parent, and x links the two."""
    linked = parent = False
    for slot in range(SLOTS):
        parent |= place[point.promising[node, slot]] < OUTSIDE
        linked |= point.x[node, slot] > _LINKED and place[point.tail[node, slot]] < OUTSIDE
    if parent and not linked:
        for member in range(block_size(block)):
            for slot in range(SLOTS):
                child = block[member]
                linked |= point.tail[child, slot] == node and point.x[child, slot] > _LINKED
    return parent and linked


@inlined
def _keys(block: Ints, keys: IntTable) -> tuple[int, int]:
    """Of its members, and of the whole block."""
    of_members = of_tails = 0
    for slot in range(block_size(block)):
        of_members += keys[0, block[slot]]
    for slot in range(MEMBERS, WIDTH):
        of_tails += keys[1, block[slot]]
    return of_members, of_members + of_tails


@kernel
def _grow(
    point: Point, blocks: IntTable, keys: IntTable, seen: Ints, grown: IntTable, excess: Floats
) -> int:
    """Extend each block by each neighbour, and perhaps by one tail for it."""
    bench, count = _new_bench(point), 0
    for row in range(len(blocks)):
        block, size, place = blocks[row], block_size(blocks[row]), bench.place
        mark(place, block, True)
        for index in range(size * SLOTS):
            node = point.promising[block[index // SLOTS], index % SLOTS]
            if node == ROOT or place[node] < OUTSIDE or count == len(grown):
                continue
            if not _joins_both_ways(point, block, place, node):
                continue
            child = grown[count]
            for slot in range(WIDTH):
                child[slot] = ROOT if block[slot] == node else block[slot]
            child[size] = node
            key = _keys(child, keys)[1]
            if seen[key % _SEEN] == key:
                continue
            seen[key % _SEEN], place[node] = key, size
            split(point, child, place, bench.mix)
            excess[count] = _excess(point, child, bench) + _add_tail(point, child, bench, size)
            mark(place, child, False)
            mark(place, block, True)
            if excess[count] > -_LAST_RESORT / 2:
                count += 1
        mark(place, block, False)
    return count


@kernel
def _spread(blocks: IntTable, keys: IntTable) -> Mask:
    """Keep a block if a member's beam has room, but only two with the same members."""
    keep, uses = np.zeros(len(blocks), np.bool_), np.full(keys.shape[1], 0)
    copies, last = np.full(_SEEN, 0), np.full(_SEEN, -1)
    for row in range(len(blocks)):
        block, size, least = blocks[row], block_size(blocks[row]), _BEAM
        for member in range(size):
            least = min(least, uses[block[member]])
        of_members, key = _keys(block, keys)
        slot = of_members % _SEEN
        if least < _BEAM and copies[slot] < 2 and last[slot] != key:
            keep[row], last[slot] = True, key
            copies[slot] += 1
            for member in range(size):
                uses[block[member]] += 1
    return keep


@kernel
def _refine(point: Point, blocks: IntTable) -> Floats:
    """Add and drop tails greedily, in place. Returns the estimated violations."""
    bench, excess = _new_bench(point), np.zeros(len(blocks))
    for row in range(len(blocks)):
        block = blocks[row]
        mark(bench.place, block, True)
        split(point, block, bench.place, bench.mix)
        excess[row] = _excess(point, block, bench)
        for _ in range(2):
            if excess[row] == -np.inf or not _add_tail(point, block, bench, 0):
                break
            excess[row] = _excess(point, block, bench)
        excess[row] = _drop_tails(point, block, bench, excess[row])
        mark(bench.place, block, False)
    return excess
