"""The cheapest tree that meets the rules, which takes a search of its own."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.incumbent import Incumbent
from regret_milp.rules import Rules
from regret_milp.run import Run
from regret_milp.trees.graph import CostGraph
from regret_milp.trees.worst_case import excess_over, worst_case, worst_scenario

from ..branch_and_cut.method import branch_and_cut

_GAP = 1e-9  # of the inner search, since the regret that it gives must be exact


class Score(NamedTuple):
    regret: float  # or a proved upper bound on it, unless `exact`
    rival: Ints
    exact: bool


class RuledRivals:
    """`known` has the allowed trees met so far, one a row. Each gives a bound on any regret."""

    def __init__(self, graph: CostGraph, rules: Rules, run: Run) -> None:
        self.graph, self.rules, self.run = graph, rules, run
        self.known = np.zeros((0, graph.nodes - 1), np.int64)
        self._scores: dict[bytes, Score] = {}

    def cheapest(self, cost: Floats) -> Incumbent:
        """Its regret is what a tree costs above the cheapest of all. Its arcs have an `origin`."""
        point, outer = self.graph.with_costs(cost, cost), self.run
        run = replace(outer, gap=_GAP, threads=1, nodes=0, thread=threading.get_ident())
        run.reports = (lambda: setattr(run, "interrupted", outer.must_stop()),)
        inner = Incumbent(point, run, self.rules.renumbered(point.origin))
        if not inner.start_at_midpoint() and len(self.known):
            inner.offer(np.argsort(point.origin)[self._cheapest_known(cost)])
        if not inner.closed:
            branch_and_cut(inner)
        if inner.tree is not None:
            self.remember(point.origin[inner.tree])
        return inner

    def remember(self, tree: Ints) -> None:
        if not (self.known == np.sort(tree)).all(axis=1).any():
            self.known = np.vstack([self.known, np.sort(tree)])

    def least_regret(self, tree: Ints) -> float:
        """Against the known rivals, and so with no search."""
        cost = worst_scenario(self.graph, tree)
        return excess_over(cost, tree, self._cheapest_known(cost)) if len(self.known) else 0.0

    def _cheapest_known(self, cost: Floats) -> Ints:
        return self.known[cost[self.known].sum(axis=1).argmin()]

    def score(self, tree: Ints) -> Score:
        """For an allowed tree."""
        key = np.sort(tree).tobytes()
        if key not in self._scores:
            self.remember(tree)
            cost = worst_scenario(self.graph, tree)
            inner = self.cheapest(cost)
            rival = inner.graph.origin[inner.tree]
            regret = excess_over(cost, tree, rival)
            if not inner.closed:
                regret = max(regret, worst_case(self.graph, tree).regret - inner.bound)
            self._scores[key] = Score(regret, rival, inner.closed)
        return self._scores[key]


class BoundIncumbent(Incumbent):
    """Its regrets are against the trees that `rivals` allows."""

    def __init__(
        self, rivals: RuledRivals, rules: Rules, on_tree: Callable[[Incumbent], object]
    ) -> None:
        super().__init__(rivals.graph, rivals.run, rules, on_tree=on_tree)
        self.rivals = rivals

    def offer(self, tree: Ints, *, wins_ties: bool = False) -> bool:
        if not self.rules.admit(self.graph, tree) or self.rivals.least_regret(tree) >= self.regret:
            return False
        return self._keep(tree, self.rivals.score(tree).regret, wins_ties)

    def start_at_midpoint(self, *, keep: bool = True) -> bool:
        """The midpoint tree's bound holds within any set of trees (Kasperski and Zieliński)."""
        graph = self.graph
        inner = self.rivals.cheapest(graph.lower + (graph.upper - graph.lower) / 2)
        if inner.tree is None:
            self.prove(inner.bound if inner.bound == math.inf else 0.0)
            return False
        tree = inner.graph.origin[inner.tree]
        kept = self.offer(tree)
        if inner.closed:
            self.prove(self.rivals.least_regret(tree) / 2)
        return kept
