"""A model's changes, as side constraints of its instance."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..constraints import fixed
from ..extension import Extension
from ..linear import Program, stacked
from ..programs.conditioning import conditioned, without_offset
from ..reductions.canonical import canonical_tree
from ..run import Run
from ..settings import Settings
from ..solution import Solution
from ..solving import run_method
from .building import Blueprint
from .changes import Changes
from .goal import with_cost_column
from .implied import implied_rules


class Problem:
    """The added cost is counted from `floor`, a bound on it, and so is never negative."""

    def __init__(self, blueprint: Blueprint, changes: Changes, run: Run) -> None:
        self.instance, self.graph = blueprint.instance, blueprint.graph
        self.decisions, cost = len(blueprint.decisions), changes.goal.cost
        program = _on_usable_arcs(changes.program, blueprint)
        program, self.units = conditioned(program, cost, self.decisions)
        lower, upper = np.array([program.lower, program.upper]) * self.units
        bounded = changes.program._replace(lower=lower, upper=upper)
        self.implied = implied_rules(blueprint, bounded, changes.root_flows)
        self.has_cost, self.floor, self.cost_unit = bool(cost.any()), 0.0, 1.0
        if self.has_cost:
            column = with_cost_column(program, cost * self.units, self.graph, run)
            program, self.floor, self.cost_unit = column
        every, arcs = program.rows, self.graph.origin
        mixed = every.sums(every.entries.across >= self.decisions) > 0
        used, unused = arcs[program.lower[arcs] > 0], arcs[program.upper[arcs] < 1]
        self.rows = stacked([every.selected(~mixed), fixed(used, 1.0), fixed(unused, 0.0)])
        extension = Extension.of(program._replace(rows=every.selected(mixed)), self.decisions, run)
        self.extension, self.is_extended = (
            replace(extension, weight=float(self.has_cost)),
            mixed.any(),
        )

    def solve(self, settings: Settings, run: Run, weight: float) -> Solution:
        """For the least regret plus added cost over `weight`; its `regret` is that sum."""
        extension = replace(self.extension, weight=self.has_cost * self.cost_unit / weight)
        extended = extension if self.is_extended else None
        return run_method(self.instance, settings, run, self.rows, extended)

    def solve_within(self, settings: Settings, run: Run, budget: float) -> Solution:
        """For the least regret among the trees whose added cost is at most `budget`."""
        if not self.has_cost:
            return self.solve(settings, run, 1.0)
        own = self.extension.own
        own = own._replace(upper=np.append(own.upper[:-1], budget / self.cost_unit))
        extension = replace(self.extension, own=own, run=run, known={}, weight=0.0)
        return run_method(self.instance, settings, run, self.rows, extension)

    def values(self, arcs: tuple[int, ...], run: Run) -> tuple[Floats, float] | None:
        """Of every variable, in the user's units, and the added cost. None if there are none."""
        chosen = np.zeros(self.decisions)
        chosen[
            self.graph.origin[canonical_tree(self.instance, self.graph, np.array(arcs, int))]
        ] = 1
        own = replace(self.extension, run=run).completion(chosen > 0)
        if own is None or self.rows.broken(chosen).any():
            return None
        values = np.append(chosen, own)[: len(self.units)] * self.units
        return values, self.has_cost * self.cost_unit * float(own[-1])


def _on_usable_arcs(program: Program, blueprint: Blueprint) -> Program:
    """Whatever its variables' bounds, a tree has no arc twice, no loop, and none into its root."""
    instance, decisions = blueprint.instance, len(blueprint.decisions)
    lower, upper, integer, rows = program
    usable = np.isin(np.arange(len(lower)), blueprint.graph.origin)
    lower = np.append(np.maximum(lower[:decisions], 0.0), lower[decisions:])
    upper = np.append(np.minimum(upper, usable)[:decisions], upper[decisions:])
    usable[len(instance.lower) :] = False
    rows = without_offset(rows.where(rows.entries.value != 0), usable, len(instance.labels) - 1)
    return Program(lower, upper, integer, rows)
