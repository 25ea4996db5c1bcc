"""How far a fitted tree can be from the best one, and how well the data support each arc."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Floats, FloatTable, IntTable
from ..kernels import kernel
from ..reductions.canonical import canonical_graph
from ..reductions.presolve import useful_arcs
from ..solution import Solution
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree

if TYPE_CHECKING:
    from estimators import Intervals

FEWEST_SCENARIOS, MOST_SCENARIOS = 200, 5_000
MOST_WEIGHTS_AT_ONCE = 2_000_000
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
    kept = useful_arcs(graph) | inside[0] | inside[1]
    # A free root's own arcs take the place of the pair (0, 0), which weighs nothing.
    pairs = np.append(pairs, np.zeros(signals, int))[graph.origin[kept]]
    graph, own_arcs = graph.subgraph(kept), [each[kept] for each in inside]
    scenarios = scenarios.among(pairs)

    # Ten scenarios should lie beyond the quantile.
    count = math.ceil(10 / (1 - intervals.confidence) - 1e-6)
    count = min(max(count, FEWEST_SCENARIOS), MOST_SCENARIOS)
    at_once = max(MOST_WEIGHTS_AT_ONCE // len(pairs), FEWEST_AT_ONCE)
    random = np.random.default_rng(seed)
    wins = np.zeros(signals**2)
    losses: list[list[float]] = [[], []]
    for done in range(0, count, at_once):
        drawn = scenarios.draw(min(at_once, count - done), random)
        unseen = scenarios.draw_unseen(len(drawn), random)
        best, most = _heaviest(graph, drawn if unseen is None else drawn + unseen)
        wins += np.bincount(pairs[best].ravel(), minlength=len(wins))
        for own, found in zip(own_arcs, losses, strict=True):
            if unseen is not None:  # a tree gets no credit for what the record has not shown
                _, most = _heaviest(graph, drawn + unseen * ~own)
            found.extend(most - drawn @ own)

    bounds = np.quantile(losses, intervals.confidence, axis=1, method="higher")
    support = wins.reshape(signals, signals) / count
    np.fill_diagonal(support, 0)
    return Trust(
        loss_bound=float(np.clip(bounds[0], 0, robust.regret)),
        point_loss_bound=float(np.clip(bounds[1], 0, point.regret)),
        support=support if instance.directed else support + support.T,
    )


def _heaviest(graph: CostGraph, weights: Floats) -> tuple[IntTable, Floats]:
    """Each scenario's best tree, and its weight."""
    best = _cheapest_trees(graph, np.negative(weights, order="C"))
    return best, np.take_along_axis(weights, best, axis=1).sum(axis=1)


@kernel
def _cheapest_trees(graph: CostGraph, costs: FloatTable) -> IntTable:
    trees = np.empty((len(costs), graph.nodes - 1), np.int64)
    for scenario in range(len(costs)):
        tree = cheapest_tree(graph, costs[scenario])
        for index in range(len(tree)):
            trees[scenario, index] = tree[index]
    return trees
