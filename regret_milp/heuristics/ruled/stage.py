"""One stage of annealing, at one temperature and one penalty."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import kernel, leaf, subkernel
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.rooted import lower_end
from regret_milp.trees.structures import singletons
from regret_milp.trees.worst_case import scored

from ..neighbourhood.position import position
from .breaches import Limits, count_edge, own_breach, row_breach, shape_breach
from .moves import Hanging, Move, Ways, draw, propose

_NO_BREACH = 1e-9


class Stage(NamedTuple):
    temperature: float
    penalty: float  # for a unit of breach
    exact: bool  # or else `cost` stands in for the regret
    work: int  # in units of about 10 ns
    seed: int
    cost: Floats  # of each edge
    added: Floats  # each edge's own share of an added cost


@kernel
def anneal(
    graph: CostGraph, ways: Ways, limits: Limits, arcs: Ints, stage: Stage
) -> tuple[Ints, float]:
    """Changes `arcs`, the way into each node. Returns the best tree that keeps the rules, or no
    edges, and the share of the work that was done at such trees.

    A move is judged by ever dearer bounds on its effect, and most fail the first.
    """
    nodes, cost, scenario = graph.nodes, stage.cost.copy(), graph.lower.copy()
    tree = Hanging(arcs, np.full(nodes, ROOT), np.full(nodes, 0))
    move = Move(np.full(2 * nodes + 16, 0), np.full(1, stage.seed))
    leaving, depth, room = np.full(len(move.arcs), 0), np.full(nodes, 0), np.full(3 * nodes, 0)
    sums, rows, value = np.zeros(len(limits.rows.lower)), 0.0, 0.0
    for node in range(1, nodes):
        tree.parent[node] = ways.tail[arcs[node]]
        count_edge(limits, sums, ways.edge[arcs[node]], 1.0)
    for row in range(limits.plain_rows):
        rows += row_breach(limits, sums, row)
    own, added = own_breach(limits, sums)
    breach = rows + own + shape_breach(limits, ways.free_root, tree.parent, tree.depth, room)
    if stage.exact:
        value = _face_rival(graph, ways, arcs, scenario, cost)
    # The added cost, less its linear part, could fall by as much as this.
    hidden = added - _total(ways, arcs, stage.added)

    best, least = np.full(0, -1), np.inf
    own_work, work, kept = 4 * len(limits.own_terms.rows.across), 0, 0
    while work < stage.work:
        if breach <= _NO_BREACH and value + added < least:
            best, least = _edges(ways, arcs), value + added
        before, count = work, propose(ways, tree, cost, move)
        work += 6 + (nodes // 16 if count > 1 else 0)
        change = linear = 0.0
        for arc in move.arcs[:count]:
            new, old = ways.edge[arc], ways.edge[arcs[ways.head[arc]]]
            change += cost[new] - cost[old]
            linear += stage.added[new] - stage.added[old]
        budget = stage.penalty * breach + hidden - linear - stage.temperature * np.log(draw(move))
        if count and change < budget:
            new_rows = rows + _make(ways, limits, tree, sums, move.arcs[:count], leaving)
            new_breach, new_added, new_hidden = new_rows, added, hidden
            if change + stage.penalty * new_breach < budget:
                new_breach += shape_breach(limits, ways.free_root, tree.parent, depth, room)
                work += nodes // 2
            if own_work and change + stage.penalty * new_breach < budget:
                own, new_added = own_breach(limits, sums)
                new_hidden = hidden + new_added - added - linear
                new_breach, budget, work = new_breach + own, budget - new_hidden, work + own_work
            budget -= stage.penalty * new_breach
            if stage.exact and change < budget:
                trial = cost.copy()
                change = _face_rival(graph, ways, arcs, scenario, trial) - value
                cost, work = trial if change < budget else cost, work + 15 * nodes + len(cost) // 8
            if change < budget:
                value, rows, breach = value + change, new_rows, new_breach
                added, hidden = new_added, new_hidden
                for node in range(nodes):
                    tree.depth[node] = depth[node]
            else:
                _make(ways, limits, tree, sums, leaving[len(leaving) - count :], move.arcs)
        kept += (work - before) * (breach <= _NO_BREACH)
    return best, kept / work


@kernel
def marginal_costs(graph: CostGraph, tree: Ints) -> tuple[float, Floats]:
    """The regret, and about what each edge adds to it: its upper cost, less the rival's loss."""
    now, cost = scored(graph, graph.lower.copy(), tree), graph.upper.copy()
    at = position(graph, singletons(0 if graph.directed else len(cost)), now)
    for node in range(1, graph.nodes):
        own, taken = at.own.arc[node], at.rival.arc[node]
        for edge, level in ((own, at.displaced[node]), (taken, at.spare[node])):
            if lower_end(graph, at.own, edge) and lower_end(graph, at.rival, edge):
                level = np.inf
            lower, upper = graph.lower[edge], graph.upper[edge]
            cost[edge] = upper - (min(max(level, lower), upper) - lower)
    return now.regret, cost


@leaf
def _make(ways: Ways, limits: Limits, tree: Hanging, sums: Floats, arcs: Ints, undo: Ints) -> float:
    """Returns how much more the plain rows are broken. The end of `undo` gets the way back."""
    change = 0.0
    for index, arc in enumerate(arcs):
        node = ways.head[arc]
        old = undo[len(undo) - 1 - index] = tree.arc[node]
        tree.arc[node], tree.parent[node] = arc, ways.tail[arc]
        change += count_edge(limits, sums, ways.edge[old], -1.0)
        change += count_edge(limits, sums, ways.edge[arc], 1.0)
    return change


@subkernel
def _face_rival(graph: CostGraph, ways: Ways, arcs: Ints, scenario: Floats, cost: Floats) -> float:
    """The regret. `cost` becomes what each edge adds to the loss against the same rival."""
    found = scored(graph, scenario, _edges(ways, arcs))
    for edge in range(len(cost)):
        cost[edge] = graph.upper[edge]
    for edge in found.rival:
        cost[edge] = graph.lower[edge]
    return found.regret


@subkernel
def _edges(ways: Ways, arcs: Ints) -> Ints:
    edges = np.full(len(arcs) - 1, -1)
    for node in range(1, len(arcs)):
        edges[node - 1] = ways.edge[arcs[node]]
    return edges


@leaf
def _total(ways: Ways, arcs: Ints, cost: Floats) -> float:
    total = 0.0
    for node in range(1, len(arcs)):
        total += cost[ways.edge[arcs[node]]]
    return total
