"""The Pyomo model that users extend, in their own labels and units."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
import pyomo.core as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.base.indexed_component import normalize_index
from pyomo.core.base.var import IndexedVar

from ..constraints import Constraints, constraint_rows, in_own_labels
from ..formulation.blocks import add_shape, add_spanning, add_worst_case, grouped, weighted_sum
from ..formulation.size import check_size
from ..instance import Instance
from ..reductions.canonical import canonical_graph
from ..rules import shape_of
from ..trees.graph import ROOT, CostGraph, both_ways
from .deferred import DeferredBlock

MOST_ARCS = 5_000_000


class _Outside(Enum):
    """Where a free root's flow comes from. It equals no label."""

    SOURCE = "source"


class _EdgeVar(IndexedVar):
    """Takes an undirected edge with its ends in either order."""

    flipped: dict[Hashable, Hashable]

    def __getitem__(self, index: Any) -> Any:
        try:
            return super().__getitem__(index)
        except KeyError:
            if normalize_index(index) not in self.flipped:
                raise
            return super().__getitem__(self.flipped[normalize_index(index)])


@dataclass(eq=False)
class Blueprint:
    """What `build_model` put into a model, by which `solve` tells what the user has changed."""

    instance: Instance
    graph: CostGraph
    decisions: list[Any]  # `x` by the instance's arc numbers, and then `is_root`
    components: dict[str, Any]
    objective: Any
    constraints: Constraints | None

    def fill_spanning(self, block: Any) -> None:
        instance, graph = self.instance, self.graph
        labels: list[Hashable] = [_Outside.SOURCE] * graph.free_root + list(instance.labels)
        if instance.root is not None:
            root = instance.node_number(instance.root)
            labels[ROOT], labels[root] = labels[root], labels[ROOT]
        ways, arcs = both_ways(graph), len(instance.lower)
        names = [
            (labels[tail], labels[head], *(instance.edge(arc)[2:] if arc < arcs else ()))
            for tail, head, arc in np.c_[ways.tail, ways.head, graph.origin[ways.origin]].tolist()
        ]
        add_spanning(block, graph, self._x(), names=_indices(names))
        block.unusable = pyo.ConstraintList(doc="loops, and arcs into the root")
        for arc in np.setdiff1d(np.arange(arcs), graph.origin):
            block.unusable.add(self.decisions[arc] == 0)

    def fill_worst_case(self, block: Any) -> None:
        check_size(self.graph, "the whole model", "regret_milp.solve, which needs no dual")
        add_worst_case(block, self.graph, self._x(), self.components["rival_cost"])

    def fill_side_constraints(self, block: Any) -> None:
        rows = constraint_rows(self.instance, self.constraints)
        line, arc, value = rows.entries
        block.side_constraints = pyo.ConstraintList()
        for row, entries in enumerate(grouped(line, len(rows.lower))):
            body = weighted_sum(value[entries].tolist(), (self.decisions[a] for a in arc[entries]))
            block.side_constraints.add((float(rows.lower[row]), body, float(rows.upper[row])))
        if shape := shape_of(self.instance, self.constraints):
            add_shape(block, self.components["spanning"], self.graph, self._x(), shape)

    def _x(self) -> list[Any]:
        return [self.decisions[arc] for arc in self.graph.origin.tolist()]


def build_model(instance: Instance, *, constraints: Constraints | None = None) -> Any:
    """A Pyomo model whose least objective value is the least worst-case regret.

    `model.x[source, target]` is 1 if the tree uses that edge, and under a free root
    `model.is_root[node]` is 1 at the root. Add variables and linear constraints, and pass the model
    to `solve` or to any solver that Pyomo knows.
    """
    if not isinstance(instance, Instance):
        raise TypeError(f"build_model takes an Instance, not {type(instance).__name__}")
    constraints = in_own_labels(instance, constraints)
    constraint_rows(instance, constraints)  # refuses rules that do not suit the instance
    if len(instance.lower) > MOST_ARCS:
        raise ValueError(f"a model takes at most {MOST_ARCS:,} edges; solve the instance itself")
    graph = canonical_graph(instance)
    model = pyo.ConcreteModel(name="minimax_regret")
    with PauseGC():
        decisions = _add_decisions(model, instance, graph.free_root)
        model.rival_cost = pyo.Var(doc="the cheapest tree's cost in the worst scenario of x")
        x = [decisions[arc] for arc in graph.origin.tolist()]
        regret = weighted_sum([*graph.upper.tolist(), -1], [*x, model.rival_cost])
        model.regret = pyo.Objective(expr=regret, doc="the worst-case regret of x")
        model.spanning = DeferredBlock(doc="x is a spanning tree")
        model.worst_case = DeferredBlock(doc="the dual that bounds rival_cost")
        model.side_constraints = DeferredBlock(doc="the rules given to build_model")
        components = dict(model.component_map([pyo.Var, pyo.Objective, pyo.Block]))
        blueprint = Blueprint(
            instance, graph, decisions, components, model.regret.expr, constraints
        )
    model._blueprint = blueprint
    model.spanning.defer(blueprint.fill_spanning)
    model.worst_case.defer(blueprint.fill_worst_case)
    model.side_constraints.defer(blueprint.fill_side_constraints)
    return model


def _add_decisions(model: Any, instance: Instance, free_root: bool) -> list[Any]:
    edges = [instance.edge(arc) for arc in range(len(instance.lower))]
    model.nodes, model.arcs = _index_set(instance.labels), _index_set(edges)
    kind = pyo.Var if instance.directed else _EdgeVar
    model.x = kind(model.arcs, domain=pyo.Binary, doc="1 if the tree uses the edge")
    if not instance.directed:
        flipped = (normalize_index((target, source, *key)) for source, target, *key in edges)
        model.x.flipped = dict(zip(flipped, model.arcs, strict=True))
    if not free_root:
        return list(model.x.values())
    model.is_root = pyo.Var(model.nodes, domain=pyo.Binary, doc="1 at the tree's root")
    return [*model.x.values(), *model.is_root.values()]


def _indices(names: Sequence[Hashable]) -> list[Hashable]:
    """Pyomo flattens nested tuples, and so may confuse two names."""
    first: dict[Hashable, Hashable] = {}
    for name in names:
        if (other := first.setdefault(normalize_index(name), name)) is not name:
            raise ValueError(f"Pyomo cannot tell {other!r} from {name!r}; relabel the nodes")
    return list(first)


def _index_set(names: Sequence[Hashable]) -> Any:
    indices = _indices(names)
    lengths = {len(index) if type(index) is tuple else 1 for index in indices}
    return pyo.Set(initialize=indices, dimen=lengths.pop() if len(lengths) == 1 else None)
