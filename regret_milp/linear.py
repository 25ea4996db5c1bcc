"""Sparse rows and programs, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask

ROW_TOLERANCE = 1e-9


class Entries(NamedTuple):
    """Coefficients of new rows or columns: `line` counts those from 0, `across` the other way."""

    line: Ints
    across: Ints
    value: Floats

    def where(self, keep: Mask) -> "Entries":
        return Entries(self.line[keep], self.across[keep], self.value[keep])


NO_ENTRIES = Entries(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def joined(*parts: Entries) -> Entries:
    return Entries(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def ones_at(line: Ints, across: Ints) -> Entries:
    return Entries(line, across, np.ones(len(line)))


class LinearRows(NamedTuple):
    """`lower[r] <= sum(value * x[arc]) <= upper[r]`, summed over the entries with `row == r`."""

    lower: Floats
    upper: Floats
    row: Ints
    arc: Ints
    value: Floats

    @classmethod
    def one(cls, lower: float, upper: float, arcs: Ints) -> "LinearRows":
        """A limit on how many of these arcs a tree uses."""
        entries = np.zeros(len(arcs), np.int64), arcs, np.ones(len(arcs))
        return cls(np.array([lower], float), np.array([upper], float), *entries)

    def renumbered(self, origin: Ints) -> "LinearRows":
        """For a graph whose arc `a` is arc `origin[a]` here. Arcs that it lacks count as unused."""
        number = np.full(max(origin.max(initial=0), self.arc.max(initial=0)) + 1, -1)
        number[origin] = np.arange(len(origin))
        arc = number[self.arc]
        return self._replace(arc=arc).entries(arc >= 0)

    def entries(self, keep: Mask) -> "LinearRows":
        return self._replace(row=self.row[keep], arc=self.arc[keep], value=self.value[keep])

    def selected(self, rows: Mask) -> "LinearRows":
        row, arc, value = self.entries(rows[self.row])[2:]
        return LinearRows(self.lower[rows], self.upper[rows], np.cumsum(rows)[row] - 1, arc, value)

    def hold(self, chosen: Mask) -> bool:
        terms = self.value * chosen[self.arc]
        total = np.bincount(self.row, terms, len(self.lower))
        slack = ROW_TOLERANCE * np.bincount(self.row, np.abs(terms), len(self.lower))
        return bool(((total >= self.lower - slack) & (total <= self.upper + slack)).all())


NO_ROWS = LinearRows(np.zeros(0), np.zeros(0), np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def stacked(parts: Sequence[LinearRows]) -> LinearRows:
    before = np.cumsum([0, *(len(part.lower) for part in parts)])
    moved = [part._replace(row=part.row + before[index]) for index, part in enumerate(parts)]
    return LinearRows(*map(np.concatenate, zip(NO_ROWS, *moved, strict=True)))


class Program(NamedTuple):
    """The columns' domains, and rows whose `arc` numbers are columns."""

    lower: Floats
    upper: Floats
    integer: Mask
    rows: LinearRows
