"""What a method returns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from .instance import Edge, Instance

if TYPE_CHECKING:
    import networkx as nx


class Status(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"

    def __repr__(self) -> str:
        return repr(self.value)


def relative_gap(regret: float, lower_bound: float) -> float:
    return 1 - lower_bound / regret if regret else 0.0


class Progress(NamedTuple):
    """The state of a run. `regret` is infinite until a tree meets the side constraints."""

    seconds: float
    regret: float
    lower_bound: float
    nodes: int

    @property
    def gap(self) -> float:
        return relative_gap(self.regret, self.lower_bound)


@dataclass(frozen=True, eq=False)
class Solution:
    """A spanning tree, its exact worst-case regret, and a bound that no tree's regret is below."""

    instance: Instance = field(repr=False)
    arcs: tuple[int, ...] = field(repr=False)  # the tree, as positions in the instance's arrays
    status: Status
    regret: float
    lower_bound: float
    method: str
    seconds: float
    nodes: int = 0  # of the search tree
    trace: tuple[Progress, ...] = field(default=(), repr=False)

    @property
    def edges(self) -> list[Edge]:
        return [self.instance.edge(arc) for arc in self.arcs]

    @property
    def root(self) -> Hashable | None:
        """The node with no parent. An undirected tree has only the root that its instance names."""
        if not self.instance.directed:
            return self.instance.root
        children = set(self.instance.target[list(self.arcs)].tolist())
        return next(v for node, v in enumerate(self.instance.labels) if node not in children)

    @property
    def gap(self) -> float:
        return relative_gap(self.regret, self.lower_bound)

    def to_networkx(self) -> nx.Graph:
        tree = self.instance.to_networkx(self.arcs)
        tree.graph.update(root=self.root, regret=self.regret, status=str(self.status))
        return tree

    def __str__(self) -> str:
        from .report.text import solution_text

        return solution_text(self)
