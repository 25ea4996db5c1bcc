"""The state that a method works on: the best tree and bound so far."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .arrays import Ints
from .rules import Rules
from .run import Run
from .trees.graph import CostGraph
from .trees.worst_case import midpoint_case, worst_case


class Incumbent:
    """The best allowed tree of one graph, and the best bound.

    A method only ever calls `offer` and `prove`, so whatever stops it leaves a valid result.
    An infinite bound says that no tree meets the rules. `on_tree` and `on_bound` hear of each gain.
    If a model adds a cost to its objective, `regret` and `bound` include it.
    """

    def __init__(
        self,
        graph: CostGraph,
        run: Run,
        rules: Rules | None = None,
        *,
        on_tree: Callable[["Incumbent"], object] = lambda _: None,
        on_bound: Callable[["Incumbent"], object] = lambda _: None,
    ) -> None:
        self.graph, self.run = graph, run
        self.rules = rules or Rules.none(graph.arcs)
        self.tree: Ints | None = None
        self.regret = math.inf
        self.bound = self.root_bound = 0.0
        self._on_tree, self._on_bound = on_tree, on_bound
        self._lock = threading.RLock()

    def offer(self, tree: Ints, *, wins_ties: bool = False) -> bool:
        """Score a spanning tree, and keep it if it is allowed and the best so far."""
        if not self.rules.admit(self.graph, tree):
            return False
        return self._keep(tree, worst_case(self.graph, tree).regret, wins_ties)

    def start_at_midpoint(self, *, keep: bool = True) -> bool:
        """Prove the midpoint tree's bound, and offer that tree unless told not to `keep` it."""
        tree, regret = midpoint_case(self.graph)
        self.prove(regret / 2)
        return keep and self.rules.admit(self.graph, tree) and self._keep(tree, regret, False)

    def _keep(self, tree: Ints, regret: float, wins_ties: bool) -> bool:
        regret += self.rules.added_cost(self.graph, tree)
        with self._lock:
            if regret > self.regret or (regret == self.regret and not wins_ties):
                return False
            self.tree, self.regret = tree.copy(), regret
            self._on_tree(self)
        return True

    def prove(self, bound: float) -> None:
        """No allowed tree has a regret below `bound`, unless it is the best one here."""
        with self._lock:
            bound = min(bound, self.regret)
            if bound > self.bound:
                self.bound = bound
                if self.run.nodes == self.run.root_nodes:
                    self.root_bound = bound
                self._on_bound(self)

    @contextmanager
    def tallying_branching(self) -> Iterator[None]:
        """Around one search, in the user's units. The gains of a problem's parts add up."""
        outer = self.run.root_nodes
        self.run.root_nodes, self.root_bound = self.run.nodes, self.bound
        try:
            yield
        finally:
            self.run.root_nodes = outer
            self.run.tally.add_branching(self.bound - self.root_bound)

    @property
    def closed(self) -> bool:
        return self.bound >= self.regret * (1 - self.run.gap)

    def finished(self) -> bool:
        return self.closed or self.run.must_stop()
