"""Side constraints on the chosen tree, as arrays over a graph's arcs. They never bind the rival."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Ints, Mask
from .linear import NO_ROWS, ROW_TOLERANCE, LinearRows

if TYPE_CHECKING:
    from .extension import Extension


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
        alone = np.bincount(rows.entries.line, minlength=len(rows.lower)) == 1
        row, arc, value = rows.entries.where(alone[rows.entries.line])
        slack = ROW_TOLERANCE * np.abs(value)
        breaks_row = (value < rows.lower[row] - slack) | (value > rows.upper[row] + slack)
        rules.allowed[arc[breaks_row]] = 0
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
        return not self.rows.broken(chosen).any() and (
            not self.extension or self.extension.completion(chosen) is not None
        )

    def renumbered(self, origin: Ints) -> "Rules":
        extension = self.extension.renumbered(origin) if self.extension else None
        rows = self.rows.renumbered(origin)
        return Rules(self.allowed[origin], self.required[origin], rows, extension)
