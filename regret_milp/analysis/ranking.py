"""The k most robust trees."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..checks import whole_number
from ..constraints import fixed
from ..instance import Edge, Instance
from ..linear import LinearRows
from ..solution import NoTreeError, Solution, Status
from .repeated_solves import RepeatedSolves

_MOST_RANKED = 4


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


class _Branch(NamedTuple):
    """The trees that use or avoid some arcs, and those of them that are ranked."""

    fixings: tuple[LinearRows, ...]
    ranked: tuple[Solution, ...]


def ranking_of(solves: RepeatedSolves, k: int) -> Ranking:
    """Each branch offers its best tree that is not ranked yet, and the best offer comes next."""
    k = whole_number("the number of trees", k, least=1)
    found = [solves.solve()]
    offers: list[tuple[Solution, _Branch]] = []
    changed = [_Branch((), (found[0],))]
    while len(found) < k and not solves.finished:
        while changed and not solves.finished:
            branch = changed.pop()
            with contextlib.suppress(NoTreeError):
                rows = (*branch.fixings, *map(_any_tree_but, branch.ranked))
                offers.append((solves.solve(*rows), branch))
        if not offers:
            break
        bound = min(solution.lower_bound for solution, _ in offers)
        if solves.finished and branch.fixings:  # a branch may have made no offer in time
            bound = min(bound, found[-1].lower_bound)
        best, branch = offers.pop(int(np.argmin([solution.regret for solution, _ in offers])))
        found.append(replace(best, lower_bound=bound, status=solves.status))
        changed = _halved(branch._replace(ranked=(*branch.ranked, best)))
    # Trees within the gap of each other may have come in either order.
    return Ranking(tuple(sorted(found, key=lambda solution: solution.regret)), solves.status)


def _halved(branch: _Branch) -> list[_Branch]:
    """Each ranked tree is a row that slows the search, so a crowded branch is split on an arc."""
    if len(branch.ranked) <= _MOST_RANKED:
        return [branch]
    uses = np.bincount([arc for solution in branch.ranked for arc in solution.arcs])
    arc = int(np.abs(uses - len(branch.ranked) / 2).argmin())
    return [
        _Branch(
            (*branch.fixings, fixed(np.array([arc]), float(used))),
            tuple(solution for solution in branch.ranked if (arc in solution.arcs) == used),
        )
        for used in (False, True)
    ]


def _any_tree_but(solution: Solution) -> LinearRows:
    return LinearRows.one(-math.inf, len(solution.arcs) - 1, np.array(solution.arcs, np.int64))
