"""What a method returns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import KW_ONLY, asdict, dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .constraints import Constraints
from .instance import Edge, Instance
from .readable import Readable
from .tally import Statistics

if TYPE_CHECKING:
    import networkx as nx

    from .analysis.certainty import Certainty
    from .analysis.drivers import Driver
    from .analysis.regret import MaxRegret


class Status(StrEnum):
    """Why a method ended. A heuristic that ends by its own rule is `FEASIBLE`."""

    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"

    def __repr__(self) -> str:
        return repr(self.value)


class NoTreeError(ValueError):
    """No tree meets the side constraints: none at all if `proved`, or else none found in time."""

    def __init__(self, message: str, *, proved: bool = False) -> None:
        super().__init__(message)
        self.proved = proved


def relative_gap(regret: float, lower_bound: float) -> float:
    if regret > 0 and lower_bound >= 0:
        return 1 - lower_bound / regret
    size = max(abs(regret), abs(lower_bound))  # a model's objective may be negative
    return min(1.0, (regret - lower_bound) / size) if size else 0.0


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
class Solution(Readable):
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
    _: KW_ONLY
    constraints: Constraints | None = field(default=None, repr=False)
    # Whether a model's rows or a ranking bound the tree too. None in a file too old to say.
    other_constraints: bool | None = field(default=False, repr=False)
    tolerance: float | None = field(default=None, repr=False)  # the gap that counted as a proof
    statistics: Statistics | None = field(default=None, repr=False)  # None in an older file
    # If a model minimises more than the regret, that value, to which the bound and the gap refer.
    objective: float | None = field(default=None, repr=False)
    bound_rival: tuple[int, ...] | None = field(default=None, repr=False)  # under `bind_rival`
    regret_is_exact: bool = field(default=True, repr=False)  # or else a proved upper bound

    @property
    def edges(self) -> list[Edge]:
        return [self.instance.edge(arc) for arc in self.arcs]

    @property
    def root(self) -> Hashable | None:
        """The node with no parent. An undirected tree has only the root that its instance names."""
        return self.instance.root_of(self.arcs)

    @property
    def gap(self) -> float:
        minimised = self.regret if self.objective is None else self.objective
        return relative_gap(minimised, self.lower_bound)

    @property
    def bind_rival(self) -> bool:
        """Whether `regret` is against the trees that meet the `constraints`, and not all trees."""
        return self.bound_rival is not None

    @cached_property
    def worst_case(self) -> MaxRegret:
        """The scenario in which this tree loses most, and the rival that it loses to."""
        from .analysis.regret import max_regret, regret_against

        if self.bound_rival is not None:
            return regret_against(self.instance, self.arcs, self.bound_rival)
        return max_regret(self.instance, self.edges)

    @cached_property
    def certainty(self) -> Certainty:
        """For each of the instance's arcs: certain, excluded or open."""
        from .analysis.certainty import arc_certainty

        return arc_certainty(self.instance)

    def drivers(self, count: int = 10) -> list[Driver]:
        """The intervals that would lower this tree's regret most, were their weights known.

        There are none under `bind_rival`, where each would take a search.
        """
        from .analysis.drivers import regret_drivers

        return [] if self.bind_rival else regret_drivers(self, count)

    def to_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        names = ("regret", "lower_bound", "gap", "root", "edges", "method", "seconds")
        figures = {name: getattr(self, name) for name in (*names, "tolerance", "other_constraints")}
        figures["statistics"] = self.statistics and asdict(self.statistics)
        rules = self.constraints.to_dict() if self.constraints else None
        if self.objective is not None:
            figures["objective"] = self.objective
        if self.bound_rival is not None:
            figures["rival"] = [self.instance.edge(arc) for arc in self.bound_rival]
            figures["regret_is_exact"] = self.regret_is_exact
        figures |= {"constraints": rules, "bind_rival": self.bind_rival}
        return {"status": str(self.status), **figures}

    def to_networkx(self) -> nx.Graph:
        tree = self.instance.to_networkx(self.arcs)
        tree.graph.update(regret=self.regret, status=str(self.status))
        if self.root is not None:
            tree.graph["root"] = self.root
        return tree

    def __str__(self) -> str:
        from .report.summary import summary
        from .report.text import blocks_text

        return blocks_text(summary(self))

    def _parts(self) -> tuple[Solution, None]:
        return self, None
