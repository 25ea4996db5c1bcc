"""What `fit` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .arrays import Floats, Mask
from .instance import Instance
from .readable import Readable
from .solution import Solution

if TYPE_CHECKING:
    import pandas as pd

    from estimators import Intervals

WELL_SUPPORTED = 0.9


@dataclass(frozen=True, eq=False)
class Fit(Readable):
    """The intervals, the robust tree, and the tree that the point estimates alone would give.

    For independent rows that one is the maximum-likelihood Chow-Liu tree. Weights and regrets are
    in nats. With the intervals' confidence, the best tree has at most `loss_bound` more information
    than the robust tree. `support[source, target]` is the share of the scenarios that the data
    leave possible whose best tree has that arc. A file of version 1 holds neither.
    """

    intervals: Intervals = field(repr=False)
    solution: Solution
    point_solution: Solution = field(repr=False)
    loss_bound: float | None = None
    point_loss_bound: float | None = field(default=None, repr=False)
    support: Floats | None = field(default=None, repr=False)

    @property
    def instance(self) -> Instance:
        return self.solution.instance

    @property
    def notices(self) -> tuple[str, ...]:
        return self.intervals.notices

    @cached_property
    def estimates(self) -> Floats:
        """One for each of the instance's arcs."""
        return self.of_arcs(self.intervals.estimate)

    @property
    def linked(self) -> Mask:
        """For each of the instance's arcs, whether its interval lies above 0."""
        return self.instance.lower > 0

    @property
    def link_support(self) -> Floats | None:
        """For each arc. With `same_step`, where a direction is often in doubt, both ways count."""
        if self.support is None:
            return None
        return self.of_arcs(self.support + self.intervals.same_step * self.support.T)

    @property
    def well_supported(self) -> Mask:
        """An arc must be a link too, since a tree has to join even signals that are unrelated."""
        support = self.link_support
        return self.linked & (support is not None and support >= WELL_SUPPORTED - 1e-9)

    @property
    def unsettled(self) -> Mask:
        """With `same_step`, the links that the data do not show to run their arc's way."""
        settled = self.of_arcs(self.intervals.direction_settled)
        return self.linked & self.intervals.same_step & ~settled

    @property
    def weight(self) -> float:
        """The estimated information along the robust tree."""
        return float(self.estimates[list(self.solution.arcs)].sum())

    @property
    def regret_share(self) -> float | None:
        """The worst-case regret over `weight`, unless that is 0."""
        return self.solution.regret / self.weight if self.weight > 0 else None

    def of_arcs(self, matrix: Any) -> Any:
        """Its entry [source, target] for each of the instance's arcs."""
        return matrix[self.instance.source, self.instance.target]

    def links(self) -> pd.DataFrame:
        """The pairs whose interval lies above 0, strongest first, with adjusted p-values."""
        import pandas as pd

        from .report.exports import link_columns

        return pd.DataFrame(link_columns(self))

    def __str__(self) -> str:
        return self.explain()

    def _parts(self) -> tuple[Solution, Fit]:
        return self.solution, self
