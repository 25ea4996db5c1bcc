"""What the user has done to a model. Each change is either honoured or refused."""

from collections.abc import Iterator
from typing import Any, NoReturn

import pyomo.core as pyo
from pyomo.core.base.component import ActiveComponent

from ..formulation.matrix import Matrix
from ..linear import Program
from .building import Blueprint


def added_program(model: Any) -> tuple[Program, list[Any]]:
    """The user's constraints and bounds, and the variable of each column, `decisions` first."""
    blueprint: Blueprint = model._blueprint
    _check_own_parts(model, blueprint)
    decisions = blueprint.decisions
    matrix = Matrix(decisions)
    matrix.add(_added_constraints(model, model))
    uses_flow = model.spanning.domains_changed()
    built = [block for block in (model.worst_case, model.side_constraints) if block.built]
    ours = (variable for block in built for variable in block.component_data_objects(pyo.Var))
    of_the_rival = {id(model.rival_cost), *map(id, ours)}
    for variable in matrix.variables[len(decisions) :]:
        if id(variable) in of_the_rival:
            _refuse(f"a constraint uses {variable.name}, but only the chosen tree can be bound")
        uses_flow |= variable.parent_block() is model.spanning
    if uses_flow:
        matrix.add(model.spanning.component_data_objects(pyo.Constraint))
    program = matrix.program()
    if not program.integer[: len(decisions)].all():
        _refuse(f"{decisions[program.integer.argmin()].name} is no longer an integer")
    return program, matrix.variables


def _check_own_parts(model: Any, blueprint: Blueprint) -> None:
    if not model.active:
        _refuse("the model is deactivated")
    for name, component in blueprint.components.items():
        if model.component(name) is not component:
            _refuse(f"model.{name} was removed or replaced")
    if len(model.x) + len(blueprint.components.get("is_root", ())) != len(blueprint.decisions):
        _refuse("a variable of model.x was added or removed")
    regret, rival_cost = model.regret, model.rival_cost
    if not (regret.active and regret.is_minimizing() and regret.expr is blueprint.objective):
        _refuse("the objective was changed")
    if rival_cost.fixed or rival_cost.bounds != (None, None) or not rival_cost.is_continuous():
        _refuse("model.rival_cost was restricted")
    for block in (model.spanning, model.worst_case, model.side_constraints):
        if block.parts_changed():
            _refuse(f"model.{block.name} was changed")
    if model.worst_case.domains_changed():
        _refuse("a variable of model.worst_case was restricted")


def _added_constraints(block: Any, model: Any) -> Iterator[Any]:
    own = (model.spanning, model.worst_case, model.side_constraints, model.regret)
    for component in block.component_objects(active=True, descend_into=False):
        if any(component is part for part in own) or component.ctype is pyo.Suffix:
            continue
        if not isinstance(component, ActiveComponent):  # variables, parameters, sets and the like
            continue
        for part in component.values():
            if not part.active:
                continue
            if component.ctype is pyo.Constraint:
                yield part
            elif component.ctype is pyo.Block:
                yield from _added_constraints(part, model)
            else:
                _refuse(f"the {component.ctype.__name__} {part.name} is not a linear constraint")


def _refuse(change: str) -> NoReturn:
    raise ValueError(
        f"{change}. regret_milp.solve minimises the regret under added variables and linear "
        "constraints; for any other model use a Pyomo solver, such as SolverFactory('highs')"
    )
