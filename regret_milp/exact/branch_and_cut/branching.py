"""What to branch on: by pseudo-costs, which a few pivots estimate until they are learned."""

import math
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints

from .lp.open_arcs import FREE, OFF
from .lp.program import TreeProgram
from .tolerances import LEAST_GAIN, WHOLE, ZERO

_CANDIDATES = 12
_PIVOTS = 40
_LEAST_DISTANCE = 1e-3  # a gain from a smaller push says little about the rate


class Branch(NamedTuple):
    choice: int  # an edge, or after those a whole column
    side: int  # 0 or 1
    distance: float  # the share of the parent's x that lay on the other side


class PseudoCosts:
    """How much the LP's value has risen, for each unit by which an edge was pushed down or up."""

    def __init__(self, program: TreeProgram) -> None:
        graph, columns = program.problem, len(program.ledger.whole)
        self.gains, self.trials = np.zeros((2, 2, graph.arcs + columns))
        self.all_gains, self.all_trials = LEAST_GAIN, 1
        self.widths = np.append(graph.upper - graph.lower, np.ones(columns))

    def learn(self, branch: Branch, gain: float) -> None:
        rate = max(gain, 0.0) / max(branch.distance, _LEAST_DISTANCE)
        self.gains[branch.side, branch.choice] += rate
        self.trials[branch.side, branch.choice] += 1
        self.all_gains += rate
        self.all_trials += 1

    def choose(self, program: TreeProgram, cutoff: float) -> tuple[int, float] | None:
        """A choice, and the LP's share on side 1. None if the state leaves only the LP's tree."""
        edges, usage = _open_splits(program)
        if not len(edges):
            return _any_split(program)
        distance = np.array([usage, 1 - usage])
        best = np.argsort(-self._scores(edges, distance), kind="stable")[:_CANDIDATES]
        edges, distance = edges[best], distance[:, best]
        untried = (self.trials[:, edges] == 0).any(axis=0).nonzero()[0]
        if len(untried) and len(edges) > 1 and cutoff < math.inf:
            gains = np.minimum(program.probe(edges[untried], _PIVOTS), cutoff) - program.value
            for index, sides in zip(untried, gains, strict=True):
                for side, gain in enumerate(sides):
                    self.learn(Branch(edges[index], side, distance[side, index]), gain)
        chosen = self._scores(edges, distance).argmax()
        return int(edges[chosen]), distance[0, chosen]

    def _scores(self, edges: Ints, distance: FloatTable) -> Floats:
        """The product of the children's expected gains. Wide untried edges should gain more."""
        trials, widths = self.trials[:, edges], self.widths[edges]
        guess = self.all_gains / self.all_trials * (0.5 + widths / (widths.mean() + ZERO))
        rate = np.where(trials > 0, self.gains[:, edges] / np.maximum(trials, 1), guess)
        return np.maximum(rate * distance, WHOLE).prod(axis=0)


def _open_splits(program: TreeProgram) -> tuple[Ints, Floats]:
    if len(columns := program.whole.fractional):  # each of them settles several edges
        return program.problem.arcs + columns, program.whole.values[columns] % 1
    edges = program.fractional
    usage = program.usage[edges]
    if not program.problem.directed:
        return edges, usage
    head, total = program.graph.head[edges], np.cumsum(usage)
    up_to_here = total - (total - usage)[head.searchsorted(head)]
    has_dearer = (head[:-1] == head[1:]).nonzero()[0]
    return edges[has_dearer], up_to_here[has_dearer]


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
