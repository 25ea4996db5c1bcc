"""Side constraints on the chosen tree, as arrays over a graph's arcs. They never bind the rival."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Ints, Mask
from .constraints import Constraints
from .instance import Instance
from .linear import NO_ROWS, ROW_TOLERANCE, LinearRows
from .trees.graph import CostGraph
from .trees.shape import Shape

if TYPE_CHECKING:
    from .extension import Extension


@dataclass(frozen=True)
class Rules:
    allowed: Mask
    required: Mask
    rows: LinearRows = NO_ROWS
    extension: "Extension | None" = None  # constraints that bring variables of their own
    shape: Shape | None = None

    @classmethod
    def none(cls, arcs: int) -> "Rules":
        return cls(np.ones(arcs, np.bool_), np.zeros(arcs, np.bool_))

    @classmethod
    def from_rows(cls, arcs: int, rows: LinearRows) -> "Rules":
        """A row on a single arc becomes a mask, which heuristics can honour too."""
        rules = cls.none(arcs)
        sizes = np.bincount(rows.entries.line, minlength=len(rows.lower))
        alone, idle = sizes == 1, (sizes == 0) & (rows.lower <= 0) & (rows.upper >= 0)
        row, arc, value = rows.entries.where(alone[rows.entries.line])
        slack = ROW_TOLERANCE * np.abs(value)
        breaks_row = (value < rows.lower[row] - slack) | (value > rows.upper[row] + slack)
        rules.allowed[arc[breaks_row]] = 0
        rules.required[arc[(rows.lower[row] > 0) | (rows.upper[row] < 0)]] = 1
        return replace(rules, rows=rows.selected(~alone & ~idle))

    @property
    def coupled(self) -> bool:
        """Whether there is more than masks, which each arc can heed alone."""
        return bool(len(self.rows.lower) or self.extension or self.shape)

    @property
    def binding(self) -> bool:
        return bool(self.coupled or self.required.any() or not self.allowed.all())

    def admit(self, graph: CostGraph, tree: Ints) -> bool:
        if not self.allowed[tree].all() or self.required[tree].sum() < self.required.sum():
            return False
        if not self.coupled:
            return True
        if self.shape and not self.shape.fits(graph, tree):
            return False
        chosen = graph.mask(tree)
        return not self.rows.broken(chosen).any() and (
            not self.extension or self.extension.completion(chosen) is not None
        )

    def renumbered(self, origin: Ints) -> "Rules":
        extension = self.extension.renumbered(origin) if self.extension else None
        rows = self.rows.renumbered(origin)
        return Rules(self.allowed[origin], self.required[origin], rows, extension, self.shape)

    def added_cost(self, graph: CostGraph, tree: Ints) -> float:
        """What a model's objective adds to an allowed tree's regret. It is never negative."""
        return self.extension.added_cost(graph.mask(tree)) if self.extension else 0.0

    def times(self, factor: float) -> "Rules":
        """For a graph whose costs have been multiplied by `factor`."""
        if not self.extension:
            return self
        return replace(
            self, extension=replace(self.extension, weight=factor * self.extension.weight)
        )


def shape_of(instance: Instance, constraints: Constraints | None) -> Shape | None:
    """For the instance's canonical graph."""
    if constraints is None:
        return None
    free_root = instance.directed and instance.root is None
    nodes, depth, subtree = (
        len(instance.labels) + free_root,
        constraints.max_depth,
        constraints.max_subtree,
    )
    shape = Shape(
        nodes if depth is None else min(depth + free_root, nodes),
        nodes if subtree is None else min(subtree, nodes),
    )
    return shape if min(shape) < nodes - 1 else None
