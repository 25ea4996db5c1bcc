"""`solve` for a model: the user's changes become side constraints of its instance."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..constraints import both, fixed
from ..extension import Extension
from ..linear import Program, stacked
from ..programs.conditioning import conditioned, without_offset
from ..reductions.canonical import canonical_tree
from ..settings import Settings
from ..solution import Solution
from ..solving import run_method
from .building import Blueprint
from .changes import added_program


def solve_model(model: Any, settings: Settings) -> Solution:
    """Leaves the solution in the model's variables."""
    blueprint: Blueprint = model._blueprint
    instance, graph, decisions = blueprint.instance, blueprint.graph, len(blueprint.decisions)
    run = settings.new_run()
    with run.loading():
        program, variables = added_program(model)
        program = _on_usable_arcs(program, blueprint)
        program, unit = conditioned(program, np.zeros(len(variables)), decisions)
        every = program.rows
        mixed = every.sums(every.entries.across >= decisions) > 0
        arcs = graph.origin
        used, unused = arcs[program.lower[arcs] > 0], arcs[program.upper[arcs] < 1]
        rows = stacked([every.selected(~mixed), fixed(used, 1.0), fixed(unused, 0.0)])
        extension = Extension.of(program._replace(rows=every.selected(mixed)), decisions, run)
    settings = replace(
        settings, constraints=both(instance, blueprint.constraints, settings.constraints)
    )
    solution = run_method(instance, settings, run, rows, extension if mixed.any() else None)

    tree = canonical_tree(instance, graph, np.array(solution.arcs, np.int64))
    chosen = np.zeros(decisions)
    chosen[graph.origin[tree]] = 1.0
    own = extension.completion(chosen > 0)
    assert own is not None
    for variable, value in zip(variables, (np.append(chosen, own) * unit).tolist(), strict=True):
        variable.set_value(value + 0.0, skip_validation=True)
    model.rival_cost.set_value(math.fsum(graph.upper[tree]) - solution.regret)
    return solution


def _on_usable_arcs(program: Program, blueprint: Blueprint) -> Program:
    """Whatever its variables' bounds, a tree has no arc twice, no loop, and none into its root."""
    instance, decisions = blueprint.instance, len(blueprint.decisions)
    lower, upper, integer, rows = program
    usable = np.isin(np.arange(len(lower)), blueprint.graph.origin)
    lower[:decisions] = np.maximum(lower, 0.0)[:decisions]
    upper[:decisions] = np.minimum(upper, usable)[:decisions]
    usable[len(instance.lower) :] = False
    rows = without_offset(rows.where(rows.entries.value != 0), usable, len(instance.labels) - 1)
    return Program(lower, upper, integer, rows)
