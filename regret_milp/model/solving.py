"""`solve` for a model."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..constraints import both
from ..hosting import hosted
from ..methods import METHODS
from ..reductions.canonical import canonical_tree
from ..run import Run, Stopped
from ..settings import Settings
from ..solution import NoTreeError, Progress, Solution
from ..starts import allowed_arcs
from ..trees.worst_case import worst_case
from .building import Blueprint
from .capping import Capping
from .changes import Changes, changes_of
from .problem import Problem


def solve_model(model: Any, settings: Settings) -> Solution:
    """Leaves the solution in the model's variables."""
    blueprint: Blueprint = model._blueprint
    instance, graph, run = blueprint.instance, blueprint.graph, settings.new_run()
    settings = replace(
        settings, constraints=both(instance, blueprint.constraints, settings.constraints)
    )
    try:
        with run.loading():
            changes = changes_of(model)
            problem = Problem(blueprint, changes, run)
    except Stopped:
        raise NoTreeError("no tree was found within the time limit") from None
    goal = changes.goal
    is_capped = goal.cap < math.inf or not goal.weight
    if settings.bind_rival and (
        is_capped or problem.is_extended or len(problem.rows.lower) or not goal.is_regret
    ):
        raise ValueError(
            "bind_rival binds the rival by Constraints only, and not by a model's own rows, "
            "variables or objective"
        )
    if is_capped and not METHODS[settings.method].exact:
        raise ValueError(f"a cap on the regret needs an exact method, not {settings.method}")
    if settings.start is not None:
        settings = replace(settings, start=_checked_start(problem, changes, settings))
    settings = replace(settings, constraints=both(instance, settings.constraints, problem.implied))

    scale, shift = 1.0 if is_capped else goal.weight, problem.floor + goal.constant

    def of_objective(step: Progress) -> Progress:
        return step._replace(
            regret=scale * step.regret + shift, lower_bound=scale * step.lower_bound + shift
        )

    if tell := settings.progress:
        settings = replace(settings, progress=lambda step: tell(of_objective(step)))
    if is_capped:
        with hosted(run):
            found = Capping(problem, goal, settings, run).solve()
    else:
        found = problem.solve(settings, run, goal.weight)

    completed = problem.values(found.arcs, Run())
    assert completed is not None
    values, tree = completed[0], canonical_tree(instance, graph, np.array(found.arcs, np.int64))
    worst = worst_case(graph, tree)
    values[len(blueprint.decisions)] = math.fsum(worst.scenario[worst.rival])
    for variable, value in zip(changes.variables, values.tolist(), strict=True):
        variable.set_value(value + 0.0, skip_validation=True)
    if goal.is_regret:
        return replace(found, other_constraints=found.other_constraints or is_capped)
    objective = math.fsum([goal.weight * worst.regret, goal.constant, *(goal.cost * values)])
    return replace(
        found,
        regret=worst.regret,
        objective=objective,
        lower_bound=objective - scale * (found.regret - found.lower_bound),
        trace=tuple(map(of_objective, found.trace)),
        other_constraints=True,
    )


def _checked_start(problem: Problem, changes: Changes, settings: Settings) -> list[Any]:
    instance, graph, (lower, upper, _, rows) = problem.instance, problem.graph, changes.program
    arcs = tuple(allowed_arcs(instance, settings.start, settings.constraints).tolist())
    if problem.values(arcs, Run()) is not None:
        return [instance.edge(arc) for arc in arcs]
    point, is_own = np.zeros(len(lower)), np.arange(len(lower)) >= problem.decisions
    point[graph.origin[canonical_tree(instance, graph, np.array(arcs, np.int64))]] = 1.0
    for column in np.flatnonzero(~is_own & ((point < lower) | (point > upper)))[:1]:
        raise ValueError(f"the start breaks the bounds of {changes.variables[column].name}")
    on_tree_alone = rows.sums(is_own[rows.entries.across]) == 0
    for row in np.flatnonzero((on_tree_alone & rows.broken(point))[: len(changes.constraints)])[:1]:
        raise ValueError(f"the start breaks the constraint {changes.constraints[row].name}")
    raise ValueError("the start breaks the model's constraints: no values of its variables fit it")
