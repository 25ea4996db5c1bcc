"""How far a fitted tree can be from the best one, and how well the data support each arc."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Floats, FloatTable, IntTable, Mask
from ..kernels import kernel
from ..reductions.canonical import canonical_graph
from ..reductions.presolve import useful_arcs
from ..solution import Solution
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree

if TYPE_CHECKING:
    from estimators import Intervals
    from estimators.intervals.scenarios import Scenarios

FEWEST_SCENARIOS, MOST_SCENARIOS = 200, 5_000
MOST_WEIGHTS_AT_ONCE = 2_000_000
FIRST_EDGES_A_NODE = 150
FEWEST_AT_ONCE = 10  # scenarios, since each draw reads all the pairs' errors


class Trust(NamedTuple):
    loss_bound: float  # with the intervals' confidence, the best tree has at most this much more
    point_loss_bound: float
    support: Floats  # [source, target], the share of scenarios whose best tree has that arc


def assess(intervals: Intervals, robust: Solution, point: Solution, seed: int) -> Trust:
    """Set both trees beside the best tree of each of the intervals' scenarios."""
    instance, signals, scenarios = robust.instance, len(intervals.labels), intervals.scenarios
    assert scenarios is not None
    pairs = instance.source * signals + instance.target
    # Only the arcs that some scenario could favour are drawn, and those of the two trees.
    graph = canonical_graph(
        replace(instance, lower=scenarios.lowest[pairs], upper=scenarios.highest[pairs])
    )
    inside = [np.isin(graph.origin, each.arcs) for each in (robust, point)]
    useful = useful_arcs(graph)
    # A free root's own arcs take the place of the pair (0, 0), which weighs nothing.
    pairs = np.append(pairs, np.zeros(signals, int))[graph.origin]
    # Ten scenarios should lie beyond the quantile.
    count = math.ceil(10 / (1 - intervals.confidence) - 1e-6)
    count = min(max(count, FEWEST_SCENARIOS), MOST_SCENARIOS)

    # Edges come by falling highest weight, and Kruskal's algorithm seldom needs to read far.
    read, outcome = graph.arcs if graph.directed else FIRST_EDGES_A_NODE * signals, None
    while outcome is None:
        kept = useful & (np.arange(graph.arcs) < read) | inside[0] | inside[1]
        unread = -graph.lower[read] if read < graph.arcs else -math.inf
        draws = _Draws(scenarios.among(pairs[kept]), count, seed, unread)
        outcome = _wins_and_losses(graph.subgraph(kept), [own[kept] for own in inside], draws)
        read *= 3
    wins, losses = outcome

    bounds = np.quantile(losses, intervals.confidence, axis=1, method="higher")
    support = wins.reshape(signals, signals) / count
    np.fill_diagonal(support, 0)
    return Trust(
        loss_bound=float(np.clip(bounds[0], 0, robust.regret)),
        point_loss_bound=float(np.clip(bounds[1], 0, point.regret)),
        support=support if instance.directed else support + support.T,
    )


class _Draws(NamedTuple):
    scenarios: Scenarios
    number: int
    seed: int
    unread: float  # no pair that is left out can weigh more


def _wins_and_losses(
    graph: CostGraph, trees: list[Mask], draws: _Draws
) -> tuple[Floats, list[list[float]]] | None:
    """How often each pair is in the best tree, and each tree's losses; or None as soon as a pair
    that is left out might be in one."""
    scenarios, random = draws.scenarios, np.random.default_rng(draws.seed)
    at_once = max(MOST_WEIGHTS_AT_ONCE // graph.arcs, FEWEST_AT_ONCE)
    wins = np.zeros(scenarios.signals**2)
    losses: list[list[float]] = [[] for _ in trees]
    for done in range(0, draws.number, at_once):
        drawn = scenarios.draw(min(at_once, draws.number - done), random)
        unseen = scenarios.draw_unseen(len(drawn), random)
        best, weights = _heaviest(graph, drawn if unseen is None else drawn + unseen)
        np.add.at(wins, scenarios.pairs[best], 1)
        for own, found in zip(trees, losses, strict=True):
            if unseen is not None:  # a tree gets no credit for what the record has not shown
                _, weights = _heaviest(graph, drawn + unseen * ~own)
            if weights.min() < draws.unread:
                return None
            found.extend(weights.sum(axis=1) - drawn @ own)
    return wins, losses


def _heaviest(graph: CostGraph, weights: Floats) -> tuple[IntTable, FloatTable]:
    """Each scenario's best tree, and the weights of its arcs."""
    best = _cheapest_trees(graph, np.negative(weights, order="C"))
    return best, np.take_along_axis(weights, best, axis=1)


@kernel
def _cheapest_trees(graph: CostGraph, costs: FloatTable) -> IntTable:
    trees = np.empty((len(costs), graph.nodes - 1), np.int64)
    for scenario in range(len(costs)):
        tree = cheapest_tree(graph, costs[scenario])
        for index in range(len(tree)):
            trees[scenario, index] = tree[index]
    return trees
