"""Branch and bound on including or excluding arcs, after Quinn et al.'s account of Conde's method.

No tree of a branch raises an excluded arc, so its rival pays at most the cheapest tree's cost with
those arcs at their lower cost and all others at their upper. The tree itself pays at least the
branch's least upper cost. The difference is the bound.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..incumbent import Incumbent
from ..reductions.scaling import solve_scaled
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree, cheapest_tree_at_any_cost


class _Subproblem(NamedTuple):
    bound: float
    included: Ints
    excluded: Ints


def conde(incumbent: Incumbent) -> None:
    waiting = [_whole(incumbent)]
    while incumbent.tree is None and not incumbent.finished():  # scaling needs a tree
        waiting += _expand(incumbent, waiting.pop())[1]
        if not waiting and incumbent.tree is None:
            incumbent.prove(math.inf)
    solve_scaled(incumbent, _search)


def _whole(incumbent: Incumbent) -> _Subproblem:
    required = np.flatnonzero(incumbent.rules.required)
    return _Subproblem(incumbent.bound, required, required[:0])


def _search(incumbent: Incumbent) -> None:
    waiting, least_pruned = [_whole(incumbent)], math.inf
    while waiting and not incumbent.finished():
        branch = waiting.pop()
        incumbent.run.nodes += 1
        bound, children = _expand(incumbent, branch)
        if incumbent.run.must_stop():
            return
        if bound < incumbent.regret * (1 - incumbent.run.gap):
            waiting += children
        else:
            least_pruned = min(least_pruned, bound)
        # Bounds only rise down the stack, so its first is the least.
        incumbent.prove(min(least_pruned, waiting[0].bound if waiting else math.inf))


def _expand(incumbent: Incumbent, branch: _Subproblem) -> tuple[float, list[_Subproblem]]:
    graph = incumbent.graph
    included = graph.mask(branch.included)
    excluded = graph.mask(branch.excluded) | ~incumbent.rules.allowed
    if graph.directed:
        excluded |= np.isin(graph.head, graph.head[branch.included]) & ~included
    tree = _least_upper_tree(graph, included, excluded)
    if len(tree) < graph.nodes - 1 or included[tree].sum() < len(branch.included):
        return math.inf, []
    incumbent.offer(tree)

    cost = np.where(excluded, graph.lower, graph.upper)
    rival = cheapest_tree(graph, cost)
    bound = max(branch.bound, math.fsum([*graph.upper[tree].tolist(), *(-cost[rival]).tolist()]))
    free = tree[~included[tree]]
    if not len(free):
        return bound, []
    arc = free[np.argmax(graph.upper[free] - graph.lower[free])]
    return bound, [
        _Subproblem(bound, branch.included, np.append(branch.excluded, arc)),
        _Subproblem(bound, np.append(branch.included, arc), branch.excluded),
    ]


def _least_upper_tree(graph: CostGraph, included: Mask, excluded: Mask) -> Ints:
    if graph.directed:
        return cheapest_tree(graph, np.where(excluded, np.inf, graph.upper))
    cost = np.where(excluded, np.inf, np.where(included, -np.inf, graph.upper))
    return cheapest_tree_at_any_cost(graph, cost)
