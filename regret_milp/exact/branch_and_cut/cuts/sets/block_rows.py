"""The best row of a block, found by listing every choice that x could make in it.

The rival is held to a short list of attachments, which grows while the worst mix of choices shows
that it lacks one. A member's options are the slots that those use or that x uses within the block;
option 0 stands for any other arc.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable
from regret_milp.kernels import kernel, leaf, subkernel
from regret_milp.linear import Entries
from regret_milp.trees.graph import ROOT

from ...tolerances import LEAST_GAIN, WHOLE
from .attachment import Attacher, attach, gather, new_attacher, trace
from .block import BARRED, MEMBERS, OUTSIDE, WIDTH, block_size, mark
from .envelope import lowest_plane
from .mix import Mix, new_mix, split
from .node_rows import Rows
from .point import SLOTS, Point, cover

_MOST_CHOICES = 20_000
_MOST_ATTACHMENTS = 32
_MOST_OPTIONS = MEMBERS * SLOTS + 1
_INWARD = 1e-3  # x is moved off its face, so that unused arcs get low slopes too
_MOST_FAILURES = 8  # for each node, in one round
_MOST_PASSES = 4  # over the choices, each with more attachments


class _Options(NamedTuple):
    first: Ints  # of each member
    slot: Ints
    source: Ints  # the place of its tail
    rise: FloatTable  # what it adds to each attachment's cost
    cost: FloatTable  # of each attachment, once the first so many members have chosen


class _Bench(NamedTuple):
    """Room to work on one block."""

    place: Ints
    arcs: Attacher
    mix: Mix
    attachments: IntTable  # each member's slot; the row after the known ones is for a new one
    options: _Options
    choices: IntTable  # every acyclic choice of options
    values: Floats  # the rival's least cost against each


def violated_block_rows(point: Point, blocks: IntTable, violation: float) -> Rows:
    """Rows for the first blocks that are violated, until their members are well served."""
    constant, slopes = np.full(len(blocks), np.nan), np.zeros((len(blocks), MEMBERS * SLOTS))
    _best_rows(point, blocks, violation, constant, slopes)
    found = ~np.isnan(constant)
    blocks, slopes = blocks[found], slopes[found]
    line, index = slopes.nonzero()
    arcs = point.arc[blocks[line, index // SLOTS], index % SLOTS]
    return Rows(blocks, constant[found], Entries(line, arcs, slopes[line, index]))


@leaf
def _learn(bench: _Bench, size: int, raised: Ints, known: int, to_beat: float) -> tuple[int, float]:
    """Add the best attachment against one choice, if it is new and costs less than `to_beat`.

    Returns how many are then known, and what it saves.
    """
    attachments = bench.attachments
    cost, picks = attach(bench.arcs, size, raised)
    if not to_beat - cost > LEAST_GAIN:
        return known, 0.0
    trace(bench.arcs, picks, attachments[known])
    for old in range(known):
        same = True
        for member in range(size):
            same &= attachments[old, member] == attachments[known, member]
        if same:
            return known, to_beat - cost
    return min(known + 1, _MOST_ATTACHMENTS), to_beat - cost


@leaf
def _list_options(point: Point, block: Ints, bench: _Bench, known: int) -> int:
    options, count = bench.options, 1
    for attachment in range(known):
        options.cost[0, attachment] = 0.0
    for member in range(block_size(block)):
        node, options.first[member] = block[member], count
        for slot in range(SLOTS):
            source, width = bench.place[point.tail[node, slot]], 0.0
            for attachment in range(known):
                options.rise[count, attachment] = 0.0
                if bench.attachments[attachment, member] == slot:
                    width = point.upper[node, slot] - point.lower[node, slot]
                    options.rise[count, attachment] = width
                    options.cost[0, attachment] += point.lower[node, slot]
            if width > 0 or (source < OUTSIDE and point.x[node, slot] > WHOLE):
                options.slot[count], options.source[count] = slot, source
                count += 1
        options.first[member + 1] = count
    return count


@leaf
def _list_choices(bench: _Bench, size: int, known: int) -> int:
    """Returns their number, or 0 if there are too many."""
    options, odometer, count, member = bench.options, bench.choices[_MOST_CHOICES], 0, 0
    odometer[0] = -1
    while member >= 0:
        option = options.first[member] if odometer[member] == 0 else odometer[member] + 1
        if option >= options.first[member + 1]:
            member -= 1
            continue
        odometer[member], top = option, options.source[option]
        while top < member:
            top = options.source[odometer[top]]
        if top == member:
            continue
        if member + 1 < size:
            for attachment in range(known):
                cost = options.cost[member, attachment] + options.rise[option, attachment]
                options.cost[member + 1, attachment] = cost
            odometer[member + 1], member = -1, member + 1
            continue
        if count == _MOST_CHOICES:
            return 0
        least = np.inf
        for attachment in range(known):
            least = min(least, options.cost[member, attachment] + options.rise[option, attachment])
        for index in range(MEMBERS):
            bench.choices[count, index] = odometer[index]
        bench.values[count], count = least, count + 1
    return count


@leaf
def _aim(point: Point, block: Ints, options: _Options, target: Floats) -> float:
    """Fill `target` with x on the options. Returns a size that no slope needs to exceed."""
    steepest = 0.0
    for member in range(block_size(block)):
        for option in range(options.first[member], options.first[member + 1]):
            node, slot = block[member], options.slot[option]
            uneven = 1 + 0.1 * (option * 0.618 % 1)  # so that the simplex meets no ties
            target[option] = point.x[node, slot] * (1 - _INWARD) + _INWARD * uneven / (
                2 * len(target)
            )
            steepest += point.upper[node, slot] - point.lower[node, slot]
    return steepest


@leaf
def _on_slots(point: Point, block: Ints, options: _Options, plane: Floats, slopes: Floats) -> float:
    """Copy the plane's slopes from options to slots. Returns its rise at x."""
    rise = 0.0
    for index in range(len(slopes)):
        slopes[index] = 0.0
    for member in range(block_size(block)):
        for option in range(options.first[member], options.first[member + 1]):
            slopes[member * SLOTS + options.slot[option]] = plane[option]
            rise += plane[option] * point.x[block[member], options.slot[option]]
    return rise


@leaf
def _drop_unused_tails(point: Point, block: Ints, bench: _Bench, used: int) -> None:
    for slot in range(MEMBERS, WIDTH):
        needed = False
        for member in range(block_size(block)):
            for attachment in range(used):
                taken = bench.attachments[attachment, member]
                needed |= point.tail[block[member], taken] == block[slot]
        if not needed:
            bench.place[block[slot]], block[slot] = BARRED, ROOT


@subkernel
def _best_row(point: Point, block: Ints, bench: _Bench, violation: float, slopes: Floats) -> float:
    """The row's constant, or NaN if it is not violated. Drops the tails that it does not need."""
    size, options, mix = block_size(block), bench.options, bench.mix
    gather(point, block, bench.place, bench.arcs)
    split(point, block, bench.place, mix)
    known = choice = used = 0
    while mix.weight[choice] > 0:
        known, choice = _learn(bench, size, mix.raised[choice], known, np.inf)[0], choice + 1

    left, constant, right, raised = cover(point.duals, block), np.nan, np.inf, mix.raised[0]
    for _ in range(_MOST_PASSES):
        target = np.zeros(_list_options(point, block, bench, known))
        values = bench.values[: _list_choices(bench, size, known)]
        if not len(values):
            break
        steepest = _aim(point, block, options, target)
        constant, plane, worst = lowest_plane(bench.choices, values, size, target, steepest)
        right, used, gain = constant + _on_slots(point, block, options, plane, slopes), known, 0.0
        for index, choice in enumerate(worst):
            if choice >= 0:
                for member in range(size):
                    raised[member] = options.slot[bench.choices[choice, member]]
                known, saving = _learn(bench, size, raised, known, values[choice])
                gain += saving * target[index]
        if gain < 0.2 * violation or left - right + gain < violation:
            break
    _drop_unused_tails(point, block, bench, used)
    return constant if cover(point.duals, block) - right > violation else np.nan


@kernel
def _best_rows(
    point: Point, blocks: IntTable, violation: float, constant: Floats, slopes: FloatTable
) -> None:
    nodes = len(point.x)
    options = _Options(
        first=np.full(MEMBERS + 1, 0),
        slot=np.full(_MOST_OPTIONS + 1, -1),
        source=np.full(_MOST_OPTIONS + 1, OUTSIDE),
        rise=np.zeros((_MOST_OPTIONS + 1, _MOST_ATTACHMENTS)),
        cost=np.zeros((MEMBERS, _MOST_ATTACHMENTS)),
    )
    place, attachments = np.full(nodes, BARRED), np.full((_MOST_ATTACHMENTS + 1, MEMBERS), 0)
    choices, values = np.empty((_MOST_CHOICES + 1, MEMBERS), np.int64), np.empty(_MOST_CHOICES)
    bench = _Bench(place, new_attacher(), new_mix(), attachments, options, choices, values)
    uses, fails = np.full(nodes, 0), np.full(nodes, 0)
    for row in range(len(blocks)):
        block, size, served, fewest_fails = blocks[row], block_size(blocks[row]), 0, _MOST_FAILURES
        for member in range(size):
            served += uses[block[member]]
            fewest_fails = min(fewest_fails, fails[block[member]])
        if served >= 2 * size or fewest_fails == _MOST_FAILURES:
            continue
        mark(place, block, True)
        constant[row] = _best_row(point, block, bench, violation, slopes[row])
        mark(place, block, False)
        tally = fails if np.isnan(constant[row]) else uses
        for member in range(size):
            tally[block[member]] += 1
