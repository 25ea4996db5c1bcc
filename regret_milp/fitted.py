"""What `fit` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from .arrays import Floats
from .instance import Instance
from .readable import Readable
from .solution import Solution

if TYPE_CHECKING:
    from estimators import Intervals


@dataclass(frozen=True, eq=False)
class Fit(Readable):
    """The intervals, the robust tree, and the tree that the point estimates alone would give.

    For independent rows that one is the maximum-likelihood Chow-Liu tree. Weights and regrets are
    in nats.
    """

    intervals: Intervals = field(repr=False)
    solution: Solution
    point_solution: Solution = field(repr=False)

    @property
    def instance(self) -> Instance:
        return self.solution.instance

    @property
    def notices(self) -> tuple[str, ...]:
        return self.intervals.notices

    @cached_property
    def estimates(self) -> Floats:
        """One for each of the instance's arcs."""
        return self.intervals.estimate[self.instance.source, self.instance.target]

    @property
    def weight(self) -> float:
        """The estimated information along the robust tree."""
        return float(self.estimates[list(self.solution.arcs)].sum())

    @property
    def regret_share(self) -> float | None:
        """The worst-case regret over `weight`, unless that is 0."""
        return self.solution.regret / self.weight if self.weight > 0 else None

    def __str__(self) -> str:
        return self.explain()

    def _parts(self) -> tuple[Solution, Fit]:
        return self.solution, self
