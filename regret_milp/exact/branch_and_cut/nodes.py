"""One node of the search: its bound from the LP, and how it splits."""

import copy
import math
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints

from .bounding import Bounder
from .branching import Branch, PseudoCosts, splits_by_cost
from .cuts.rival import Rival
from .lp.open_arcs import FREE, OFF
from .lp.program import Fixings, TreeProgram
from .rounds import NODE_EFFORT

_PIVOTS = 40  # of a probe
_POLISH_EVERY = 5


class Child(NamedTuple):
    fixings: Fixings
    branch: Branch | None = None

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(part.nbytes for part in self.fixings)


class Nodes:
    def __init__(self, bounder: Bounder, rival: Rival) -> None:
        self.bounder, self.rival, self.done = bounder, rival, 0
        graph, columns = rival.program.problem, len(rival.program.ledger.whole)
        self.costs = PseudoCosts(np.append(graph.upper - graph.lower, np.ones(columns)))

    def for_one_thread(self) -> "Nodes":
        program, twin = self.rival.program, copy.copy(self)
        shared = program.run, program.incumbent, program.ways, program.open_arcs
        twin.rival = copy.deepcopy(self.rival, {id(whole): whole for whole in shared})
        return twin

    def expand(self, fixings: Fixings, proved: float) -> tuple[float, float, list[Child]]:
        """The node's value, its bound, and its children, of which the first to try comes last."""
        bounder, program, self.done = self.bounder, self.rival.program, self.done + 1
        program.fix(fixings)
        bound = bounder.tighten(self.rival, proved, NODE_EFFORT)
        value = program.value if bound.proved < math.inf else math.inf
        if bound.proved < bounder.cutoff:
            bounder.try_tree(program, polish=self.done % _POLISH_EVERY == 0)
        if bound.proved >= bounder.cutoff:
            return value, bound.proved, []
        state = bounder.fixed_by_reduced_cost(fixings.state, bound)
        fixings = Fixings(state, bounder.narrowed(program.whole, bound))
        choices, usage = _open_splits(program)
        probe = self._probe if bounder.cutoff < math.inf else None
        chosen = self.costs.choose(choices, usage, probe) if len(choices) else _any_split(program)
        if chosen is None:  # the one tree that is left has been offered
            return value, math.inf, []
        choice, share = chosen
        children = [
            Child(program.split(fixings, choice, side), Branch(choice, side, abs(side - share)))
            for side in ((0, 1) if share > 0.5 else (1, 0))
        ]
        return value, bound.proved, children

    def _probe(self, choices: Ints) -> FloatTable:
        program = self.rival.program
        return np.minimum(program.probe(choices, _PIVOTS), self.bounder.cutoff) - program.value


def _open_splits(program: TreeProgram) -> tuple[Ints, Floats]:
    columns = program.whole.fractional
    if len(program.fractional):  # a binary settles several edges; a wider integer hardly any
        columns = columns[program.whole.is_binary[columns]]
    if len(columns):
        return program.problem.arcs + columns, program.whole.values[columns] % 1
    edges = program.fractional
    usage = program.usage[edges]
    if not program.problem.directed:
        return edges, usage
    return splits_by_cost(program.graph.head, edges, usage)


def _any_split(program: TreeProgram) -> tuple[int, float] | None:
    """Only rounding errors keep a whole tree's node open; fixing its edges settles it."""
    graph, open_arcs = program.graph, program.open_arcs
    if program.problem.directed:
        arcs = open_arcs.arcs[program.state != OFF]
        arcs = arcs[:-1][graph.head[arcs[:-1]] == graph.head[arcs[1:]]]
        return (int(arcs[program.x[arcs].argmax()]), 1.0) if len(arcs) else None
    arcs = program.support[program.x[program.support] > 0.5]
    free = arcs[program.state[open_arcs.number[arcs]] == FREE]
    return (int(graph.origin[free[0]]), 1.0) if len(free) else None
