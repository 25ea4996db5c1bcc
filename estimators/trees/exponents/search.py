"""The slowest crossover: the least J over the tree's edges and the pairs across each."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.trees.spanning import edges_of, parents_first

Pair = tuple[int, int]

TIE = 1e-14  # informations this close differ by rounding alone
LOCAL_FACTOR = 4  # a descent from P alone can end 3 times above the least rate


class Law(Protocol):
    """What the search needs to know of a distribution."""

    information: Floats  # (m, m)
    finalists: int  # how many crossovers are worth an exact rate

    def reach(self, budget: float) -> tuple[Floats, Floats]:
        """Bounds on each pair's information, over all Q with D(Q ‖ P) ≤ budget."""

    def rough_rates(self, edge: Pair, near: Integers, far: Integers, cutoff: float) -> Floats:
        """Quick rates of the rivals (near[k], far[k]) across the edge; cruder above `cutoff`."""

    def rates(self, edge: Pair, rival: Pair) -> tuple[float, float]:
        """The exact rate, and its Euclidean approximation."""


def slowest_crossover(law: Law, parents: Integers) -> tuple[Pair, Pair]:
    """The edge of the Chow-Liu tree `parents`, and its rival, that cross at the least rate."""
    information, below = law.information, _descendants(parents)
    gaps = []
    for edge, near, far in _cuts(parents, below):
        across = _rivals(information, edge, near, far)
        row, column = np.unravel_index(across.argmax(), across.shape)
        rival = int(near[row]), int(far[column])
        if information[edge] - information[rival] <= TIE:
            return edge, rival
        gaps.append((information[edge] ** 0.5 - information[rival] ** 0.5, edge, rival))

    # The closest calls give a rate to beat, which most rivals provably cannot.
    found = [(law.rates(edge, rival)[0], edge, rival) for _, edge, rival in sorted(gaps)[:3]]
    best = min(found)
    floor, ceiling = law.reach(best[0] + 1e-12)  # the margin outweighs rounding
    found = []
    for edge, near, far in _cuts(parents, below):
        rows, columns = np.nonzero(_rivals(ceiling, edge, near, far) >= floor[edge])
        if len(rows):
            near, far = near[rows], far[columns]
            rates = law.rough_rates(edge, near, far, 1.25 * best[0])
            for k in np.argsort(rates)[: law.finalists]:
                if rates[k] <= LOCAL_FACTOR * best[0]:
                    found.append((rates[k], edge, (int(near[k]), int(far[k]))))
    for _, edge, rival in sorted(found)[: law.finalists]:
        best = min(best, (law.rates(edge, rival)[0], edge, rival))
    return best[1], best[2]


def _descendants(parents: Integers) -> Flags:
    below = np.eye(len(parents), dtype=bool)
    for node in parents_first(parents)[:0:-1]:
        below[parents[node]] |= below[node]
    return below


def _cuts(parents: Integers, below: Flags) -> Iterator[tuple[Pair, Integers, Integers]]:
    """Each edge, with the nodes on either side. It is on the path of just the pairs across it."""
    for parent, child in edges_of(parents):
        yield (parent, child), np.flatnonzero(~below[child]), np.flatnonzero(below[child])


def _rivals(matrix: Floats, edge: Pair, near: Integers, far: Integers) -> Floats:
    """The matrix across an edge, with -∞ for the edge itself."""
    across = matrix[np.ix_(near, far)]
    across[near.searchsorted(edge[0]), far.searchsorted(edge[1])] = -np.inf
    return across
