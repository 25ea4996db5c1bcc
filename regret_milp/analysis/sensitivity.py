"""What it costs in regret to insist on an arc, or to do without it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Ints
from ..constraints import fixed
from ..instance import Edge, Instance
from ..solution import NoTreeError, Solution, Status
from .repeated_solves import RepeatedSolves


class ExtraRegret(NamedTuple):
    """How much the least regret rises if the tree must use `edge`, and if it must not.

    One of the two is 0. The other is infinite if no tree complies. Unless `status` is "optimal",
    it comes from the best trees found, or is NaN if there were none.
    """

    edge: Edge
    forced: float
    forbidden: float
    status: Status


def extra_regret(
    instance: Instance, edges: Iterable[Sequence[Hashable]], **options: Any
) -> list[ExtraRegret]:
    """One exact solve for each edge, and one more.

    Takes the keywords of `solve`. The `time_limit` is for all solves together.
    """
    solves = RepeatedSolves(instance, **options)
    arcs = instance.arc_numbers(edges)
    return extra_regret_over(solves, solves.solve(), arcs)


def extra_regret_over(solves: RepeatedSolves, best: Solution, arcs: Ints) -> list[ExtraRegret]:
    answers = []
    for arc in arcs.tolist():
        used, extra = arc in best.arcs, math.nan
        if not solves.finished:
            try:
                other = solves.solve(fixed(np.array([arc]), 0.0 if used else 1.0))
                extra = max(other.regret - best.regret, 0.0)
            except NoTreeError as error:
                extra = math.inf if error.proved else math.nan
        forced, forbidden = (0.0, extra) if used else (extra, 0.0)
        answers.append(ExtraRegret(solves.instance.edge(arc), forced, forbidden, solves.status))
    return answers
