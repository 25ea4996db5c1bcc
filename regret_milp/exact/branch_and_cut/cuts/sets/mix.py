"""A fractional x on one block, as a mix of the acyclic choices that a tree could make there."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable
from regret_milp.kernels import leaf, subkernel

from ...tolerances import WHOLE
from .block import MEMBERS, OUTSIDE, block_size
from .point import SLOTS, Point

_MOST_CHOICES = 32


class Mix(NamedTuple):
    raised: IntTable  # for each choice, the slot that each member takes, or -1
    weight: Floats  # ends with a 0
    left: FloatTable  # the part of x that is in no choice yet
    parent: Ints  # each member's, in the choice that is being made


@subkernel
def new_mix() -> Mix:
    raised, weight = np.full((_MOST_CHOICES, MEMBERS), 0), np.zeros(_MOST_CHOICES + 1)
    return Mix(raised, weight, np.zeros((MEMBERS, SLOTS)), np.full(MEMBERS, 0))


@leaf
def split(point: Point, block: Ints, place: Ints, into: Mix) -> None:
    """Peel acyclic choices off x. Arcs within the block go first, since cycles can strand them."""
    size, (raised, weight, left, parent) = block_size(block), into
    for member in range(size):
        for slot in range(SLOTS):
            left[member, slot] = point.x[block[member], slot]
    count, remaining = 0, 1.0
    while remaining > WHOLE and count < _MOST_CHOICES:
        share = remaining
        for member in range(size):
            raised[count, member], parent[member] = -1, OUTSIDE
        for member in range(size):
            for slot in range(SLOTS):
                if left[member, slot] > WHOLE and parent[member] >= OUTSIDE:
                    top = source = place[point.tail[block[member], slot]]
                    while top < OUTSIDE and top != member:
                        top = parent[top]
                    if top != member and (source < OUTSIDE or raised[count, member] < 0):
                        raised[count, member], parent[member] = slot, source
            if raised[count, member] >= 0:
                share = min(share, left[member, raised[count, member]])
        for member in range(size):
            if raised[count, member] >= 0:
                left[member, raised[count, member]] -= share
        weight[count], remaining, count = share, remaining - share, count + 1
    weight[count - 1] += remaining
    weight[count] = 0.0
