"""The Lagrangian bound of an LP's duals, over all open arcs, in the LP or not.

It is computed here and holds for any duals, so it does not rest on HiGHS's tolerances.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import kernel
from regret_milp.trees.graph import CostGraph

from ..tolerances import DUAL_TOLERANCE
from .bits import memberships, weigh
from .ledger import Kind
from .open_arcs import OFF
from .program import TreeProgram


class Prices(NamedTuple):
    bound: float  # before what the rival's own columns could gain
    reduced_cost: Floats  # what using each open arc adds to the bound
    wanted: Ints  # arcs that the LP lacks


def price_arcs(program: TreeProgram) -> Prices:
    """Call it after a solve, before any row is added or dropped."""
    ledger, open_arcs = program.ledger, program.open_arcs
    duals = ledger.lp.row_duals.copy()
    limit = np.where(duals > 0, ledger.lower, ledger.upper)
    # The degree rows need no duals: taking the cheapest arc into each node meets them.
    duals[np.isinf(limit)] = duals[: program.graph.nodes - 1] = 0.0
    # Given those, "an arc enters S" is the negative of "at most |S| - 1 arcs lie inside S".
    rows = ledger.rows(Kind.SUBTOUR)
    inside = np.where(program.by_entering, -duals[rows], duals[rows])
    sets, inside = program.subtours[inside != 0], inside[inside != 0]
    duals[rows] = 0.0
    bound = duals[duals != 0] @ limit[duals != 0] + inside @ (sets.sum(axis=1) - 1)

    row, arc, value = ledger.terms
    graph = open_arcs.graph
    cost = graph.upper - np.bincount(open_arcs.number[arc], duals[row] * value, graph.arcs)
    bound += sum(side.price(duals, open_arcs, cost) for side in program.sides)
    wanted = np.full(program.graph.nodes, -1)
    cost[program.state == OFF] = np.inf
    bound += _least_costs(graph, memberships(sets), inside, ledger.column_of, cost, wanted)
    return Prices(float(bound), cost, wanted[wanted >= 0])


@kernel
def _least_costs(
    graph: CostGraph, member: IntTable, duals: Floats, column_of: Ints, cost: Floats, wanted: Ints
) -> float:
    """Charge the subtours' duals, take each node's least cost off its arcs, and sum those.

    `wanted` gets each node's cheapest arc, where that beats all that the LP has.
    """
    total = 0.0
    for node in range(1, graph.nodes):
        least, least_present, best = np.inf, np.inf, -1
        for arc in range(graph.first[node], graph.first[node + 1]):
            if cost[arc] == np.inf:
                continue
            for word in range(member.shape[1]):
                cost[arc] -= weigh(member[node, word] & member[graph.tail[arc], word], word, duals)
            if cost[arc] < least_present:
                if column_of[graph.origin[arc]] >= 0:
                    least_present = cost[arc]
                if cost[arc] < least:
                    least, best = cost[arc], arc
        if least < least_present - DUAL_TOLERANCE:
            wanted[node] = graph.origin[best]
        for arc in range(graph.first[node], graph.first[node + 1]):
            cost[arc] -= least
        total += least
    return total
