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

from . import MEMBERS, WIDTH
from .attachment import (
    BARRED,
    OUTSIDE,
    TAKEN,
    Local,
    attach,
    block_size,
    gather,
    mark,
    new_local,
    new_scenarios,
    split,
)
from .envelope import lowest_plane
from .node_rows import Rows
from .point import SLOTS, Point, cover

_MOST_CHOICES = 20_000
_MOST_ATTACHMENTS = 32
_MOST_OPTIONS = MEMBERS * SLOTS + 1
_INWARD = 1e-3  # x is moved off its face, so that unused arcs get low slopes too
_MOST_FAILURES = 3  # for each node, in one round


class _Table(NamedTuple):
    """Every acyclic choice of options, and the rival's least cost against it."""

    attachments: IntTable
    first_option: Ints  # of each member
    slot: Ints  # of each option
    source: Ints  # its tail's position in the block
    rise: FloatTable  # what each option adds to each attachment's cost
    partial: FloatTable
    choices: IntTable
    values: Floats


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
def _remember(local: Local, size: int, attachments: IntTable, count: int) -> int:
    """Add the attachment just traced, if it is new. Returns the new count."""
    for known in range(count):
        same = True
        for member in range(size):
            same &= attachments[known, member] == local.work[TAKEN, member]
        if same:
            return count
    if count == _MOST_ATTACHMENTS:
        return count
    for member in range(size):
        attachments[count, member] = local.work[TAKEN, member]
    return count + 1


@leaf
def _list_options(
    point: Point, blocks: IntTable, row: int, place: Ints, table: _Table, count: int
) -> int:
    options = 1
    for attachment in range(count):
        table.partial[0, attachment] = 0.0
    for member in range(block_size(blocks, row)):
        node, table.first_option[member] = blocks[row, member], options
        for slot in range(SLOTS):
            source, width = place[point.tail[node, slot]], 0.0
            for attachment in range(count):
                table.rise[options, attachment] = 0.0
                if table.attachments[attachment, member] == slot:
                    width = point.upper[node, slot] - point.lower[node, slot]
                    table.rise[options, attachment] = width
                    table.partial[0, attachment] += point.lower[node, slot]
            if width > 0 or (source < OUTSIDE and point.x[node, slot] > 1e-6):
                table.slot[options], table.source[options] = slot, source
                options += 1
        table.first_option[member + 1] = options
    return options


@leaf
def _list_choices(table: _Table, size: int, attachments: int) -> int:
    """Returns their number, or 0 if too many. The last row of `choices` is the odometer."""
    choices, count, member = table.choices, 0, 0
    choices[_MOST_CHOICES, 0] = -1
    while member >= 0:
        option = choices[_MOST_CHOICES, member] + 1
        option = table.first_option[member] if option == 1 else option
        if option > 0 and option >= table.first_option[member + 1]:
            member -= 1
            continue
        choices[_MOST_CHOICES, member] = option
        top = table.source[option]
        while top < member:
            top = table.source[choices[_MOST_CHOICES, top]]
        if top == member:
            continue
        if member + 1 < size:
            for attachment in range(attachments):
                cost = table.partial[member, attachment] + table.rise[option, attachment]
                table.partial[member + 1, attachment] = cost
            member += 1
            choices[_MOST_CHOICES, member] = -1
            continue
        if count == _MOST_CHOICES:
            return 0
        least = np.inf
        for attachment in range(attachments):
            least = min(least, table.partial[member, attachment] + table.rise[option, attachment])
        table.values[count] = least
        for index in range(MEMBERS):
            choices[count, index] = choices[_MOST_CHOICES, index]
        count += 1
    return count


@subkernel
def _best_row(
    point: Point,
    blocks: IntTable,
    row: int,
    place: Ints,
    table: _Table,
    violation: float,
    slopes: FloatTable,
) -> float:
    """The row's constant, or NaN if it is not violated. Drops the tails that it does not need."""
    size, local, mix = block_size(blocks, row), new_local(), new_scenarios()
    gather(point, blocks, row, place, local)
    split(point, blocks, row, place, mix)
    known = scenario = 0
    while mix.weight[scenario] > 0:
        attach(local, size, mix.raised, scenario, True)
        known, scenario = _remember(local, size, table.attachments, known), scenario + 1

    left, constant, right, used = cover(point.duals, blocks, row), np.nan, np.inf, 0
    basis = np.full(_MOST_OPTIONS, 0)
    for _ in range(4):
        options = _list_options(point, blocks, row, place, table, known)
        count = _list_choices(table, size, known)
        if not count:
            break
        target, steepest = np.zeros(options), 0.0
        for member in range(size):
            node = blocks[row, member]
            for option in range(table.first_option[member], table.first_option[member + 1]):
                slot = table.slot[option]
                inward = _INWARD * (1 + 0.1 * (option * 0.618 % 1)) / (2 * options)
                target[option] = point.x[node, slot] * (1 - _INWARD) + inward
                steepest += point.upper[node, slot] - point.lower[node, slot]
        constant, plane = lowest_plane(
            table.choices, table.values, count, size, target, steepest, basis
        )
        right, used = constant, known
        for index in range(MEMBERS * SLOTS):
            slopes[row, index] = 0.0
        for member in range(size):
            for option in range(table.first_option[member], table.first_option[member + 1]):
                slopes[row, member * SLOTS + table.slot[option]] = plane[option]
                right += plane[option] * point.x[blocks[row, member], table.slot[option]]
        gain = 0.0
        for index in range(options):
            if basis[index] >= 0:
                for member in range(size):
                    mix.raised[0, member] = table.slot[table.choices[basis[index], member]]
                saving = table.values[basis[index]] - attach(local, size, mix.raised, 0, True)
                if saving > 1e-7:
                    gain += saving * target[index]
                    known = _remember(local, size, table.attachments, known)
        if gain < 0.2 * violation or left - right + gain < violation:
            break

    for slot in range(MEMBERS, WIDTH):
        needed = False
        for index in range(used * size):
            member = index % size
            tail = point.tail[blocks[row, member], table.attachments[index // size, member]]
            needed |= tail == blocks[row, slot]
        if not needed:
            place[blocks[row, slot]], blocks[row, slot] = BARRED, ROOT
    return constant if cover(point.duals, blocks, row) - right > violation else np.nan


@kernel
def _best_rows(
    point: Point, blocks: IntTable, violation: float, constant: Floats, slopes: FloatTable
) -> None:
    table = _Table(
        np.full((_MOST_ATTACHMENTS, MEMBERS), 0),
        np.full(MEMBERS + 1, 0),
        np.full(_MOST_OPTIONS + 1, -1),
        np.full(_MOST_OPTIONS + 1, OUTSIDE),
        np.zeros((_MOST_OPTIONS + 1, _MOST_ATTACHMENTS)),
        np.zeros((MEMBERS, _MOST_ATTACHMENTS)),
        np.empty((_MOST_CHOICES + 1, MEMBERS), np.int64),
        np.empty(_MOST_CHOICES),
    )
    nodes = len(point.x)
    place, uses, fails = np.full(nodes, BARRED), np.full(nodes, 0), np.full(nodes, 0)
    for row in range(len(blocks)):
        size, served, fewest_fails = block_size(blocks, row), 0, _MOST_FAILURES
        for member in range(size):
            served += uses[blocks[row, member]]
            fewest_fails = min(fewest_fails, fails[blocks[row, member]])
        if served >= size or fewest_fails == _MOST_FAILURES:
            continue
        mark(place, blocks, row, True)
        constant[row] = _best_row(point, blocks, row, place, table, violation, slopes)
        mark(place, blocks, row, False)
        tally = fails if np.isnan(constant[row]) else uses
        for member in range(size):
            tally[blocks[row, member]] += 1
