"""The set LP of a directed graph."""

import numpy as np

from regret_milp.trees.edmonds import contract, paid_sets
from regret_milp.trees.worst_case import cheapest_tree

from ...lp.program import TreeProgram
from ..order import OrderCuts
from . import MEMBERS
from .block_rows import violated_block_rows
from .blocks import promising_blocks
from .node_rows import node_rows, violated_node_rows
from .point import duals_of, point_of
from .rival import SetRival

_MOVED = 0.1  # blocks are sought again around a node once x has changed by this much there


class BlockRival(SetRival):
    def __init__(self, program: TreeProgram, cuts: OrderCuts) -> None:
        """Starts where the order cuts have stalled: each of their terms is a row."""
        super().__init__(program)
        graph = self.graph
        scenario = graph.lower + cuts.program.x * (graph.upper - graph.lower)
        tree = cheapest_tree(graph, scenario)
        self.add_rows(node_rows(graph, tree, tree), keep=True)
        terms = np.unique(cuts.parents[:, 0] * graph.arcs + cuts.parents[:, 1])
        self.add_rows(node_rows(graph, *np.divmod(terms, graph.arcs)))
        self.add_sets(paid_sets(contract(graph, scenario)))
        self.largest = 2
        self.searched_at = np.full(graph.arcs, -1.0)

    def strengthen(self) -> bool:
        if self.largest >= MEMBERS:
            return False
        self.largest *= 2
        self.searched_at[:] = -1.0
        return True

    def separate(self, violation: float) -> int:
        program = self.program
        duals = duals_of(self.sets, program.rival_values)
        point = point_of(self.graph, program.x, program.choices.is_open, duals)
        known = self.blocks[program.cut_weights > 1e-9]
        added = self.add_rows(violated_node_rows(self.graph, point, max(violation / 10, 1e-7)))

        x = program.x[point.arc]
        moved = np.abs(x - self.searched_at[point.arc]).max(axis=1) >= _MOVED
        self.searched_at[point.arc[moved]] = x[moved]
        violation = max(violation, 1e-7)
        blocks = promising_blocks(point, moved, known, self.largest, violation)
        return added + self.add_rows(violated_block_rows(point, blocks, violation))
