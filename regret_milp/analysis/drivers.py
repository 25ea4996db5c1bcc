"""The intervals behind a tree's regret: where more data would help most."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..checks import whole_number
from ..reductions.canonical import canonical_graph, canonical_tree
from ..solution import Solution
from ..trees.worst_case import loss_in, worst_case

MOST_CANDIDATES = 1000  # each costs a cheapest tree; no instance of 500 nodes has more
_ROUNDING = 1e-12  # a smaller share of the regret is no gain


class Driver(NamedTuple):
    """`gain` is how far the tree's regret falls if this one weight is known to be its midpoint."""

    edge: tuple[Hashable, ...]
    lower: float
    upper: float
    in_tree: bool  # or else in the tree's worst rival
    gain: float


def regret_drivers(solution: Solution, count: int) -> list[Driver]:
    """Only an arc of the tree or of its worst rival, and not of both, can gain anything."""
    instance, count = solution.instance, whole_number("count", count, least=1)
    graph = canonical_graph(instance)
    tree = canonical_tree(instance, graph, np.array(solution.arcs, np.int64))
    regret, scenario, rival = worst_case(graph, tree)
    half, in_tree = (graph.upper - graph.lower) / 2, graph.mask(tree)
    contested = np.setxor1d(tree, rival) if regret else tree[:0]
    contested = contested[half[contested] > 0]
    widest = contested[np.argsort(-half[contested], kind="stable")]

    found: list[Driver] = []
    for arc in widest[: max(count, MOST_CANDIDATES)]:
        if len(found) == count and found[-1].gain >= half[arc]:
            break  # no arc gains more than half its width
        worst, scenario[arc] = scenario[arc], graph.lower[arc] + half[arc]
        left = loss_in(graph, tree, scenario).regret
        scenario[arc] = worst
        own = graph.origin[arc]
        interval = float(instance.lower[own]), float(instance.upper[own])
        gain = regret - left if left < regret * (1 - _ROUNDING) else 0.0
        found.append(Driver(instance.edge(own), *interval, bool(in_tree[arc]), gain))
        found = sorted(found, key=lambda driver: -driver.gain)[:count]
    return found
