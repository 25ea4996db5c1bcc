"""The worst-case regret of a tree that the user gives."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..instance import Edge, Instance
from ..reductions.canonical import canonical_graph, canonical_tree, instance_arcs
from ..trees.worst_case import excess_over, worst_case


@dataclass(frozen=True, eq=False)
class MaxRegret:
    """How much a tree can lose, the weights at which it does, and the tree that it loses to."""

    instance: Instance = field(repr=False)
    regret: float
    weights: NDArray[np.float64] = field(repr=False)  # one for each of the instance's arcs
    rival_arcs: tuple[int, ...] = field(repr=False)

    @cached_property
    def scenario(self) -> dict[Edge, float]:
        return {self.instance.edge(arc): w for arc, w in enumerate(self.weights.tolist())}

    @property
    def rival(self) -> list[Edge]:
        return [self.instance.edge(arc) for arc in self.rival_arcs]


def max_regret(instance: Instance, edges: Iterable[Sequence[Hashable]]) -> MaxRegret:
    """The most by which the spanning tree `edges` can fall short of the best tree."""
    graph = canonical_graph(instance)
    arcs = instance.arc_numbers(edges)
    worst = worst_case(graph, canonical_tree(instance, graph, arcs))
    rival = instance_arcs(instance, graph, worst.rival)
    return MaxRegret(instance, worst.regret, _worst_weights(instance, arcs), tuple(rival.tolist()))


def regret_against(instance: Instance, arcs: tuple[int, ...], rival: tuple[int, ...]) -> MaxRegret:
    """What one tree can lose to another."""
    weights = _worst_weights(instance, tree := np.array(arcs, np.int64))
    cost = weights if instance.sense == "min" else -weights
    return MaxRegret(instance, excess_over(cost, tree, np.array(rival, np.int64)), weights, rival)


def _worst_weights(instance: Instance, arcs: NDArray[np.int64]) -> NDArray[np.float64]:
    good, bad = instance.lower, instance.upper
    if instance.sense == "max":
        good, bad = bad, good
    weights = good.copy()
    weights[arcs] = bad[arcs]
    return weights
