"""Branch and bound on order cuts with no LP, for directed graphs.

Any mix of order cuts is a cut, and the least `u·x - cut(x)` over trees is one call to Edmonds. Each
step mixes in the cut at the mean of the last trees. The bound is weaker than the LP's, but a node
of the search costs a hundredth as much.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.edmonds import Contraction, contract, expanded
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import Scored, scored

from .cuts.order import Cut, Mixture, order_cut
from .tolerances import ZERO


class Stack(NamedTuple):
    """The open nodes of a search, the next one last. Columns are the arcs open to the tree."""

    cost: FloatTable  # u less the mixed cut's slope; infinite for an arc that the node rules out
    x: FloatTable
    constant: Floats  # the mixed cut's
    bound: Floats


class Problem(NamedTuple):
    graph: CostGraph
    own: CostGraph  # its subgraph of the arcs open to the tree
    number: Ints  # each arc's in `own`, or -1
    x: Floats  # room for a node's x on all arcs
    scenario: Floats  # the lower costs, except during a call
    share: float  # of the best regret, at which a node is discarded
    best: Ints
    regret: Floats  # of `best`; one number, in an array so that kernels can change it
    floor: Floats  # likewise: the least bound that was discarded


@kernel
def explore(
    problem: Problem, stack: Stack, height: int, weights: FloatTable, nodes: int
) -> tuple[int, int]:
    """Bound and split up to `nodes` nodes, until the stack is empty or has no room.

    `weights` has a row for each step at a node: the share of the new cut, and of the new tree.
    Returns the stack's height, and the nodes done.
    """
    graph, own = problem.graph, problem.own
    cut = Cut(np.empty((2, graph.nodes - 1), np.int64), np.empty(graph.nodes - 1))
    no_draws, done = np.empty((2, 0)), 0
    while height and done < nodes:
        top, done, settled = height - 1, done + 1, False
        cost, x = stack.cost[top], stack.x[top]
        for step in range(len(weights)):
            for arc in range(len(x)):
                problem.x[own.origin[arc]] = x[arc]
                x[arc] *= 1 - weights[step, 1]
            order_cut(graph, Mixture(problem.x, own.origin, problem.scenario), no_draws, cut)
            _mix_in(problem, stack, top, cut, weights[step, 0])
            nested = contract(own, cost)
            tree = expanded(own, nested)
            bound = -stack.constant[top] if nested.sets else np.inf
            for index, arc in enumerate(tree):
                bound += cost[arc]
                x[arc] += weights[step, 1]
                tree[index] = own.origin[arc]
            stack.bound[top] = max(stack.bound[top], bound)
            if bound < problem.regret[0]:
                _keep_if_best(problem, scored(graph, problem.scenario, tree))
            settled = _rule_out(problem, nested, cost, bound) < graph.nodes
            if settled:
                break
        if settled:
            height -= 1
        elif height < len(stack.bound):
            _split(own, stack, top)
            height += 1
        else:
            break
    return height, done


@leaf
def _keep_if_best(problem: Problem, found: Scored) -> None:
    if found.regret < problem.regret[0]:
        problem.regret[0] = found.regret
        for index in range(len(found.tree)):
            problem.best[index] = found.tree[index]


@leaf
def _mix_in(problem: Problem, stack: Stack, top: int, cut: Cut, weight: float) -> None:
    parents, rise = cut
    for arc in range(stack.cost.shape[1]):
        if stack.cost[top, arc] < np.inf:
            stack.cost[top, arc] += weight * (problem.own.upper[arc] - stack.cost[top, arc])
    stack.constant[top] *= 1 - weight
    for node in range(len(rise)):
        stack.constant[top] += weight * problem.graph.lower[parents[0, node]]
        if problem.number[parents[0, node]] >= 0:
            stack.cost[top, problem.number[parents[0, node]]] -= weight * rise[node]


@leaf
def _rule_out(problem: Problem, nested: Contraction, cost: Floats, bound: float) -> int:
    """Close the arcs whose reduced cost takes `bound` to the cutoff, and count the others."""
    own, floor, left = problem.own, problem.floor, 0
    cutoff = problem.regret[0] * problem.share
    if bound >= cutoff:
        floor[0] = min(floor[0], bound)
        return 0
    for arc in range(len(cost)):
        if cost[arc] < np.inf:
            with_arc, entered, outside = bound + cost[arc], own.head[arc], own.tail[arc]
            while entered >= 0 and entered != outside and with_arc >= cutoff:
                if ROOT < outside < entered:
                    outside = nested.around[outside]
                else:
                    with_arc, entered = with_arc - nested.dual[entered], nested.around[entered]
            if with_arc >= cutoff:
                cost[arc], floor[0] = np.inf, min(floor[0], with_arc)
            else:
                left += 1
    return left


@leaf
def _split(own: CostGraph, stack: Stack, top: int) -> None:
    """On a wide arc that x is unsure of, with the likelier side on top."""
    chosen, most = -1, -1.0
    for node in range(1, own.nodes):
        best, merit, choices = -1, -1.0, 0
        for arc in range(own.first[node], own.first[node + 1]):
            if stack.cost[top, arc] < np.inf:
                x, choices = stack.x[top, arc], choices + 1
                doubt = x * (1.001 - x) * (own.upper[arc] - own.lower[arc] + 0.1)
                if doubt > merit:
                    best, merit = arc, doubt
        if choices > 1 and merit > most:
            chosen, most = best, merit
    for arc in range(stack.cost.shape[1]):
        stack.cost[top + 1, arc], stack.x[top + 1, arc] = stack.cost[top, arc], stack.x[top, arc]
    stack.constant[top + 1], stack.bound[top + 1] = stack.constant[top], stack.bound[top]
    node, usage = own.head[chosen], stack.x[top, chosen]
    taken, refused = (top + 1, top) if usage > 0.5 else (top, top + 1)
    for arc in range(own.first[node], own.first[node + 1]):
        stack.cost[refused if arc == chosen else taken, arc] = np.inf
        stack.x[taken, arc] = arc == chosen
        stack.x[refused, arc] *= (arc != chosen) / max(1 - usage, ZERO)
