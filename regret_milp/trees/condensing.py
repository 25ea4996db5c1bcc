"""Directed costs of very different sizes, brought to one size with no rounding.

Edmonds' algorithm subtracts, so beside a cost of 1e18 it cannot tell 1 from 7. On the costs'
leading digits it is exact, and its dual then shows which of those digits have had their say. Once
they are taken off, there is room for the next digits. Kruskal's algorithm only compares.
"""

import math

import numpy as np

from ..arrays import Floats, FloatTable, Ints, Mask
from ..kernels import kernel
from .edmonds import Contraction, contract
from .graph import ROOT, CostGraph

TRUSTED_SPREAD = 1e5  # sums this much larger than a figure still leave it ten good digits
_EXACT_BITS = 50  # of a double's 53, so that sums and differences have room
_LEAST_PROGRESS = 2**-8  # of the grid in a pass; more than 2,000 nested sets could leave less
_SMALLEST = math.ulp(0.0)


def in_doubt(graph: CostGraph, cost: Floats, figure: float) -> bool:
    """Whether Edmonds' rounding on these costs could matter beside `figure`."""
    limit = TRUSTED_SPREAD * figure
    if not graph.directed or graph.nodes * np.abs(cost).max(initial=0.0) <= limit:
        return False
    return bool(np.abs(contract(graph, cost).dual).sum() > limit)  # huge arcs may go unused


def condensed(graph: CostGraph, terms: FloatTable, slack: float) -> CostGraph:
    """Some of the arcs, with costs of the size of `slack` that stand for the sums of `terms`.

    A tree within `slack` of the cheapest keeps its excess, and no other tree comes that close.
    """
    arcs, leading, rest, grid = np.arange(graph.arcs), np.zeros(graph.arcs), terms, math.inf
    while True:
        size = graph.nodes * (np.abs(leading) + np.abs(rest).sum(axis=0)).max(initial=0.0)
        grid = max(min(_power_above(size) / 2**_EXACT_BITS, grid * _LEAST_PROGRESS), _SMALLEST)
        digits = (rest / grid).round() * grid
        leading = leading + digits.sum(axis=0)
        graph = graph.with_costs(leading, leading)
        arcs, rest = arcs[graph.origin], (rest - digits)[:, graph.origin]
        unread = 2 * graph.nodes * np.abs(rest).sum(axis=0).max(initial=0.0)
        if not slack + unread:
            return graph._replace(origin=arcs)
        leading, keep = capped(graph, _power_above(slack + unread))
        graph, arcs, leading, rest = graph.subgraph(keep), arcs[keep], leading[keep], rest[:, keep]
        if unread <= slack:
            graph = graph.with_costs(cost := leading + rest.sum(axis=0), cost)
            return graph._replace(origin=arcs[graph.origin])


def capped(graph: CostGraph, cap: float) -> tuple[Floats, Mask]:
    """The lower costs with Edmonds' duals cut down to `cap`, and the arcs that still matter.

    A tree's excess over the cheapest is its arcs' reduced costs, plus a set's dual for each second
    arc into it. So an excess below `cap` stays as it is, and no other falls below `cap`. A free
    root's arcs become so dear that no cheapest tree would use two.
    """
    nodes, nested = graph.nodes, contract(graph, graph.lower)
    cost, keep = graph.lower - nested.dual[graph.head], np.ones(graph.arcs, np.bool_)
    dual = np.append(np.zeros(nodes), nested.dual[nodes:])
    huge = dual > cap
    if graph.free_root:
        source = 1 + (graph.tail[nested.entering[1 : nested.sets]] == ROOT).argmax()
        in_source = _sums_outwards(nested, 1.0 * (np.arange(len(dual)) == source)) > 0
        keep, huge[source] = (graph.tail != ROOT) | in_source[graph.head], source >= nodes
    if huge.any():
        common = _least_common_sets(graph, nested)
        for values in np.array(
            [-dual * huge, cap * huge]
        ):  # in this order, so that nothing is rounded
            total = _sums_outwards(nested, values)
            cost += total[graph.head] - total[common]
    around_head = _sums_outwards(nested, np.where(huge, cap, dual))[graph.head]
    return cost, keep & (cost <= around_head + cap)


def _power_above(size: float) -> float:
    return math.ldexp(1.0, math.frexp(size)[1])


@kernel
def _sums_outwards(nested: Contraction, values: Floats) -> Floats:
    """For each set, over itself and those around it. The last entry, for no set, is 0."""
    total = np.zeros(len(values) + 1)
    for inner in range(nested.sets - 1, 0, -1):
        total[inner] = values[inner] + total[nested.around[inner]]
    return total


@kernel
def _least_common_sets(graph: CostGraph, nested: Contraction) -> Ints:
    """For each arc, the smallest set that holds both its ends, or -1. It climbs by heavy paths."""
    around, common = nested.around, np.full(len(graph.tail), -1)
    size, top = np.full(nested.sets + 1, 1), np.full(nested.sets, 0)
    for inner in range(nested.sets):
        size[around[inner]] += size[inner]
    for inner in range(nested.sets - 1, 0, -1):
        heavy = around[inner] >= 0 and 2 * size[inner] > size[around[inner]]
        top[inner] = top[around[inner]] if heavy else inner
    for arc in range(len(common)):
        one, other = graph.tail[arc], graph.head[arc]
        while one >= 0 and top[one] != top[other]:
            if top[one] > top[other]:
                one, other = other, one
            one = around[top[one]]
        if one >= 0:
            common[arc] = max(one, other)
    return common
