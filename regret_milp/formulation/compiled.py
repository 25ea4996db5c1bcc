"""The Pyomo model of a scaled graph, as arrays."""

import numpy as np
import pyomo.core as pyo

from ..arrays import Floats, Ints
from ..rules import Rules
from ..trees.graph import CostGraph
from ..trees.rooted import rooted
from ..trees.worst_case import worst_case
from .blocks import (
    Check,
    add_shape,
    add_spanning,
    add_worst_case,
    paced,
    spanning_values,
    worst_case_values,
)
from .matrix import Matrix


class CompiledModel:
    """The first columns of `program` are the arcs `x`, and the next is `rival_cost`.

    The tree takes allowed arcs and keeps its shape,
    and the rival those of the subgraph `rivals`. Without that,
    nothing bounds `rival_cost`.
    """

    def __init__(
        self, graph: CostGraph, rules: Rules, rivals: CostGraph | None, check: Check
    ) -> None:
        self._graph, self._open, self._rivals = graph, graph.subgraph(rules.allowed), rivals
        self._model = model = pyo.ConcreteModel()
        model.x = pyo.Var(range(graph.arcs), domain=pyo.Binary, dense=False)
        x = [model.x[arc] for arc in paced(range(graph.arcs), check)]
        model.rival_cost = pyo.Var()
        model.spanning, model.worst_case = pyo.Block(), pyo.Block()
        self._matrix = Matrix([*x, model.rival_cost], check)
        allowed = [x[arc] for arc in self._open.origin]
        add_spanning(model.spanning, self._open, allowed, check)
        if rules.shape:
            model.limits = pyo.Block()
            add_shape(model.limits, model.spanning, self._open, allowed, rules.shape, check)
            self._move_rows(model.limits)
        self._move_rows(model.spanning)
        if rivals is not None:
            raising = [x[arc] for arc in rivals.origin]
            add_worst_case(
                model.worst_case, rivals, raising, model.rival_cost, check, self._move_rows
            )
            self._move_rows(model.worst_case)
        self.program = self._matrix.program()

    def point(self, tree: Ints) -> Floats:
        """Every column's value at an allowed tree: its arcs, flows and duals."""
        model, rivals, worst = self._model, self._rivals, worst_case(self._graph, tree)
        in_open = np.searchsorted(self._open.origin, tree)
        values = list(spanning_values(model.spanning, self._open, in_open))
        if hasattr(model, "limits"):
            values += zip(
                model.limits.level.values(), rooted(self._graph, tree).depth[1:], strict=True
            )
        if rivals is not None:
            values += worst_case_values(model.worst_case, rivals, worst.scenario[rivals.origin])
        point = self._matrix.point(values)
        point[tree], point[self._graph.arcs] = 1.0, worst.scenario[worst.rival].sum()
        return point

    def _move_rows(self, block: pyo.Block) -> None:
        """Pyomo's rows, if kept, would make the garbage collector pause for up to a second."""
        for rows in list(block.component_objects(pyo.Constraint, descend_into=False)):
            self._matrix.add(rows.values())
            block.del_component(rows)
