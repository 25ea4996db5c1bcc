"""The set LP's rows and columns inside a `TreeProgram`."""

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask, MaskTable
from regret_milp.linear import ones_at
from regret_milp.trees.graph import ROOT, CostGraph

from ...lp.bits import distinct, memberships
from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN, ZERO
from ..rival import Rival
from .block import MEMBERS, WIDTH
from .hypergraph import hypergraph
from .node_rows import Rows
from .pricing import light_sets, polish

_STEPS = (2000, 20_000, 500_000)  # for each seed; past the last, branching is the better bet
_MOST_NODES = 2000  # there are tables over all pairs


def sets_fit(graph: CostGraph) -> bool:
    return graph.nodes <= _MOST_NODES


class SetRival(Rival):
    """One column for each set, the single nodes first, and one cut for each block.

    A subclass starts with Edmonds' rows for some tree, and keeps them, so that the LP is bounded.
    """

    row_patience = 20
    column_patience = 60

    def __init__(self, program: TreeProgram) -> None:
        super().__init__(program)
        self.graph = program.graph
        nodes = self.graph.nodes
        self.blocks = np.zeros((0, WIDTH), np.int64)
        self.distance = self._distances()
        self.sets = np.vstack([np.eye(nodes, dtype=np.bool_)[1:], np.arange(nodes) != ROOT])
        program.add_rival_columns(np.zeros(nodes), np.full(nodes, np.inf), keep=True)

    def add_rows(self, rows: Rows, *, keep: bool = False) -> int:
        if len(rows.blocks):
            arcs = rows.slopes._replace(value=-rows.slopes.value)
            sets = ones_at(*_covered(rows.blocks, self.sets))
            self.program.add_cuts(rows.constant, arcs, sets, keep=keep)
            self.blocks = np.concatenate([self.blocks, rows.blocks])
        return len(rows.blocks)

    def add_sets(self, sets: MaskTable) -> int:
        sets = distinct(sets, besides=self.sets)
        if count := len(sets):
            cut, column = _covered(self.blocks, sets)
            bounds = np.zeros(count), np.full(count, np.inf)
            self.program.add_rival_columns(*bounds, ones_at(column, cut))
            self.sets = np.concatenate([self.sets, sets])
        return count

    def keep_only(self, cuts: Mask, columns: Mask) -> None:
        self.blocks, self.sets = self.blocks[cuts], self.sets[columns]

    def price(self, allowance: float, *, insist: bool = False) -> tuple[float, int]:
        nodes, weights = self.graph.nodes, self.program.cut_weights
        rows = hypergraph(self.blocks[weights > 0], weights[weights > 0], nodes)
        sets, done = np.empty((nodes, nodes), np.bool_), np.zeros(nodes - 1, np.bool_)
        seeds, shortfall = np.empty(nodes - 1, np.int64), np.empty(nodes - 1)
        level = 0
        while True:
            left = (~done).sum()
            found = sets[: light_sets(rows, _STEPS[level], sets, seeds, shortfall, done)]
            loss = self._loss(seeds, shortfall)
            if loss <= allowance:
                return loss, 0
            if len(found):
                covers = polish(hypergraph(self.blocks, weights, nodes), found)
                if added := self.add_sets(found[covers < 1 - LEAST_GAIN]):
                    return loss, added
            stuck = level == len(_STEPS) - 1 and (~done).sum() == left
            if not insist or done.all() or stuck:
                return loss, 0
            level = min(level + 1, len(_STEPS) - 1)
            self.program.run.check()

    def _loss(self, seeds: Ints, shortfall: Floats) -> float:
        """The sets that hold a seed but not some earlier one all lie on each path between the two,
        so their y sum to at most its length."""
        turns = (shortfall > 2 * ZERO).nonzero()[0]
        earlier = np.arange(len(seeds))[:, None] < turns
        between = np.where(earlier, self.distance[seeds[:, None], seeds[turns]], np.inf).min(axis=0)
        return float(shortfall[turns] @ np.minimum(between, self.distance[ROOT, seeds[turns]]))

    def _distances(self) -> FloatTable:
        graph = self.graph
        distance = np.full((graph.nodes, graph.nodes), np.inf)
        np.minimum.at(distance, (graph.tail, graph.head), graph.upper)
        np.fill_diagonal(distance, 0.0)
        for node in range(1, graph.nodes):
            self.program.run.check()
            np.minimum(distance, distance[:, node, None] + distance[node], out=distance)
        # The set of all nodes is always in the LP, and any other set misses some node.
        distance[ROOT] = np.minimum(distance[ROOT], distance[1:].max(axis=0))
        return distance


def _covered(blocks: IntTable, sets: MaskTable) -> tuple[Ints, Ints]:
    """The pairs (block, set) in which the set meets the block and misses its tails."""
    member = memberships(sets)
    met = np.bitwise_or.reduce(member[blocks[:, :MEMBERS]], axis=1)
    met &= ~np.bitwise_or.reduce(member[blocks[:, MEMBERS:]], axis=1)
    bits = np.unpackbits(met.view(np.uint8), axis=1, bitorder="little").view(np.bool_)
    return np.divmod(np.flatnonzero(bits), bits.shape[1])
