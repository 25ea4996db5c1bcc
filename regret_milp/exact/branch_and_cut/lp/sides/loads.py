"""Extended capacity cuts (Uchoa et al.), on copies of the arcs by the load q that hangs from them.

The loads into a set S exceed those out of it by |S|. For any ratio r, rounding gives

    Σ over the arcs into S of ⌈r q⌉ y  -  Σ over the arcs out of S of ⌊r q⌋ y  ≥  ⌈r |S|⌉
"""

from fractions import Fraction

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, MaskTable
from regret_milp.trees.graph import ROOT, CostGraph

from ..bits import distinct
from ..ledger import LOAD, Kind, Ledger
from ..open_arcs import Orientation
from .copies import Copies

_FINEST_RATIO = 8  # its denominator
_LEAST_EXCESS = 0.02
_MOST_CUTS = 150  # in a round
_FIRST_ROUND = 25  # until then, and so for easy problems, the cuts on x alone are far cheaper
_LARGEST_SET = 20


class LoadCuts(Copies):
    """For a fixed root. A cut is a mask of nodes, and then one of `ratios`."""

    name, kinds = "loads", (LOAD, Kind.LOADED, Kind.LOAD_SHARE)

    def __init__(self, ledger: Ledger, ways: Orientation, capacity: int) -> None:
        parts = {*range(1, min(capacity, _FINEST_RATIO) + 1), capacity}
        ratios = sorted({Fraction(top, bottom) for bottom in parts for top in range(1, bottom + 1)})
        super().__init__(ledger, ways, capacity + 1, ways.graph.nodes + len(ratios))
        self.top, self.bottom = np.array([ratio.as_integer_ratio() for ratio in ratios]).T
        scaled = self.top[:, None] * np.arange(self.levels)
        self.up, self.down = -(-scaled // self.bottom[:, None]), scaled // self.bottom[:, None]
        self.rounds = 0

    def separate(self, x: Floats, support: Ints) -> int:
        self.rounds += 1
        if self.rounds < _FIRST_ROUND:
            return 0
        if not self.started:
            return self._start(support)
        (copies, y), graph = self.solution(), self.graph
        arc, load = np.divmod(copies, self.levels)
        sets = self._sets_in(x, support)
        tails, heads = sets[:, graph.tail[arc]], sets[:, graph.head[arc]]
        up, down = (self.up[:, load] * y).T, (self.down[:, load] * y).T
        gained = (heads & ~tails) @ up - (tails & ~heads) @ down
        size = sets.sum(axis=1)[:, None]
        excess = self._least(size, np.arange(len(self.top))) - gained
        merit = (excess > _LEAST_EXCESS) * excess / np.sqrt(size * self.up[:, -1])
        ratio, best = merit.argmax(axis=1), merit.max(axis=1)
        chosen = np.argsort(-best, kind="stable")[: min(np.count_nonzero(best), _MOST_CUTS)]
        return self._add(sets[chosen], ratio[chosen])

    def coefficients(self, cuts: MaskTable, copies: Ints) -> FloatTable:
        (arc, load), ratio = np.divmod(copies, self.levels), self._ratio(cuts)[:, None]
        tails, heads = cuts[:, self.graph.tail[arc]], cuts[:, self.graph.head[arc]]
        up, down = self.up[ratio, load], self.down[ratio, load]
        return ((heads & ~tails) * up - (tails & ~heads) * down).astype(float)

    def best_copies(self, graph: CostGraph, cuts: MaskTable, duals: Floats) -> tuple[Floats, Ints]:
        sets, ratio = 1.0 * cuts[:, : graph.nodes], self._ratio(cuts)
        earned = np.full((self.levels, graph.arcs), -np.inf)
        for load in range(1, self.levels):
            into, out_of = duals * self.up[ratio, load], duals * self.down[ratio, load]
            inside = (sets.T * (into - out_of)) @ sets
            table = into @ sets - (out_of @ sets)[:, None] - inside
            earned[load] = table[graph.tail, graph.head]
        earned[-1, graph.tail != ROOT] = -np.inf
        return earned.max(axis=0), earned.argmax(axis=0)

    def add_copies(self, copies: Ints) -> int:
        """Every load of their arcs, since one at a time takes as many rounds."""
        arcs, load = np.unique(copies // self.levels)[:, None], np.arange(1, self.levels)
        exists = (load < self.levels - 1) | (self.graph.tail[arcs] == ROOT)
        return super().add_copies((arcs * self.levels + load)[exists])

    def _start(self, support: Ints) -> int:
        """With the arcs in use, and for each node the cuts of its own."""
        self.start()
        self.add_copies(support * self.levels)
        singles, ratios = np.eye(self.graph.nodes, dtype=np.bool_)[1:], [0, len(self.top) - 1]
        return self._add(singles.repeat(2, axis=0), np.tile(ratios, len(singles)))

    def _sets_in(self, x: Floats, support: Ints) -> MaskTable:
        """From each node, the sets on the way as the node that is most tied to them joins."""
        nodes = self.graph.nodes
        tie = np.zeros((nodes, nodes))
        np.add.at(tie, (self.graph.tail[support], self.graph.head[support]), x[support])
        tie, sets = (tie + tie.T)[:, 1:], [np.eye(nodes, dtype=np.bool_)[1:]]
        for _ in range(min(_LARGEST_SET, nodes - 1) - 1):
            joining = np.where(sets[-1][:, 1:], -1.0, sets[-1] @ tie).argmax(axis=1)
            sets.append(sets[-1] | sets[0][joining])
        return distinct(np.concatenate(sets))

    def _add(self, sets: MaskTable, ratio: Ints) -> int:
        cuts = self.new(np.hstack([sets, ratio[:, None] == np.arange(len(self.top))]))
        return self.add_cuts(cuts, self._least(cuts.sum(axis=1) - 1, self._ratio(cuts)))

    def _ratio(self, cuts: MaskTable) -> Ints:
        return cuts[:, self.graph.nodes :].argmax(axis=1)

    def _least(self, size: Ints, ratio: Ints) -> Floats:
        return -(-size * self.top[ratio] // self.bottom[ratio]).astype(float)
