"""The k most robust trees."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks import whole_number
from ..instance import Edge, Instance
from ..linear import LinearRows
from ..solution import NoTreeError, Solution, Status
from .repeated_solves import RepeatedSolves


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
        return [self[0].instance.edge(arc) for arc in self.shared_arcs]

    def __len__(self) -> int:
        return len(self.solutions)

    def __iter__(self) -> Iterator[Solution]:
        return iter(self.solutions)

    def __getitem__(self, rank: int) -> Solution:
        return self.solutions[rank]

    def __str__(self) -> str:
        from ..report.ranking import ranking_text

        return ranking_text(self)

    @property
    def shared_arcs(self) -> list[int]:
        return sorted(set.intersection(*(set(solution.arcs) for solution in self)))


def most_robust_trees(instance: Instance, k: int, **options: Any) -> Ranking:
    """The `k` spanning trees of least worst-case regret, in order.

    Takes the keywords of `solve`. The `time_limit` is for all trees together.
    """
    return ranking_of(RepeatedSolves(instance, **options), k)


def ranking_of(solves: RepeatedSolves, k: int) -> Ranking:
    k = whole_number("the number of trees", k, least=1)
    found = [solves.solve()]
    with contextlib.suppress(NoTreeError):
        while len(found) < k and not solves.finished:
            found.append(solves.solve(*map(_any_tree_but, found)))
    # Trees within the gap of each other may have come in either order.
    return Ranking(tuple(sorted(found, key=lambda solution: solution.regret)), solves.status)


def _any_tree_but(solution: Solution) -> LinearRows:
    return LinearRows.one(-math.inf, len(solution.arcs) - 1, np.array(solution.arcs, np.int64))
