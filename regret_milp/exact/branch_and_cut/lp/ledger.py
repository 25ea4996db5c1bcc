"""The books of an LP whose rows and columns come and go."""

from enum import IntEnum

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.highs.lp import LinearProgram
from regret_milp.linear import NO_ENTRIES, Entries, LinearRows, joined
from regret_milp.run import Run

from ..tolerances import ZERO

# In place of a column's arc: the rival's, a model's own, and arcs' copies by depth or load.
RIVAL, OWN, DEPTH, LOAD = -1, -2, -3, -4


class Kind(IntEnum):
    BASE = 0
    SUBTOUR = 1
    CUT = 2  # a row of the rival's
    HOLD = 3  # keeps an undirected edge in the tree
    USER = 4
    CAPACITY = 5
    LAYERED = 6
    DEPTH_SHARE = 7  # of an arc's x among its copies
    LOADED = 8
    LOAD_SHARE = 9


class Ledger:
    """What each row and column of an LP stands for, and how long it has been idle.

    `terms` has the rows' coefficients (row, arc, value) on all arcs, in the LP or not, so that
    arcs can be priced and added later. Degree and subtour rows are too dense to list there.
    A tag is whatever number the one who added a row or column knows it by.
    """

    def __init__(self, run: Run, is_open: Mask) -> None:
        self.lp = LinearProgram(run)
        self.arc_of = np.zeros(0, np.int64)
        self.column_of = np.full(len(is_open), -1)
        self.is_open = is_open
        self.row_tag, self.column_tag = np.zeros((2, 0), np.int64)
        self.kind = np.zeros(0, np.int64)
        self.whole = np.zeros(0, np.int64)  # the columns of `WholeColumns`
        self.lower, self.upper, self.row_idle, self.column_idle = np.zeros((4, 0))
        self.terms = NO_ENTRIES
        self.basic = np.zeros(0, np.bool_), np.zeros(0, np.bool_)

    def rows(self, kind: Kind) -> Ints:
        return (self.kind == kind.value).nonzero()[0]

    @property
    def arc_columns(self) -> Ints:
        return (self.arc_of >= 0).nonzero()[0]

    @property
    def rival_columns(self) -> Ints:
        return (self.arc_of == RIVAL).nonzero()[0]

    def add_rows(
        self,
        kind: Kind,
        on_arcs: LinearRows,
        columns: Entries = NO_ENTRIES,
        keep: bool = False,
        tags: Ints | int = 0,
    ) -> None:
        """Coefficients on open arcs go into `terms`; those on `columns` only into the LP."""
        lower, upper, arcs = on_arcs
        if len(arcs.line):
            arcs = arcs.where(self.is_open[arcs.across] & (arcs.value != 0))
            self.terms = joined(self.terms, arcs._replace(line=arcs.line + len(self.kind)))
            column = self.column_of[arcs.across]
            columns = joined(columns, arcs._replace(across=column).where(column >= 0))
        self.lp.add_rows(lower, upper, columns)
        self.kind = np.append(self.kind, np.full(len(lower), kind.value))
        self.row_tag = np.append(self.row_tag, np.broadcast_to(tags, len(lower)))
        self.lower, self.upper = np.append(self.lower, lower), np.append(self.upper, upper)
        self.row_idle = np.append(self.row_idle, np.full(len(lower), -np.inf if keep else 0.0))

    def add_columns(
        self,
        arcs: Ints,
        cost: Floats,
        lower: Floats,
        upper: Floats,
        rows: Entries,
        keep: bool,
        tags: Ints | int = 0,
    ) -> None:
        """`rows` has the coefficients that `terms` lacks."""
        first = len(self.arc_of)
        if arcs[0] >= 0:
            self.column_of[arcs] = first + np.arange(len(arcs))
            line = self.column_of[self.terms.across] - first
            rows = joined(rows, Entries(line, self.terms.line, self.terms.value).where(line >= 0))
        self.lp.add_columns(cost, lower, upper, rows)
        self.arc_of = np.append(self.arc_of, arcs)
        self.column_tag = np.append(self.column_tag, np.broadcast_to(tags, len(arcs)))
        self.column_idle = np.append(self.column_idle, np.full(len(arcs), -np.inf if keep else 0.0))

    def set_floors(self, rows: Ints, lower: Floats) -> None:
        changed = lower != self.lower[rows]
        self.lower[rows] = lower
        self.lp.set_row_floors(rows[changed], lower[changed])

    def solve(self) -> bool:
        if not self.lp.solve():
            return False
        for idle, values in (self.column_idle, self.lp.columns), (self.row_idle, self.lp.row_duals):
            idle += 1
            idle[(np.abs(values) > ZERO) & (idle > 0)] = 0
        self.basic = self.lp.basic()  # now, while HiGHS still has the factors
        return True

    def drop(self, rows: Mask, columns: Mask) -> tuple[Mask, Mask]:
        """Delete those of them that the last basis can do without. Returns the ones that stay."""
        rows, columns = rows.copy(), columns.copy()
        basic_columns, basic_rows = self.basic
        old_columns, old_rows = columns[: len(basic_columns)], rows[: len(basic_rows)]
        old_columns &= ~basic_columns
        old_rows &= basic_rows
        self.lp.delete(rows.nonzero()[0], columns.nonzero()[0])
        rows, columns = ~rows, ~columns
        self.basic = basic_columns[~old_columns], basic_rows[~old_rows]
        self.column_of[self.arc_of[self.arc_columns]] = -1
        self.arc_of, self.column_idle = self.arc_of[columns], self.column_idle[columns]
        self.column_of[self.arc_of[self.arc_columns]] = self.arc_columns
        self.row_tag, self.column_tag = self.row_tag[rows], self.column_tag[columns]
        self.whole = np.cumsum(columns)[self.whole] - 1
        terms = self.terms.where(rows[self.terms.line])
        self.terms = terms._replace(line=np.cumsum(rows)[terms.line] - 1)
        self.kind, self.row_idle = self.kind[rows], self.row_idle[rows]
        self.lower, self.upper = self.lower[rows], self.upper[rows]
        return rows, columns
