"""Trees that are cheapest in one scenario."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Ints, Mask
from ..incumbent import Incumbent
from ..reductions.presolve import useful_arcs
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree
from .neighbourhood.candidates import cheapest_allowed_tree
from .ruled.start import first_tree, start_within_rules

SCENARIOS = 1000  # as in Section V of Quinn et al.


def midpoint(incumbent: Incumbent) -> None:
    start_within_rules(incumbent, incumbent.graph.lower / 2 + incumbent.graph.upper / 2)


def pessimistic(incumbent: Incumbent) -> None:
    start_within_rules(incumbent, incumbent.graph.upper)


def sampling(incumbent: Incumbent) -> None:
    first_tree(incumbent)
    graph, rules, seen = incumbent.graph, incumbent.rules, set()
    if incumbent.finished():
        return
    core = graph.subgraph(rules.allowed if rules.binding else useful_arcs(graph))
    rng = np.random.default_rng(incumbent.run.seed)
    for tree in sampled_trees(core, SCENARIOS, rng, rules.required[core.origin]):
        if incumbent.finished():
            return
        if (key := np.sort(tree).tobytes()) not in seen:
            seen.add(key)
            incumbent.offer(core.origin[tree])


def sampled_trees(
    graph: CostGraph, scenarios: int, rng: np.random.Generator, required: Mask | None = None
) -> Iterator[Ints]:
    """The cheapest tree of each of so many scenarios, drawn uniformly from the intervals."""
    width, everything = graph.upper - graph.lower, np.ones(graph.arcs, np.bool_)
    for _ in range(scenarios):
        cost = graph.lower + width * rng.random(graph.arcs)
        if required is not None and required.any():
            yield cheapest_allowed_tree(graph, cost, everything, required)
        else:
            yield cheapest_tree(graph, cost)
