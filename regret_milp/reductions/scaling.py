"""Costs that an LP solver can tell apart, whatever the user's units and outliers.

Given a tree of regret R, the scaled problem has the same regrets (times a factor) for all trees
of regret at most R, and no other tree of regret below R.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..incumbent import Incumbent
from ..trees.condensing import capped, condensed, in_doubt
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.worst_case import cheapest_tree

SCALED_REGRET = 100.0
# Under side constraints the first tree may be far worse than the best, and so give a poor scale.
_RESCALE_BELOW = SCALED_REGRET / 10
_LEAST_TRUSTED_BOUND = SCALED_REGRET / 100  # a smaller one may be mostly the LP's tolerances
_SAME_REGRET = 1e-9  # relative: what scaling's own rounding may move a regret by


class _PoorScale(Exception):
    pass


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
    allowed = incumbent.rules.allowed & (chosen | ~wide)
    required = incumbent.rules.required | (chosen & wide)
    lower = np.where(wide & chosen, graph.upper, graph.lower)
    graph = graph._replace(upper=np.where(wide, lower, graph.upper), origin=np.arange(graph.arcs))
    if (wide & chosen).any():
        graph = graph.with_costs(lower, graph.upper)
    arcs, lower, width = (_compress_directed if graph.directed else _compress_undirected)(
        graph, regret
    )
    number = np.arange(graph.nodes)
    if not (graph.directed or incumbent.rules.shape):
        # Any node can be the root, and a hub of cheap edges is least often cut off.
        cheap = lower + width <= np.sort(lower + width)[graph.nodes - 2]
        hub = np.bincount(np.append(graph.tail[cheap], graph.head[cheap])).argmax()
        number[ROOT], number[hub] = hub, ROOT
    whole = incumbent.graph
    ends = number[whole.tail[arcs]], number[whole.head[arcs]]
    lower, upper = np.array([lower, lower + width]) / regret * SCALED_REGRET
    columns = (ends[0], ends[1], lower, upper, arcs)
    small = cost_graph(graph.nodes, *columns, directed=graph.directed, free_root=graph.free_root)

    rules = replace(incumbent.rules, allowed=allowed, required=required).renumbered(small.origin)
    rules = rules.times(SCALED_REGRET / regret)

    def pass_on_tree(child: Incumbent) -> None:
        incumbent.offer(small.origin[child.tree])
        pass_on_bound(child)
        on_tree(child)

    def pass_on_bound(child: Incumbent) -> None:
        if child.bound < _LEAST_TRUSTED_BOUND and (
            child.regret < _RESCALE_BELOW or not child.closed
        ):
            return
        if math.isclose(
            child.regret / SCALED_REGRET * regret, incumbent.regret, rel_tol=_SAME_REGRET
        ):
            # As a share, so that rounding cannot reopen a gap that the child has closed.
            incumbent.prove(child.bound / child.regret * incumbent.regret)
        else:
            incumbent.prove(child.bound / SCALED_REGRET * regret)

    child = Incumbent(small, incumbent.run, rules, on_tree=pass_on_tree, on_bound=pass_on_bound)
    child.offer(np.flatnonzero(chosen[small.origin]))
    child.prove(incumbent.bound / regret * SCALED_REGRET)
    return child


def solve_scaled(
    incumbent: Incumbent, search: Callable[[Any], None], scale: Callable[..., Incumbent] = scaled
) -> None:
    """`search` closes what `scale` makes. It runs again whenever a tree calls for a finer scale."""

    def check_scale(child: Incumbent) -> None:
        if child.regret < _RESCALE_BELOW:
            raise _PoorScale

    while not incumbent.finished():
        with contextlib.suppress(_PoorScale):
            search(scale(incumbent, check_scale))


def _compress_undirected(graph: CostGraph, regret: float) -> tuple[Ints, Floats, Floats]:
    """Shrink each stretch of costs that no interval meets to 2R: no good tree bridges one.

    Returns the arcs that stay, by their `origin`, with their lower costs and their widths.
    """
    reach = np.maximum.accumulate(graph.upper)
    starts = np.flatnonzero(np.append(True, graph.lower[1:] - reach[:-1] > 2 * regret))
    lengths = reach[starts[1:] - 1] - graph.lower[starts[:-1]] + 2 * regret
    band = np.searchsorted(starts, np.arange(graph.arcs), side="right") - 1
    lower = graph.lower - graph.lower[starts][band] + np.append(0.0, np.cumsum(lengths))[band]
    return graph.origin, lower, graph.upper - graph.lower


def _compress_directed(graph: CostGraph, regret: float) -> tuple[Ints, Floats, Floats]:
    """Cap the duals of the all-lower scenario.

    A tree whose excess there is above the cap loses more than R to that scenario's cheapest tree,
    even when all of that tree's arcs are raised.
    """
    arcs, width = graph.origin, graph.upper - graph.lower
    if in_doubt(graph, graph.lower, regret):
        graph = condensed(graph, graph.lower[None], graph.nodes * width.max() + 2 * regret)
        arcs, width = arcs[graph.origin], width[graph.origin]
    lower, keep = capped(graph, width[cheapest_tree(graph, graph.lower)].sum() + 1.5 * regret)
    return arcs[keep], lower[keep], width[keep]
