"""The cheapest tree of a scenario, and the regret of a tree."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel, subkernel
from .edmonds import contract, expanded
from .graph import CostGraph
from .kruskal import kruskal


@kernel
def cheapest_tree(graph: CostGraph, cost: Floats) -> Ints:
    """Needs `cost >= graph.lower`; infinite costs mark absent arcs. Empty if no tree spans."""
    return expanded(graph, contract(graph, cost)) if graph.directed else kruskal(graph, cost)


def cheapest_tree_at_any_cost(graph: CostGraph, cost: Floats) -> Ints:
    """For costs that have nothing to do with the intervals. It reads every arc."""
    return cheapest_tree(graph._replace(lower=np.full(graph.arcs, -np.inf)), cost)


def midpoint_tree(graph: CostGraph) -> Ints:
    """Its regret is at most twice the least (Quinn et al., Lemma 4)."""
    return cheapest_tree(graph, graph.lower + (graph.upper - graph.lower) / 2)


class WorstCase(NamedTuple):
    regret: float
    scenario: Floats
    rival: Ints


def worst_case(graph: CostGraph, tree: Ints) -> WorstCase:
    """The tree's arcs at their upper cost, all others at their lower (Quinn et al., Lemma 3)."""
    scenario = graph.lower.copy()
    scenario[tree] = graph.upper[tree]
    rival = cheapest_tree(graph, scenario)
    # Summed exactly, since a huge cost that both trees pay must not swallow the small ones.
    regret = math.fsum([*scenario[tree].tolist(), *(-scenario[rival]).tolist()])
    return WorstCase(max(regret, 0.0), scenario, rival)


class Scored(NamedTuple):
    regret: float
    tree: Ints
    rival: Ints


@subkernel
def scored(graph: CostGraph, scenario: Floats, tree: Ints) -> Scored:
    """`worst_case` for kernels. `scenario` holds the lower costs before and after."""
    for arc in tree:
        scenario[arc] = graph.upper[arc]
    rival = cheapest_tree(graph, scenario)
    # A compensated sum, since a huge cost that both trees pay must not swallow the small ones.
    total = error = 0.0
    for index in range(len(tree)):
        for term in (scenario[tree[index]], -scenario[rival[index]]):
            before, total = total, total + term
            added = total - before
            error += (before - (total - added)) + (term - added)
    for arc in tree:
        scenario[arc] = graph.lower[arc]
    return Scored(total + error, tree, rival)
