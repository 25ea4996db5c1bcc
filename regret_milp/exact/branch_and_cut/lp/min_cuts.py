"""Node sets into which the root cannot send a whole unit, by minimum cuts.

In a layered graph node v has the copies `v * levels + level`, and is reached if any of them is.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT, CostGraph

from ..tolerances import ZERO

ENOUGH = 0.99
_WIDE = 0.05  # paths with this much room are sought first, or the narrow ones would take ages
# Every arc gets this much room on top of its x, so that a cut with few arcs wins. Where many arcs
# cost the same, x would else slip past each cut by a step, for hundreds of rounds.
_CREEP = 3e-3
_TARGETS = 20, 60  # the fewest and the most
_MOST_SETS, _NESTED = 100, 3


class _Residual(NamedTuple):
    """Arc `2a` is arc `a`, and `2a + 1` its reverse. They are listed by their heads."""

    tail: Ints
    first: Ints
    entering: Ints
    room: Floats
    onwards: Ints  # the arc by which the last search came to each copy
    queue: Ints


class Wanted(NamedTuple):
    targets: Ints
    levels: int
    enough: float
    nested: int  # cuts for each target: after the first, its arcs count as full
    both_sides: bool  # the largest side too, and none for a target that lies in an earlier set


def narrow_subtours(
    graph: CostGraph, x: Floats, enough: float, random: np.random.Generator
) -> MaskTable:
    """Sets that x enters by less than `enough`, and that few arcs enter at all."""
    targets = 1 + random.permutation(graph.nodes - 1)[: np.clip(graph.nodes // 10, *_TARGETS)]
    wanted = Wanted(targets, 1, enough, _NESTED, True)
    return starved_sets(graph.tail, graph.head, x + _CREEP, graph.nodes, wanted)[:_MOST_SETS]


def starved_sets(tail: Ints, head: Ints, room: Floats, copies: int, wanted: Wanted) -> MaskTable:
    """The smallest sides of the targets' minimum cuts, as masks over the copies."""
    tails, heads = np.c_[tail, head].ravel(), np.c_[head, tail].ravel()
    entering = np.argsort(heads, kind="stable")
    first = np.searchsorted(heads[entering], np.arange(copies + 1))
    graph = _Residual(
        tails, first, entering, np.zeros(len(tails)), *np.zeros((2, copies), np.int64)
    )
    most = len(wanted.targets) * wanted.nested * (1 + wanted.both_sides)
    sets = np.zeros((most + 1, copies), np.bool_)
    return sets[: _cut_off(graph, room, wanted, sets)]


@leaf
def _search(
    graph: _Residual, first: int, count: int, backwards: bool, least: float, reached: Mask
) -> None:
    """From so many copies, by arcs with over the `least` room. Backwards, it ends at the root."""
    queue = graph.queue
    for copy in range(len(reached)):
        reached[copy] = False
    for index in range(count):
        queue[index], reached[first + index], graph.onwards[first + index] = first + index, True, -1
    done = 0
    while done < count and not (backwards and reached[ROOT]):
        copy, done = queue[done], done + 1
        for arc in graph.entering[graph.first[copy] : graph.first[copy + 1]]:
            if not reached[graph.tail[arc]] and graph.room[arc ^ (not backwards)] > least:
                queue[count], count = graph.tail[arc], count + 1
                reached[graph.tail[arc]], graph.onwards[graph.tail[arc]] = True, arc


@leaf
def _augment(graph: _Residual) -> float:
    """Along the path by which the last search came to the root."""
    amount, arc = 1.0, graph.onwards[ROOT]
    while arc >= 0:
        amount, arc = min(amount, graph.room[arc]), graph.onwards[graph.tail[arc ^ 1]]
    arc = graph.onwards[ROOT]
    while arc >= 0:
        graph.room[arc] -= amount
        graph.room[arc ^ 1] += amount
        arc = graph.onwards[graph.tail[arc ^ 1]]
    return amount


@kernel
def _cut_off(graph: _Residual, room: Floats, wanted: Wanted, sets: MaskTable) -> int:
    levels, count, served = wanted.levels, 0, np.full(sets.shape[1], False)
    for node in wanted.targets:
        if served[node * levels]:
            continue
        for arc in range(len(room)):
            graph.room[2 * arc], graph.room[2 * arc + 1] = room[arc], 0.0
        sent, found, least = 0.0, 0, _WIDE
        while sent < wanted.enough and found < wanted.nested:
            side, largest = sets[count], sets[count + 1 if wanted.both_sides else count]
            _search(graph, node * levels, levels, True, least, side)
            if side[ROOT]:
                sent += _augment(graph)
                continue
            if least > ZERO:
                least = ZERO
                continue
            if wanted.both_sides:
                _search(graph, ROOT, 1, False, ZERO, largest)
                for copy in range(len(side)):
                    largest[copy] = not largest[copy]
                    served[copy] |= side[copy] and not found
            for arc in range(0, len(graph.room), 2):
                if side[graph.tail[arc + 1]] and not side[graph.tail[arc]]:
                    graph.room[arc] = 1.0
            count, found, least = count + 1 + wanted.both_sides, found + 1, _WIDE
    return count
