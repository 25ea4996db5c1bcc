"""The steps that raise a `SoftProgram`'s bound: sweeps, new rows, and audits of its duals."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from regret_milp.arrays import Ints, Mask
from regret_milp.cores import in_threads
from regret_milp.incumbent import Incumbent
from regret_milp.trees.rooted import rooted

from ...tolerances import LEAST_GAIN
from .audit import Audit, Auditor
from .block_rows import violated_block_rows
from .block_search import promising_blocks
from .node_rows import Rows, violated_node_rows
from .point import point_of
from .soft_program import SoftProgram

_SWEEPS, _PRICINGS = 60, 3  # in a round
_DRIFT = 0.3  # of the way from a weight to its dual, in a sweep
_LIGHT, _SETTLED_LIGHT = 0.98, 1 - 1e-4  # the covers below which a set is wanted
_PATIENCE, _LONG_PATIENCE = 3, 12  # pricings that an idle set survives
_NOISE = 0.01  # an x or a weight below this is the method's own unrest
_STRETCH = 300  # nodes whose blocks are sought together
_ROUGH_STEPS, _FIRST_STEPS, _MOST_STEPS = 60, 240, 15_000  # of an audit's searches
_MOST_SETTLING = 20  # steps
_SETTLING_SWEEPS, _DRIFTING = 240, 6  # on a whole graph: sweeps a step, and steps with a drift
_VIOLATION = 0.7  # of the gap for each node: the least that a row is added for


class Ascent:
    """`estimate` is the bound of the last duals, as if they covered every set."""

    def __init__(self, incumbent: Incumbent, is_open: Mask, tree: Ints) -> None:
        """`tree` is any tree of open arcs."""
        self.incumbent, self.graph, self.run = incumbent, incumbent.graph, incumbent.run
        self.program = SoftProgram(self.graph, is_open, tree)
        order = np.argsort(rooted(self.graph, tree).place)
        self.stretches = np.array_split(order, 1 + self.graph.nodes // _STRETCH)
        self.rival = self.graph.subgraph(np.ones(self.graph.arcs, np.bool_))
        self.regions: list[Auditor] = []
        self.estimate = 0.0

    @property
    def gap(self) -> float:
        return max(self.incumbent.regret - self.estimate, 0.0)

    @property
    def is_whole(self) -> bool:
        """Then an audit costs far more than the sweeps, and the sets that it found are precious."""
        return len(self.regions) == 1

    @property
    def _set_patience(self) -> int:
        return _LONG_PATIENCE if self.is_whole else _PATIENCE

    def divide(self, level: Ints) -> None:
        """From now on, the rival takes no arc from a higher level to a lower."""
        graph = self.graph
        if level.any():
            self.program.restrict_rival(level)
        forward, level = level[graph.tail] <= level[graph.head], np.append(-1, level[1:])
        self.rival = graph.subgraph(forward)
        regions = (level == own for own in np.unique(level[1:]))
        self.regions = [
            Auditor(graph, self.run, np.flatnonzero(nodes), forward & nodes[graph.head])
            for nodes in regions
        ]

    def converge(self) -> None:
        for pricing in range(_PRICINGS):
            self.run.check()
            self.program.descend(_SWEEPS, _DRIFT)
            self.program.grow_sets(_LIGHT, self._set_patience)
            if self.is_whole and not pricing:
                self.program.cut_subtours()
        self.program.descend(_SWEEPS, _DRIFT)
        self.estimate = self.program.bound()

    def settling(self, share: float) -> Iterator[tuple[float, Audit]]:
        """Bring the weights to rest, and add light sets until they cost this share of the gap.

        Yields each valid bound, while the program still has the duals that give it.
        """
        program, steps = self.program, _FIRST_STEPS
        for step in range(_MOST_SETTLING):
            sweeps, drifts = (_SETTLING_SWEEPS, _DRIFTING) if self.is_whole else (_SWEEPS, 0)
            program.descend(sweeps, _DRIFT if 0 < step <= drifts else 0.0)
            self.estimate = program.bound()
            allowance = share * self.gap
            audit = self._audit(allowance / 2, steps)
            yield self.estimate - audit.loss, audit
            if audit.unsure > audit.loss / 2 and steps < _MOST_STEPS and audit.loss > allowance:
                steps *= 4
            elif audit.loss - audit.unsure <= allowance:
                return
            program.grow_sets(_SETTLED_LIGHT, self._set_patience)
            program.sets.add(audit.sets)

    def add_rows(self, largest: int) -> float:
        """And the sets that only an audit finds. Returns that audit's valid bound."""
        program, graph, own = self.program, self.graph, self.rival.origin
        x = np.where(program.x > _NOISE, program.x, 0.0)
        x /= np.maximum(np.bincount(graph.head, x), _NOISE)[graph.head]
        sets, unit = program.sets.family.sets, program.unit
        point = point_of(self.rival, x[own], program.is_open[own], sets, program.sets.value)
        point = point._replace(arc=np.where(point.arc < 0, -1, own[point.arc]))
        violation = np.clip(_VIOLATION * self.gap / graph.nodes, unit / 200, unit / 10)
        known = program.rows.blocks[program.weight > _NOISE]

        def block_rows(stretch: Ints) -> Rows:
            self.run.check()
            here, chosen = point.for_one_thread(), np.zeros(graph.nodes, np.bool_)
            chosen[stretch] = True
            blocks = promising_blocks(here, chosen, known, largest, violation)
            return violated_block_rows(here, blocks, violation)

        rows = violated_node_rows(graph, point, max(min(violation / 3, self.gap / 50), LEAST_GAIN))
        rows = reduce(Rows.then, in_threads(block_rows, self.stretches, self.run.threads), rows)
        audit = self._audit(self.gap, _ROUGH_STEPS)
        program.sets.add(audit.sets)
        program.purge_rows()
        program.add_rows(rows)
        self.run.tally.add_cuts("block", len(rows.constant))
        return self.estimate - audit.loss if self.regions else 0.0

    def _audit(self, allowance: float, steps: int) -> Audit:
        blocks, duals = self.program.rows.blocks, self.program.duals
        lanes = -(-self.run.threads // max(len(self.regions), 1))

        def audit(region: Auditor) -> Audit:
            return region.audit(blocks, duals, allowance / self.graph.nodes, steps, lanes)

        return reduce(Audit.then, in_threads(audit, self.regions, self.run.threads), Audit())
