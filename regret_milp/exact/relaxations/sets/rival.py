"""The set LP's rows and columns inside a `TreeProgram`."""

import numpy as np

from ....compiling import Floats, FloatTable, Ints, IntTable, Mask, MaskTable
from ....trees.edmonds import contract
from ....trees.graph import ROOT
from ...highs import Entries, Stopped
from ..bits import distinct, memberships
from ..program import TreeProgram, ones_at
from ..rival import Rival
from . import MEMBERS, WIDTH
from .block_rows import violated_block_rows
from .blocks import promising_blocks
from .node_rows import Rows, node_rows, violated_node_rows
from .point import duals_of, point_of
from .pricing import hypergraph, light_sets, polish

P = dict(steps=2000, creep=0.01, sizes=(2, 4, 8), need=0.01, rows=20, cols=60, rounds=3, moved=0.1)
STATS = np.zeros(2, np.int64)


class SetRival(Rival):
    """One column for each set, the single nodes first, and one cut for each block."""

    def __init__(self, program: TreeProgram, tree: Ints) -> None:
        """The rows of `tree`, a tree of `program.graph`, stay for good and keep the LP bounded."""
        super().__init__(program)
        self.row_patience, self.column_patience, self.node_rounds = P["rows"], P["cols"], P["rounds"]
        nodes = self.graph.nodes
        self.sets = np.zeros((0, nodes), np.bool_)
        self.blocks = np.zeros((0, WIDTH), np.int64)
        self.distance = self._distances()
        self.add_sets(np.vstack([np.eye(nodes, dtype=np.bool_)[1:], np.arange(nodes) != ROOT]), keep=True)
        self.add_rows(self.arc_rows(tree), keep=True)

    def arc_rows(self, arcs: Ints) -> Rows:
        return node_rows(self.graph, arcs, arcs)

    def add_rows(self, rows: Rows, *, keep: bool = False) -> int:
        blocks = rows.blocks
        if len(blocks):
            blocks[:, MEMBERS:] = -np.sort(-blocks[:, MEMBERS:], axis=1)
            arcs = rows.slopes._replace(value=-rows.slopes.value)
            self.program.add_cuts(rows.constant, arcs, ones_at(*_covered(blocks, self.sets)), keep=keep)
            self.blocks = np.concatenate([self.blocks, blocks])
        return len(blocks)

    def add_sets(self, sets: MaskTable, *, keep: bool = False) -> int:
        sets = distinct(np.concatenate([self.sets, sets]))[len(self.sets) :] if not keep else sets
        if len(sets):
            cut, column = _covered(self.blocks, sets)
            ones = np.ones(len(sets))
            self.program.add_rival_columns(-ones, 0 * ones, np.inf * ones, ones_at(column, cut), keep=keep)
            self.sets = np.concatenate([self.sets, sets])
        return len(sets)

    def dual_sets(self, cost: Floats) -> MaskTable:
        """The sets of Edmonds' dual in one scenario."""
        nested, nodes = contract(self.graph, cost), self.graph.nodes
        sets = np.zeros((nested.sets + 1, nodes), np.bool_)
        sets[nested.around[1:nodes], np.arange(1, nodes)] = True
        for inner in range(nodes, nested.sets):
            sets[nested.around[inner]] |= sets[inner]
        return sets[nodes:-1][nested.dual[nodes : nested.sets] > 1e-9]

    def price(self, allowance: float, insist: bool) -> tuple[float, int]:
        if allowance == np.inf:
            return np.inf, 0
        program, nodes = self.program, self.graph.nodes
        weights = program.cut_weights
        active = weights > 1e-12
        rows = hypergraph(self.blocks[active], weights[active], nodes)
        sets = np.empty((nodes, nodes), np.bool_)
        seeds, shortfall = np.empty(nodes - 1, np.int64), np.empty(nodes - 1)
        steps = P["steps"]
        while True:
            before = STATS[1]
            count = light_sets(rows, steps, 1 - 1e-9, sets, seeds, shortfall, STATS)
            loss = self._loss(seeds, shortfall)
            if loss <= allowance:
                return loss, 0
            if count:
                found = sets[:count]
                covers = polish(hypergraph(self.blocks, weights, nodes), P["creep"], found)
                if added := self.add_sets(found[covers < 1 - 1e-7]):
                    return loss, added
            if not insist or STATS[1] == before:
                return loss, 0
            if program.lp.run.must_stop():
                raise Stopped
            steps *= 4

    def _loss(self, seeds: Ints, shortfall: Floats) -> float:
        """The sets that hold a seed but not an earlier one lie on every path between the two."""
        turns = (shortfall > 2e-9).nonzero()[0]
        earlier = np.arange(len(seeds))[:, None] < turns
        between = np.where(earlier, self.distance[seeds[:, None], seeds[turns]], np.inf).min(axis=0)
        return float(shortfall[turns] @ np.minimum(between, self.distance[ROOT, seeds[turns]]))

    def _distances(self) -> FloatTable:
        graph, run = self.graph, self.program.lp.run
        distance = np.full((graph.nodes, graph.nodes), np.inf)
        np.minimum.at(distance, (graph.tail, graph.head), graph.upper - graph.lower[graph.first[graph.head]])
        np.fill_diagonal(distance, 0.0)
        for node in range(1, graph.nodes):
            if run.must_stop():
                raise Stopped
            np.minimum(distance, distance[:, node, None] + distance[node], out=distance)
        # The set of all nodes is always in the LP, and any other set misses some node.
        distance[ROOT] = np.minimum(distance[ROOT], distance[1:].max(axis=0))
        return distance

    def purge(self) -> None:
        if staying := super().purge():
            self.blocks, self.sets = self.blocks[staying[0]], self.sets[staying[1]]


class BlockRival(SetRival):
    """The set LP of a directed graph."""

    def __init__(self, program: TreeProgram, tree: Ints) -> None:
        super().__init__(program, tree)
        self.sizes = list(P["sizes"])
        self.largest = self.sizes.pop(0)
        self.searched = np.full(self.graph.arcs, -1.0)

    def strengthen(self) -> bool:
        if not self.sizes:
            return False
        self.largest = self.sizes.pop(0)
        self.searched[:] = -1.0
        return True

    def separate(self, violation: float) -> int:
        program = self.program
        duals = duals_of(self.sets, program.rival_values)
        point = point_of(self.graph, program.x, program.choice_of >= 0, duals)
        known = self.blocks[program.cut_weights > 1e-9]
        violation = max(violation * P["need"] * 100, 1e-7)
        added = self.add_rows(violated_node_rows(self.graph, point, max(violation / 10, 1e-7)))
        if self.largest > 1:
            x = program.x[point.arc]
            moved = np.abs(x - self.searched[point.arc]).max(axis=1) >= P["moved"]
            self.searched[point.arc[moved]] = x[moved]
            blocks = promising_blocks(point, moved, known, self.largest, violation)
            added += self.add_rows(violated_block_rows(point, blocks, violation))
        return added


def _covered(blocks: IntTable, sets: MaskTable) -> tuple[Ints, Ints]:
    """The pairs (block, set) in which the set meets the block and misses its tails."""
    member = memberships(sets)
    met = np.bitwise_or.reduce(member[blocks[:, :MEMBERS]], axis=1)
    met &= ~np.bitwise_or.reduce(member[blocks[:, MEMBERS:]], axis=1)
    bits = np.unpackbits(met.view(np.uint8), axis=1, bitorder="little").view(np.bool_)
    return np.divmod(np.flatnonzero(bits), max(bits.shape[1], 1))
