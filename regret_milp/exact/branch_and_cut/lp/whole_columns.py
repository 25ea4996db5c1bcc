"""Columns besides x that stand for whole numbers, and on which the search may branch."""

import numpy as np

from regret_milp.arrays import FloatTable, Ints

from ..tolerances import WHOLE
from .ledger import Ledger


class WholeColumns:
    """They are numbered from 0, and never leave the LP. `ranges` has their two bounds now."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.ranges = np.zeros((2, 0))
        self.is_binary = np.zeros(0, np.bool_)
        self.values = self.reduced_costs = np.zeros(0)

    def declare(self, columns: Ints, ranges: FloatTable) -> None:
        self.ledger.whole = np.append(self.ledger.whole, columns)
        self.ranges = np.hstack([self.ranges, ranges])
        self.is_binary = np.append(self.is_binary, ranges[1] - ranges[0] <= 1)

    def read_solution(self) -> None:
        lp, columns = self.ledger.lp, self.ledger.whole
        self.values, self.reduced_costs = lp.columns[columns], lp.column_duals[columns]

    @property
    def fractional(self) -> Ints:
        return (np.abs(self.values - self.values.round()) > WHOLE).nonzero()[0]

    def set_ranges(self, ranges: FloatTable) -> None:
        if ranges is not self.ranges:
            changed = (ranges != self.ranges).any(axis=0)
            self.ledger.lp.set_bounds(self.ledger.whole[changed], *ranges[:, changed])
            self.ranges = ranges

    def split(self, ranges: FloatTable, column: int, side: int) -> FloatTable:
        """Side 0 lies below the column's last value, and side 1 above."""
        ranges = ranges.copy()
        ranges[1 - side, column] = np.floor(self.values[column]) + side
        return ranges
