"""Sparse rows and programs, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask

ROW_TOLERANCE = 1e-9  # in rows whose terms are near 1; in smaller ones, as a share of their size
ROUNDING = 4e-15  # a sum's error, as a share of its terms' sizes


class Entries(NamedTuple):
    """Coefficients of new rows or columns: `line` counts those from 0, `across` the other way."""

    line: Ints
    across: Ints
    value: Floats

    def where(self, keep: Mask) -> "Entries":
        return Entries(self.line[keep], self.across[keep], self.value[keep])

    def times(self, factor: float) -> "Entries":
        return self._replace(value=factor * self.value)

    def turned(self) -> "Entries":
        return Entries(self.across, self.line, self.value)


NO_ENTRIES = Entries(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def joined(*parts: Entries) -> Entries:
    return Entries(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def ones_at(line: Ints, across: Ints) -> Entries:
    return Entries(line, across, np.ones(len(line)))


class LinearRows(NamedTuple):
    """`lower[r] <= sum(value * x[across]) <= upper[r]`, over the entries with `line == r`."""

    lower: Floats
    upper: Floats
    entries: Entries

    @classmethod
    def one(cls, lower: float, upper: float, arcs: Ints, value: Floats | float = 1) -> "LinearRows":
        """By default, a limit on how many of these arcs a tree uses."""
        entries = Entries(np.zeros(len(arcs), np.int64), arcs, value * np.ones(len(arcs)))
        return cls(np.array([lower], float), np.array([upper], float), entries)

    def renumbered(self, origin: Ints) -> "LinearRows":
        """For a graph whose arc `a` is arc `origin[a]` here. Arcs that it lacks count as unused."""
        line, arc, value = self.entries
        number = np.full(max(origin.max(initial=0), arc.max(initial=0)) + 1, -1)
        number[origin] = np.arange(len(origin))
        return self._replace(entries=Entries(line, number[arc], value).where(number[arc] >= 0))

    def where(self, keep: Mask) -> "LinearRows":
        """All rows, with only these entries."""
        return self._replace(entries=self.entries.where(keep))

    def selected(self, rows: Mask) -> "LinearRows":
        kept = self.entries.where(rows[self.entries.line])
        kept = kept._replace(line=np.cumsum(rows)[kept.line] - 1)
        return LinearRows(self.lower[rows], self.upper[rows], kept)

    def sums(self, terms: Floats | Mask) -> Floats:
        """For each row, of one term an entry."""
        return np.bincount(self.entries.line, terms, len(self.lower)).astype(float, copy=False)

    def over(self, size: Floats) -> "LinearRows":
        """Each row divided by its size, unless that is 0."""
        size = np.where(size == 0, 1.0, size)
        entries = self.entries._replace(value=self.entries.value / size[self.entries.line])
        return LinearRows(self.lower / size, self.upper / size, entries)

    def less(self, given: Floats) -> "LinearRows":
        """With constant terms moved into the limits, such that 0.1 + 0.2 <= 0.3 still holds."""
        error = np.where(np.isinf(given), 0.0, ROUNDING * np.abs(given))
        lower, upper = (side - np.where(np.isinf(side), 0.0, given) for side in self[:2])
        lower[np.abs(lower) <= error] = upper[np.abs(upper) <= error] = 0.0
        return LinearRows(lower, upper, self.entries)

    def broken(self, point: Floats | Mask, tolerance: float = ROW_TOLERANCE) -> Mask:
        terms = self.entries.value * point[self.entries.across]
        total, size = self.sums(terms), self.sums(np.abs(terms))
        slack = 2 * ROUNDING * size + tolerance * np.minimum(size, 1.0)
        return (total < self.lower - slack) | (total > self.upper + slack)


NO_ROWS = LinearRows(np.zeros(0), np.zeros(0), NO_ENTRIES)


def stacked(parts: Sequence[LinearRows]) -> LinearRows:
    lowers, uppers, entries = zip(NO_ROWS, *parts, strict=True)
    before = np.cumsum([0, *map(len, lowers)])
    moved = (part._replace(line=part.line + before[at]) for at, part in enumerate(entries))
    return LinearRows(np.concatenate(lowers), np.concatenate(uppers), joined(*moved))


class Program(NamedTuple):
    """The columns' domains, and rows over them."""

    lower: Floats
    upper: Floats
    integer: Mask
    rows: LinearRows
