"""Sets that the LP lacks: those whose rows have duals that sum to less than 1.

A row covers a set that holds one of its members and none of its tails. Finding the least cover is
hard in general, so it is a depth-first search from one seed node after another, each of which is
left out of all later sets.
"""

from typing import NamedTuple

import numpy as np

from ....compiling import Floats, FloatTable, Ints, IntTable, MaskTable, kernel, leaf
from ....trees.graph import ROOT
from . import MEMBERS, WIDTH

_OPEN, _IN, _OUT = 0, 1, 2
_MEMBERS_IN, _TAILS_IN, _TAILS_OPEN, _PLACE, _PENDING = range(5)  # rows of `_State.rows`
_SIDE, _TRAIL, _FRONTIER, _BRANCH, _HEIGHT = range(5)  # rows of `_State.nodes`
_ENTRY, _EXIT, _PULL = range(3)  # rows of `_State.costs`
_EXACT = 1e-9


class Hypergraph(NamedTuple):
    """Node v is a member of `row[start[2v]:start[2v + 1]]`, and a tail of those up to `start[2v + 2]`."""

    blocks: IntTable  # with the tails packed to the front of their slots
    weight: Floats
    start: Ints
    row: Ints


class _State(NamedTuple):
    """A row is pending if it has a member in the set, and tails that are open but none that is in."""

    rows: IntTable
    nodes: IntTable
    costs: FloatTable
    counts: Ints  # pending rows, trail length
    paid: Floats  # the cover so far


def hypergraph(blocks: IntTable, weight: Floats, nodes: int) -> Hypergraph:
    row, slot = blocks.nonzero()
    key = (2 * blocks[row, slot] + (slot >= MEMBERS)).astype(np.uint16)
    order = np.argsort(key, kind="stable")
    return Hypergraph(blocks, weight, np.searchsorted(key[order], np.arange(2 * nodes + 1)), row[order])


@leaf
def _account(graph: Hypergraph, state: _State, row: int, sign: int) -> None:
    """Add a row's present effect to the totals, or take it off."""
    rows = state.rows
    if rows[_TAILS_IN, row]:
        return
    if not rows[_MEMBERS_IN, row]:
        if not rows[_TAILS_OPEN, row]:
            for slot in range(MEMBERS):
                if graph.blocks[row, slot] == ROOT:
                    break
                state.costs[_ENTRY, graph.blocks[row, slot]] += sign * graph.weight[row]
    elif not rows[_TAILS_OPEN, row]:
        state.paid[0] += sign * graph.weight[row]
    elif sign > 0:
        rows[_PLACE, row], rows[_PENDING, state.counts[0]] = state.counts[0], row
        state.counts[0] += 1
    else:
        state.counts[0] -= 1
        moved = rows[_PENDING, state.counts[0]]
        rows[_PLACE, moved], rows[_PENDING, rows[_PLACE, row]] = rows[_PLACE, row], moved


@leaf
def _change(graph: Hypergraph, state: _State, node: int, side: int, step: int) -> None:
    """Put an open node on a side (`step` 1), or take it back (-1)."""
    tails = graph.start[2 * node + 1]
    for index in range(graph.start[2 * node] if side == _IN else tails, graph.start[2 * node + 2]):
        row = graph.row[index]
        _account(graph, state, row, -1)
        if index < tails:
            state.rows[_MEMBERS_IN, row] += step
        else:
            state.rows[_TAILS_OPEN, row] -= step
            state.rows[_TAILS_IN, row] += step * (side == _IN)
        _account(graph, state, row, 1)
    state.nodes[_SIDE, node] = side if step > 0 else _OPEN
    if step > 0:
        state.nodes[_TRAIL, state.counts[1]] = node
    state.counts[1] += step


@leaf
def _undo(graph: Hypergraph, state: _State, height: int) -> None:
    while state.counts[1] > height:
        node = state.nodes[_TRAIL, state.counts[1] - 1]
        _change(graph, state, node, state.nodes[_SIDE, node], -1)


@leaf
def _survey(graph: Hypergraph, state: _State) -> tuple[int, float]:
    """List the open tails of pending rows, with what leaving each out would cost at once (exit)
    and in shares (pull). Returns their number, and the cover if all of them were left out."""
    count, closed = 0, state.paid[0]
    for index in range(state.counts[0]):
        row = state.rows[_PENDING, index]
        weight, tails = graph.weight[row], state.rows[_TAILS_OPEN, row]
        closed += weight
        left, slot = tails, MEMBERS
        while left:
            node = graph.blocks[row, slot]
            slot += 1
            if state.nodes[_SIDE, node] == _OPEN:
                if state.costs[_PULL, node] == 0:
                    state.nodes[_FRONTIER, count], state.costs[_EXIT, node] = node, 0.0
                    count += 1
                state.costs[_PULL, node] += weight / tails
                state.costs[_EXIT, node] += weight * (tails == 1)
                left -= 1
    return count, closed


@leaf
def _least_cover(
    graph: Hypergraph, state: _State, seed: int, steps: int, target: float, sets: MaskTable, found: int
) -> tuple[float, float, int]:
    """The cover of the best set found (in `sets[found]`), a bound on all, and the steps taken."""
    nodes, costs, base = state.nodes, state.costs, state.counts[1]
    best, depth, bound = np.inf, 0, costs[_ENTRY, seed]
    _change(graph, state, seed, _IN, 1)
    for step in range(steps):
        count, closed = _survey(graph, state)
        if closed < target:
            best, target = closed, closed - 0.1 * (1 - closed)
            for node in range(sets.shape[1]):
                sets[found, node] = nodes[_SIDE, node] == _IN
        branch, most, least = -1, 0.0, state.paid[0]
        for index in range(count):
            node = nodes[_FRONTIER, index]
            if costs[_PULL, node] + costs[_ENTRY, node] > most:
                most = costs[_PULL, node] + costs[_ENTRY, node]
                branch = node if costs[_PULL, node] >= costs[_ENTRY, node] else ~node
            costs[_PULL, node] = 0.0
            if costs[_EXIT, node] > 0 and costs[_ENTRY, node] > _EXACT:
                least += min(costs[_EXIT, node], _own_entry(graph, state, node))
        forced, slack = False, target - state.paid[0]
        for index in range(count * (least < target)):
            node = nodes[_FRONTIER, index]
            if costs[_EXIT, node] >= slack or state.paid[0] + costs[_ENTRY, node] >= target:
                _change(graph, state, node, _IN if costs[_EXIT, node] >= slack else _OUT, 1)
                forced = True
        if forced:
            continue
        if count and least < target:
            nodes[_BRANCH, depth], nodes[_HEIGHT, depth] = branch, state.counts[1]
            depth += 1
            _change(graph, state, max(branch, ~branch), _IN if branch >= 0 else _OUT, 1)
        elif depth:
            depth -= 1
            branch = nodes[_BRANCH, depth]
            _undo(graph, state, nodes[_HEIGHT, depth])
            _change(graph, state, max(branch, ~branch), _OUT if branch >= 0 else _IN, 1)
        else:
            bound = target
            break
    _undo(graph, state, base)
    return best, bound, step + 1


@leaf
def _own_entry(graph: Hypergraph, state: _State, node: int) -> float:
    """The node's entry cost, with each row shared among the members that could also pay it."""
    total = 0.0
    for index in range(graph.start[2 * node], graph.start[2 * node + 1]):
        row, rows = graph.row[index], state.rows
        if not rows[_MEMBERS_IN, row] + rows[_TAILS_IN, row] + rows[_TAILS_OPEN, row]:
            sharing = 0
            for slot in range(MEMBERS):
                sharing += _is_leaving(state, graph.blocks[row, slot])
            total += graph.weight[row] / sharing
    return total


@leaf
def _is_leaving(state: _State, node: int) -> bool:
    return state.nodes[_SIDE, node] == _OPEN and state.costs[_EXIT, node] > 0


@kernel
def light_sets(graph: Hypergraph, steps: int, target: float, sets: MaskTable, seeds: Ints, shortfall: Floats, stats: Ints) -> int:
    """Fills `sets`, and returns how many. No set that holds `seeds[k]` but no earlier seed has a
    cover below `1 - shortfall[k]`. Each seed gets `steps` steps."""
    size, rows = sets.shape[1], len(graph.weight)
    state = _State(np.full((5, rows), 0), np.full((5, size), 0), np.zeros((3, size)), np.full(2, 0), np.zeros(1))
    state.nodes[_SIDE, ROOT] = _OUT
    for row in range(rows):
        for slot in range(MEMBERS, WIDTH):
            state.rows[_TAILS_OPEN, row] += graph.blocks[row, slot] != ROOT
        _account(graph, state, row, 1)
    found = 0
    for turn in range(size - 1):
        seed, most = 0, -np.inf
        for node in range(size):
            if state.nodes[_SIDE, node] == _OPEN and state.costs[_ENTRY, node] > most:
                seed, most = node, state.costs[_ENTRY, node]
        seeds[turn], shortfall[turn] = seed, 1 - most
        if most < target:
            state.paid[0] = 0.0
            best, bound, taken = _least_cover(graph, state, seed, steps, target, sets, found)
            shortfall[turn], found = 1 - bound, found + (best < target)
            stats[0] += taken
            stats[1] += taken == steps
        _change(graph, state, seed, _OUT, 1)
    return found


@kernel
def polish(graph: Hypergraph, creep: float, sets: MaskTable) -> Floats:
    """Flip single nodes to lower `cover + creep × rows`, in place, and return the covers.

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
            better = change + creep * rows + 1e-8 * step < -1e-9 and count + step > 1
            if better and (change <= 1e-12 or cover + change < 1 - 1e-6):
                _flip(graph, held, node, step, True)
                sets[index, node], cover, count, unchanged = step > 0, cover + change, count + step, 0
        covers[index] = cover
    return covers


@leaf
def _flip(graph: Hypergraph, held: IntTable, node: int, step: int, really: bool) -> tuple[float, int]:
    """The change in the cover, and in the number of covering rows, as `node` joins or leaves."""
    change, rows, alone = 0.0, 0, int(step < 0)
    for index in range(graph.start[2 * node], graph.start[2 * node + 2]):
        row, is_tail = graph.row[index], int(index >= graph.start[2 * node + 1])
        if held[is_tail, row] == alone and (held[1 - is_tail, row] > 0) == is_tail:
            sign = -step if is_tail else step
            change, rows = change + sign * graph.weight[row], rows + sign
        held[is_tail, row] += step * really
    return change, rows
