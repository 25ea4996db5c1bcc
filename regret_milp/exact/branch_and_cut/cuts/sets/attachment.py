"""The rival's cheapest way to attach a block.

Members are known by their place in the block, and their arcs by their slot in the `Point`.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable
from regret_milp.kernels import leaf, subkernel

from ...lp.bits import lowest_bit
from .block import BARRED, MEMBERS, OUTSIDE, block_size
from .point import SLOTS, Point


class Attacher(NamedTuple):
    """For each member, the arcs that can attach it, and room for Edmonds' algorithm."""

    listed: Ints
    slot: IntTable
    source: IntTable  # the place of the arc's tail
    cost: FloatTable  # lower and upper by turns
    paid: Floats  # the duals of the sets around each member
    group: Ints  # the largest of those sets, as a bit mask
    parent: Ints  # where that set's arc comes from
    picks: IntTable  # a row for each arc that was picked: for which set, its member and its slot


@subkernel
def new_attacher() -> Attacher:
    slot, source = np.full((MEMBERS, SLOTS), 0), np.full((MEMBERS, SLOTS), 0)
    count, group, parent = np.full(MEMBERS, 0), np.full(MEMBERS, 0), np.full(MEMBERS, 0)
    cost, picks = np.zeros((MEMBERS, 2 * SLOTS)), np.full((2 * MEMBERS, 3), 0)
    return Attacher(count, slot, source, cost, np.zeros(MEMBERS), group, parent, picks)


@leaf
def gather(point: Point, block: Ints, place: Ints, into: Attacher) -> None:
    """Collect the marked block's arcs, up to the cost at which it is sure of one from outside."""
    for member in range(block_size(block)):
        node, count, outside, enough = block[member], 0, 0, np.inf
        for slot in range(SLOTS):
            if point.lower[node, slot] >= enough or outside == 2:
                break
            source = place[point.tail[node, slot]]
            if source != BARRED:
                into.slot[member, count], into.source[member, count] = slot, source
                into.cost[member, 2 * count] = point.lower[node, slot]
                into.cost[member, 2 * count + 1] = point.upper[node, slot]
                count += 1
            if source == OUTSIDE:
                enough, outside = point.upper[node, slot], outside + 1
        into.listed[member] = count


@leaf
def attach(arcs: Attacher, size: int, raised: Ints) -> tuple[float, int]:
    """Edmonds on bit masks, with each member's `raised` slot at its upper cost.

    Returns the cost, which is infinite if there is no way, and the number of picks.
    """
    total, picks = 0.0, 0
    for newest in range(size):
        group, arcs.paid[newest] = 1 << newest, 0.0
        while True:
            least, head, index, rest = np.inf, 0, 0, group
            while rest:
                member, rest = lowest_bit(rest), rest & rest - 1
                for arc in range(arcs.listed[member]):
                    is_raised = arcs.slot[member, arc] == raised[member]
                    cost = arcs.cost[member, 2 * arc + is_raised] - arcs.paid[member]
                    if cost < least and not group >> arcs.source[member, arc] & 1:
                        least, head, index = cost, member, arc
            if least == np.inf:
                return least, 0
            arcs.picks[picks, 0], arcs.picks[picks, 1] = group, head
            arcs.picks[picks, 2], source = arcs.slot[head, index], arcs.source[head, index]
            total, picks, rest = total + least, picks + 1, group
            while rest:
                member, rest = lowest_bit(rest), rest & rest - 1
                arcs.paid[member] += least
                arcs.group[member], arcs.parent[member] = group, source
            cycle = group
            while source < newest and not group >> source & 1:
                cycle, source = cycle | arcs.group[source], arcs.parent[source]
            if not group >> source & 1:
                break
            group = cycle
    return total, picks


@leaf
def trace(arcs: Attacher, picks: int, taken: Ints) -> None:
    """After `attach`, give `taken` the slot by which each member was attached."""
    attached = 0
    for pick in range(picks - 1, -1, -1):
        if not arcs.picks[pick, 0] & attached:
            member = arcs.picks[pick, 1]
            taken[member], attached = arcs.picks[pick, 2], attached | 1 << member
