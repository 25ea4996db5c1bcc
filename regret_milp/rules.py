"""Side constraints on the chosen tree, as arrays over a graph's arcs. They never bind the rival."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .compiling import Floats, Ints, Mask

if TYPE_CHECKING:
    from .model.extension import Extension

ROW_TOLERANCE = 1e-9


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


@dataclass(frozen=True)
class Rules:
    allowed: Mask
    required: Mask
    rows: LinearRows = NO_ROWS
    extension: "Extension | None" = None  # constraints that bring variables of their own

    @classmethod
    def none(cls, arcs: int) -> "Rules":
        return cls(np.ones(arcs, np.bool_), np.zeros(arcs, np.bool_))

    @classmethod
    def from_rows(cls, arcs: int, rows: LinearRows) -> "Rules":
        """A row on a single arc becomes a mask, which heuristics can honour too."""
        rules = cls.none(arcs)
        alone = np.bincount(rows.row, minlength=len(rows.lower)) == 1
        row, arc, value = (column[alone[rows.row]] for column in rows[2:])
        slack = ROW_TOLERANCE * np.abs(value)
        rules.allowed[
            arc[(value < rows.lower[row] - slack) | (value > rows.upper[row] + slack)]
        ] = 0
        rules.required[arc[(rows.lower[row] > 0) | (rows.upper[row] < 0)]] = 1
        return replace(rules, rows=rows.selected(~alone))

    @property
    def binding(self) -> bool:
        masked = self.required.any() or not self.allowed.all()
        return bool(masked or len(self.rows.lower) or self.extension)

    def admit(self, tree: Ints) -> bool:
        if not self.allowed[tree].all() or self.required[tree].sum() < self.required.sum():
            return False
        if not (len(self.rows.lower) or self.extension):
            return True
        chosen = np.zeros(len(self.allowed), np.bool_)
        chosen[tree] = True
        return self.rows.hold(chosen) and (
            not self.extension or self.extension.completion(chosen) is not None
        )

    def renumbered(self, origin: Ints) -> "Rules":
        extension = self.extension.renumbered(origin) if self.extension else None
        rows = self.rows.renumbered(origin)
        return Rules(self.allowed[origin], self.required[origin], rows, extension)
