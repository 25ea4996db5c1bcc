"""An LP solution, arranged node by node for the search for violated rows."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT, CostGraph

from ...lp.bits import memberships, weigh
from ...tolerances import WHOLE, ZERO
from .block import MEMBERS, WIDTH

SLOTS = 10
_PROMISE = 0.7  # an arc is nearly tight within this share of the widest arc that x uses
_TIE_BREAK = 1e-3  # among arcs that are equally tight, the cheaper goes first


class Duals(NamedTuple):
    single: Floats  # y of each single node
    member: IntTable  # the memberships of the larger sets with y > 0
    y: Floats


class Point(NamedTuple):
    """For each node, the few arcs into it that matter here, by rising lower cost.

    Block rows offer the rival these arcs alone. Spare slots have an infinite cost.
    """

    duals: Duals
    arc: IntTable
    tail: IntTable
    lower: FloatTable
    upper: FloatTable  # equal to `lower` for an arc that x may never use
    x: FloatTable
    promising: IntTable  # the tails of the arcs that are nearly tight, tightest first, then ROOT


@leaf
def cover(duals: Duals, block: Ints) -> float:
    """The left side of a block's row."""
    total = 0.0
    for slot in range(MEMBERS):
        total += duals.single[block[slot]]
    for word in range(duals.member.shape[1]):
        met = spoiled = 0
        for slot in range(MEMBERS):
            met |= duals.member[block[slot], word]
        for slot in range(MEMBERS, WIDTH):
            spoiled |= duals.member[block[slot], word]
        total += weigh(met & ~spoiled, word, duals.y)
    return total


def point_of(graph: CostGraph, x: Floats, is_open: Mask, sets: MaskTable, y: Floats) -> Point:
    """The first sets are the single nodes, in order."""
    larger = graph.nodes - 1 + (y[graph.nodes - 1 :] > ZERO).nonzero()[0]
    duals = Duals(np.append(0.0, y[: graph.nodes - 1]), memberships(sets[larger]), y[larger])
    arc, slack = np.full((graph.nodes, SLOTS), -1), np.full((graph.nodes, SLOTS), np.inf)
    _tightest_arcs(graph, x, duals, arc, slack)
    rows = np.arange(graph.nodes)[:, None]
    used = (arc >= 0) & (x[arc] > ZERO)
    reach = _PROMISE * (used * (graph.upper[arc] - graph.lower[arc])).max(axis=1, keepdims=True)
    tails = np.where(slack <= reach + ZERO, graph.tail[arc], ROOT)
    tightness = np.where(tails == ROOT, np.inf, slack + _TIE_BREAK * graph.lower[arc])
    promising = tails[rows, np.argsort(tightness, axis=1)]
    lower = np.where(arc >= 0, graph.lower[arc], np.inf)
    order = np.argsort(lower, axis=1, kind="stable")
    arc, lower = arc[rows, order], lower[rows, order]
    upper = np.where((arc >= 0) & is_open[arc], graph.upper[arc], lower)
    return Point(duals, arc, graph.tail[arc], lower, upper, x[arc] * (arc >= 0), promising)


@kernel
def _tightest_arcs(
    graph: CostGraph, x: Floats, duals: Duals, arcs: IntTable, slack: FloatTable
) -> None:
    """Each node's arcs that x uses or that have the least slack `l - Σ y`, in no order."""
    rank = np.zeros(SLOTS)
    for node in range(1, graph.nodes):
        for slot in range(SLOTS):
            rank[slot] = np.inf
        worst = 0
        for arc in range(graph.first[node], graph.first[node + 1]):
            left = graph.lower[arc] - duals.single[node]
            for word in range(duals.member.shape[1]):
                entered = duals.member[node, word] & ~duals.member[graph.tail[arc], word]
                left -= weigh(entered, word, duals.y)
            merit = left if x[arc] <= ZERO else min(left, 0.0) - x[arc] / WHOLE
            if merit < rank[worst]:
                arcs[node, worst], slack[node, worst], rank[worst] = arc, left, merit
                for slot in range(SLOTS):
                    if rank[slot] > rank[worst]:
                        worst = slot
