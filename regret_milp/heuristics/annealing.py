"""Simulated annealing: take moves that raise the regret too, but ever more rarely."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..incumbent import Incumbent
from .local_search import sweep
from .neighbourhood.candidates import candidates_in
from .task import Step, Task
from .turns import search_parts

# In units of the regret per node. The last stage only descends.
_TEMPERATURES = np.append(np.geomspace(0.5, 0.03, 12), 0.0)
_DRAWS_AT_A_TIME = 20_000


def annealing(incumbent: Incumbent) -> None:
    search_parts(incumbent, _cooling_cycles)


def _cooling_cycles(task: Task, rng: np.random.Generator) -> Iterator[Step]:
    """Each cycle cools half as fast as the last, so the schedule need not know the time limit."""
    graph, tree, scenario = task.graph, task.tree, task.graph.lower.copy()
    candidates = candidates_in(graph, task.allowed, task.required)
    for cycle in itertools.count():
        for temperature in _TEMPERATURES * task.unit:
            cursor, untried = 0, len(candidates.arcs) * 2**cycle
            while untried:
                slack = rng.exponential(temperature, min(untried, _DRAWS_AT_A_TIME))
                best, tree, cursor, untried, work = sweep(
                    graph, candidates, scenario, tree, cursor, untried, slack
                )
                yield Step(best.regret, best.tree, work)
