"""The set LP of a directed graph, for the simplex method."""

from collections.abc import Sequence

import numpy as np

from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN, ZERO
from .block_rows import violated_block_rows
from .block_search import promising_blocks
from .node_rows import violated_node_rows
from .rival import SetRival
from .soft_program import SoftProgram

_MOST_IDLE = 1  # purges, for a row or set that the simplex method takes over
_LOCAL = 1 / 3  # a block's row holds for a few nodes, so it is wanted at a lesser violation
_MOVED = 0.1  # blocks are sought again around a node once x has changed by this much there


class BlockRival(SetRival):
    def __init__(self, program: TreeProgram, soft: SoftProgram, sizes: Sequence[int]) -> None:
        """With the arcs, rows and sets that `soft` uses. The largest block has `sizes` by turns."""
        super().__init__(program)
        program.add_arcs(np.flatnonzero(soft.in_play))
        program.add_subtours(soft.subtours.table())
        self.add_rows(soft.rows.where(soft.kept_rows), keep=True)
        recent = ~soft.kept_rows & (soft.age <= _MOST_IDLE)
        self.add_rows(soft.rows.where(recent))
        self.add_sets(soft.sets.family.sets.where(soft.sets.age <= _MOST_IDLE))
        self.centre = np.append(soft.duals[soft.kept_rows], soft.duals[recent])
        self.searched_at, self.sizes = np.full(self.graph.arcs, -1.0), sizes

    def strengthen(self) -> bool:
        if len(self.sizes) == 1:
            return False
        self.sizes = self.sizes[1:]
        self.searched_at[:] = -1.0
        return True

    def separate(self, violation: float) -> int:
        program = self.program
        point = self.point(program.x, program.open_arcs.is_open)
        known = self.blocks[program.cut_weights > ZERO]
        rows = violated_node_rows(self.graph, point, max(violation / 30, LEAST_GAIN))

        x = program.x[point.arc]
        moved = np.abs(x - self.searched_at[point.arc]).max(axis=1) >= _MOVED
        self.searched_at[point.arc[moved]] = x[moved]
        violation = max(_LOCAL * violation, LEAST_GAIN)
        blocks = promising_blocks(point, moved, known, self.sizes[0], violation)
        return self.add_rows(rows.then(violated_block_rows(point, blocks, violation)))
