"""Cuts for a limit on the depth, in the layered graph of Gouveia, Simonetti and Uchoa.

Each node has a copy at each depth, and each arc a copy y that enters it from the depth before.
An arc's copies share its x. Every set of copies that holds all of one node's, and not the root,
must be entered by y of 1 in all.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, MaskTable
from regret_milp.kernels import kernel
from regret_milp.linear import NO_ENTRIES, Entries, LinearRows, joined, ones_at
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import rooted
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from ...tolerances import LEAST_GAIN, ZERO
from ..bits import distinct
from ..ledger import COPY, SHORTFALL, Kind, Ledger
from ..open_arcs import OpenArcs, Orientation
from .dual_ascent import ascend
from .min_cuts import starved_sets
from .side import Side

_SHORTFALL_COST = 1e4  # far above any regret, which is 100: it keeps the LP feasible as y is priced
_MOST_COPIES = 2e7  # of arcs, for the dual ascent
_NEARLY_PAID = 0.2  # of the mean that a node pays: such copies start in the LP
_MOST_CUTS = 200  # in a round


class LayeredCuts(Side):
    """Copy `v * levels + h` is node or arc `v` at depth `h`. A column's tag is its copy, that of
    a row that shares out x its arc, and that of a cut its place in `sets`."""

    name = "depth"

    def __init__(self, ledger: Ledger, ways: Orientation, depth: int) -> None:
        super().__init__(ledger, ways)
        self.levels, self.started = depth + 1, False
        self.sets = np.zeros((0, self.graph.nodes * self.levels), np.bool_)
        self.wanted = np.zeros(0, np.int64)

    def separate(self, x: Floats, support: Ints) -> int:
        if not self.started:
            return self._start(x, support)
        ledger = self.ledger
        columns = np.flatnonzero(ledger.arc_of[: len(ledger.lp.columns)] == COPY)
        columns = columns[ledger.lp.columns[columns] > ZERO]
        ends = self._ends(ledger.column_tag[columns])
        sets = starved_sets(*ends, ledger.lp.columns[columns], self.graph.nodes, self.levels)
        sets = distinct(sets[np.argsort(sets.sum(axis=1), kind="stable")], besides=self._cuts()[1])
        return self._add_cuts(sets[:_MOST_CUTS])

    def price(self, duals: Floats, open_arcs: OpenArcs, cost: Floats) -> float:
        """An arc earns the duals of the cuts that its best copy enters, whatever its own row's."""
        if not self.started:
            return 0.0
        ledger, (rows, sets) = self.ledger, self._cuts()
        shares = ledger.rows(Kind.SHARE)
        paid = np.bincount(ledger.row_tag[shares], -duals[shares], self.graph.arcs)[open_arcs.arcs]
        earned, level = np.zeros(len(cost)), np.zeros(len(cost), np.int64)
        _best_copies(
            open_arcs.graph,
            sets[duals[rows] > 0],
            duals[rows].clip(0)[duals[rows] > 0],
            earned,
            level,
        )
        cost += paid - earned
        self.wanted = (open_arcs.arcs * self.levels + level)[earned > paid + LEAST_GAIN]
        return 0.0

    def add_columns(self) -> int:
        wanted, self.wanted = self.wanted, self.wanted[:0]
        return self._add_copies(wanted[self.ledger.column_of[wanted // self.levels] >= 0])

    def _start(self, x: Floats, support: Ints) -> int:
        """Not before the limit matters, which a loose one never may."""
        graph, ledger = self.graph, self.ledger
        tree = support[cheapest_tree_at_any_cost(graph.subgraph(support), -x[support])]
        if not len(tree) or rooted(graph, tree).depth.max() < self.levels:
            return 0
        cost, bounds = np.array([_SHORTFALL_COST]), (np.zeros(1), np.full(1, np.inf))
        ledger.add_columns(np.array([SHORTFALL]), cost, *bounds, NO_ENTRIES, keep=True)
        self.started, each_node = True, np.eye(graph.nodes, dtype=np.bool_)[1:]
        sets = each_node.repeat(self.levels, axis=1)
        if graph.arcs * self.levels <= _MOST_COPIES:
            copies, more = self._by_dual_ascent()
            sets = distinct(np.concatenate([sets, more]))
            self.wanted_arcs = np.unique(copies // self.levels)
            self._add_copies(copies)
        return self._add_cuts(sets)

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
        sizes, found, total = np.append(np.inf, np.zeros(graph.nodes - 1)), [self.sets[:0]], 0.0
        while sizes.min() < np.inf:
            ledger.lp.run.check()
            sets, duals = np.zeros((_MOST_CUTS, self.sets.shape[1]), np.bool_), np.zeros(_MOST_CUTS)
            found.append(sets[: ascend(graph, left, sizes, sets, duals)])
            total += duals.sum()
        level, arc = (left <= _NEARLY_PAID * total / graph.nodes + ZERO).nonzero()
        return graph.origin[arc] * self.levels + level, np.concatenate(found)

    def _cuts(self) -> tuple[Ints, MaskTable]:
        """The rows and their sets, without those that the LP has dropped."""
        ledger, rows = self.ledger, self.ledger.rows(Kind.LAYERED)
        if len(rows) < len(self.sets):
            self.sets, ledger.row_tag[rows] = self.sets[ledger.row_tag[rows]], np.arange(len(rows))
        return rows, self.sets

    def _ends(self, copies: Ints) -> tuple[Ints, Ints]:
        arc, level = np.divmod(copies, self.levels)
        return self.graph.tail[arc] * self.levels + level - 1, self.graph.head[
            arc
        ] * self.levels + level

    def _entered(self, sets: MaskTable, copies: Ints) -> tuple[Ints, ...]:
        tail, head = self._ends(copies)
        return (sets[:, head] & ~sets[:, tail]).nonzero()

    def _add_cuts(self, sets: MaskTable) -> int:
        if count := len(sets):
            ledger, columns = self.ledger, np.flatnonzero(self.ledger.arc_of == COPY)
            line, place = self._entered(sets, ledger.column_tag[columns])
            shortfall = np.flatnonzero(ledger.arc_of == SHORTFALL).repeat(count)
            own = joined(ones_at(line, columns[place]), ones_at(np.arange(count), shortfall))
            rows = LinearRows(np.ones(count), np.full(count, np.inf), NO_ENTRIES)
            ledger.add_rows(Kind.LAYERED, rows, own, tags=len(self._cuts()[0]) + np.arange(count))
            self.sets = np.concatenate([self.sets, sets])
        return count

    def _add_copies(self, copies: Ints) -> int:
        ledger = self.ledger
        copies = np.setdiff1d(copies, ledger.column_tag[ledger.arc_of == COPY])
        if count := len(copies):
            arcs = np.setdiff1d(copies // self.levels, ledger.row_tag[ledger.rows(Kind.SHARE)])
            on_arcs = Entries(np.arange(len(arcs)), arcs, -np.ones(len(arcs)))
            rows = LinearRows(np.full(len(arcs), -np.inf), np.zeros(len(arcs)), on_arcs)
            ledger.add_rows(Kind.SHARE, self.on_open_arcs(rows), tags=arcs)
            share_of, (cuts, sets) = np.zeros(self.graph.arcs, np.int64), self._cuts()
            share_of[ledger.row_tag[ledger.rows(Kind.SHARE)]] = ledger.rows(Kind.SHARE)
            cut, line = self._entered(sets, copies)
            own = joined(
                ones_at(np.arange(count), share_of[copies // self.levels]), ones_at(line, cuts[cut])
            )
            zeros = np.zeros(count)
            ledger.add_columns(
                np.full(count, COPY), zeros, zeros, zeros + np.inf, own, False, tags=copies
            )
        shares = ledger.rows(Kind.SHARE)  # each must stay for as long as its arc has copies
        in_use = np.isin(
            ledger.row_tag[shares], ledger.column_tag[ledger.arc_of == COPY] // self.levels
        )
        ledger.row_idle[shares] = np.where(in_use, -np.inf, np.inf)
        return count


@kernel
def _best_copies(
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
