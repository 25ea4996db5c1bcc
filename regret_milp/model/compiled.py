"""The Pyomo model of a scaled graph, as arrays."""

import numpy as np
import pyomo.core as pyo

from ..compiling import Floats, Ints, Mask
from ..trees.graph import CostGraph
from ..trees.worst_case import worst_case
from .blocks import Check, add_spanning, add_worst_case, paced, spanning_values, worst_case_values
from .matrix import Columns


class CompiledModel:
    """The first columns of `program` are the arcs `x`, and the next is `rival_cost`.

    The tree takes `allowed` arcs, and the rival those of the subgraph `rivals`. Without that,
    nothing bounds `rival_cost`.
    """

    def __init__(
        self, graph: CostGraph, allowed: Mask, rivals: CostGraph | None, check: Check
    ) -> None:
        self._graph, self._open, self._rivals = graph, graph.subgraph(allowed), rivals
        self._model = model = pyo.ConcreteModel()
        model.x = pyo.Var(range(graph.arcs), domain=pyo.Binary, dense=False)
        x = [model.x[arc] for arc in paced(range(graph.arcs), check)]
        model.rival_cost = pyo.Var()
        model.spanning, model.worst_case = pyo.Block(), pyo.Block()
        add_spanning(model.spanning, self._open, [x[arc] for arc in self._open.origin], check)
        if rivals is not None:
            raising = [x[arc] for arc in rivals.origin]
            add_worst_case(model.worst_case, rivals, raising, model.rival_cost, check)
        self._columns = Columns([*x, model.rival_cost])
        self.program = self._columns.compile(model.component_data_objects(pyo.Constraint), check)

    def point(self, tree: Ints) -> Floats:
        """Every column's value at an allowed tree: its arcs, flows and duals."""
        model, rivals, worst = self._model, self._rivals, worst_case(self._graph, tree)
        in_open = np.searchsorted(self._open.origin, tree)
        values = list(spanning_values(model.spanning, self._open, in_open))
        if rivals is not None:
            values += worst_case_values(model.worst_case, rivals, worst.scenario[rivals.origin])
        point = self._columns.point(values)
        point[tree], point[self._graph.arcs] = 1.0, worst.scenario[worst.rival].sum()
        return point
