"""What a model minimises: a multiple of the regret and a cost, perhaps with the regret capped."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..highs.mip import MipSolver
from ..linear import ROUNDING, LinearRows, Program, ones_at, stacked
from ..programs.conditioning import trusted, without_offset
from ..run import Run
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree_at_any_cost


class Goal(NamedTuple):
    """Minimise `weight * regret + cost @ columns + constant`, with a regret of at most `cap`."""

    weight: float
    cost: Floats
    constant: float = 0.0
    cap: float = math.inf

    @property
    def is_regret(self) -> bool:
        return self.weight == 1 and not self.constant and not self.cost.any()


def apart_from_regret(terms: Floats, rival: int, graph: CostGraph, program: Program) -> Goal:
    """A linear form over the columns, where the regret is `upper @ x` less the column `rival`."""
    weight, cost = -float(terms[rival]), terms.copy()
    charged = weight * graph.upper
    rest = cost[graph.origin] - charged
    cost[graph.origin] = np.where(np.abs(rest) <= ROUNDING * np.abs(charged), 0.0, rest)
    fixed = (program.lower == program.upper) & (cost != 0)
    constant = math.fsum(cost[fixed] * program.lower[fixed])
    cost[fixed] = cost[rival] = 0.0
    return Goal(weight, cost, constant)


class CostColumn(NamedTuple):
    """A last column z ≥ 0 that stands for the added cost, which is `floor + unit * z`."""

    program: Program
    floor: float
    unit: float


def with_cost_column(program: Program, cost: Floats, graph: CostGraph, run: Run) -> CostColumn:
    """The column's own row comes last too. Raises `Stopped` at the time limit or Ctrl-C."""
    floor, used = _least_cost(program, cost, graph, run), np.flatnonzero(cost)
    row = LinearRows.one(-math.inf, floor, used, cost[used])
    usable = np.isin(np.arange(len(cost)), graph.origin)
    _, upper, (_, column, value) = without_offset(row, usable, graph.nodes - 1)
    unit = 2.0 ** round(math.log2(np.median(np.abs(value)))) if len(value) else 1.0
    terms = np.append(column, len(cost)), np.append(value / unit, -1.0)
    rows = stacked([program.rows, LinearRows.one(-math.inf, upper[0] / unit, *terms)])
    bounds = np.append(program.lower, 0.0), np.append(program.upper, math.inf)
    return CostColumn(Program(*bounds, np.append(program.integer, False), rows), floor, unit)


def _least_cost(program: Program, cost: Floats, graph: CostGraph, run: Run) -> float:
    """A bound that is not far off, since the search measures its gap from there."""
    own = np.flatnonzero(cost)
    own = own[own > graph.origin.max(initial=-1)]
    least = math.fsum(cost[own] * np.where(cost[own] > 0, program.lower[own], program.upper[own]))
    if least < 0:
        return _least_by_lp(program, cost, graph, run)
    on_arcs = cost[graph.origin]
    return least + math.fsum(on_arcs[cheapest_tree_at_any_cost(graph, on_arcs)])


def _least_by_lp(program: Program, cost: Floats, graph: CostGraph, run: Run) -> float:
    group: Ints = graph.head - 1 if graph.directed else 0 * graph.head
    sizes = np.ones(graph.nodes - 1) if graph.directed else np.array([graph.nodes - 1.0])
    tree_rows = LinearRows(sizes, sizes, ones_at(group, graph.origin))
    rows = stacked([program.rows.selected(trusted(program.rows)), tree_rows])
    relaxed = program._replace(integer=np.zeros(len(cost), np.bool_), rows=rows)
    with MipSolver(run) as solver:
        *_, last = solver.minimise(relaxed, cost / np.abs(cost).max())
    if last.bound == -math.inf:
        raise ValueError("the objective has no least value; give its variables bounds")
    if last.values is None:
        return 0.0  # no tree meets the rows, as the search will find
    return float(cost @ last.values - 1e-6 * (np.abs(cost) @ np.abs(last.values)))
