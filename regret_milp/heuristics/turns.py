"""What tabu search and annealing share: presolve, independent parts, and when to stop."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..incumbent import Incumbent
from ..reductions.parts import Parts
from ..trees.worst_case import cheapest_tree
from .local_search import descend
from .neighbourhood.candidates import promising_arcs
from .task import Step, Strategy, Task
from .windows import needs_windows, through_windows

# Without a time limit, for each node and for at least 100. The clock is for slow machines.
_WORK_PER_NODE, _SECONDS_PER_NODE = 600_000, 0.018
# The fruitless work that ends a part's search, over nodes squared; with a time limit, arcs squared.
_PATIENCE = 20_000
_WORK_PER_TURN = 15_000  # outside the kernels
_WORK_BETWEEN_OFFERS = 200  # for each node, since an offer scores the tree again
_WINDOWS = 50, 300  # the fewest and most nodes
_WORK_A_PAIR = 20  # of a window's nodes, in the first pass


def search_parts(incumbent: Incumbent, strategy: Strategy) -> None:
    """Let the parts take turns, so that all have had their share whenever the search stops."""
    if incumbent.finished():
        return
    run = incumbent.run
    work_left = deadline = math.inf
    if run.time_limit == math.inf:
        size = max(incumbent.graph.nodes, 100)
        work_left, deadline = _WORK_PER_NODE * size, _SECONDS_PER_NODE * size
    parts = Parts(incumbent)
    waiting = [searching(parts, index, strategy) for index in parts.unsolved().tolist()]
    parts.pass_on_tree()
    while waiting and work_left > 0 and not incumbent.finished():
        spent = [None if run.must_stop() else next(turns, None) for turns in waiting]
        waiting = [turns for turns, work in zip(waiting, spent, strict=True) if work is not None]
        work_left -= sum(filter(None, spent))
        parts.pass_on_tree()
        if run.seconds > deadline:
            return


def searching(parts: Parts, index: int, strategy: Strategy) -> Iterator[int]:
    """Search one part until that has long been fruitless."""
    part = parts.incumbent(index, parts.whole.run)
    yield 0  # at 100,000 nodes, each of these steps takes a good part of a second
    part.offer(cheapest_tree(part.graph, part.graph.upper))
    yield 0
    size = part.graph.nodes if part.run.time_limit == math.inf else part.graph.arcs
    fruitless, regret = 0, part.regret
    for work in improving(part, strategy, np.random.default_rng([part.run.seed, index])):
        fruitless = 0 if part.regret < regret else fruitless + work
        regret = part.regret
        yield work
        if part.closed or fruitless > _PATIENCE * size**2:
            return


def improving(incumbent: Incumbent, strategy: Strategy, rng: np.random.Generator) -> Iterator[int]:
    """Descend, and then search for ever. Offers what it finds, and often yields the work done."""
    graph, rules = incumbent.graph, incumbent.rules
    promising = promising_arcs(graph) & rules.allowed

    def offered(search: Strategy) -> Iterator[int]:
        assert incumbent.tree is not None
        allowed, unit = promising | graph.mask(incumbent.tree), incumbent.regret / graph.nodes
        best, since_offer = Step(incumbent.regret, incumbent.tree, 0), 0
        last = best.tree
        for step in search(Task(graph, last, allowed, rules.required, unit), rng):
            best = min(step, best, key=lambda step: step.regret)
            since_offer += step.work + _WORK_PER_TURN
            if best.tree is not last and since_offer > _WORK_BETWEEN_OFFERS * graph.nodes:
                incumbent.offer(last := best.tree, wins_ties=True)
                since_offer = 0
            yield step.work + _WORK_PER_TURN
        if best.tree is not last:
            incumbent.offer(best.tree, wins_ties=True)

    yield from offered(descend)
    if not needs_windows(graph):
        yield from offered(strategy)
    for effort in itertools.count(1):
        size = int(rng.integers(*_WINDOWS))
        yield from offered(partial(through_windows, partial(_briefly, strategy, effort), size))


def _briefly(
    strategy: Strategy, effort: int, task: Task, rng: np.random.Generator
) -> Iterator[Step]:
    work_left = _WORK_A_PAIR * effort * task.graph.nodes**2
    for step in strategy(task, rng):
        yield step
        if (work_left := work_left - step.work) <= 0:
            return
