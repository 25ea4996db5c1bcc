"""What the user has done to a model. Each change is either honoured or refused."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.component import ActiveComponent

from ..formulation.matrix import Matrix
from ..linear import Program
from ..trees.graph import ROOT, both_ways
from .building import Blueprint
from .goal import Goal, apart_from_regret


class Changes(NamedTuple):
    program: Program  # the user's constraints and bounds
    goal: Goal
    variables: list[Any]  # of each column: the `decisions`, `rival_cost`, and then the user's
    constraints: list[Any]  # of the first rows
    root_flows: list[int]  # the columns of the flow on a fixed root's arcs, if the flow is used


def changes_of(model: Any) -> Changes:
    blueprint: Blueprint = model._blueprint
    _check_own_parts(model, blueprint)
    decisions, objective = blueprint.decisions, _objective(model)
    matrix, constraints = Matrix([*decisions, model.rival_cost]), list(_added(model, model))
    matrix.add(constraints)
    is_regret = objective.expr is blueprint.objective and objective.is_minimizing()
    form = None if is_regret else matrix.linear_form(objective)
    uses_flow = model.spanning.domains_changed()
    built = [block for block in (model.worst_case, model.side_constraints) if block.built]
    ours = {id(variable) for block in built for variable in block.component_data_objects(pyo.Var)}
    for variable in matrix.variables[len(decisions) :]:
        if id(variable) in ours:
            _refuse(f"the model uses {variable.name}, but only the chosen tree can be bound")
        uses_flow |= variable.parent_block() is model.spanning
    root_flows = []
    if uses_flow:
        matrix.add(model.spanning.component_data_objects(pyo.Constraint))
    if uses_flow and blueprint.instance.root is not None:
        tails = zip(model.spanning.arcs, both_ways(blueprint.graph).tail, strict=True)
        root_flows = [
            matrix.column(model.spanning.flow[arc]) for arc, tail in tails if tail == ROOT
        ]
    program = matrix.program()
    if not program.integer[: len(decisions)].all():
        _refuse(f"{decisions[program.integer.argmin()].name} is no longer an integer")

    goal = Goal(1.0, np.zeros(len(program.lower)))
    if form:
        sign, (columns, values, constant) = 1 if objective.is_minimizing() else -1, form
        terms = np.bincount(columns, sign * values, len(program.lower)).astype(float)
        goal = apart_from_regret(terms, len(decisions), blueprint.graph, program)
        goal = goal._replace(constant=goal.constant + sign * constant)
        if goal.weight < 0:
            _refuse("the objective rewards regret")
    program, cap = _without_caps(program, constraints, blueprint)
    return Changes(program, goal._replace(cap=cap), matrix.variables, constraints, root_flows)


def _without_caps(
    program: Program, constraints: list[Any], blueprint: Blueprint
) -> tuple[Program, float]:
    """Rows that only cap the regret are emptied. Also returns the least cap."""
    rival, (lower, upper, entries), cap = len(blueprint.decisions), program.rows, math.inf
    caps = entries.line[(entries.across == rival) & (entries.value != 0)]
    for row in caps.tolist():
        _, columns, values = entries.where(entries.line == row)
        terms = np.bincount(columns, values, len(program.lower)).astype(float)
        weight, rest, constant, _ = apart_from_regret(terms, rival, blueprint.graph, program)
        least, most = sorted(((lower[row] - constant) / weight, (upper[row] - constant) / weight))
        if rest.any() or least > 0:
            _refuse(f"{constraints[row].name} uses rival_cost, but is no cap on the regret alone")
        cap, lower[row], upper[row] = min(cap, most), -math.inf, math.inf
    return program._replace(rows=program.rows.where(~np.isin(entries.line, caps))), cap


def _objective(model: Any) -> Any:
    active = list(_added(model, model, pyo.Objective))
    if len(active) != 1:
        names = ", ".join(part.name for part in active) or "none"
        _refuse(f"one objective must be active, not {names}")
    return active[0]


def _check_own_parts(model: Any, blueprint: Blueprint) -> None:
    if not model.active:
        _refuse("the model is deactivated")
    for name, component in blueprint.components.items():
        if name != "regret" and model.component(name) is not component:
            _refuse(f"model.{name} was removed or replaced")
    if len(model.x) + len(blueprint.components.get("is_root", ())) != len(blueprint.decisions):
        _refuse("a variable of model.x was added or removed")
    rival_cost = model.rival_cost
    if rival_cost.fixed or rival_cost.bounds != (None, None) or not rival_cost.is_continuous():
        _refuse("model.rival_cost was restricted")
    for block in (model.spanning, model.worst_case, model.side_constraints):
        if block.parts_changed():
            _refuse(f"model.{block.name} was changed")
    if model.worst_case.domains_changed():
        _refuse("a variable of model.worst_case was restricted")


def _added(block: Any, model: Any, kind: Any = pyo.Constraint) -> Iterator[Any]:
    """The active constraints, or objectives, outside our own blocks."""
    own = (model.spanning, model.worst_case, model.side_constraints)
    passed_over = {pyo.Suffix, pyo.Constraint, pyo.Objective} - {kind}
    for component in block.component_objects(active=True, descend_into=False):
        if any(component is part for part in own) or component.ctype in passed_over:
            continue
        if not isinstance(component, ActiveComponent):  # variables, parameters, sets and the like
            continue
        for part in component.values():
            if not part.active:
                continue
            if component.ctype is kind:
                yield part
            elif component.ctype is pyo.Block:
                yield from _added(part, model, kind)
            else:
                _refuse(f"the {component.ctype.__name__} {part.name} is not a linear constraint")


def _refuse(change: str) -> NoReturn:
    raise ValueError(
        f"{change}. regret_milp.solve takes added variables, linear constraints, a linear cost and "
        "a cap on the regret; for other models use a Pyomo solver, such as SolverFactory('highs')"
    )
