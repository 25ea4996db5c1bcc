"""What to branch on: by pseudo-costs, which short probes estimate until they are learned."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints

from .tolerances import LEAST_GAIN, WHOLE, ZERO

_CANDIDATES = 12
_LEAST_DISTANCE = 1e-3  # a gain from a smaller push says little about the rate


class Branch(NamedTuple):
    choice: int  # an edge, or after those a whole column
    side: int  # 0 or 1
    distance: float  # the share of the parent's x that lay on the other side


class PseudoCosts:
    """How much the LP's value has risen, for each unit by which an edge was pushed down or up."""

    def __init__(self, widths: Floats) -> None:
        self.gains, self.trials = np.zeros((2, 2, len(widths)))
        self.all_gains, self.all_trials, self.widths = LEAST_GAIN, 1, widths

    def learn(self, branch: Branch, gain: float) -> None:
        rate = max(gain, 0.0) / max(branch.distance, _LEAST_DISTANCE)
        self.gains[branch.side, branch.choice] += rate
        self.trials[branch.side, branch.choice] += 1
        self.all_gains += rate
        self.all_trials += 1

    def choose(
        self, edges: Ints, usage: Floats, probe: Callable[[Ints], FloatTable] | None
    ) -> tuple[int, float]:
        """A choice, and x's share on its side 1. `probe` estimates both sides' gains."""
        distance = np.array([usage, 1 - usage])
        best = np.argsort(-self._scores(edges, distance), kind="stable")[:_CANDIDATES]
        edges, distance = edges[best], distance[:, best]
        untried = (self.trials[:, edges] == 0).any(axis=0).nonzero()[0]
        if len(untried) and len(edges) > 1 and probe:
            gains = probe(edges[untried])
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


def splits_by_cost(heads: Ints, arcs: Ints, usage: Floats) -> tuple[Ints, Floats]:
    """Of a digraph's rising `arcs`, those with a dearer one into their node, and x up to each."""
    head, total = heads[arcs], np.cumsum(usage)
    up_to_here = total - (total - usage)[head.searchsorted(head)]
    has_dearer = (head[:-1] == head[1:]).nonzero()[0]
    return arcs[has_dearer], up_to_here[has_dearer]
