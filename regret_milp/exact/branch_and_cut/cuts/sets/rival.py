"""The set LP's rows and columns inside a `TreeProgram`."""

import numpy as np

from regret_milp.arrays import Floats, Mask
from regret_milp.linear import ones_at

from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN
from ..rival import Rival
from .audit import Auditor
from .block import WIDTH
from .family import Family, single_nodes
from .growth import grown_sets
from .hypergraph import covering, hypergraph
from .node_rows import Rows
from .point import Point, point_of
from .ragged import Ragged, of_sizes

_STEPS = (1000, 20_000, 300_000)  # for each seed; past the last, branching is the better bet
_FAINT = 1e-3  # the quick search for sets ignores lighter rows, and smaller shortfalls


class SetRival(Rival):
    """One column for each set, and one cut for each block.

    A subclass starts with Edmonds' rows for some tree, and keeps them, so that the LP is bounded.
    """

    name = "block"
    row_patience = 30
    column_patience = 60

    def __init__(self, program: TreeProgram) -> None:
        super().__init__(program)
        self.graph = program.graph
        nodes = self.graph.nodes
        self.blocks, self.centre = np.zeros((0, WIDTH), np.int64), np.zeros(0)
        self.family, self.auditor = (
            Family(nodes),
            Auditor(
                self.graph, program.run, np.arange(1, nodes), np.ones(self.graph.arcs, np.bool_)
            ),
        )
        self.random = np.random.default_rng(0)
        every = of_sizes(np.array([nodes - 1]), np.arange(1, nodes))
        self.add_sets(single_nodes(nodes).then(every), keep=True)

    def point(self, x: Floats, is_open: Mask) -> Point:
        return point_of(self.graph, x, is_open, self.family.sets, self.program.rival_values)

    def add_rows(self, rows: Rows, *, keep: bool = False) -> int:
        if count := len(rows.blocks):
            arcs = rows.slopes._replace(value=-rows.slopes.value)
            cuts = covering(rows.blocks, self.family.sets, self.graph.nodes)
            self.program.add_cuts(rows.constant, arcs, ones_at(cuts.item, cuts.owner), keep=keep)
            self.blocks = np.concatenate([self.blocks, rows.blocks])
            self.centre = np.append(self.centre, np.zeros(count))
        return count

    def add_sets(self, sets: Ragged, *, keep: bool = False) -> int:
        cuts = covering(self.blocks, self.family.add(sets), self.graph.nodes)
        if cuts.lists:
            bounds = np.zeros(cuts.lists), np.full(cuts.lists, np.inf)
            self.program.add_rival_columns(*bounds, ones_at(cuts.owner, cuts.item), keep=keep)
        return cuts.lists

    def keep_only(self, cuts: Mask, columns: Mask) -> None:
        self.blocks, self.centre = self.blocks[cuts], self.centre[cuts]
        self.family.keep_only(columns)

    def price(self, allowance: float, *, insist: bool = False) -> tuple[float, int]:
        nodes, weights = self.graph.nodes, self.program.cut_weights.clip(0, 1)
        # The simplex method's duals swing from corner to corner; their mean shows what is lacking.
        self.centre = (self.centre + weights) / 2
        run = self.program.run
        threads = run.threads if run.nodes == run.root_nodes else 1  # a search has them all busy
        for steps in _STEPS if insist else _STEPS[:1]:
            loss, _, sets = self.auditor.audit(self.blocks, weights, 0.0, steps, threads)
            if loss <= allowance:
                break
            sets = sets.then(self._grown(self.centre)).then(self._grown(weights))
            light = covering(self.blocks, sets, nodes).sums(weights) < 1 - LEAST_GAIN
            if added := self.add_sets(sets.where(light)):
                return loss, added
        return loss, 0

    def _grown(self, weights: Floats) -> Ragged:
        nodes, used = self.graph.nodes, weights > _FAINT
        rows, seeds = hypergraph(self.blocks[used], weights[used], nodes), np.arange(1, nodes)
        return grown_sets(rows, self.random.permutation(seeds), self.family.node_keys, 1 - _FAINT)
