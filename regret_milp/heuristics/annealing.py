"""Simulated annealing: take moves that raise the regret too, but ever more rarely."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..arrays import Ints
from ..incumbent import Incumbent
from .local_search import sweep
from .neighbourhood.candidates import Candidates
from .turns import search_parts

# In units of the regret per node. The last stage only descends.
_TEMPERATURES = np.append(np.geomspace(0.5, 0.03, 12), 0.0)
_DRAWS_AT_A_TIME = 20_000


def annealing(incumbent: Incumbent) -> None:
    search_parts(incumbent, _cooling_cycles)


def _cooling_cycles(
    incumbent: Incumbent, candidates: Candidates, tree: Ints, rng: np.random.Generator
) -> Iterator[int]:
    """Each cycle cools half as fast as the last, so the schedule need not know the time limit."""
    graph, scenario = incumbent.graph, incumbent.graph.lower.copy()
    for cycle in itertools.count():
        for temperature in _TEMPERATURES * incumbent.regret / graph.nodes:
            cursor, untried = 0, len(candidates.arcs) * 2**cycle
            while untried:
                slack = rng.exponential(temperature, min(untried, _DRAWS_AT_A_TIME))
                best, tree, cursor, untried, work = sweep(
                    graph, candidates, scenario, tree, cursor, untried, slack
                )
                incumbent.offer(best)
                yield work
