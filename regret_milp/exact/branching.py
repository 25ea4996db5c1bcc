"""Which edge to branch on: by pseudo-costs, which a few pivots estimate until they are learned."""

import math
from typing import NamedTuple

import numpy as np

from ..compiling import Floats, FloatTable, Ints
from ..trees.graph import CostGraph
from .relaxations.choices import FREE
from .relaxations.program import TreeProgram

_CANDIDATES = 12
_PIVOTS = 40


class Branch(NamedTuple):
    edge: int
    side: int  # 0 or 1
    distance: float  # from the parent's usage of the edge


class PseudoCosts:
    """How much the LP's value has risen, for each unit by which an edge was pushed down or up."""

    def __init__(self, graph: CostGraph) -> None:
        self.gains, self.trials = np.zeros((2, 2, graph.arcs))
        self.all_gains, self.all_trials = 1e-6, 1
        self.widths = graph.upper - graph.lower

    def learn(self, branch: Branch, gain: float) -> None:
        rate = max(gain, 0.0) / branch.distance
        self.gains[branch.side, branch.edge] += rate
        self.trials[branch.side, branch.edge] += 1
        self.all_gains += rate
        self.all_trials += 1

    def choose(self, program: TreeProgram, cutoff: float) -> int | None:
        """None if the state leaves only the tree that the LP has found."""
        edges = program.fractional
        if not len(edges):
            # Only rounding errors keep a whole tree's node open; fixing its edges settles it.
            arcs = program.support[program.x[program.support] > 0.5]
            free = arcs[program.state[program.choices.number[arcs]] == FREE]
            return int(program.graph.origin[free[0]]) if len(free) else None
        distance = np.array([program.usage[edges], 1 - program.usage[edges]])
        best = np.argsort(-self._scores(edges, distance), kind="stable")[:_CANDIDATES]
        edges, distance = edges[best], distance[:, best]
        untried = (self.trials[:, edges] == 0).any(axis=0).nonzero()[0]
        if len(untried) and len(edges) > 1 and cutoff < math.inf:
            gains = np.minimum(program.probe(edges[untried], _PIVOTS), cutoff) - program.value
            for index, sides in zip(untried, gains, strict=True):
                for side, gain in enumerate(sides):
                    self.learn(Branch(edges[index], side, distance[side, index]), gain)
        return int(edges[self._scores(edges, distance).argmax()])

    def _scores(self, edges: Ints, distance: FloatTable) -> Floats:
        """The product of the children's expected gains. Wide untried edges should gain more."""
        trials, widths = self.trials[:, edges], self.widths[edges]
        guess = self.all_gains / self.all_trials * (0.5 + widths / (widths.mean() + 1e-12))
        rate = np.where(trials > 0, self.gains[:, edges] / np.maximum(trials, 1), guess)
        return np.maximum(rate * distance, 1e-6).prod(axis=0)
