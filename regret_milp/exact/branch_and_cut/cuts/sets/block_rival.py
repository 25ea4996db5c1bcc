"""The set LP of a directed graph."""

import numpy as np

from regret_milp.trees.edmonds import contract, paid_sets
from regret_milp.trees.worst_case import cheapest_tree

from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN, ZERO
from ..order import OrderCuts
from .block import MEMBERS
from .block_rows import violated_block_rows
from .block_search import promising_blocks
from .node_rows import node_rows, violated_node_rows
from .point import point_of
from .rival import SetRival

_MOVED = 0.1  # blocks are sought again around a node once x has changed by this much there
_FIRST_ARCS = 8  # into each node: many, since each round of pricing is dear
_LEAST_TWO_WAY = 2.0


def blocks_if_better(cuts: OrderCuts) -> "BlockRival | None":
    old = cuts.program
    if not _hedges_on_direction(old):
        return None
    arcs = np.union1d(old.support, old.ways.cheapest_into_each_node(_FIRST_ARCS))
    program = TreeProgram(old.incumbent, old.ways, old.open_arcs.is_open, arcs)
    program.add_subtours(old.subtours)
    return BlockRival(program, cuts)


def _hedges_on_direction(program: TreeProgram) -> bool:
    """Whether much of x runs both ways between two nodes. The rival's best answer to that is to
    reverse short paths, which no single order of the nodes allows."""
    graph, x = program.graph, program.x[program.support]
    tail, head = graph.tail[program.support], graph.head[program.support]
    pair = np.unique(
        np.minimum(tail, head) * graph.nodes + np.maximum(tail, head), return_inverse=True
    )[1]
    two_way = np.minimum(np.bincount(pair, x * (tail < head)), np.bincount(pair, x * (tail > head)))
    return two_way.sum() > max(_LEAST_TWO_WAY, np.minimum(x, 1 - x).sum() / 6)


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
        program, is_open = self.program, self.program.open_arcs.is_open
        point = point_of(self.graph, program.x, is_open, self.sets, program.rival_values)
        known = self.blocks[program.cut_weights > ZERO]
        added = self.add_rows(
            violated_node_rows(self.graph, point, max(violation / 10, LEAST_GAIN))
        )

        x = program.x[point.arc]
        moved = np.abs(x - self.searched_at[point.arc]).max(axis=1) >= _MOVED
        self.searched_at[point.arc[moved]] = x[moved]
        violation = max(violation, LEAST_GAIN)
        blocks = promising_blocks(point, moved, known, self.largest, violation)
        return added + self.add_rows(violated_block_rows(point, blocks, violation))
