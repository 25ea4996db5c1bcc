"""Sets that the LP lacks: those whose rows have duals that sum to less than 1.

A row covers a set that holds one of its members and none of its tails. Finding the least cover is
hard in general. The search grows the outside from the root, and always decides next the node that
would cost most to let in, so that a set can afford few of them and most are forced out.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask, MaskTable
from regret_milp.kernels import inlined, kernel, leaf
from regret_milp.trees.graph import ROOT

from ...tolerances import WHOLE, ZERO
from .block import MEMBERS, WIDTH
from .hypergraph import Hypergraph

_DECIDED = 4096.0  # taken off a decided node's entry cost, so that no scan need test for it
_COVERED = 1 - ZERO
_STEPS_AT_A_TIME = 300_000
_CREEP = 0.01  # what a row adds to a set's cover in polishing, whatever its weight


class _State(NamedTuple):
    members_in: Ints  # of each row
    tails_left: Ints  # that are not yet out
    trail: Ints  # `v` for a node that is out, and `~v` for one that is in
    branches: Ints  # the places on the trail of the nodes that have yet to be tried in
    entry: Floats  # what each node would add to the cover at once


@inlined
def _charge(graph: Hypergraph, entry: Floats, row: int, sign: int) -> None:
    for slot in range(MEMBERS):
        if graph.blocks[row, slot] == ROOT:
            break
        entry[graph.blocks[row, slot]] += sign * graph.weight[row]


@inlined
def _decide(graph: Hypergraph, state: _State, move: int, step: int) -> float:
    """Make a move of the trail (`step` 1) or take it back (-1). Returns the change in cover."""
    node, paid = max(move, ~move), 0.0
    state.entry[node] -= step * _DECIDED
    first = 2 * node + (move >= 0)
    for index in range(graph.start[first], graph.start[first + 1]):
        row = graph.row[index]
        if move < 0:
            state.members_in[row] += step
            if state.members_in[row] == (step > 0) and not state.tails_left[row]:
                paid += graph.weight[row]
                _charge(graph, state.entry, row, -step)
        else:
            state.tails_left[row] -= step
            if state.tails_left[row] == (step < 0):
                if state.members_in[row]:
                    paid += graph.weight[row]
                else:
                    _charge(graph, state.entry, row, step)
    return step * paid


@leaf
def _least_cover(
    graph: Hypergraph, state: _State, seed: int, steps: int, best: Mask
) -> tuple[bool, float, int]:
    """Whether a light set was put in `best`; a bound on all covers; the steps."""
    trail, entry = state.trail, state.entry
    found, bound, target = False, entry[seed], _COVERED
    paid, move, height, depth, step = 0.0, ~seed, 0, 0, 0
    while step < steps:
        step += 1
        paid += _decide(graph, state, move, 1)
        trail[height], height = move, height + 1
        forced = True
        while forced and paid < target:
            forced, move, most = False, ROOT, 0.0
            for node in range(len(entry)):
                if entry[node] > most:
                    if paid + entry[node] < target:
                        move, most = node, entry[node]
                        continue
                    paid += _decide(graph, state, node, 1)
                    trail[height], height, forced = node, height + 1, True
                    if paid >= target:
                        break
        if paid < target and move != ROOT:
            state.branches[depth], depth = height, depth + 1
            continue
        if paid < target:  # and every open node can join for nothing
            found, target = True, paid - 0.1 * (1 - paid)
            for node in range(len(entry)):
                best[node] = entry[node] > -1
            for index in range(height):
                best[max(~trail[index], ROOT)] = trail[index] < 0
        if not depth:
            bound = target
            break
        depth -= 1
        while height > state.branches[depth]:
            height -= 1
            paid += _decide(graph, state, trail[height], -1)
        move = ~trail[height]
    for index in range(height - 1, -1, -1):
        _decide(graph, state, trail[index], -1)
    return found, bound, step


@kernel
def light_sets(
    graph: Hypergraph, steps: int, sets: MaskTable, seeds: Ints, shortfall: Floats, done: Mask
) -> int:
    """Search from each seed that is not yet `done`, for at most `steps` steps.

    No set that holds `seeds[k]` but no earlier seed has a cover below `1 - shortfall[k]`. Returns
    how many rows of `sets` were filled. A call stops early, so that the clock can be read.
    """
    size, rows = sets.shape[1], len(graph.weight)
    state = _State(
        np.full(rows, 0), np.full(rows, 0), np.full(size, 0), np.full(size, 0), np.zeros(size)
    )
    state.entry[ROOT] = -_DECIDED
    for row in range(rows):
        for slot in range(MEMBERS, WIDTH):
            state.tails_left[row] += graph.blocks[row, slot] != ROOT
        if not state.tails_left[row]:
            _charge(graph, state.entry, row, 1)
    found = spent = 0
    for turn in range(size - 1):
        seed = ROOT
        for node in range(size):
            if state.entry[node] > state.entry[seed]:
                seed = node
        seeds[turn] = seed
        if not done[turn]:
            bound = state.entry[seed]
            done[turn] = bound >= _COVERED
            if not done[turn] and spent < _STEPS_AT_A_TIME:
                light, bound, taken = _least_cover(graph, state, seed, steps, sets[found])
                found, spent, done[turn] = found + light, spent + taken, taken < steps
            shortfall[turn] = 1 - bound
        _decide(graph, state, seed, 1)
    return found


@kernel
def polish(graph: Hypergraph, sets: MaskTable) -> Floats:
    """Flip single nodes to lower `cover + _CREEP × rows`, in place, and return the covers.

    Sets that are in few rows make sparse columns, and later duals find it harder to cover them.
    """
    covers, size = np.zeros(len(sets)), sets.shape[1]
    for index in range(len(sets)):
        held = np.full((2, len(graph.weight)), 0)  # members and tails in the set
        cover, count = 0.0, 0
        for node in range(size):
            if sets[index, node]:
                cover += _flip(graph, held, node, 1, True)[0]
                count += 1
        node = unchanged = 0
        while unchanged < size:
            node, unchanged = node % (size - 1) + 1, unchanged + 1
            step = -1 if sets[index, node] else 1
            change, rows = _flip(graph, held, node, step, False)
            better = change + _CREEP * rows + ZERO * step < 0 and count + step > 1
            if better and (change <= 0 or cover + change < 1 - WHOLE):
                _flip(graph, held, node, step, True)
                sets[index, node], unchanged = step > 0, 0
                cover, count = cover + change, count + step
        covers[index] = cover
    return covers


@inlined
def _flip(
    graph: Hypergraph, held: IntTable, node: int, step: int, really: bool
) -> tuple[float, int]:
    """The change in the cover, and in the number of covering rows, as `node` joins or leaves."""
    change, rows, alone = 0.0, 0, int(step < 0)
    for index in range(graph.start[2 * node], graph.start[2 * node + 2]):
        row, is_tail = graph.row[index], int(index >= graph.start[2 * node + 1])
        if held[is_tail, row] == alone and (held[1 - is_tail, row] > 0) == is_tail:
            sign = -step if is_tail else step
            change, rows = change + sign * graph.weight[row], rows + sign
        if really:
            held[is_tail, row] += step
    return change, rows
