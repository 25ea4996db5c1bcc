"""`solve` for a model: the user's changes become side constraints of its instance."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..constraints import Constraints, constraint_rows, fixed
from ..extension import Extension
from ..linear import LinearRows, Program, stacked
from ..methods import run_method
from ..reductions.canonical import canonical_tree
from ..run import Run
from ..solution import Progress, Solution
from .building import Blueprint
from .changes import added_program
from .conditioning import balanced, clipped, without_offset


def solve_model(
    model: Any,
    method: str,
    run: Run,
    constraints: Constraints | None,
    progress: Callable[[Progress], object] | None,
) -> Solution:
    """Leaves the solution in the model's variables."""
    blueprint: Blueprint = model._blueprint
    instance, graph, decisions = blueprint.instance, blueprint.graph, len(blueprint.decisions)
    with run.loading():
        program, variables = added_program(model)
        program, unit = balanced(program._replace(rows=_tamed(program, blueprint)))
        rows, extension = _split(program, decisions, run)
        rows = stacked([rows, constraint_rows(instance, constraints)])
    if extension and method == "branch-and-cut":
        method = "milp"
    solution = run_method(instance, method, run, rows, progress, extension)

    tree = canonical_tree(instance, graph, np.array(solution.arcs, np.int64))
    values = np.zeros(decisions)
    values[graph.origin[tree]] = 1.0
    if extension:
        own = extension.completion(values > 0)
        assert own is not None
        values = np.append(values, own)
    values = np.where(program.integer[: len(values)], values.round() + 0.0, values)
    for variable, value in zip(variables, (values * unit[: len(values)]).tolist(), strict=False):
        variable.set_value(value, skip_validation=True)
    model.rival_cost.set_value(math.fsum(graph.upper[tree]) - solution.regret)
    return solution


def _tamed(program: Program, blueprint: Blueprint) -> LinearRows:
    instance, rows = blueprint.instance, program.rows
    column = np.arange(len(program.lower))
    is_arc = column < len(instance.lower)
    usable = is_arc & np.isin(column, blueprint.graph.origin)
    rows = rows.entries((usable | ~is_arc)[rows.arc] & (rows.value != 0))
    rows = without_offset(rows, usable, len(instance.labels) - 1)
    return clipped(rows, column < len(blueprint.decisions))


def _split(program: Program, decisions: int, run: Run) -> tuple[LinearRows, Extension | None]:
    """The rows on the tree alone, with its variables' bounds, and those with other variables."""
    rows = program.rows
    lower, upper = program.lower[:decisions], program.upper[:decisions]
    mixed = np.zeros(len(rows.lower), np.bool_)
    mixed[rows.row[rows.arc >= decisions]] = True
    used = fixed(np.flatnonzero((lower > 0) | (upper < 0)), 1.0)
    unused = fixed(np.flatnonzero((upper < 1) | (lower > 1)), 0.0)
    plain = stacked([rows.selected(~mixed), used, unused])
    if not mixed.any():
        return plain, None
    rows = rows.selected(mixed)
    own = rows.entries(rows.arc >= decisions)
    domains = program.lower[decisions:], program.upper[decisions:], program.integer[decisions:]
    own_program = Program(*domains, own._replace(arc=own.arc - decisions))
    return plain, Extension(own_program, rows.entries(rows.arc < decisions), run)
