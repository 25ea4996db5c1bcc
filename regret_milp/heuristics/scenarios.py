"""Trees that are cheapest in one scenario."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Ints
from ..incumbent import Incumbent
from ..reductions.presolve import useful_arcs
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree

SCENARIOS = 1000  # as in Section V of Quinn et al.


def midpoint(incumbent: Incumbent) -> None:
    incumbent.start_at_midpoint()


def pessimistic(incumbent: Incumbent) -> None:
    incumbent.offer(cheapest_tree(incumbent.graph, incumbent.graph.upper))


def sampling(incumbent: Incumbent) -> None:
    core, seen = incumbent.graph.subgraph(useful_arcs(incumbent.graph)), set()
    for tree in sampled_trees(core, SCENARIOS, np.random.default_rng(incumbent.run.seed)):
        if incumbent.finished():
            return
        if (key := np.sort(tree).tobytes()) not in seen:
            seen.add(key)
            incumbent.offer(core.origin[tree])


def sampled_trees(graph: CostGraph, scenarios: int, rng: np.random.Generator) -> Iterator[Ints]:
    """The cheapest tree of each of so many scenarios, drawn uniformly from the intervals."""
    width = graph.upper - graph.lower
    for _ in range(scenarios):
        yield cheapest_tree(graph, graph.lower + width * rng.random(graph.arcs))
