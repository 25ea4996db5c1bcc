"""A fractional x on one block, as a mix of the acyclic choices that a tree could make there."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import inlined, leaf, subkernel

from ...lp.bits import lowest_bit
from ...tolerances import WHOLE
from .block import MEMBERS, OUTSIDE, block_size
from .point import SLOTS, Point

_MOST_CHOICES = 32


class _Arcs(NamedTuple):
    """Those that x uses into the block."""

    first: Ints  # of each member
    slot: Ints
    source: Ints  # the place of its tail
    left: Floats  # the part of its x that is in no choice yet; the last entry stays 0
    back: Ints  # the arc that runs the other way, or -1
    taken: Ints  # by each member, in the choice that is being made


class Mix(NamedTuple):
    raised: IntTable  # for each choice, the slot that each member takes, or -1
    weight: Floats  # ends with a 0
    arcs: _Arcs


@subkernel
def new_mix() -> Mix:
    most, first, taken = MEMBERS * SLOTS + 1, np.full(MEMBERS + 1, 0), np.full(MEMBERS, 0)
    arcs = _Arcs(first, np.full(most, 0), np.full(most, 0), np.zeros(most), np.full(most, 0), taken)
    return Mix(np.full((_MOST_CHOICES, MEMBERS), 0), np.zeros(_MOST_CHOICES + 1), arcs)


@leaf
def split(point: Point, block: Ints, place: Ints, into: Mix) -> None:
    """Peel acyclic choices off x."""
    size, (raised, weight, arcs) = block_size(block), into
    _list_arcs(point, block, place, arcs)
    count, remaining = 0, 1.0
    while remaining > WHOLE and count < _MOST_CHOICES:
        share = _choose(arcs, size, remaining)
        for member in range(size):
            arc, raised[count, member] = arcs.taken[member], -1
            if arc >= 0:
                raised[count, member] = arcs.slot[arc]
                arcs.left[arc] -= share
        weight[count], remaining, count = share, remaining - share, count + 1
    weight[count - 1] += remaining
    weight[count] = 0.0


@inlined
def _list_arcs(point: Point, block: Ints, place: Ints, into: _Arcs) -> None:
    count = 0
    for member in range(block_size(block)):
        for slot in range(SLOTS):
            x = point.x[block[member], slot]
            if x > WHOLE:
                source = place[point.tail[block[member], slot]]
                into.slot[count], into.source[count], into.left[count] = slot, source, x
                into.back[count] = -1
                if source < member:
                    for other in range(into.first[source], into.first[source + 1]):
                        if into.source[other] == member:
                            into.back[count], into.back[other] = other, count
                count += 1
        into.first[member + 1] = count


@inlined
def _choose(arcs: _Arcs, size: int, remaining: float) -> float:
    """Returns the choice's weight. It grows from outside, and along the edges that x uses most
    while it can: where x enters a set only once, so must each choice."""
    share, waiting = remaining, (1 << size) - 1
    for member in range(size):
        arcs.taken[member] = -1
    while waiting:
        best, taken, most, rest = 0, -1, 0.0, waiting
        while rest and most < np.inf:
            member, rest = lowest_bit(rest), rest & rest - 1
            for arc in range(arcs.first[member], arcs.first[member + 1]):
                merit = arcs.left[arc]
                if merit > WHOLE and not waiting >> arcs.source[arc] & 1:
                    if merit > remaining - WHOLE:
                        merit = np.inf
                    elif arcs.source[arc] < OUTSIDE:
                        merit += 1 + arcs.left[arcs.back[arc]]
                    if merit > most:
                        best, taken, most = member, arc, merit
        if taken < 0:
            break
        arcs.taken[best], waiting, share = taken, waiting ^ 1 << best, min(share, arcs.left[taken])
    return share
