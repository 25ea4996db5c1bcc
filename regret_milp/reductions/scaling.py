"""Costs that an LP solver can tell apart, whatever the user's units and outliers.

Given a tree of regret R, the scaled problem has the same regrets (times a factor) for all trees
of regret at most R, and no other tree of regret below R.
"""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..incumbent import Incumbent
from ..trees.edmonds import Contraction, contract, set_members
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.worst_case import cheapest_tree
from .presolve import least_costs

SCALED_REGRET = 100.0
# Under side constraints the first tree may be far worse than the best, and so give a poor scale.
_RESCALE_BELOW = SCALED_REGRET / 10
_SAME_REGRET = 1e-9  # relative: what scaling's own rounding may move a regret by


class _PoorScale(Exception):
    pass


def solve_scaled(incumbent: Incumbent, search: Callable[[Incumbent], None]) -> None:
    """`search` closes a scaled incumbent. It runs again whenever a tree calls for a finer scale."""

    def check_scale(child: Incumbent) -> None:
        if child.regret < _RESCALE_BELOW:
            raise _PoorScale

    while not incumbent.finished():
        with contextlib.suppress(_PoorScale):
            search(scaled(incumbent, check_scale))


def scaled(
    incumbent: Incumbent, on_tree: Callable[[Incumbent], None] = lambda _: None
) -> Incumbent:
    """An incumbent of the scaled problem, whose trees and bounds pass on to `incumbent`.

    `incumbent` needs a tree of positive regret. In the result a free root's arcs are so dear that
    no cheapest tree uses two, so a rival may treat the root as fixed.
    """
    graph, tree, regret = incumbent.graph, incumbent.tree, incumbent.regret
    assert tree is not None and regret > 0
    # Two trees of regret at most R differ in arcs whose widths sum to at most 2R: each is the
    # other's possible rival. So wider arcs stay as the given tree has them.
    wide, chosen = graph.upper - graph.lower > 2.001 * regret, graph.mask(tree)
    lower = np.where(wide & chosen, graph.upper, graph.lower)
    width = np.where(wide, 0.0, graph.upper - graph.lower)
    allowed = incumbent.rules.allowed & (chosen | ~wide)
    required = incumbent.rules.required | (chosen & wide)

    arcs = np.arange(graph.arcs)
    options = {"directed": graph.directed, "free_root": graph.free_root}
    if (wide & chosen).any():
        graph = graph.with_costs(lower, lower + width)
        arcs, width = graph.origin, width[graph.origin]
    compress = _compress_directed if graph.directed else _compress_undirected
    lower, keep = compress(graph, width, regret)
    factor = SCALED_REGRET / regret
    number = np.arange(graph.nodes)
    if not graph.directed:  # any node can be the root; a hub of cheap edges is least often cut off
        cheap = lower + width <= np.sort(lower + width)[graph.nodes - 2]
        hub = np.bincount(np.append(graph.tail[cheap], graph.head[cheap])).argmax()
        number[ROOT], number[hub] = hub, ROOT
    tail, head = number[graph.tail[keep]], number[graph.head[keep]]
    lower, upper = lower[keep] * factor, (lower + width)[keep] * factor
    small = cost_graph(graph.nodes, tail, head, lower, upper, arcs[keep], **options)

    rules = replace(incumbent.rules, allowed=allowed, required=required).renumbered(small.origin)

    def pass_on_tree(child: Incumbent) -> None:
        incumbent.offer(small.origin[child.tree])
        pass_on_bound(child)
        on_tree(child)

    def pass_on_bound(child: Incumbent) -> None:
        if abs(child.regret / factor - incumbent.regret) > _SAME_REGRET * incumbent.regret:
            incumbent.prove(child.bound / factor)
        else:  # as a share, so that rounding cannot reopen a gap that the child has closed
            incumbent.prove(incumbent.regret * (child.bound / child.regret if child.regret else 1))

    child = Incumbent(small, incumbent.run, rules, on_tree=pass_on_tree, on_bound=pass_on_bound)
    child.offer(np.flatnonzero(chosen[small.origin]))
    child.prove(incumbent.bound * factor)
    return child


def _compress_undirected(graph: CostGraph, width: Floats, regret: float) -> tuple[Floats, Mask]:
    """Shrink each stretch of costs that no interval meets to 2R: no good tree bridges one."""
    reach = np.maximum.accumulate(graph.lower + width)
    starts = np.flatnonzero(np.append(True, graph.lower[1:] - reach[:-1] > 2 * regret))
    lengths = reach[starts[1:] - 1] - graph.lower[starts[:-1]] + 2 * regret
    band = np.searchsorted(starts, np.arange(graph.arcs), side="right") - 1
    lower = graph.lower - graph.lower[starts][band] + np.append(0.0, np.cumsum(lengths))[band]
    return lower, np.ones(graph.arcs, np.bool_)


def _compress_directed(graph: CostGraph, width: Floats, regret: float) -> tuple[Floats, Mask]:
    """Cap the duals of the all-lower scenario, and drop arcs whose reduced cost is above the cap.

    A tree that enters such a set twice, or uses such an arc, loses more than R to that scenario's
    cheapest tree even when all of that tree's arcs are raised.
    """
    cap = width[cheapest_tree(graph, graph.lower)].sum() + 1.5 * regret
    nested = contract(graph, graph.lower)
    lower, keep = graph.lower.copy(), np.ones(graph.arcs, np.bool_)
    least = least_costs(graph)
    huge = graph.nodes + np.flatnonzero(nested.dual[graph.nodes : nested.sets] > cap)
    top = -1
    if graph.free_root:
        top = int(np.flatnonzero(graph.tail[nested.entering[1 : nested.sets]] == ROOT)[0]) + 1
        keep = (graph.tail != ROOT) | set_members(nested, np.array([top]))[0, graph.head]
    huge = huge[huge != top]
    for outer, inside in zip(huge, set_members(nested, huge) if len(huge) else [], strict=True):
        lower[inside[graph.head] & ~inside[graph.tail]] -= nested.dual[outer] - cap
    if top >= graph.nodes:
        lower[graph.tail == ROOT] -= nested.dual[top] - cap
    lower -= least[graph.head]
    # No arc enters sets whose duals sum to more than those of all the sets around its head.
    capped = np.minimum(nested.dual, cap)
    capped[: graph.nodes] = 0.0
    if top >= graph.nodes:
        capped[top] = cap
    return lower, keep & (lower <= _sums_outwards(nested, capped)[graph.head] + cap)


def _sums_outwards(nested: Contraction, values: Floats) -> Floats:
    total, around = [*values.tolist(), 0.0], nested.around.tolist()
    for inner in range(nested.sets - 1, 0, -1):
        total[inner] += total[around[inner]]
    return np.array(total)
