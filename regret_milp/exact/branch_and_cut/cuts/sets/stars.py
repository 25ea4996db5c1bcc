"""The set LP of an undirected graph whose intervals are mostly alike, where greedy cuts are weak.

A node's row with one tail is Edmonds' own, on both directions of the edge. With several tails it is
a star row: the rival pays the upper cost only if x holds all those edges, and then all but one of
them point away from the node.
"""

import numpy as np

from regret_milp.arrays import FloatTable, Ints
from regret_milp.kernels import kernel, leaf
from regret_milp.linear import Entries
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import cheapest_tree

from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN, ZERO
from .block import MEMBERS, WIDTH
from .node_rows import Rows, node_rows
from .point import SLOTS, Point, cover, point_of
from .rival import SetRival, sets_fit

_MOST_RAYS = 7


def has_ties(graph: CostGraph, step: float) -> bool:
    return not graph.directed and sets_fit(graph) and (graph.upper - graph.lower).max() < 2.5 * step


class StarRival(SetRival):
    def __init__(self, program: TreeProgram, _: Ints) -> None:
        super().__init__(program)
        tree = cheapest_tree(self.graph, self.graph.upper)
        self.add_rows(self._arc_rows(tree), keep=True)

    def _arc_rows(self, arcs: Ints) -> Rows:
        rows = node_rows(self.graph, arcs, arcs)
        edges = rows.slopes._replace(across=self.graph.origin[arcs])
        return rows._replace(slopes=self.program.ways.on_arcs(edges))

    def separate(self, violation: float) -> int:
        program, graph, every = self.program, self.graph, np.ones(self.graph.arcs, np.bool_)
        point = point_of(graph, program.usage[graph.origin], every, self.sets, program.rival_values)
        outwards = point.x - program.x[point.arc]
        single, star = np.full(graph.nodes, -1), np.full(graph.nodes, 0)
        _most_violated(point, outwards, max(violation / 10, LEAST_GAIN), single, star)
        added = self.add_rows(self._arc_rows(single[single >= 0]))
        return added + self.add_rows(self._star_rows(point, star))

    def _star_rows(self, point: Point, star: Ints) -> Rows:
        centres = star.nonzero()[0]
        rays = star[centres, None] >> np.arange(SLOTS) & 1 > 0
        blocks = np.zeros((len(centres), WIDTH), np.int64)
        tails = point.tail[centres] * rays
        tails[np.triu(tails[:, :, None] == tails[:, None], 1).any(axis=1)] = ROOT  # parallel edges
        blocks[:, 0], blocks[:, MEMBERS : MEMBERS + SLOTS] = centres, tails
        lower = np.where(rays, point.lower[centres], -np.inf).max(axis=1)
        upper = np.where(rays, point.upper[centres], np.inf).min(axis=1)
        line, slot = rays.nonzero()
        inwards = point.arc[centres[line], slot]
        outwards = self.program.ways.arcs_of[self.graph.origin[inwards]].sum(axis=1) - inwards
        slope = (np.maximum(upper - lower, 0.0) / (rays.sum(axis=1) - 1))[line]
        exists = outwards >= 0
        return Rows(blocks, lower, Entries(line[exists], outwards[exists], slope[exists]))


@leaf
def _star_excess(point: Point, outwards: FloatTable, block: Ints, rays: int) -> float:
    node, lower, upper, away, count = block[0], -np.inf, np.inf, 0.0, 0
    for slot in range(SLOTS):
        block[MEMBERS + slot] = point.tail[node, slot] if rays >> slot & 1 else ROOT
        if rays >> slot & 1:
            lower, upper = max(lower, point.lower[node, slot]), min(upper, point.upper[node, slot])
            away, count = away + outwards[node, slot], count + 1
    if count < 2:
        return -np.inf
    return cover(point.duals, block) - lower - max(upper - lower, 0.0) * away / (count - 1)


@kernel
def _most_violated(
    point: Point, outwards: FloatTable, violation: float, single: Ints, star: Ints
) -> None:
    """For each node, its most violated arc, and its most violated star as a bit mask of slots."""
    for node in range(1, len(star)):
        block, candidates, count = np.full(WIDTH, 0), 0, 0
        block[0], worst_single, worst_star = node, violation, violation
        for slot in range(SLOTS):
            block[MEMBERS], lower = point.tail[node, slot], point.lower[node, slot]
            above = cover(point.duals, block) - lower
            if above > violation:
                excess = above - (point.upper[node, slot] - lower) * point.x[node, slot]
                if excess > worst_single:
                    worst_single, single[node] = excess, point.arc[node, slot]
                if count < _MOST_RAYS:
                    candidates, count = candidates | 1 << slot, count + 1
        rays = candidates
        while rays:
            excess = _star_excess(point, outwards, block, rays)
            if excess > worst_star + ZERO:
                worst_star, star[node] = excess, rays
            rays = (rays - 1) & candidates
