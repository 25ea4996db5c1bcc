"""The least cover of a set that holds one seed and none of the nodes that are *out*.

That is hard in general. The search always decides next the node that would cost most to let in, so
that a set can afford few of them and most are forced out.
"""

from typing import NamedTuple

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import inlined, leaf
from regret_milp.trees.graph import ROOT

from .block import MEMBERS
from .hypergraph import Hypergraph

DECIDED = 4096.0  # taken off a decided node's entry, so that no scan need test for it


class Cut(NamedTuple):
    """Which nodes are in, out or open."""

    members_in: Ints  # of each row
    tails_left: Ints  # that are not yet out
    entry: Floats  # what each node would add to the cover at once
    trail: Ints  # `v` for a node that is out, and `~v` for one that is in
    branches: Ints  # the places on the trail of the nodes that have yet to be tried in


@inlined
def charge(rows: Hypergraph, entry: Floats, row: int, sign: int) -> None:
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
                charge(rows, cut.entry, row, -step)
        else:
            cut.tails_left[row] -= step
            if cut.tails_left[row] == (step < 0):
                if cut.members_in[row]:
                    paid += rows.weight[row]
                else:
                    charge(rows, cut.entry, row, step)
    return step * paid


@leaf
def least_cover(
    rows: Hypergraph, cut: Cut, seed: int, target: float, steps: int, lightest: Mask
) -> tuple[float, bool, int]:
    """A bound on the covers, up to `target`; whether `lightest` got a set; and the steps left.

    With no steps left the bound is 0.
    """
    trail, entry = cut.trail, cut.entry
    found, bound, paid, move, height, depth = False, 0.0, 0.0, ~seed, 0, 0
    while steps:
        paid += decide(rows, cut, move, 1)
        trail[height], height, forced = move, height + 1, True
        while forced and paid < target:
            forced, move, most = False, ROOT, 0.0
            for node in range(len(entry)):
                if entry[node] > most:
                    if paid + entry[node] < target:
                        move, most = node, entry[node]
                        continue
                    paid += decide(rows, cut, node, 1)
                    trail[height], height, forced = node, height + 1, True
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
        if not depth:
            bound = target
            break
        depth -= 1
        while height > cut.branches[depth]:
            height -= 1
            paid += decide(rows, cut, trail[height], -1)
        move = ~trail[height]
    for index in range(height - 1, -1, -1):
        decide(rows, cut, trail[index], -1)
    return bound, found, steps
