"""The k most robust trees."""

import contextlib
import math
import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..instance import Edge, Instance
from ..linear import LinearRows
from ..report.text import edge_text, number_text, table_text
from ..solution import NoTreeError, Solution, Status
from .repeated_solves import Series


@dataclass(frozen=True, eq=False)
class Ranking:
    """Distinct trees by rising regret. Each one's `lower_bound` holds for all trees not before it.

    With the status "optimal", there are as many as were asked for, or as exist.
    """

    solutions: tuple[Solution, ...]
    status: Status

    @property
    def shared_edges(self) -> list[Edge]:
        """Those in every one of the trees."""
        return [self[0].instance.edge(arc) for arc in self._shared_arcs()]

    def __len__(self) -> int:
        return len(self.solutions)

    def __iter__(self) -> Iterator[Solution]:
        return iter(self.solutions)

    def __getitem__(self, rank: int) -> Solution:
        return self.solutions[rank]

    def __str__(self) -> str:
        instance, best = self[0].instance, set(self[0].arcs)

        def listed(arcs: Any) -> str:
            return ", ".join(edge_text(instance, arc) for arc in sorted(arcs))

        rows = [("rank", "regret", "status", "against the best tree")]
        for rank, solution in enumerate(self, 1):
            gained, lost = set(solution.arcs) - best, best - set(solution.arcs)
            change = f"{listed(gained)} in place of {listed(lost)}" if gained else ""
            rows.append((str(rank), number_text(solution.regret, 6), solution.status, change))
        shared = self._shared_arcs()
        lines = [table_text(rows), f"{len(shared)} of {len(best)} edges are in all of these trees"]
        lines[-1] += f": {listed(shared)}" if shared else ""
        if self.status != Status.OPTIMAL:
            lines.append(f"The ranking stopped early ({self.status}).")
        return "\n".join(lines)

    def _shared_arcs(self) -> list[int]:
        return sorted(set.intersection(*(set(solution.arcs) for solution in self)))


def most_robust_trees(instance: Instance, k: int, **options: Any) -> Ranking:
    """The `k` spanning trees of least worst-case regret, in order.

    Takes the keywords of `solve`. The `time_limit` is for all trees together.
    """
    return ranking_of(Series(instance, **options), k)


def ranking_of(series: Series, k: int) -> Ranking:
    if not (isinstance(k, numbers.Integral) and k >= 1):
        raise ValueError(f"the number of trees must be a whole number, 1 or more, not {k!r}")
    found = [series.solve()]
    with contextlib.suppress(NoTreeError):
        while len(found) < k and not series.finished:
            found.append(series.solve(*map(_any_tree_but, found)))
    # Trees within the gap of each other may have come in either order.
    return Ranking(tuple(sorted(found, key=lambda solution: solution.regret)), series.status)


def _any_tree_but(solution: Solution) -> LinearRows:
    return LinearRows.one(-math.inf, len(solution.arcs) - 1, np.array(solution.arcs, np.int64))
