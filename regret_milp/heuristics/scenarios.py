"""Trees that are cheapest in one scenario."""

from collections.abc import Iterator

import numpy as np

from ..compiling import Ints
from ..record import Record
from ..reductions.presolve import useful_arcs
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree, midpoint_tree

SCENARIOS = 1000  # as in Section V of Quinn et al.


def midpoint(record: Record) -> None:
    record.offer(midpoint_tree(record.graph))


def pessimistic(record: Record) -> None:
    record.offer(cheapest_tree(record.graph, record.graph.upper))


def sampling(record: Record) -> None:
    core, seen = record.graph.subgraph(useful_arcs(record.graph, record.run)), set()
    for tree in sampled_trees(core, SCENARIOS, np.random.default_rng(record.run.seed)):
        if record.finished():
            return
        if (key := np.sort(tree).tobytes()) not in seen:
            seen.add(key)
            record.offer(core.origin[tree])


def sampled_trees(graph: CostGraph, scenarios: int, rng: np.random.Generator) -> Iterator[Ints]:
    """The cheapest tree of each of so many scenarios, drawn uniformly from the intervals."""
    width = graph.upper - graph.lower
    for _ in range(scenarios):
        yield cheapest_tree(graph, graph.lower + width * rng.random(graph.arcs))
