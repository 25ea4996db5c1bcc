"""What the methods that hand a whole program to HiGHS share: its tree part, and its scale."""

import contextlib
import math
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..highs.mip import MipSolver
from ..incumbent import Incumbent
from ..linear import LinearRows, stacked
from ..programs.conditioning import trusted
from ..reductions.scaling import solve_scaled
from ..run import Stopped
from ..trees.graph import CostGraph
from ..trees.worst_case import cheapest_tree, cheapest_tree_at_any_cost


class TreeMip:
    """Minimise `upper @ x - rival_cost` over the trees `x` that an incumbent's rules allow.

    The arcs are the first columns, and `rival_cost` is the next. It is bounded by the dual of the
    cheapest tree in the subgraph `rivals`, if given, and by the rows that the caller adds.
    """

    def __init__(self, incumbent: Incumbent, rivals: CostGraph | None = None) -> None:
        with incumbent.run.loading():
            from ..formulation.compiled import CompiledModel
        self.incumbent, graph, rules = incumbent, incumbent.graph, incumbent.rules
        self._model = CompiledModel(graph, rules, rivals, incumbent.run.check)
        self.program = self._model.program
        self.program.lower[: graph.arcs] = rules.required
        self.program.upper[: graph.arcs] = rules.allowed
        self.add_rows(rules.rows.selected(trusted(rules.rows)))
        if rules.extension:
            self.program = rules.extension.added_to(self.program)
        self.cost = np.zeros(len(self.program.lower))
        self.cost[: graph.arcs + 1] = np.append(graph.upper, -1.0)
        if rules.extension:
            self.cost[len(self.cost) - len(rules.extension.cost) :] = rules.extension.cost

    def add_rows(self, rows: LinearRows) -> None:
        self.program = self.program._replace(rows=stacked([self.program.rows, rows]))

    def start(self) -> Floats:
        """Every column's value at the incumbent's tree, since HiGHS may drop a partial start."""
        incumbent, tree = self.incumbent, self.incumbent.tree
        assert tree is not None
        point = self._model.point(tree)
        if extension := incumbent.rules.extension:
            own = extension.completion(incumbent.graph.mask(tree))
            assert own is not None
            point = np.append(point, own)
        return point

    def solve(self, solver: MipSolver) -> Ints | None:
        """Pass trees and bounds on to the incumbent. Returns the program's best tree, if any."""
        incumbent, tree = self.incumbent, None
        for update in solver.minimise(self.program, self.cost, self.start()):
            if update.values is not None:
                tree = self.tree_at(update.values)
                incumbent.offer(tree)
            incumbent.prove(update.bound)
        return tree

    def tree_at(self, values: Floats) -> Ints:
        graph = self.incumbent.graph
        return cheapest_tree_at_any_cost(graph, -values[: graph.arcs])

    def exclude(self, tree: Ints) -> None:
        """For a tree that has been scored, and that HiGHS misjudges within its tolerances."""
        self.add_rows(LinearRows.one(-math.inf, len(tree) - 1, tree))


def rival_cost_row(constant: float, slopes: Floats) -> LinearRows:
    """`rival_cost <= constant + slopes @ x`, in the columns of a `TreeMip`."""
    value = np.append(-slopes, 1.0)
    columns = np.flatnonzero(value)
    return LinearRows.one(-math.inf, constant, columns, value[columns])


def solve_on_highs(incumbent: Incumbent, search: Callable[[Incumbent, MipSolver], None]) -> None:
    """`search` closes a scaled incumbent."""

    def with_solver(child: Incumbent) -> None:
        with MipSolver(child.run) as solver:
            search(child, solver)

    with contextlib.suppress(Stopped):
        if incumbent.tree is None:
            _find_first_tree(incumbent)
        solve_scaled(incumbent, with_solver)


def _find_first_tree(incumbent: Incumbent) -> None:
    """Any tree that the rules allow, or the proof that there is none."""
    graph, rules = incumbent.graph, incumbent.rules
    tree = cheapest_tree(graph, np.where(rules.allowed, graph.upper, np.inf))
    if len(tree) < graph.nodes - 1:
        incumbent.prove(math.inf)
    elif not incumbent.offer(tree):
        trees = TreeMip(incumbent)
        # Ranks favour good arcs, whatever their units.
        cost = np.zeros_like(trees.cost)
        cost[np.argsort(graph.upper)] = np.arange(graph.arcs)
        while not incumbent.closed:
            trees.exclude(tree)
            with MipSolver(incumbent.run) as solver:
                for update in solver.minimise(trees.program, cost):
                    if update.values is not None:
                        tree = trees.tree_at(update.values)
                        if incumbent.offer(tree):
                            return
                    elif update.final:
                        incumbent.prove(math.inf)
