"""Rows for a single node with one tail (Edmonds' own, which make the LP exact) or two."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask
from regret_milp.kernels import kernel
from regret_milp.linear import NO_ENTRIES, Entries, joined
from regret_milp.trees.graph import CostGraph

from ..order import rise_with_backup
from .block import MEMBERS, WIDTH
from .point import SLOTS, Point, cover


class Rows(NamedTuple):
    blocks: IntTable
    constant: Floats
    slopes: Entries  # over arcs

    def where(self, keep: Mask) -> "Rows":
        slopes = self.slopes.where(keep[self.slopes.line])
        slopes = slopes._replace(line=np.cumsum(keep)[slopes.line] - 1)
        return Rows(self.blocks[keep], self.constant[keep], slopes)

    def then(self, more: "Rows") -> "Rows":
        slopes = joined(self.slopes, more.slopes._replace(line=more.slopes.line + len(self.blocks)))
        blocks = np.concatenate([self.blocks, more.blocks])
        return Rows(blocks, np.append(self.constant, more.constant), slopes)


NO_ROWS = Rows(np.zeros((0, WIDTH), np.int64), np.zeros(0), NO_ENTRIES)


def node_rows(graph: CostGraph, best: Ints, backup: Ints) -> Rows:
    """The rival takes `best`, or `backup` if x has raised that above it. They may be the same."""
    blocks = np.zeros((len(best), WIDTH), np.int64)
    blocks[:, 0], blocks[:, MEMBERS] = graph.head[best], graph.tail[best]
    blocks[:, MEMBERS + 1] = graph.tail[backup] * (graph.tail[backup] != graph.tail[best])
    slopes = Entries(np.arange(len(best)), best, rise_with_backup(graph, best, backup))
    return Rows(blocks, graph.lower[best], slopes)


def violated_node_rows(graph: CostGraph, point: Point, violation: float) -> Rows:
    best, backup = np.full((2, graph.nodes), -1)
    _most_violated(point, violation, best, backup)
    return node_rows(graph, best[best >= 0], backup[best >= 0])


@kernel
def _most_violated(point: Point, violation: float, best: Ints, backup: Ints) -> None:
    block = np.full(WIDTH, 0)
    for node in range(1, len(best)):
        block[0], most = node, violation
        for one in range(SLOTS):
            lower, upper, x = point.lower[node, one], point.upper[node, one], point.x[node, one]
            block[MEMBERS] = block[MEMBERS + 1] = point.tail[node, one]
            if cover(point.duals, block) - lower <= most:
                continue
            for other in range(one, SLOTS):
                raised = upper if other == one else point.lower[node, other]
                if other > one and (x <= 0 or raised >= upper):
                    break
                block[MEMBERS + 1] = point.tail[node, other]
                excess = cover(point.duals, block) - lower - (raised - lower) * x
                if excess > most:
                    most, best[node] = excess, point.arc[node, one]
                    backup[node] = point.arc[node, other]
