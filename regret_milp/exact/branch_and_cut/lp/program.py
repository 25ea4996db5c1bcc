"""The LP over the chosen tree x: degree, subtour and side rows, on the arcs brought in so far."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, Mask, MaskTable
from regret_milp.incumbent import Incumbent
from regret_milp.linear import NO_ENTRIES, Entries, LinearRows, joined, ones_at
from regret_milp.trees.graph import ROOT
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from ..tolerances import WHOLE, ZERO
from .bits import distinct
from .ledger import RIVAL, Kind, Ledger
from .min_cuts import ENOUGH, narrow_subtours
from .open_arcs import FREE, OFF, ON, OpenArcs, Orientation, State
from .sides.table import sides_of
from .subtours import overfull_sets
from .whole_columns import WholeColumns

_MOST_SUBTOURS = 100  # in one round


class Fixings(NamedTuple):
    """What one node of the search has settled."""

    state: State
    ranges: FloatTable  # of the whole columns


class TreeProgram:
    """Minimises `u·x` plus whatever a rival's columns cost.

    After `solve`, `x` is the solution on arcs and `usage` on edges; `support` and `used` list
    where they are positive. The rival's cuts, and its columns, are numbered from 0 as they came.
    """

    def __init__(self, incumbent: Incumbent, ways: Orientation, is_open: Mask, arcs: Ints) -> None:
        """The LP starts with those of `arcs` that are open."""
        self.ways, self.graph, self.problem = ways, ways.graph, ways.problem
        graph, self.incumbent, self.run = self.graph, incumbent, incumbent.run
        self.ledger = Ledger(incumbent.run, is_open)
        self.open_arcs, self.whole = OpenArcs(ways, is_open), WholeColumns(self.ledger)
        self.state: State = np.full(len(self.open_arcs.arcs), FREE, np.int8)
        self.x, self.usage = np.zeros(graph.arcs), np.zeros(self.problem.arcs)
        self.support = self.used = self.held = np.zeros(0, np.int64)
        self.subtours = np.zeros((0, graph.nodes), np.bool_)
        self.by_entering, self.random = np.zeros(0, np.bool_), np.random.default_rng(0)

        degrees = np.ones(graph.nodes - 1)
        self.ledger.add_rows(Kind.BASE, LinearRows(degrees, degrees, NO_ENTRIES), keep=True)
        if graph.free_root:
            extra = np.flatnonzero(is_open & (graph.tail == ROOT))
            self.ledger.add_rows(Kind.BASE, LinearRows.one(1, 1, extra), keep=True)
        self.sides = sides_of(incumbent, self.ledger, ways, self.whole)
        state = self.state.copy()
        for edge in incumbent.rules.required.nonzero()[0].tolist():
            self.open_arcs.fix_edge(state, edge, ON)
        self.set_state(state)
        self.add_arcs(arcs[is_open[arcs]])

    def solve(self) -> bool:
        """Whether any fractional tree meets the rows and the state."""
        ledger = self.ledger
        while not ledger.solve():
            if not self._add_arcs_for_feasibility():
                return False
        values, self.value = ledger.lp.columns, ledger.lp.value
        columns = ((values > ZERO) & (ledger.arc_of >= 0)).nonzero()[0]
        self.x[self.support] = self.usage[self.used] = 0.0
        self.x[ledger.arc_of[columns]] = values[columns]
        self.support = np.sort(ledger.arc_of[columns])
        edges = self.graph.origin[self.support]
        self.used = edges if self.problem.directed else np.unique(edges)
        np.add.at(self.usage, edges, self.x[self.support])
        self.fractional = self.used[np.abs(self.usage[self.used] - 0.5) < 0.5 - WHOLE]
        self.rival_values = values[ledger.rival_columns]
        self.cut_weights = -ledger.lp.row_duals[ledger.rows(Kind.CUT)]
        self.whole.read_solution()
        return True

    def rounded(self) -> Ints:
        """The tree that follows x most closely. Empty if the open edges hold none."""
        tree = self._heaviest_tree(self.used)
        return tree if len(tree) else self._heaviest_tree(self.open_arcs.edges(self.state != OFF))

    def probe(self, choices: Ints, pivots: int) -> FloatTable:
        """Estimates of the LP's value on both sides of each split."""
        fixings, values = self.fixings, np.empty((len(choices), 2))
        if not self.problem.directed:
            self._add_holds(choices[choices < self.problem.arcs])
        estimate = self.ledger.lp.estimator(pivots)
        for index, choice in enumerate(choices):
            for side in (0, 1):
                self.fix(self.split(fixings, choice, side))
                values[index, side] = estimate()
        self.fix(fixings)
        return values

    @property
    def fixings(self) -> Fixings:
        return Fixings(self.state, self.whole.ranges)

    def split(self, fixings: Fixings, choice: int, side: int) -> Fixings:
        """One side of a branch. The choices are the edges, and after them the whole columns."""
        state, ranges = fixings
        if choice < self.problem.arcs:
            return Fixings(self.open_arcs.split(state, choice, side), ranges)
        return Fixings(state, self.whole.split(ranges, choice - self.problem.arcs, side))

    def fix(self, fixings: Fixings) -> None:
        self.set_state(fixings.state)
        self.whole.set_ranges(fixings.ranges)

    def set_state(self, state: State) -> None:
        ledger, changed = self.ledger, (state != self.state).nonzero()[0]
        self.state = state
        columns = ledger.column_of[self.open_arcs.arcs[changed]]
        present = columns >= 0
        if present.any():
            ceiling = 1.0 * (state[changed[present]] != OFF)
            ledger.lp.set_bounds(columns[present], 0 * ceiling, ceiling)
        if len(changed) and not self.problem.directed:
            on = self.open_arcs.edges(state == ON)
            self._add_holds(on)
            floors = np.where(self.problem.mask(on)[self.held], 1.0, -np.inf)
            ledger.set_floors(ledger.rows(Kind.HOLD), floors)

    def forget_arcs_that_are_off(self) -> None:
        """For good, so only for fixings that hold in the whole search."""
        ledger, is_open = self.ledger, self.graph.mask(self.open_arcs.arcs[self.state != OFF])
        self._drop(ledger.kind < 0, (ledger.arc_of >= 0) & ~is_open[ledger.arc_of.clip(0)])
        is_open[ledger.arc_of[ledger.arc_columns]] = True  # the basic ones stay, at zero
        ledger.terms = ledger.terms.where(is_open[ledger.terms.across])
        self.state = self.state[is_open[self.open_arcs.arcs]]
        self.open_arcs, ledger.is_open = OpenArcs(self.ways, is_open), is_open

    def purge(self, row_patience: int, column_patience: int) -> tuple[Mask, Mask] | None:
        """Drop what has long been idle, if that is much. Returns the rival's cuts and columns
        that stay."""
        ledger = self.ledger
        rows, columns = ledger.row_idle > row_patience, ledger.column_idle > column_patience
        rows[ledger.rows(Kind.HOLD)] &= np.isinf(ledger.lower[ledger.rows(Kind.HOLD)])
        if rows.sum() + columns.sum() < 20 + (len(rows) + len(columns)) // 20:
            return None
        return self._drop(rows, columns)

    def add_cuts(
        self, upper: Floats, arcs: Entries, own: Entries, *, equal: bool = False, keep: bool = False
    ) -> None:
        """Rows over arcs and over the rival's `own` columns."""
        own = own._replace(across=self.ledger.rival_columns[own.across])
        lower = upper if equal else np.full(len(upper), -np.inf)
        self.ledger.add_rows(Kind.CUT, LinearRows(lower, upper, arcs), own, keep)

    def add_rival_columns(
        self,
        lower: Floats,
        upper: Floats,
        cuts: Entries = NO_ENTRIES,
        *,
        worth: float = 1.0,
        keep: bool = False,
    ) -> None:
        """A unit of each adds `worth` to the rival's cost, and so takes that off the objective."""
        rows = cuts._replace(across=self.ledger.rows(Kind.CUT)[cuts.across])
        kind, cost = np.full(len(lower), RIVAL), np.full(len(lower), -worth)
        self.ledger.add_columns(kind, cost, lower, upper, rows, keep)

    def add_arcs(self, arcs: Ints) -> int:
        ledger, graph = self.ledger, self.graph
        arcs = arcs[ledger.column_of[arcs] < 0]
        if len(arcs):
            subtour, line = self._in_subtours(self.subtours, self.by_entering, arcs).nonzero()
            rows = joined(
                ones_at(np.arange(len(arcs)), graph.head[arcs] - 1),
                ones_at(line, ledger.rows(Kind.SUBTOUR)[subtour]),
            )
            ceiling = 1.0 * (self.state[self.open_arcs.number[arcs]] != OFF)
            ledger.add_columns(arcs, graph.upper[arcs], 0 * ceiling, ceiling, rows, keep=False)
        return len(arcs) + sum(side.add_columns() for side in self.sides)

    def separate_sides(self, has_new_rows: bool) -> dict[str, int]:
        """How many rows each kind of side constraint has added."""
        added: dict[str, int] = {}
        for side in self.sides:
            if not (side.waits and (has_new_rows or any(added.values()))):
                added[side.name] = side.separate(self.x, self.support)
        for side in self.sides:
            if len(arcs := side.wanted_arcs):
                side.wanted_arcs = arcs[:0]
                self.add_arcs(arcs)
        return added

    def separate_subtours(self) -> int:
        arcs = self.support[np.argsort(-self.x[self.support], kind="stable")]
        sets = np.empty((_MOST_SUBTOURS, self.graph.nodes), np.bool_)
        count = overfull_sets(self.graph.tail[arcs], self.graph.head[arcs], self.x[arcs], sets)
        if count:
            self.add_subtours(distinct(sets[:count]))
        return count

    def separate_narrow_subtours(self) -> int:
        arcs = np.sort(self.ledger.arc_of[self.ledger.arc_columns])
        arcs = arcs[self.state[self.open_arcs.number[arcs]] != OFF]
        sets = narrow_subtours(self.graph.subgraph(arcs), self.x[arcs], ENOUGH, self.random)
        if len(sets := distinct(sets, besides=self.subtours)):
            self.add_subtours(sets)
        return len(sets)

    def add_subtours(self, sets: MaskTable) -> None:
        """Each in the form with fewer entries: few arcs inside, or at least one entering."""
        columns = self.ledger.arc_columns
        arcs = self.ledger.arc_of[columns]
        inside = self._in_subtours(sets, np.zeros(len(sets), np.bool_), arcs).sum(axis=1)
        by_entering = (2 * inside > sets[:, self.graph.head[arcs]].sum(axis=1)) & ~sets[:, ROOT]
        line, across = self._in_subtours(sets, by_entering, arcs).nonzero()
        lower = np.where(by_entering, 1.0, -np.inf)
        upper = np.where(by_entering, np.inf, sets.sum(axis=1) - 1.0)
        limits = LinearRows(lower, upper, NO_ENTRIES)
        self.ledger.add_rows(Kind.SUBTOUR, limits, ones_at(line, columns[across]))
        self.subtours = np.concatenate([self.subtours, sets])
        self.by_entering = np.append(self.by_entering, by_entering)

    def _in_subtours(self, sets: MaskTable, by_entering: Mask, arcs: Ints) -> MaskTable:
        tails, heads = sets[:, self.graph.tail[arcs]], sets[:, self.graph.head[arcs]]
        return heads & (tails != by_entering[:, None])

    def _heaviest_tree(self, edges: Ints) -> Ints:
        part = self.problem.subgraph(edges)
        return edges[cheapest_tree_at_any_cost(part, ZERO * part.upper - self.usage[edges])]

    def _add_arcs_for_feasibility(self) -> int:
        open_arcs, state = self.open_arcs, self.state
        missing = self.ledger.column_of[open_arcs.arcs] < 0
        cost = np.where(state == OFF, np.inf, 1.0 * missing - self.graph.nodes * (state == ON))
        tree = cheapest_tree_at_any_cost(open_arcs.graph, cost)
        if not len(tree) or missing[tree].any():
            return self.add_arcs(open_arcs.arcs[tree])
        # Side rows or holds are to blame. Double the LP, cheapest arcs first.
        left = open_arcs.arcs[missing & (state != OFF)]
        return self.add_arcs(left[np.argsort(self.graph.upper[left])[: len(self.ledger.arc_of)]])

    def _add_holds(self, edges: Ints) -> None:
        """Rows, slack until they are needed, that keep an edge in the tree either way round."""
        edges = edges[~self.problem.mask(self.held)[edges]]
        if len(edges):
            never = np.full(len(edges), np.inf)
            arcs = self.ways.on_arcs(ones_at(np.arange(len(edges)), edges))
            self.ledger.add_rows(Kind.HOLD, LinearRows(-never, never, arcs))
            self.held = np.append(self.held, edges)

    def _drop(self, rows: Mask, columns: Mask) -> tuple[Mask, Mask]:
        ledger = self.ledger
        subtours, holds, cuts = map(ledger.rows, (Kind.SUBTOUR, Kind.HOLD, Kind.CUT))
        rivals = ledger.rival_columns
        rows, columns = ledger.drop(rows, columns)
        self.subtours = self.subtours[rows[subtours]]
        self.by_entering, self.held = self.by_entering[rows[subtours]], self.held[rows[holds]]
        return rows[cuts], columns[rivals]
