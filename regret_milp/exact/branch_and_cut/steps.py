"""Where all costs lie on a grid, so do all regrets, and a bound may be rounded up to it."""

from fractions import Fraction

import numpy as np

from regret_milp.trees.graph import CostGraph

from .tolerances import ZERO

_LEAST_STEP = 1e-7  # of the regret; a smaller one would drown in the bounds' own rounding
_MOST_PARTS = 10_000  # into which one step is cut; with more, any number is nearly a fraction


def common_step(graph: CostGraph, regret: float) -> float:
    """A number that divides every regret, or 0 if none is large enough."""
    costs = np.unique(np.append(graph.lower, graph.upper))
    step = np.diff(costs).min(initial=regret)
    while step >= _LEAST_STEP * regret:
        remainder = np.fmod(costs, step)  # which is exact, unlike a difference from a huge cost
        offset = (remainder - remainder[0]) / step
        share = np.abs(offset - offset.round()).max()
        if 20 * graph.nodes * share * step < ZERO * regret:
            return float(step)
        step /= max(Fraction(share).limit_denominator(_MOST_PARTS).denominator, 2)
    return 0.0
