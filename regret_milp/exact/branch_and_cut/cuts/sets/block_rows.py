"""The best row of a block: the lowest plane above the rival's cost against each choice of x's.

The rival is held to the few arcs that it has been seen to take. They grow in number while the worst
mix of choices shows that it lacks one.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, MaskTable
from regret_milp.kernels import kernel, leaf, subkernel
from regret_milp.linear import Entries
from regret_milp.trees.graph import ROOT

from ...tolerances import LEAST_GAIN
from .attachment import Attacher, attach, gather, new_attacher, trace
from .block import BARRED, MEMBERS, WIDTH, block_size, mark
from .diagram import Diagram, Turns, build, new_diagram
from .envelope import Aim, Plane, lowest_plane
from .mix import Mix, new_mix, split
from .node_rows import Rows
from .options import Options, list_options, new_options
from .point import SLOTS, Point, cover

_INWARD = 1e-3  # x is moved off its face, so that unused arcs get low slopes too
_ROWS_A_NODE, _MOST_FAILURES = 2, 8  # in one round
_MOST_PASSES = 4  # each with more arcs for the rival
_LEAST_WEIGHT = 1e-3  # of a choice that the rival learns from
# Shares of the least violation:
_TOLERANCE, _WORTH_A_PASS = 0.01, 0.2


class _Bench(NamedTuple):
    """Room to work on one block."""

    place: Ints
    arcs: Attacher
    mix: Mix
    answer: Ints  # each member's slot in the rival's last attachment
    taken: MaskTable  # [member, slot], in any of them
    options: Options
    diagram: Diagram
    turns: Turns


def violated_block_rows(point: Point, blocks: IntTable, violation: float) -> Rows:
    """Rows for the first blocks that are violated, until their members are well served."""
    largest = np.count_nonzero(blocks[:, :MEMBERS].any(axis=0))
    constant, slopes = np.full(len(blocks), np.nan), np.zeros((len(blocks), largest * SLOTS))
    _best_rows(point, blocks, violation, constant, slopes)
    found = ~np.isnan(constant)
    blocks, slopes = blocks[found], slopes[found]
    line, index = slopes.nonzero()
    arcs = point.arc[blocks[line, index // SLOTS], index % SLOTS]
    return Rows(blocks, constant[found], Entries(line, arcs, slopes[line, index]))


@leaf
def _learn(bench: _Bench, size: int, raised: Ints, to_beat: float) -> float:
    """Give the rival the arcs of its best attachment against one choice, if that costs less than
    `to_beat`. Returns what the new ones save."""
    (cost, picks), is_new = attach(bench.arcs, size, raised), False
    if to_beat - cost > LEAST_GAIN:
        trace(bench.arcs, picks, bench.answer)
        for member in range(size):
            is_new |= not bench.taken[member, bench.answer[member]]
            bench.taken[member, bench.answer[member]] = True
    return to_beat - cost if is_new else 0.0


@leaf
def _learn_from_mix(bench: _Bench, size: int, plane: Plane) -> float:
    """Returns the mean saving."""
    options, raised, saving = bench.options, bench.mix.raised[0], 0.0
    for index, weight in enumerate(plane.weights):
        if weight > _LEAST_WEIGHT:
            height = plane.least_constant
            for turn in range(size):
                coordinate = plane.choices[index, turn]
                raised[options.member[turn]] = options.slot[coordinate + turn] if coordinate else -1
                height += plane.slopes[coordinate]
            saving += weight * _learn(bench, size, raised, height)
    return saving


@subkernel
def _aim(options: Options, size: int, left: float, violation: float) -> Aim:
    point, steepest = np.zeros(options.first[size] - size + 1), 0.0
    for turn in range(size):
        for option in range(options.first[turn] + 1, options.first[turn + 1]):
            uneven = 1 + 0.1 * (option * 0.618 % 1)  # so that the simplex meets no ties
            inward = _INWARD * uneven / (2 * len(point))
            point[option - turn] = options.x[option] * (1 - _INWARD) + inward
            steepest += options.width[option]
    return Aim(point, steepest, max(_TOLERANCE * violation, LEAST_GAIN / 10), left)


@leaf
def _on_slots(options: Options, size: int, plane: Plane, slopes: Floats) -> float:
    """Copy the plane's slopes to the members' slots. Returns its height at x."""
    height = plane.constant
    for turn in range(size):
        for option in range(options.first[turn] + 1, options.first[turn + 1]):
            slope = plane.slopes[option - turn]
            slopes[options.member[turn] * SLOTS + options.slot[option]] = slope
            height += slope * options.x[option]
    return height


@leaf
def _drop_unused_tails(point: Point, block: Ints, bench: _Bench) -> None:
    for slot in range(MEMBERS, WIDTH):
        needed = block[slot] == ROOT
        for member in range(block_size(block)):
            for own in range(SLOTS):
                needed |= bench.taken[member, own] and point.tail[block[member], own] == block[slot]
        if not needed:
            bench.place[block[slot]], block[slot] = BARRED, ROOT


@subkernel
def _best_row(point: Point, block: Ints, bench: _Bench, violation: float, slopes: Floats) -> float:
    """The row's constant, or NaN if it is not violated. Drops the tails that it does not need."""
    size, options, mix, choice = block_size(block), bench.options, bench.mix, 0
    gather(point, block, bench.place, bench.arcs)
    split(point, block, bench.place, mix)
    for member in range(size):
        for slot in range(SLOTS):
            bench.taken[member, slot] = False
    while mix.weight[choice] > 0:
        _learn(bench, size, mix.raised[choice], np.inf)
        choice += 1

    left, constant, right = cover(point.duals, block), np.nan, np.inf
    for _ in range(_MOST_PASSES):
        if not list_options(point, block, bench.place, bench.taken, options):
            break
        arcs = build(options, size, bench.turns, bench.diagram)
        if not arcs:
            break
        plane = lowest_plane(bench.diagram, arcs, size, _aim(options, size, left, violation))
        constant, right = plane.constant, _on_slots(options, size, plane, slopes)
        saving = _learn_from_mix(bench, size, plane)
        if saving < _WORTH_A_PASS * violation or left - plane.least + saving < violation:
            break
    _drop_unused_tails(point, block, bench)
    return constant if cover(point.duals, block) - right > violation else np.nan


@kernel
def _best_rows(
    point: Point, blocks: IntTable, violation: float, constant: Floats, slopes: FloatTable
) -> None:
    nodes, (diagram, turns) = len(point.x), new_diagram()
    place, answer = np.full(nodes, BARRED), np.full(MEMBERS, 0)
    taken = np.full((MEMBERS, SLOTS), False)
    bench = _Bench(place, new_attacher(), new_mix(), answer, taken, new_options(), diagram, turns)
    uses, fails = np.full(nodes, 0), np.full(nodes, 0)
    for row in range(len(blocks)):
        block, size, served, fewest_fails = blocks[row], block_size(blocks[row]), 0, _MOST_FAILURES
        for member in range(size):
            served += uses[block[member]]
            fewest_fails = min(fewest_fails, fails[block[member]])
        if served >= _ROWS_A_NODE * size or fewest_fails == _MOST_FAILURES:
            continue
        mark(place, block, True)
        constant[row] = _best_row(point, block, bench, violation, slopes[row])
        mark(place, block, False)
        tally = fails if np.isnan(constant[row]) else uses
        for member in range(size):
            tally[block[member]] += 1
