"""An LP solution, arranged node by node for the search for violated rows."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT, CostGraph

from ...tolerances import WHOLE, ZERO
from .block import MEMBERS, WIDTH, block_size
from .ragged import Ragged, grouped

SLOTS = 10
_PROMISE = 0.7  # an arc is nearly tight within this share of the widest arc that x uses
_TIE_BREAK = 1e-3  # among arcs that are equally tight, the cheaper goes first


class Duals(NamedTuple):
    holding: Ragged  # for each node, its sets with y > 0
    y: Floats
    seen_by: Ints  # for each set, the last call that met it; the last entry counts the calls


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

    def for_one_thread(self) -> "Point":
        return self._replace(duals=self.duals._replace(seen_by=self.duals.seen_by.copy()))


@leaf
def cover(duals: Duals, block: Ints) -> float:
    """The left side of a block's row."""
    (start, item), total = duals.holding, 0.0
    call = duals.seen_by[-1] = duals.seen_by[-1] + 1
    for slot in range(MEMBERS, WIDTH):
        for index in range(start[block[slot]], start[block[slot] + 1]):
            duals.seen_by[np.uint64(item[index])] = call
    for slot in range(block_size(block)):
        for index in range(start[block[slot]], start[block[slot] + 1]):
            number = np.uint64(item[index])
            total += duals.y[number] * (duals.seen_by[number] != call)
            duals.seen_by[number] = call
    return total


def point_of(graph: CostGraph, x: Floats, is_open: Mask, sets: Ragged, y: Floats) -> Point:
    """`y` may lack values for the last sets."""
    paid = np.append(y > ZERO, np.zeros(sets.lists - len(y), np.bool_))
    sets, y = sets.where(paid), y[y > ZERO]
    duals = Duals(grouped(sets.item, sets.owner, graph.nodes), y, np.zeros(len(y) + 1, np.int64))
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
    rank, block = np.zeros(SLOTS), np.full(WIDTH, 0)
    for node in range(1, graph.nodes):
        for slot in range(SLOTS):
            rank[slot] = np.inf
        block[0], block[MEMBERS], worst = node, ROOT, 0
        around = cover(duals, block)
        for arc in range(graph.first[node], graph.first[node + 1]):
            if x[arc] <= ZERO and graph.lower[arc] - around >= rank[worst]:
                continue
            block[MEMBERS] = graph.tail[arc]
            left = graph.lower[arc] - cover(duals, block)
            merit = left if x[arc] <= ZERO else min(left, 0.0) - x[arc] / WHOLE
            if merit < rank[worst]:
                arcs[node, worst], slack[node, worst], rank[worst] = arc, left, merit
                for slot in range(SLOTS):
                    if rank[slot] > rank[worst]:
                        worst = slot
