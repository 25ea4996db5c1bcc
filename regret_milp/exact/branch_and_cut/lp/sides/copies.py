"""Arcs split into copies y by a level, such as their depth. An arc's copies share its x."""

from abc import abstractmethod

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, MaskTable
from regret_milp.linear import NO_ENTRIES, Entries, LinearRows, joined, ones_at
from regret_milp.trees.graph import CostGraph

from ...tolerances import LEAST_GAIN, ZERO
from ..bits import distinct
from ..ledger import Kind, Ledger
from ..open_arcs import OpenArcs, Orientation
from .side import Side

_SHORTFALL_COST = 1e4  # far above any regret, which is 100: it keeps the LP feasible as y is priced
_SHORTFALL = -1  # its column's tag


class Copies(Side):
    """Copy `a * levels + h` is arc `a` at level `h`. A subclass reads each row of `cuts`.

    A column's tag is its copy, that of a row that shares out x its arc, and a cut's its place.
    """

    kinds: tuple[int, Kind, Kind]  # of its columns, its cuts and its rows that share

    def __init__(self, ledger: Ledger, ways: Orientation, levels: int, width: int) -> None:
        super().__init__(ledger, ways)
        self.levels, self.started = levels, False
        self.cuts, self.wanted = np.zeros((0, width), np.bool_), np.zeros(0, np.int64)

    @abstractmethod
    def coefficients(self, cuts: MaskTable, copies: Ints) -> MaskTable | FloatTable:
        """Of each cut, on each copy."""

    @abstractmethod
    def best_copies(self, graph: CostGraph, cuts: MaskTable, duals: Floats) -> tuple[Floats, Ints]:
        """For each arc, the most that one copy earns of these duals, and that copy's level."""

    def price(self, duals: Floats, open_arcs: OpenArcs, cost: Floats) -> float:
        """An arc earns what its best copy does, whatever the dual of its own row."""
        if self.started:
            ledger, weights = self.ledger, duals[self._cut_rows()]
            shares = ledger.rows(self.kinds[2])
            paid = np.bincount(ledger.row_tag[shares], -duals[shares], self.graph.arcs)
            paid, tight = paid[open_arcs.arcs], weights > 0
            earned, level = self.best_copies(open_arcs.graph, self.cuts[tight], weights[tight])
            cost += paid - earned
            self.wanted = (open_arcs.arcs * self.levels + level)[earned > paid + LEAST_GAIN]
        return 0.0

    def add_columns(self) -> int:
        wanted, self.wanted = self.wanted, self.wanted[:0]
        return self.add_copies(wanted[self.ledger.column_of[wanted // self.levels] >= 0])

    def start(self) -> None:
        self.started, bounds = True, (np.zeros(1), np.full(1, np.inf))
        kind, cost = np.array(self.kinds[:1]), np.array([_SHORTFALL_COST])
        self.ledger.add_columns(kind, cost, *bounds, NO_ENTRIES, True, tags=_SHORTFALL)

    def solution(self) -> tuple[Ints, Floats]:
        """The copies that the last solution uses, and their y."""
        values, columns = self.ledger.lp.columns, self._columns()
        columns = columns[columns < len(values)]
        columns = columns[values[columns] > ZERO]
        return self.ledger.column_tag[columns], values[columns]

    def new(self, cuts: MaskTable) -> MaskTable:
        self._cut_rows()
        return distinct(cuts, besides=self.cuts)

    def add_cuts(self, cuts: MaskTable, least: Floats) -> int:
        if count := len(cuts):
            ledger, columns = self.ledger, self._columns()
            line, place, value = _entries(self.coefficients(cuts, ledger.column_tag[columns]))
            shortfall = (ledger.arc_of == self.kinds[0]) & (ledger.column_tag == _SHORTFALL)
            slack = ones_at(np.arange(count), shortfall.nonzero()[0].repeat(count))
            own, tags = joined(Entries(line, columns[place], value), slack), len(self._cut_rows())
            rows = LinearRows(least, least + np.inf, NO_ENTRIES)
            ledger.add_rows(self.kinds[1], rows, own, tags=tags + np.arange(count))
            self.cuts = np.concatenate([self.cuts, cuts])
        return count

    def add_copies(self, copies: Ints) -> int:
        if not self.started:
            return 0
        ledger, (kind, _, share) = self.ledger, self.kinds
        copies = np.setdiff1d(copies, ledger.column_tag[self._columns()])
        if count := len(copies):
            arcs = np.setdiff1d(copies // self.levels, ledger.row_tag[ledger.rows(share)])
            on_arcs = ones_at(np.arange(len(arcs)), arcs).times(-1)
            rows = LinearRows(np.full(len(arcs), -np.inf), np.zeros(len(arcs)), on_arcs)
            ledger.add_rows(share, rows, tags=arcs)
            share_of, cut_rows = np.zeros(self.graph.arcs, np.int64), self._cut_rows()
            share_of[ledger.row_tag[ledger.rows(share)]] = ledger.rows(share)
            cut, line, value = _entries(self.coefficients(self.cuts, copies))
            shared = ones_at(np.arange(count), share_of[copies // self.levels])
            own, zeros = joined(shared, Entries(line, cut_rows[cut], value)), np.zeros(count)
            ledger.add_columns(
                np.full(count, kind), zeros, zeros, zeros + np.inf, own, False, copies
            )
        shares = ledger.rows(share)  # each must stay for as long as its arc has copies
        in_use = np.isin(ledger.row_tag[shares], ledger.column_tag[self._columns()] // self.levels)
        ledger.row_idle[shares] = np.where(in_use, -np.inf, np.inf)
        return count

    def _columns(self) -> Ints:
        return np.flatnonzero((self.ledger.arc_of == self.kinds[0]) & (self.ledger.column_tag >= 0))

    def _cut_rows(self) -> Ints:
        """It also forgets the cuts that the LP has dropped."""
        ledger, rows = self.ledger, self.ledger.rows(self.kinds[1])
        if len(rows) < len(self.cuts):
            self.cuts, ledger.row_tag[rows] = self.cuts[ledger.row_tag[rows]], np.arange(len(rows))
        return rows


def _entries(table: MaskTable | FloatTable) -> Entries:
    line, across = table.nonzero()
    return Entries(line, across, table[line, across].astype(float))
