"""The arcs that a block's row speaks of, and which choices among them close no cycle.

The members choose one after another. All that matters of the earlier choices is a *state*: for
each earlier member that a later one may take as its tail, where its chain of parents ends. A long,
thin block has few states.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, MaskTable
from regret_milp.kernels import leaf, subkernel

from ...lp.bits import lowest_bit
from ...tolerances import WHOLE
from .block import MEMBERS, OUTSIDE, block_size
from .point import SLOTS, Point

MOST_OPTIONS = MEMBERS * (SLOTS + 1)
MOST_STATES = 64
CYCLE = -1


class Options(NamedTuple):
    """By turns, each of one member. A turn's first option stands for any arc that is not listed."""

    member: Ints  # of each turn
    first: Ints
    slot: Ints
    source: Ints  # the place of its tail
    x: Floats
    lower: Floats  # infinite where the rival does not take it
    width: Floats
    states: Ints  # how many there are before each turn
    following: IntTable  # [option, state], the next state or CYCLE
    neighbours: Ints  # of each member, as bits
    ends: IntTable  # [state, member], before a turn in the one half and after it in the other


@subkernel
def new_options() -> Options:
    return Options(
        member=np.full(MEMBERS, 0),
        first=np.full(MEMBERS + 1, 0),
        slot=np.full(MOST_OPTIONS, 0),
        source=np.full(MOST_OPTIONS, 0),
        x=np.zeros(MOST_OPTIONS),
        lower=np.zeros(MOST_OPTIONS),
        width=np.zeros(MOST_OPTIONS),
        states=np.full(MEMBERS + 1, 1),
        following=np.full((MOST_OPTIONS, MOST_STATES), 0),
        neighbours=np.full(MEMBERS, 0),
        ends=np.full((2 * MOST_STATES + 2, MEMBERS), 0),
    )


@leaf
def list_options(point: Point, block: Ints, place: Ints, taken: MaskTable, into: Options) -> bool:
    """The slots that the rival has `taken`, or x uses within the block. False if too many."""
    size, count = block_size(block), 0
    for member in range(size):
        into.neighbours[member] = 0
    for member in range(size):
        for slot in range(SLOTS):
            source = place[point.tail[block[member], slot]]
            if source < OUTSIDE and (taken[member, slot] or point.x[block[member], slot] > WHOLE):
                into.neighbours[member] |= 1 << source
                into.neighbours[source] |= 1 << member
    _breadth_first(into, size, 0)
    _breadth_first(into, size, into.member[size - 1])
    for turn in range(size):
        member, other = into.member[turn], count
        into.slot[other], into.source[other], into.x[other] = -1, OUTSIDE, 1.0
        node, into.lower[other], count = block[member], np.inf, count + 1
        for slot in range(SLOTS):
            source, x = place[point.tail[node, slot]], point.x[node, slot]
            if taken[member, slot] or (source < OUTSIDE and x > WHOLE):
                into.slot[count], into.source[count], into.x[count] = slot, source, x
                into.lower[count] = point.lower[node, slot] if taken[member, slot] else np.inf
                into.width[count] = point.upper[node, slot] - point.lower[node, slot]
                into.x[other], count = into.x[other] - x, count + 1
        into.first[turn + 1] = count
    return _list_states(into, size)


@leaf
def _breadth_first(options: Options, size: int, start: int) -> None:
    left, count = (1 << size) - 1 ^ 1 << start, 1
    options.member[0] = start
    for turn in range(size):
        met = options.neighbours[options.member[turn]] & left
        if not met and count == turn + 1:
            met = left & -left
        left ^= met
        while met:
            options.member[count], met, count = lowest_bit(met), met & met - 1, count + 1


@leaf
def _list_states(options: Options, size: int) -> bool:
    ends, done = options.ends, 0
    for turn in range(size):
        member, wanted, count = options.member[turn], 0, 0
        before, after = turn % 2 * (MOST_STATES + 1), (turn + 1) % 2 * (MOST_STATES + 1)
        done |= 1 << member
        for option in range(options.first[turn + 1], options.first[size]):
            wanted |= 1 << options.source[option] & done
        for state in range(options.states[turn]):
            for option in range(options.first[turn], options.first[turn + 1]):
                end = options.source[option]
                if done >> end & 1:
                    end = ends[before + state, end]
                if end == member:
                    options.following[option, state] = CYCLE
                    continue
                ends[before + state, member], rest = member, wanted
                while rest:
                    tail, rest = lowest_bit(rest), rest & rest - 1
                    old = ends[before + state, tail]
                    ends[after + count, tail] = end if old == member else old
                same = 0
                while not _agree(ends, after + same, after + count, wanted):
                    same += 1
                options.following[option, state], count = same, count + (same == count)
                if count > MOST_STATES:
                    return False
        options.states[turn + 1] = count
    return True


@leaf
def _agree(ends: IntTable, one: int, other: int, members: int) -> bool:
    while members and ends[one, lowest_bit(members)] == ends[other, lowest_bit(members)]:
        members &= members - 1
    return not members
