"""The two blocks of the mixed-integer program: the chosen tree's flow, and the rival's dual.

Both take `x`, one Pyomo variable for each arc of a `CostGraph`, and call `check` often enough for
it to end a long build by raising.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
import pyomo.core as pyo
from pyomo.core.expr import LinearExpression

from ..arrays import Floats, Ints
from ..trees.edmonds import contract
from ..trees.graph import ROOT, CostGraph, both_ways
from ..trees.rooted import rooted
from ..trees.shape import Shape

Check = Callable[[], None]
Item = TypeVar("Item")


def paced(items: Iterable[Item], check: Check) -> Iterator[Item]:
    for count, item in enumerate(items):
        if count % 1024 == 0:
            check()
        yield item


def weighted_sum(weights: Iterable[float], variables: Iterable[Any]) -> Any:
    return LinearExpression(linear_coefs=list(weights), linear_vars=list(variables))


def add_spanning(
    block: Any,
    graph: CostGraph,
    x: Sequence[Any],
    check: Check = lambda: None,
    names: Sequence[Hashable] | None = None,
) -> None:
    """`x` is a spanning tree: its arcs carry one unit from the root to every other node.

    `names` index the arcs of `both_ways(graph)`, in place of their numbers.
    """
    arcs = both_ways(graph)
    names = range(arcs.arcs) if names is None else names
    block.arcs = pyo.Set(initialize=names, dimen=None)
    block.flow = pyo.Var(block.arcs, domain=pyo.NonNegativeReals, dense=False)
    flow = [block.flow[name] for name in paced(names, check)]
    used = x
    if not graph.directed:
        block.direction = pyo.Var(block.arcs, domain=pyo.Binary, dense=False)
        used = [block.direction[name] for name in paced(names, check)]
        block.either_direction = pyo.ConstraintList()
        for edge, both in paced(enumerate(grouped(arcs.origin, graph.arcs)), check):
            block.either_direction.add(pyo.quicksum(used[arc] for arc in both) == x[edge])

    block.one_parent, block.balance = pyo.ConstraintList(), pyo.ConstraintList()
    entering, leaving = grouped(arcs.head, graph.nodes), grouped(arcs.tail, graph.nodes)
    for into, out in zip(entering[1:], leaving[1:], strict=True):
        check()
        block.one_parent.add(pyo.quicksum(used[arc] for arc in into) == 1)
        signs = [1] * len(into) + [-1] * len(out)
        block.balance.add(weighted_sum(signs, (flow[arc] for arc in into + out)) == 1)
    if graph.free_root:
        block.one_root = pyo.Constraint(expr=pyo.quicksum(x[arc] for arc in leaving[ROOT]) == 1)
    block.capacity = pyo.ConstraintList()
    for carried, is_used in paced(zip(flow, used, strict=True), check):
        block.capacity.add(weighted_sum((1, 1 - graph.nodes), (carried, is_used)) <= 0)


def add_shape(
    block: Any,
    spanning: Any,
    graph: CostGraph,
    x: Sequence[Any],
    shape: Shape,
    check: Check = lambda: None,
) -> None:
    """The textbook rows: Miller, Tucker and Zemlin's for the depth, and a limit on the flow."""
    arcs = both_ways(graph)
    used = x if graph.directed else [spanning.direction[name] for name in spanning.arcs]
    ends = zip(spanning.arcs, used, arcs.tail.tolist(), arcs.head.tolist(), strict=True)
    block.level = pyo.Var(range(1, graph.nodes), bounds=(1, shape.depth))
    block.deeper, block.room = pyo.ConstraintList(), pyo.ConstraintList()
    for name, is_used, tail, head in paced(ends, check):
        if shape.depth < graph.nodes - 1 and tail != ROOT:
            terms = block.level[tail], block.level[head], is_used
            block.deeper.add(weighted_sum((1, -1, shape.depth), terms) <= shape.depth - 1)
        if shape.subtree < graph.nodes - 1 and not (graph.free_root and tail == ROOT):
            block.room.add(weighted_sum((1, -shape.subtree), (spanning.flow[name], is_used)) <= 0)


def add_worst_case(
    block: Any,
    graph: CostGraph,
    x: Sequence[Any],
    rival_cost: Any,
    check: Check = lambda: None,
    on_commodity: Callable[[Any], None] = lambda commodity: None,
) -> None:
    """`rival_cost` is at most the cost of the cheapest tree in the worst scenario of `x`.

    This is the dual of the linear program that sends one commodity from the root to each node.
    """
    arcs = both_ways(graph)
    nodes, ends = range(1, graph.nodes), np.c_[arcs.tail, arcs.head].tolist()
    block.commodity = pyo.Block(nodes)
    tolls = []
    for commodity in block.commodity.values():
        commodity.potential = pyo.Var(nodes, domain=pyo.NonNegativeReals)
        commodity.toll = pyo.Var(range(arcs.arcs), domain=pyo.NonNegativeReals)
        commodity.rise = rise = pyo.ConstraintList()
        potential = [0, *commodity.potential.values()]
        tolls.append(list(commodity.toll.values()))
        for (tail, head), toll in paced(zip(ends, tolls[-1], strict=True), check):
            rise.add(potential[head] - potential[tail] - toll <= 0)
        on_commodity(commodity)

    block.parent_price = pyo.Var(nodes)
    prices = list(block.parent_price.values())
    if graph.free_root:
        block.root_price = pyo.Var()
        prices.append(block.root_price)
    block.arc_cost = pyo.ConstraintList()
    lower, width = arcs.lower.tolist(), (arcs.upper - arcs.lower).tolist()
    for arc, (tail, head) in enumerate(ends):
        check()
        paid = [toll[arc] for toll in tolls] + [block.parent_price[head]]
        if graph.free_root and tail == ROOT:
            paid.append(block.root_price)
        raised = width[arc] * x[arcs.origin[arc]]
        block.arc_cost.add(LinearExpression(paid) - raised <= lower[arc])
    prices += [block.commodity[node].potential[node] for node in nodes]
    block.total = pyo.Constraint(expr=rival_cost == pyo.quicksum(prices))


def spanning_values(block: Any, graph: CostGraph, tree: Ints) -> Iterator[tuple[Any, float]]:
    """The variables of `add_spanning` that are not 0 at this tree, with their values."""
    arcs, hung = both_ways(graph), rooted(graph, tree)
    for arc in np.flatnonzero(hung.arc[arcs.head] == arcs.origin).tolist():
        name = block.arcs.at(arc + 1)
        yield block.flow[name], hung.size[arcs.head[arc]]
        if not graph.directed:
            yield block.direction[name], 1.0


def worst_case_values(
    block: Any, graph: CostGraph, scenario: Floats
) -> Iterator[tuple[Any, float]]:
    """The same for `add_worst_case`, from Edmonds' dual: one of its nodes collects a set's price.

    A free root's arcs must be so dear that no cheapest tree uses two, as after scaling.
    """
    arcs = both_ways(graph)._replace(free_root=False)
    nested = contract(arcs, scenario[arcs.origin])
    inside = np.eye(nested.sets, graph.nodes, dtype=np.bool_)
    for inner in np.flatnonzero(nested.around >= 0):
        inside[nested.around[inner]] |= inside[inner]
    inside, price = inside[graph.nodes :], nested.dual[graph.nodes : nested.sets]
    collector = inside.argmax(axis=1)
    for node in range(1, graph.nodes):
        yield block.parent_price[node], nested.dual[node]
    for node in np.unique(collector).tolist():
        sets, prices = inside[collector == node], price[collector == node]
        commodity = block.commodity[node]
        for variable, values in (
            (commodity.potential, prices @ sets),
            (commodity.toll, prices @ (sets[:, arcs.head] & ~sets[:, arcs.tail])),
        ):
            yield from ((variable[at], values[at]) for at in np.flatnonzero(values).tolist())


def grouped(label: Ints, labels: int) -> list[list[int]]:
    groups: list[list[int]] = [[] for _ in range(labels)]
    for position, value in enumerate(label.tolist()):
        groups[value].append(position)
    return groups
