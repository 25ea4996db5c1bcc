"""`solve` for a model: the user's changes become side constraints of its instance."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..constraints import fixed
from ..extension import Extension
from ..linear import LinearRows, Program, stacked
from ..reductions.canonical import canonical_tree
from ..run import Run
from ..settings import Settings
from ..solution import Solution
from ..solving import run_method
from .building import Blueprint
from .changes import added_program
from .conditioning import balanced, clipped, without_offset


def solve_model(model: Any, settings: Settings) -> Solution:
    """Leaves the solution in the model's variables."""
    blueprint: Blueprint = model._blueprint
    instance, graph, decisions = blueprint.instance, blueprint.graph, len(blueprint.decisions)
    run = settings.new_run()
    with run.loading():
        program, variables = added_program(model)
        program, unit = balanced(program._replace(rows=_tamed(program, blueprint)))
        rows, extension = _split(program, decisions, run)
    if extension and settings.method == "branch-and-cut":
        settings = replace(settings, method="milp")
    solution = run_method(instance, settings, run, rows, extension)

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
    rows = rows.where((usable | ~is_arc)[rows.entries.across] & (rows.entries.value != 0))
    rows = without_offset(rows, usable, len(instance.labels) - 1)
    return clipped(rows, column < len(blueprint.decisions))


def _split(program: Program, decisions: int, run: Run) -> tuple[LinearRows, Extension | None]:
    """The rows on the tree alone, with its variables' bounds, and those with other variables."""
    rows = program.rows
    lower, upper = program.lower[:decisions], program.upper[:decisions]
    mixed = rows.sums(rows.entries.across >= decisions) > 0
    used = fixed(np.flatnonzero((lower > 0) | (upper < 0)), 1.0)
    unused = fixed(np.flatnonzero((upper < 1) | (lower > 1)), 0.0)
    plain = stacked([rows.selected(~mixed), used, unused])
    if not mixed.any():
        return plain, None
    rows = rows.selected(mixed)
    is_own = rows.entries.across >= decisions
    own = rows.entries._replace(across=rows.entries.across - decisions).where(is_own)
    domains = program.lower[decisions:], program.upper[decisions:], program.integer[decisions:]
    return plain, Extension(Program(*domains, rows._replace(entries=own)), rows.where(~is_own), run)
