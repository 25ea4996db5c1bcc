"""The LP over the chosen tree x: degree, subtour and side rows, with arcs priced in as needed."""

import numpy as np

from ...compiling import Floats, FloatTable, Ints, IntTable, Mask, MaskTable, kernel
from ...record import Record
from ...rules import LinearRows
from ...trees.graph import ROOT, CostGraph, both_ways
from ...trees.worst_case import cheapest_tree_at_any_cost
from ..highs import Entries, LinearProgram
from .bits import distinct, memberships, weigh
from .subtours import overfull_sets

OFF, FREE, ON = -1, 0, 1
WHOLE = 1e-6  # a value this close to 0 or 1 counts as such
NO_ENTRIES = Entries(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
_BASE, _SUBTOUR, _CUT, _HOLD = range(4)
_RIVAL = -1
_MOST_SUBTOURS = 100
P = dict(near=0.0)


def joined(*parts: Entries) -> Entries:
    return Entries(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def ones_at(line: Ints, across: Ints) -> Entries:
    return Entries(line, across, np.ones(len(line)))


class TreeProgram:
    """Minimises `u·x` plus whatever a rival's columns cost.

    x lives on the arcs of `graph`, which has both directions of an undirected edge: one arc into
    each node says in n sparse rows what would take a long chain of dense subtour rows. `usage` is
    x on the problem's own edges. `choices` holds the arcs still open to x; `state` and
    `reduced_cost` run over those. ON means that an arc, or else its reverse, is in the tree.

    The rival's rows are called cuts. Both its cuts and its columns are numbered from 0, in the
    order in which they were added.
    """

    def __init__(self, record: Record, allowed: Mask, required: Mask, edges: Ints) -> None:
        """The LP starts with `edges`. All three arguments refer to `record.graph`."""
        self.problem = record.graph
        graph = self.graph = both_ways(record.graph)
        self.arcs_of = np.full((self.problem.arcs, 1 if self.problem.directed else 2), -1)
        backwards = graph.head != self.problem.head[graph.origin]
        self.arcs_of[graph.origin, 1 * backwards] = np.arange(graph.arcs)
        self.lp = LinearProgram(record.run)
        self.x, self.usage = np.zeros(graph.arcs), np.zeros(self.problem.arcs)
        self.support = self.used = self.arc_of = self.held = np.zeros(0, np.int64)
        self.column_of = np.full(graph.arcs, -1)
        self.column_idle = self.row_idle = np.zeros(0)
        self.row_kind = np.zeros(0, np.int8)
        self.row_lower = self.row_upper = np.zeros(0)
        self.terms = NO_ENTRIES  # row, arc, value; degree and subtour rows are implied
        self.subtours = np.zeros((0, graph.nodes), np.bool_)
        self.by_entering = np.zeros(0, np.bool_)
        allowed = allowed[graph.origin]
        self._open(allowed, np.full(allowed.sum(), FREE, np.int8))

        degrees = np.ones(graph.nodes - 1)
        self._add_rows(_BASE, degrees, degrees, NO_ENTRIES)
        if graph.free_root:
            extra = np.flatnonzero(graph.tail == ROOT)
            self._add_arc_rows(_BASE, np.ones(1), np.ones(1), ones_at(0 * extra, extra))
        if len(record.rules.rows.lower):
            self._add_side_rows(record.rules.rows)
        for edge in required.nonzero()[0]:
            self.set_state(self.with_edge(self.state, edge, ON))
        arcs = self.arcs_of[edges].ravel()
        self.add_arcs(arcs[(arcs >= 0) & allowed[arcs]])

    def on_arcs(self, entries: Entries) -> Entries:
        """Entries over the problem's edges, as entries over the arcs that stand for them."""
        entry, way = (self.arcs_of[entries.across] >= 0).nonzero()
        arcs = self.arcs_of[entries.across[entry], way]
        return Entries(entries.line[entry], arcs, entries.value[entry])

    # The rival's side

    def add_cuts(
        self, upper: Floats, arcs: Entries, own: Entries, *, equal: bool = False, keep: bool = False
    ) -> None:
        """Rows over arcs and over the rival's `own` columns."""
        own = own._replace(across=self.rival_columns[own.across])
        lower = upper if equal else np.full(len(upper), -np.inf)
        self._add_arc_rows(_CUT, lower, upper, arcs, own)
        if keep:
            self.row_idle[len(self.row_idle) - len(upper) :] = -np.inf

    def add_rival_columns(
        self, cost: Floats, lower: Floats, upper: Floats, cuts: Entries, *, keep: bool = False
    ) -> None:
        self.lp.add_columns(cost, lower, upper, cuts._replace(across=self.cut_rows[cuts.across]))
        self.arc_of = np.append(self.arc_of, np.full(len(cost), _RIVAL))
        self.column_idle = np.append(self.column_idle, np.full(len(cost), -np.inf if keep else 0))

    @property
    def rival_columns(self) -> Ints:
        return (self.arc_of == _RIVAL).nonzero()[0]

    @property
    def cut_rows(self) -> Ints:
        return (self.row_kind == _CUT).nonzero()[0]

    # Solving

    def solve(self) -> bool:
        """Whether any fractional tree meets the rows and the state."""
        while not self.lp.solve():
            if not self._add_arcs_for_feasibility():
                return False
        values = self.lp.columns
        used = np.abs(values) > 1e-9
        columns = (used & (self.arc_of >= 0)).nonzero()[0]
        self.x[self.support] = 0.0
        self.support = np.sort(self.arc_of[columns])
        self.x[self.arc_of[columns]] = values[columns]
        self.usage[self.used] = 0.0
        self.used = np.unique(self.graph.origin[self.support])
        np.add.at(self.usage, self.graph.origin[self.support], self.x[self.support])
        self.row_duals = self.lp.row_duals
        self.rival_values = values[self.arc_of == _RIVAL]
        self.cut_weights = -self.row_duals[self.row_kind == _CUT]
        used |= (self.arc_of >= 0) & (self.lp.column_duals < P['near'])
        self.column_idle[used & (self.column_idle > 0)] = 0
        self.column_idle += ~used
        active = np.abs(self.row_duals) > 1e-9
        self.row_idle[active & (self.row_idle > 0)] = 0
        self.row_idle += ~active
        self.basic = self.lp.basic()  # now, while HiGHS still has the factors
        return True

    @property
    def fractional(self) -> Ints:
        return self.used[np.abs(self.usage[self.used] - 0.5) < 0.5 - WHOLE]

    def dual_bound(self) -> float:
        """The Lagrangian bound of the last duals over all open arcs, in or out of the LP.

        It is computed here and holds for any duals, so it does not rest on HiGHS's tolerances.
        The rival still has to subtract what its own columns could gain.
        """
        graph, choices = self.graph, self.choices
        duals = np.zeros(len(self.row_kind))
        duals[: len(self.row_duals)] = self.row_duals
        limit = np.where(duals > 0, self.row_lower, self.row_upper)
        duals[np.isinf(limit)] = duals[: graph.nodes - 1] = 0.0
        # Given the degree rows, "one arc enters S" is minus "at most |S| - 1 arcs lie in S".
        rows = (self.row_kind == _SUBTOUR).nonzero()[0]
        inside = np.where(self.by_entering, -duals[rows], duals[rows])
        active = inside.nonzero()[0]
        duals[rows] = 0.0
        bound = duals[duals != 0] @ limit[duals != 0]
        bound += inside[active] @ (self.subtours[active].sum(axis=1) - 1)

        cost = choices.upper.copy()
        _charge_terms(cost, self.choice_of, *self.terms, duals)
        _charge_subtours(choices, cost, memberships(self.subtours[active]), inside[active])
        self.reduced_cost = cost
        wanted = np.full(graph.nodes, -1)
        bound += _cheapest_into_each_node(choices, cost, self.state != OFF, self.column_of, wanted)
        self.wanted = wanted[wanted >= 0]
        return bound

    def rounded(self) -> Ints:
        """The problem's tree that follows x most closely. Empty if the open arcs hold none."""
        edges = self.used
        tree = self._heaviest_tree(edges)
        if not len(tree):
            edges = self.open_edges
            tree = self._heaviest_tree(edges)
        return edges[tree]

    def _heaviest_tree(self, edges: Ints) -> Ints:
        part = self.problem.subgraph(edges)
        return cheapest_tree_at_any_cost(part, 1e-9 * part.upper - self.usage[edges])

    # Arcs

    def add_arcs(self, arcs: Ints) -> int:
        arcs = arcs[self.column_of[arcs] < 0]
        if not len(arcs):
            return 0
        graph, lines = self.graph, np.arange(len(arcs))
        first = len(self.arc_of)
        self.column_of[arcs] = first + lines
        column = self.column_of[self.terms.across]
        new = column >= first
        subtour, line = self._in_subtours(self.subtours, self.by_entering, arcs).nonzero()
        entries = joined(
            ones_at(lines, graph.head[arcs] - 1),
            Entries(column[new] - first, self.terms.line[new], self.terms.value[new]),
            ones_at(line, (self.row_kind == _SUBTOUR).nonzero()[0][subtour]),
        )
        self.lp.add_columns(graph.upper[arcs], *_bounds(self.state[self.choice_of[arcs]]), entries)
        self.arc_of = np.append(self.arc_of, arcs)
        self.column_idle = np.append(self.column_idle, np.zeros(len(arcs)))
        return len(arcs)

    @property
    def open_edges(self) -> Ints:
        return np.unique(self.graph.origin[self.choices.origin[self.state != OFF]])

    def choices_of(self, edge: int) -> list[int]:
        return [c for arc in self.arcs_of[edge] if arc >= 0 and (c := self.choice_of[arc]) >= 0]

    def with_edge(self, state: np.ndarray, edge: int, side: int) -> np.ndarray:
        """A copy of `state` with one more of the problem's edges fixed."""
        ways = [choice for choice in self.choices_of(edge) if state[choice] != OFF]
        state = state.copy()
        if side == ON and len(ways) == 1:
            head = self.choices.head[ways[0]]
            into = state[self.choices.first[head] : self.choices.first[head + 1]]
            into[into == FREE] = OFF
        state[ways] = side
        if side == ON and not ways:
            state[:] = OFF
        return state

    def set_state(self, state: np.ndarray) -> None:
        changed = (state != self.state).nonzero()[0]
        self.state = state
        columns = self.column_of[self.choices.origin[changed]]
        present = columns >= 0
        if present.any():
            self.lp.set_bounds(columns[present], *_bounds(state[changed[present]]))
        if not self.problem.directed:
            on = self.graph.origin[self.choices.origin[state == ON]]
            self._add_holds(on)
            rows = (self.row_kind == _HOLD).nonzero()[0]
            lower = np.where(self.problem.mask(on)[self.held], 1.0, -np.inf)
            changed = (lower != self.row_lower[rows]).nonzero()[0]
            self.row_lower[rows], self.row_idle[rows[changed]] = lower, 0
            self.lp.set_row_floors(rows[changed], lower[changed])

    def probe(self, edges: Ints, pivots: int) -> FloatTable:
        """Estimates of the LP's value with each edge OFF and ON."""
        state = self.state
        if not self.problem.directed:
            self._add_holds(edges)
        values = np.empty((len(edges), 2))
        with self.lp.trials(pivots) as estimate:
            for index, edge in enumerate(edges):
                for side, fixed in enumerate((OFF, ON)):
                    self.set_state(self.with_edge(state, edge, fixed))
                    values[index, side] = estimate()
        self.set_state(state)
        return values

    def _add_holds(self, edges: Ints) -> None:
        """Rows, slack until needed, that can hold an edge in the tree either way round."""
        edges = np.unique(edges[~self.problem.mask(self.held)[edges]])
        if len(edges):
            never = np.full(len(edges), np.inf)
            entries = self.on_arcs(ones_at(np.arange(len(edges)), edges))
            self._add_arc_rows(_HOLD, -never, never, entries)
            self.held = np.append(self.held, edges)

    def forget_arcs_that_are_off(self) -> None:
        """For good: only for fixings that hold in the whole search."""
        allowed = self.graph.mask(self.choices.origin[self.state != OFF])
        self._delete_columns((self.arc_of >= 0) & ~allowed[self.arc_of] & ~self._basic()[0])
        # A basic column stays, at zero, since deleting it would cost the basis.
        allowed[self.arc_of[self.arc_of >= 0]] = True
        self.terms = Entries(*(column[allowed[self.terms.across]] for column in self.terms))
        self._open(allowed, self.state[allowed[self.choices.origin]])

    def _open(self, allowed: Mask, state: np.ndarray) -> None:
        self.choices, self.state = self.graph.subgraph(allowed.nonzero()[0]), state
        self.choice_of = np.where(allowed, np.cumsum(allowed) - 1, -1)

    def _add_arcs_for_feasibility(self) -> int:
        choices = self.choices
        missing = self.column_of[choices.origin] < 0
        cost = np.where(self.state == OFF, np.inf, 1.0 * missing - choices.nodes * (self.state == ON))
        tree = cheapest_tree_at_any_cost(choices, cost)
        if not len(tree):
            return 0
        if missing[tree].any():
            return self.add_arcs(choices.origin[tree])
        # Side rows are to blame. Double the LP, cheapest arcs first.
        left = (missing & (self.state != OFF)).nonzero()[0]
        left = left[np.argsort(choices.upper[left])[: len(self.arc_of)]]
        return self.add_arcs(choices.origin[left])

    # Rows

    def separate_subtours(self) -> int:
        arcs = self.support[np.argsort(-self.x[self.support], kind="stable")]
        sets = np.empty((_MOST_SUBTOURS, self.graph.nodes), np.bool_)
        count = overfull_sets(self.graph.tail[arcs], self.graph.head[arcs], self.x[arcs], sets)
        if count:
            self.add_subtours(distinct(sets[:count]))
        return count

    def add_subtours(self, sets: MaskTable) -> None:
        """Each in the form with fewer entries: few arcs inside, or at least one entering."""
        columns = (self.arc_of >= 0).nonzero()[0]
        arcs = self.arc_of[columns]
        inside = self._in_subtours(sets, np.zeros(len(sets), np.bool_), arcs).sum(axis=1)
        by_entering = (2 * inside > sets[:, self.graph.head[arcs]].sum(axis=1)) & ~sets[:, ROOT]
        line, across = self._in_subtours(sets, by_entering, arcs).nonzero()
        lower = np.where(by_entering, 1.0, -np.inf)
        upper = np.where(by_entering, np.inf, sets.sum(axis=1) - 1.0)
        self._add_rows(_SUBTOUR, lower, upper, ones_at(line, columns[across]))
        self.subtours = np.concatenate([self.subtours, sets])
        self.by_entering = np.append(self.by_entering, by_entering)

    def _in_subtours(self, sets: MaskTable, by_entering: Mask, arcs: Ints) -> MaskTable:
        tails, heads = sets[:, self.graph.tail[arcs]], sets[:, self.graph.head[arcs]]
        return heads & (tails != by_entering[:, None])

    def _add_side_rows(self, rows: LinearRows) -> None:
        """With repeated entries summed, and each row scaled so that its largest is 1."""
        code, entry = np.unique(rows.row * self.problem.arcs + rows.arc, return_inverse=True)
        row, arc = np.divmod(code, self.problem.arcs)
        value = np.bincount(entry, rows.value, len(code))
        size = np.zeros(len(rows.lower))
        np.maximum.at(size, row, np.abs(value))
        size[size == 0] = 1.0
        entries = self.on_arcs(Entries(row, arc, value / size[row]))
        self._add_arc_rows(_BASE, rows.lower / size, rows.upper / size, entries)

    def _add_arc_rows(
        self, kind: int, lower: Floats, upper: Floats, arcs: Entries, own: Entries = NO_ENTRIES
    ) -> None:
        keep = (self.choice_of[arcs.across] >= 0) & (arcs.value != 0)
        line, arc, value = arcs.line[keep], arcs.across[keep], arcs.value[keep]
        self.terms = joined(self.terms, Entries(line + len(self.row_kind), arc, value))
        column = self.column_of[arc]
        present = column >= 0
        entries = joined(Entries(line[present], column[present], value[present]), own)
        self._add_rows(kind, lower, upper, entries)

    def _add_rows(self, kind: int, lower: Floats, upper: Floats, entries: Entries) -> None:
        self.lp.add_rows(lower, upper, entries)
        self.row_kind = np.append(self.row_kind, np.full(len(lower), kind, np.int8))
        self.row_lower = np.append(self.row_lower, lower)
        self.row_upper = np.append(self.row_upper, upper)
        self.row_idle = np.append(self.row_idle, np.full(len(lower), 0 if kind else -np.inf))

    # Keeping the LP small

    def purge(self, row_patience: int, column_patience: int) -> tuple[Mask, Mask] | None:
        """Drop what has long been idle, if that is much. Says which of the rival's cuts and
        columns stay."""
        rows = self.row_idle > row_patience
        columns = self.column_idle > column_patience
        rows &= (self.row_kind != _HOLD) | np.isinf(self.row_lower)
        if rows.sum() + columns.sum() < 20 + (len(rows) + len(columns)) // 20:
            return None
        basic_columns, basic_rows = self._basic()
        rows &= basic_rows
        columns &= ~basic_columns
        staying = ~rows[self.row_kind == _CUT], ~columns[self.arc_of == _RIVAL]
        self._delete_columns(columns)

        self.lp.delete_rows(rows.nonzero()[0])
        keep = ~rows
        subtours = keep[self.row_kind == _SUBTOUR]
        self.subtours, self.by_entering = self.subtours[subtours], self.by_entering[subtours]
        self.held = self.held[keep[self.row_kind == _HOLD]]
        line, arc, value = (column[keep[self.terms.line]] for column in self.terms)
        self.terms = Entries((np.cumsum(keep) - 1)[line], arc, value)
        self.row_kind, self.row_idle = self.row_kind[keep], self.row_idle[keep]
        self.row_lower, self.row_upper = self.row_lower[keep], self.row_upper[keep]
        return staying

    def _basic(self) -> tuple[Mask, Mask]:
        columns, rows = np.zeros(len(self.arc_of), np.bool_), np.ones(len(self.row_kind), np.bool_)
        columns[: len(self.basic[0])], rows[: len(self.basic[1])] = self.basic
        return columns, rows

    def _delete_columns(self, columns: Mask) -> None:
        self.lp.delete_columns(columns.nonzero()[0])
        self.column_of[self.arc_of[self.arc_of >= 0]] = -1
        self.arc_of, self.column_idle = self.arc_of[~columns], self.column_idle[~columns]
        present = (self.arc_of >= 0).nonzero()[0]
        self.column_of[self.arc_of[present]] = present


def _bounds(state: np.ndarray) -> tuple[Floats, Floats]:
    return np.zeros(len(state)), 1.0 * (state != OFF)


@kernel
def _charge_terms(
    cost: Floats, choice_of: Ints, row: Ints, arc: Ints, value: Floats, duals: Floats
) -> None:
    for entry in range(len(row)):
        cost[choice_of[arc[entry]]] -= duals[row[entry]] * value[entry]


@kernel
def _charge_subtours(choices: CostGraph, cost: Floats, member: IntTable, duals: Floats) -> None:
    for word in range(member.shape[1]):
        for arc in range(len(cost)):
            both = member[choices.tail[arc], word] & member[choices.head[arc], word]
            cost[arc] -= weigh(both, word, duals)


@kernel
def _cheapest_into_each_node(
    choices: CostGraph, cost: Floats, is_open: Mask, column_of: Ints, wanted: Ints
) -> float:
    """Takes each node's least cost off its arcs, and returns the sum of those.

    `wanted` gets each node's cheapest arc, where that beats all that the LP has.
    """
    total = 0.0
    for node in range(1, choices.nodes):
        least, least_present, best = np.inf, np.inf, -1
        for arc in range(choices.first[node], choices.first[node + 1]):
            if cost[arc] < least_present and is_open[arc]:
                if column_of[choices.origin[arc]] >= 0:
                    least_present = cost[arc]
                if cost[arc] < least:
                    least, best = cost[arc], arc
        if least < least_present - 1e-8:
            wanted[node] = choices.origin[best]
        for arc in range(choices.first[node], choices.first[node + 1]):
            cost[arc] -= least
        total += least
    return total
