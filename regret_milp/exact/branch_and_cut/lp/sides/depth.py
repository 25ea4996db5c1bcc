"""Cuts for a limit on the depth, in the layered graph of Gouveia, Simonetti and Uchoa.

Each node has a copy at each depth, and each arc a copy y that enters it from the depth before.
An arc's copies share its x. Every set of copies that holds all of one node's, and not the root,
must be entered by y of 1 in all.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, MaskTable
from regret_milp.kernels import kernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import rooted
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from ...tolerances import ZERO
from ..ledger import DEPTH, Kind, Ledger
from ..min_cuts import ENOUGH, Wanted, starved_sets
from ..open_arcs import Orientation
from .copies import Copies
from .dual_ascent import ascend

_MOST_COPIES = 2e7  # of arcs, for the dual ascent
_NEARLY_PAID = 0.2  # of the mean that a node pays: such copies start in the LP
_NESTED = 2
_MOST_CUTS = 200  # in a round


class LayeredCuts(Copies):
    """A cut is a mask over the nodes' copies: `v * levels + h` is node `v` at depth `h`."""

    name, kinds = "depth", (DEPTH, Kind.LAYERED, Kind.DEPTH_SHARE)

    def __init__(self, ledger: Ledger, ways: Orientation, depth: int) -> None:
        super().__init__(ledger, ways, depth + 1, ways.graph.nodes * (depth + 1))

    def separate(self, x: Floats, support: Ints) -> int:
        if not self.started:
            return self._start(x, support)
        copies, y = self.solution()
        wanted = Wanted(
            np.arange(1, self.graph.nodes), self.levels, ENOUGH, _NESTED, both_sides=False
        )
        sets = starved_sets(*self._ends(copies), y, self.graph.nodes * self.levels, wanted)
        sets = self.new(sets[np.argsort(sets.sum(axis=1), kind="stable")])[:_MOST_CUTS]
        return self.add_cuts(sets, np.ones(len(sets)))

    def coefficients(self, cuts: MaskTable, copies: Ints) -> MaskTable:
        tail, head = self._ends(copies)
        return cuts[:, head] & ~cuts[:, tail]

    def best_copies(self, graph: CostGraph, cuts: MaskTable, duals: Floats) -> tuple[Floats, Ints]:
        earned, level = np.zeros(graph.arcs), np.zeros(graph.arcs, np.int64)
        _best_depths(graph, cuts, duals, earned, level)
        return earned, level

    def _start(self, x: Floats, support: Ints) -> int:
        """Not before the limit matters, which a loose one never may."""
        graph = self.graph
        tree = support[cheapest_tree_at_any_cost(graph.subgraph(support), -x[support])]
        if not len(tree) or rooted(graph, tree).depth.max() < self.levels:
            return 0
        self.start()
        sets = np.eye(graph.nodes, dtype=np.bool_)[1:].repeat(self.levels, axis=1)
        if graph.arcs * self.levels <= _MOST_COPIES:
            copies, more = self._by_dual_ascent()
            sets = self.new(np.concatenate([sets, more]))
            self.wanted_arcs = np.unique(copies // self.levels)
            self.add_copies(copies)
        return self.add_cuts(sets, np.ones(len(sets)))

    def _by_dual_ascent(self) -> tuple[Ints, MaskTable]:
        """The copies that it pays for, or nearly, and its sets."""
        graph, ledger = self.graph.subgraph(self.ledger.is_open), self.ledger
        row, arc, value = ledger.terms.where(ledger.terms.line < len(ledger.lp.row_duals))
        charged = np.bincount(arc, ledger.lp.row_duals[row] * value, self.graph.arcs)
        cost, least = (self.graph.upper - charged)[graph.origin], np.full(graph.nodes, np.inf)
        np.minimum.at(least, graph.head, cost)
        exists = (np.arange(self.levels)[:, None] == 1) == (graph.tail == ROOT)
        left = np.where(exists, cost - least[graph.head], np.inf)
        left[0] = np.inf
        sizes, found, total = np.append(np.inf, np.zeros(graph.nodes - 1)), [self.cuts[:0]], 0.0
        while sizes.min() < np.inf:
            ledger.lp.run.check()
            sets, duals = np.zeros((_MOST_CUTS, self.cuts.shape[1]), np.bool_), np.zeros(_MOST_CUTS)
            found.append(sets[: ascend(graph, left, sizes, sets, duals)])
            total += duals.sum()
        level, arc = (left <= _NEARLY_PAID * total / graph.nodes + ZERO).nonzero()
        return graph.origin[arc] * self.levels + level, np.concatenate(found)

    def _ends(self, copies: Ints) -> tuple[Ints, Ints]:
        arc, level = np.divmod(copies, self.levels)
        return self.graph.tail[arc] * self.levels + level - 1, self.graph.head[
            arc
        ] * self.levels + level


@kernel
def _best_depths(
    graph: CostGraph, sets: MaskTable, duals: Floats, earned: Floats, best: Ints
) -> None:
    """For each arc, the depth at which it enters the most duals, and their sum."""
    levels = sets.shape[1] // graph.nodes
    holding = np.full(len(sets), 0)
    for node in range(1, graph.nodes):
        for level in range(1, levels):
            count = 0
            for cut in range(len(sets)):
                if sets[cut, node * levels + level]:
                    holding[count], count = cut, count + 1
            for arc in range(graph.first[node], graph.first[node + 1]):
                if (level == 1) == (graph.tail[arc] == ROOT):
                    total = 0.0
                    for cut in holding[:count]:
                        if not sets[cut, graph.tail[arc] * levels + level - 1]:
                            total += float(duals[cut])
                    if total > earned[arc]:
                        earned[arc], best[arc] = total, level
