"""Branch-and-cut with one cut for each allowed rival.

The stronger cuts of the free problem let the rival mend its tree, which the rules may forbid.
"""

import contextlib
from collections.abc import Callable

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.incumbent import Incumbent
from regret_milp.linear import Entries, ones_at
from regret_milp.reductions.scaling import SCALED_REGRET, solve_scaled
from regret_milp.run import Stopped
from regret_milp.trees.worst_case import cheapest_tree

from ..branch_and_cut.bounding import Bounder
from ..branch_and_cut.cuts.rival import BoundedTerms
from ..branch_and_cut.lp.program import TreeProgram
from ..branch_and_cut.method import find_any_tree
from ..branch_and_cut.root import first_program, settle_root
from ..branch_and_cut.search import Search
from .scoring import BoundIncumbent

_WIDEST_SPREAD = 1e8  # of the costs, over the regret; beyond it the LP's tolerances would decide
_CUTS_A_ROUND = 5


def branch_and_cut(incumbent: BoundIncumbent) -> None:
    with contextlib.suppress(Stopped):
        if incumbent.tree is None and not incumbent.finished():
            find_any_tree(incumbent)
        solve_scaled(incumbent, _search, _Scaled)


def _search(incumbent: "_Scaled") -> None:
    bounder = Bounder(incumbent, 0.0)
    rival = _RivalCuts(first_program(incumbent, incumbent.rules.allowed), incumbent)
    bound = settle_root(bounder, rival, incumbent.bound)
    if bound < bounder.cutoff:
        Search(bounder, rival, bound).finish(alone=True)


class _Scaled(Incumbent):
    """The same arcs, with costs that start at 0 and make the regret 100."""

    def __init__(self, whole: BoundIncumbent, on_tree: Callable[[Incumbent], None]) -> None:
        graph, self.whole, self.factor = whole.graph, whole, SCALED_REGRET / whole.regret
        assert whole.tree is not None
        least = np.full(graph.nodes, np.inf)
        np.minimum.at(least, graph.head * graph.directed, graph.lower)
        lower, upper = (
            side - least[graph.head * graph.directed] for side in (graph.lower, graph.upper)
        )
        # A tree with a dearer arc loses more than the regret to this one.
        most = upper[whole.tree].sum() + 2 * whole.regret
        if most > _WIDEST_SPREAD * whole.regret:
            raise ValueError(
                "bind_rival cannot settle weights that are so much larger than the regret"
            )
        lower, upper = (np.minimum(side, most) * self.factor for side in (lower, upper))
        graph = graph._replace(lower=lower, upper=upper)
        super().__init__(graph, whole.run, whole.rules, on_tree=on_tree)
        self.tree, self.regret, self.bound = whole.tree, SCALED_REGRET, whole.bound * self.factor

    def offer(self, tree: Ints, *, wins_ties: bool = False) -> bool:
        return self.whole.offer(tree) and self._keep(tree, self.whole.regret * self.factor, True)

    def prove(self, bound: float) -> None:
        super().prove(bound)
        self.whole.prove(self.bound / self.regret * self.whole.regret)


class _RivalCuts(BoundedTerms):
    def __init__(self, program: TreeProgram, incumbent: _Scaled) -> None:
        super().__init__(program)
        self.graph, self.rivals = incumbent.graph, incumbent.whole.rivals
        self.add_terms(np.zeros(1), np.array([self.graph.upper[incumbent.tree].sum()]))

    def separate(self, violation: float) -> int:
        program, graph, rivals = self.program, self.graph, self.rivals
        cost = graph.lower + (graph.upper - graph.lower) * program.usage.clip(0, 1)
        if rivals.rules.admit(graph, free := cheapest_tree(graph, cost)):
            rivals.remember(free)
        added = self._add_known(cost, violation)
        if not added and not len(program.fractional):
            tree = program.rounded()
            if len(tree) and program.incumbent.rules.admit(graph, tree):
                rivals.score(tree)
                program.incumbent.offer(tree)
                added = self._add_known(cost, violation)
        return added

    def _add_known(self, cost: Floats, violation: float) -> int:
        program, graph, known = self.program, self.graph, self.rivals.known
        paid = cost[known].sum(axis=1)
        best = np.argsort(paid, kind="stable")[:_CUTS_A_ROUND]
        trees = known[best[paid[best] < program.rival_values[0] - max(violation, 1e-6)]]
        if count := len(trees):
            lines, arcs = np.arange(count), trees.ravel()
            slopes = Entries(lines.repeat(trees.shape[1]), arcs, (graph.lower - graph.upper)[arcs])
            constant = graph.lower[trees].sum(axis=1)
            program.add_cuts(constant, program.ways.on_arcs(slopes), ones_at(lines, 0 * lines))
        return count
