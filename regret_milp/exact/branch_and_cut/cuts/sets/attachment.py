"""The rival's cheapest way to attach a block, and its mean cost under a fractional x.

Members are known by their position in the block, and their arcs by their slot in the `Point`.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable
from regret_milp.kernels import leaf, subkernel
from regret_milp.trees.graph import ROOT

from ...lp.bits import lowest_bit
from . import MEMBERS, WIDTH
from .point import SLOTS, Point

OUTSIDE = MEMBERS  # in place of a position: an allowed tail
BARRED = MEMBERS + 1  # any other node
MOST_SCENARIOS = 32
_SLOT, _FROM = 0, MEMBERS  # halves of `Local.arcs`
_LOWER, _UPPER = 0, MEMBERS  # halves of `Local.costs`
_COUNT, _GROUP, _PARENT, _PICKED_FOR, _PICKED_ARC, TAKEN = range(6)  # rows of `Local.work`


class Local(NamedTuple):
    """The arcs that can attach one block. Few arrays, since each is passed field by field."""

    arcs: IntTable
    costs: FloatTable  # its last column is scratch
    work: IntTable


class Scenarios(NamedTuple):
    """x on one block as a mix of acyclic choices: the slot that each member has raised, or -1."""

    raised: IntTable
    weight: Floats  # ends with a 0
    left: FloatTable


@subkernel
def new_local() -> Local:
    rows = 2 * MEMBERS
    return Local(np.full((rows, SLOTS), 0), np.zeros((rows, SLOTS + 1)), np.full((6, rows), 0))


@subkernel
def new_scenarios() -> Scenarios:
    raised = np.full((MOST_SCENARIOS + 1, MEMBERS), 0)
    return Scenarios(raised, np.zeros(MOST_SCENARIOS + 1), np.zeros((MEMBERS, SLOTS)))


@leaf
def block_size(blocks: IntTable, row: int) -> int:
    size = 0
    for slot in range(MEMBERS):
        size += blocks[row, slot] != ROOT
    return size


@leaf
def mark(place: Ints, blocks: IntTable, row: int, on: bool) -> None:
    """Set, or clear, each node's position in the block."""
    for slot in range(WIDTH):
        place[blocks[row, slot]] = min(slot, OUTSIDE) if on else BARRED
    place[ROOT] = OUTSIDE


@leaf
def gather(point: Point, blocks: IntTable, row: int, place: Ints, local: Local) -> None:
    """Collect the marked block's arcs, up to the cost at which it is sure of one from outside."""
    for member in range(block_size(blocks, row)):
        node, count, outside, enough = blocks[row, member], 0, 0, np.inf
        for slot in range(SLOTS):
            if point.lower[node, slot] >= enough or outside == 2:
                break
            source = place[point.tail[node, slot]]
            if source != BARRED:
                local.arcs[_SLOT + member, count], local.arcs[_FROM + member, count] = slot, source
                local.costs[_LOWER + member, count] = point.lower[node, slot]
                local.costs[_UPPER + member, count] = point.upper[node, slot]
                count += 1
            if source == OUTSIDE:
                enough, outside = point.upper[node, slot], outside + 1
        local.work[_COUNT, member] = count


@leaf
def attach(local: Local, size: int, raised: IntTable, row: int, trace: bool) -> float:
    """Edmonds on bit masks. With `trace`, `local.work[TAKEN]` gets each member's slot."""
    arcs, costs, work = local
    total, picks = 0.0, 0
    for newest in range(size):
        group, costs[newest, SLOTS] = 1 << newest, 0.0
        while True:
            least, head, index, rest = np.inf, 0, 0, group
            while rest:
                member = lowest_bit(rest)
                rest &= rest - 1
                for arc in range(work[_COUNT, member]):
                    is_raised = arcs[_SLOT + member, arc] == raised[row, member]
                    cost = costs[member + _UPPER * is_raised, arc] - costs[member, SLOTS]
                    if cost < least and not group >> arcs[_FROM + member, arc] & 1:
                        least, head, index = cost, member, arc
            if least == np.inf:
                return least
            total += least
            work[_PICKED_FOR, picks], work[_PICKED_ARC, picks] = group, head * SLOTS + index
            picks += 1
            source, rest = arcs[_FROM + head, index], group
            while rest:
                member = lowest_bit(rest)
                rest &= rest - 1
                costs[member, SLOTS] += least
                work[_GROUP, member], work[_PARENT, member] = group, source
            cycle = group
            while source < newest and not group >> source & 1:
                cycle, source = cycle | work[_GROUP, source], work[_PARENT, source]
            if not group >> source & 1:
                break
            group = cycle
    attached = 0
    for pick in range(picks * trace - 1, -1, -1):
        if not work[_PICKED_FOR, pick] & attached:
            head, index = work[_PICKED_ARC, pick] // SLOTS, work[_PICKED_ARC, pick] % SLOTS
            work[TAKEN, head], attached = arcs[_SLOT + head, index], attached | 1 << head
    return total


@leaf
def split(point: Point, blocks: IntTable, row: int, place: Ints, into: Scenarios) -> None:
    """Peel acyclic choices off x. Arcs within the block go first, since cycles can strand them."""
    size, (raised, weight, left) = block_size(blocks, row), into
    for member in range(size):
        for slot in range(SLOTS):
            left[member, slot] = point.x[blocks[row, member], slot]
    count, remaining = 0, 1.0
    while remaining > 1e-6 and count < MOST_SCENARIOS:
        share = remaining
        for member in range(size):
            raised[count, member], raised[MOST_SCENARIOS, member] = -1, OUTSIDE
        for member in range(size):
            for slot in range(SLOTS):
                if left[member, slot] > 1e-6:
                    top = source = place[point.tail[blocks[row, member], slot]]
                    while top < OUTSIDE and top != member:
                        top = raised[MOST_SCENARIOS, top]
                    if top != member and (source < OUTSIDE or raised[count, member] < 0):
                        raised[count, member], raised[MOST_SCENARIOS, member] = slot, source
                        if source < OUTSIDE:
                            break
            if raised[count, member] >= 0:
                share = min(share, left[member, raised[count, member]])
        for member in range(size):
            if raised[count, member] >= 0:
                left[member, raised[count, member]] -= share
        weight[count], remaining, count = share, remaining - share, count + 1
    weight[count - 1] += remaining
    weight[count] = 0.0
