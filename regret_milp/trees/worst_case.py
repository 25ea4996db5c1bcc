"""The cheapest tree of a scenario, and the regret of a tree."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, FloatTable, Ints
from ..kernels import kernel, subkernel
from .condensing import TRUSTED_SPREAD, condensed, in_doubt
from .edmonds import contract, expanded
from .graph import CostGraph, both_ways
from .kruskal import kruskal


@kernel
def cheapest_tree(graph: CostGraph, cost: Floats) -> Ints:
    """Needs `cost >= graph.lower`; infinite costs mark absent arcs. Empty if no tree spans."""
    return expanded(graph, contract(graph, cost)) if graph.directed else kruskal(graph, cost)


def cheapest_tree_at_any_cost(graph: CostGraph, cost: Floats) -> Ints:
    """For costs that have nothing to do with the intervals. It reads every arc."""
    return cheapest_tree(graph._replace(lower=np.full(graph.arcs, -np.inf)), cost)


class WorstCase(NamedTuple):
    regret: float
    scenario: Floats
    rival: Ints


def worst_scenario(graph: CostGraph, tree: Ints) -> Floats:
    """The tree's arcs at their upper cost, all others at their lower (Quinn et al., Lemma 3)."""
    scenario = graph.lower.copy()
    scenario[tree] = graph.upper[tree]
    return scenario


def worst_case(graph: CostGraph, tree: Ints) -> WorstCase:
    return loss_in(graph, tree, worst_scenario(graph, tree))


def excess_over(cost: Floats, tree: Ints, rival: Ints) -> float:
    """What one tree costs more than another, summed exactly; 0 if it costs less."""
    return max(math.fsum([*cost[tree].tolist(), *(-cost[rival]).tolist()]), 0.0)


def loss_in(graph: CostGraph, tree: Ints, scenario: Floats) -> WorstCase:
    """Right to ten digits, whatever the sizes of the costs."""

    def loss_to(rival: Ints) -> WorstCase:
        return WorstCase(excess_over(scenario, tree, rival), scenario, rival)

    loss = loss_to(cheapest_tree(graph, scenario))
    if in_doubt(graph, scenario, loss.regret):
        return loss_to(_exactly_cheapest(graph, scenario[None]))
    return loss


def midpoint_case(graph: CostGraph) -> tuple[Ints, float]:
    """The midpoint tree and its regret: at most twice the least (Quinn et al., Lemma 4)."""
    midpoint = graph.lower + (graph.upper - graph.lower) / 2
    tree = cheapest_tree(graph, midpoint)
    regret = worst_case(graph, tree).regret
    blurred = np.abs(midpoint[tree]).sum() > TRUSTED_SPREAD * regret
    if regret and (blurred or in_doubt(graph, midpoint, regret)):
        tree = _exactly_cheapest(graph, np.array([graph.lower, graph.upper]))
        regret = worst_case(graph, tree).regret
    return tree, regret


def _exactly_cheapest(graph: CostGraph, terms: FloatTable) -> Ints:
    arcs = both_ways(graph)
    small = condensed(arcs, terms[:, arcs.origin], 0.0)
    return arcs.origin[small.origin[cheapest_tree(small, small.lower)]]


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
