"""One run of a comparison, checked and scored."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..api import solve
from ..instance import Edge, Instance
from ..reductions.canonical import canonical_graph, canonical_tree
from ..solution import Progress, relative_gap
from ..trees.worst_case import worst_case
from .job import Answer, Arcs, Job


@dataclass(frozen=True)
class Outcome:
    """A run with no tree has an `error`, and is refused, failed, invalid, crashed or hung."""

    instance: str
    method: str
    seed: int
    status: str
    seconds: float | None = None
    regret: float | None = None
    lower_bound: float | None = None
    error: str | None = None
    root: Hashable | None = field(default=None, repr=False)
    edges: list[Edge] | None = field(default=None, repr=False)
    arcs: Arcs | None = field(default=None, repr=False)
    trace: tuple[Progress, ...] = field(default=(), repr=False)
    root_bound: float | None = field(default=None, repr=False)  # of an exact method

    @property
    def gap(self) -> float | None:
        if self.regret is None or self.lower_bound is None:
            return None
        return relative_gap(self.regret, self.lower_bound)

    def with_tree(self, instance: Instance, arcs: Arcs) -> "Outcome":
        edges = [instance.edge(arc) for arc in arcs]
        return replace(self, root=instance.root_of(arcs), edges=edges, arcs=arcs)

    @classmethod
    def from_record(cls, record: dict[str, Any], instance: Instance) -> "Outcome":
        """The inverse of `vars` and JSON. Labels come from the instance, since JSON alters some."""
        trace = tuple(Progress(*point) for point in record["trace"])
        outcome = replace(cls(**record), trace=trace)
        return outcome if outcome.arcs is None else outcome.with_tree(instance, tuple(outcome.arcs))


def score(job: Job, method: str, answer: Answer) -> Outcome:
    """Recompute the regret of every tree, far from the code that proposed it."""
    instance, seed = job.instance, job.limits["seed"]
    outcome = Outcome(instance.name, method, seed, answer.status, answer.seconds)
    outcome = replace(outcome, error=answer.error, root_bound=answer.root_bound)
    if answer.arcs is None:
        return outcome
    graph, regrets = canonical_graph(instance), []
    for seconds, arcs in (*answer.reported, (answer.seconds or 0.0, answer.arcs)):
        try:
            tree = canonical_tree(instance, graph, np.array(arcs, np.int64))
        except ValueError as error:
            return replace(outcome, status="invalid", error=str(error))
        regrets.append((seconds, worst_case(graph, tree).regret))
    bound, trace = answer.lower_bound, list(answer.trace)
    if bound is None:
        bound = solve(instance, "midpoint").lower_bound
        for seconds, regret in regrets[:-1]:
            if not trace or regret < trace[-1].regret:
                trace.append(Progress(seconds, regret, bound, 0))
        trace.append(Progress(*regrets[-1], bound, 0))
    scored = replace(outcome, regret=regrets[-1][1], lower_bound=bound, trace=tuple(trace))
    return scored.with_tree(instance, tuple(sorted(answer.arcs)))
