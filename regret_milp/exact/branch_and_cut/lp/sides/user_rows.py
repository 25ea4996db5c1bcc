"""Linear rows on the tree, and a model's own variables.

A model often has a row or a variable for every arc. Such rows wait until they are violated, and a
variable that is 0 without its edge enters the LP with that edge.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.linear import NO_ROWS, Entries, LinearRows, Program, stacked
from regret_milp.programs.conditioning import trusted
from regret_milp.rules import Rules

from ...tolerances import LEAST_GAIN, WHOLE
from ..ledger import OWN, Kind, Ledger
from ..open_arcs import OpenArcs, Orientation
from ..whole_columns import WholeColumns
from .side import Side

_ROWS_A_NODE = 3  # so many start in the LP, or enter it in one round
_MOST_WHOLE = 2000  # integers to branch on; beyond that, not those that follow an edge
_FREE = -1  # in place of the edge that a variable follows


class UserRows(Side):
    """`rows` are over the edges and then the own variables. Tags are numbers among those."""

    name = "side rows"

    def __init__(
        self, ledger: Ledger, ways: Orientation, rules: Rules, whole: WholeColumns
    ) -> None:
        super().__init__(ledger, ways)
        # Rows that say again what a shape's cuts do would only make the LP degenerate.
        self.waits = rules.shape is not None
        edges, self.whole = ways.problem.arcs, whole
        program = Program(np.zeros(edges), np.ones(edges), np.ones(edges, np.bool_), NO_ROWS)
        if rules.extension:
            program = rules.extension.added_to(program)
        self.rows = stacked([_with_largest_one(rules.rows), program.rows])
        self.rows = self.rows.selected(trusted(self.rows))
        self.bounds = np.array([program.lower, program.upper])[:, edges:]
        self.cost = rules.extension.cost if rules.extension else np.zeros(0)
        self.edge = _edges_followed(program, edges)
        integer = program.integer[edges:]
        self.branched = np.flatnonzero(
            integer & ((self.edge == _FREE) | (integer.sum() <= _MOST_WHOLE))
        )
        self.edge[self.branched] = _FREE

        first, free = len(ledger.arc_of), np.flatnonzero(self.edge == _FREE)
        self._add_own(free)
        whole.declare(first + free.searchsorted(self.branched), self.bounds[:, self.branched])
        if len(self.rows.lower) <= _ROWS_A_NODE * self.graph.nodes:
            self._add_rows(np.arange(len(self.rows.lower)), keep=True)

    def separate(self, x: Floats, support: Ints) -> int:
        ledger, rows, edges = self.ledger, self.rows, self.ways.problem.arcs
        present = ledger.row_tag[ledger.rows(Kind.USER)]
        if len(present) == len(rows.lower):
            return 0
        point = np.bincount(self.graph.origin[support], x[support], edges + len(self.cost))
        columns = np.flatnonzero(ledger.arc_of[: len(ledger.lp.columns)] == OWN)
        point[edges + ledger.column_tag[columns]] = ledger.lp.columns[columns]
        total = rows.sums(rows.entries.value * point[rows.entries.across])
        excess = np.maximum(total - rows.upper, rows.lower - total)
        excess[present] = 0.0
        worst = np.argsort(-excess, kind="stable")[: _ROWS_A_NODE * self.graph.nodes]
        return self._add_rows(np.sort(worst[excess[worst] > WHOLE / 10]), keep=False)

    def price(self, duals: Floats, open_arcs: OpenArcs, cost: Floats) -> float:
        if not len(self.cost):
            return 0.0
        ledger, edges, (row, column, value) = self.ledger, self.ways.problem.arcs, self.rows.entries
        present = ledger.rows(Kind.USER)
        paid = (
            np.bincount(ledger.row_tag[present], duals[present], len(self.rows.lower))[row] * value
        )
        reduced = self.cost - np.bincount(column, paid, edges + len(self.cost))[edges:]
        bounds = self.bounds.copy()
        bounds[:, self.branched] = self.whole.ranges[:, : len(self.branched)]  # they came first
        best = np.where(reduced > 0, *bounds)
        best[np.isinf(best) & (np.abs(reduced) <= LEAST_GAIN)] = 0.0  # HiGHS's rounding
        gain, follows = reduced * best, self.edge != _FREE
        if follows.any():
            on_edges = np.bincount(self.edge[follows], gain[follows], edges)
            cost += on_edges[self.graph.origin[open_arcs.arcs]]
        return float(gain[~follows].sum())

    def add_columns(self) -> int:
        ledger = self.ledger
        wanted = self.edge != _FREE
        if wanted.any():
            wanted &= self.ways.problem.mask(self.graph.origin[ledger.arc_of[ledger.arc_columns]])[
                self.edge
            ]
            wanted[ledger.column_tag[ledger.arc_of == OWN]] = False
        return self._add_own(np.flatnonzero(wanted))

    def _add_rows(self, numbers: Ints, keep: bool) -> int:
        if len(numbers):
            ledger, edges = self.ledger, self.ways.problem.arcs
            rows = self.rows.selected(np.isin(np.arange(len(self.rows.lower)), numbers))
            place = np.full(edges + len(self.cost), -1)
            place[edges + ledger.column_tag[ledger.arc_of == OWN]] = np.flatnonzero(
                ledger.arc_of == OWN
            )
            own = rows.entries._replace(across=place[rows.entries.across])
            arcs = self.ways.on_arcs(rows.entries.where(rows.entries.across < edges))
            on_arcs = rows._replace(entries=arcs)
            ledger.add_rows(Kind.USER, on_arcs, own.where(own.across >= 0), keep, tags=numbers)
        return len(numbers)

    def _add_own(self, own: Ints) -> int:
        if len(own):
            ledger, edges, (row, column, value) = (
                self.ledger,
                self.ways.problem.arcs,
                self.rows.entries,
            )
            line, place = np.full(edges + len(self.cost), -1), np.full(len(self.rows.lower), -1)
            line[edges + own] = np.arange(len(own))
            place[ledger.row_tag[ledger.rows(Kind.USER)]] = ledger.rows(Kind.USER)
            rows = Entries(line[column], place[row], value).where(
                (line[column] >= 0) & (place[row] >= 0)
            )
            lower, upper = self.bounds[:, own]
            ledger.add_columns(
                np.full(len(own), OWN), self.cost[own], lower, upper, rows, True, tags=own
            )
        return len(own)


def _with_largest_one(rows: LinearRows) -> LinearRows:
    size = np.zeros(len(rows.lower))
    np.maximum.at(size, rows.entries.line, np.abs(rows.entries.value))
    return rows.over(size)


def _edges_followed(program: Program, edges: int) -> Ints:
    """For each own variable, an edge without which it is 0: by a row such as `flow <= M x`."""
    rows, (row, column, value) = program.rows, program.rows.entries
    followed = np.append(np.arange(edges), np.full(len(program.lower) - edges, _FREE))
    can_follow = (program.lower == 0) & (program.upper < np.inf)
    for sign in (1, -1, 1, -1):  # twice, since a flow may follow a direction that follows an edge
        is_zero = (rows.upper if sign > 0 else rows.lower) == 0
        gives_room = sign * value < 0
        suits = is_zero & (rows.sums(gives_room) == 1) & (rows.sums(program.lower[column] < 0) == 0)
        edge = np.full(len(suits), _FREE)
        edge[row[gives_room]] = followed[column[gives_room]]
        new = (
            (suits & (edge != _FREE))[row]
            & ~gives_room
            & (can_follow & (followed == _FREE))[column]
        )
        followed[column[new]] = edge[row[new]]
    return followed[edges:]
