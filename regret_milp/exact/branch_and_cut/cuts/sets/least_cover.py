"""The least cover of a set that holds one seed and none of the nodes that are *out*.

That is hard in general. The search decides next a node near the seed that would cost much to let
in, so that a set can afford few of them and most are forced out. It tries a node in only if its
being out was to blame for the cover.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import inlined, leaf
from regret_milp.trees.graph import ROOT

from .block import MEMBERS, WIDTH
from .hypergraph import Hypergraph

DECIDED = 4096.0  # taken off a decided node's entry, so that no scan need test for it
_HEAVY = 0.03  # a row of this weight makes its tails the neighbours of its members
_HALF_AS_NEAR, _FAR = 20, 50  # in steps


class Cut(NamedTuple):
    """Which nodes are in, out or open."""

    members_in: Ints  # of each row
    tails_left: Ints  # that are not yet out
    entry: Floats  # what each node would add to the cover at once
    trail: Ints  # `v` for a node that is out, and `~v` for one that is in
    branches: Ints  # the places on the trail of the nodes that have yet to be tried in
    blamed: Mask  # of the nodes that are out
    nearness: Floats  # to the seed


@inlined
def _charge(rows: Hypergraph, entry: Floats, row: int, sign: int) -> None:
    for slot in range(MEMBERS):
        if rows.blocks[row, slot] == ROOT:
            break
        entry[rows.blocks[row, slot]] += sign * rows.weight[row]


@inlined
def decide(rows: Hypergraph, cut: Cut, move: int, step: int) -> float:
    """Make a move of the trail (`step` 1) or take it back (-1). Returns the change in cover."""
    node, paid = max(move, ~move), 0.0
    cut.entry[node] -= step * DECIDED
    first = 2 * node + (move >= 0)
    for index in range(rows.start[first], rows.start[first + 1]):
        row = rows.row[index]
        if move < 0:
            cut.members_in[row] += step
            if cut.members_in[row] == (step > 0) and not cut.tails_left[row]:
                paid += rows.weight[row]
                _charge(rows, cut.entry, row, -step)
        else:
            cut.tails_left[row] -= step
            if cut.tails_left[row] == (step < 0):
                if cut.members_in[row]:
                    paid += rows.weight[row]
                else:
                    _charge(rows, cut.entry, row, step)
    return step * paid


def new_cut(rows: Hypergraph) -> Cut:
    """With only the root out."""
    nodes, tails = len(rows.start) // 2, np.count_nonzero(rows.blocks[:, MEMBERS:], axis=1)
    members = rows.blocks[tails == 0, :MEMBERS]
    weights = rows.weight[tails == 0].repeat(MEMBERS)
    entry = np.bincount(members.ravel(), weights, nodes).astype(float)
    entry[ROOT], (trail, branches) = -DECIDED, np.zeros((2, nodes), np.int64)
    return Cut(0 * tails, tails, entry, trail, branches, np.ones(nodes, np.bool_), np.zeros(nodes))


@leaf
def _measure_nearness(rows: Hypergraph, cut: Cut, seed: int) -> None:
    steps, queue = cut.nearness, cut.trail
    for node in range(len(steps)):
        steps[node] = _FAR
    steps[seed], queue[0], size, done = 0, seed, 1, 0
    while done < size and steps[queue[done]] < _FAR - 1:
        node, done = queue[done], done + 1
        for index in range(rows.start[2 * node], rows.start[2 * node + 1]):
            row = rows.row[index]
            for slot in range(MEMBERS, WIDTH):
                tail = rows.blocks[row, slot]
                if tail == ROOT or rows.weight[row] < _HEAVY:
                    break
                if steps[tail] == _FAR and cut.entry[tail] >= 0:
                    steps[tail], queue[size], size = steps[node] + 1, tail, size + 1
    for node in range(len(steps)):
        cut.nearness[node] = 1 / (1 + steps[node] / _HALF_AS_NEAR)


@inlined
def _blame(rows: Hypergraph, cut: Cut, node: int, paid: bool, enough: float) -> None:
    """The tails of `enough` of the rows into `node` that are `paid`, or else charged to it.

    Rows whose tails have the blame already come first.
    """
    for anew in (False, True):
        for index in range(rows.start[2 * node], rows.start[2 * node + 1]):
            row = rows.row[index]
            if enough <= 0:
                return
            if cut.tails_left[row] or (cut.members_in[row] > 0) != paid:
                continue
            blamed = True
            for slot in range(MEMBERS, WIDTH):
                tail = rows.blocks[row, slot]
                if tail == ROOT:
                    break
                blamed &= cut.blamed[tail]
                cut.blamed[tail] |= anew
            if blamed != anew:
                enough -= rows.weight[row]


@leaf
def least_cover(
    rows: Hypergraph, cut: Cut, seed: int, target: float, steps: int, lightest: Mask
) -> tuple[float, bool, int]:
    """A bound on the covers, up to `target`; whether `lightest` got a set; and the steps left.

    With no steps left the bound is 0.
    """
    trail, entry = cut.trail, cut.entry
    found, bound, paid, move, height, depth = False, 0.0, 0.0, ~seed, 0, 0
    _measure_nearness(rows, cut, seed)
    while steps:
        paid += decide(rows, cut, move, 1)
        trail[height], height, forced = move, height + 1, True
        cut.blamed[max(move, ~move)] = False
        while forced and paid < target:
            forced, move, most = False, ROOT, 0.0
            for node in range(len(entry)):
                if entry[node] > most:
                    if paid + entry[node] < target:
                        if entry[node] * cut.nearness[node] > most:
                            move, most = node, entry[node] * cut.nearness[node]
                        continue
                    paid += decide(rows, cut, node, 1)
                    trail[height], height, forced, cut.blamed[node] = node, height + 1, True, False
                    if paid >= target:
                        break
        if paid < target and move != ROOT:
            cut.branches[depth], depth, steps = height, depth + 1, steps - 1
            continue
        if paid < target:  # and every open node can join for nothing
            found, target = True, paid - 0.1 * (1 - paid)
            for node in range(len(entry)):
                lightest[node] = entry[node] >= 0
            for index in range(height):
                lightest[max(~trail[index], ROOT)] = trail[index] < 0
            lightest[ROOT] = False
        for index in range(height):
            if trail[index] < 0:
                _blame(rows, cut, ~trail[index], True, np.inf)
        move = ROOT
        while depth and move == ROOT:
            height -= 1
            node = trail[height]
            paid += decide(rows, cut, node, -1)
            if height == cut.branches[depth - 1]:
                depth, move = depth - 1, ~node if cut.blamed[node] else ROOT
            elif node > 0 and cut.blamed[node]:
                _blame(rows, cut, node, False, target - paid)
        if move == ROOT:
            bound = target
            break
    for index in range(height - 1, -1, -1):
        decide(rows, cut, trail[index], -1)
    return bound, found, steps
