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
from .ruled.search import RuledSearch
from .ruled.start import first_tree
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
    first_tree(incumbent)
    if incumbent.finished():
        return
    run = incumbent.run
    work_left = deadline = math.inf
    if run.time_limit == math.inf:
        size = max(incumbent.graph.nodes, 100)
        work_left, deadline = _WORK_PER_NODE * size, _SECONDS_PER_NODE * size
    parts = None if incumbent.rules.binding else Parts(incumbent)
    if parts:
        waiting = [searching(parts, index, strategy) for index in parts.unsolved().tolist()]
        parts.pass_on_tree()
    else:
        waiting = [_while_fruitful(incumbent, _under_rules(incumbent, strategy))]
    while waiting and work_left > 0 and run.seconds < deadline and not incumbent.finished():
        spent = [None if run.must_stop() else next(turns, None) for turns in waiting]
        waiting = [turns for turns, work in zip(waiting, spent, strict=True) if work is not None]
        work_left -= sum(filter(None, spent))
        if parts:
            parts.pass_on_tree()


def searching(parts: Parts, index: int, strategy: Strategy) -> Iterator[int]:
    part = parts.incumbent(index, parts.whole.run)
    yield 0  # at 100,000 nodes, each of these steps takes a good part of a second
    part.offer(cheapest_tree(part.graph, part.graph.upper))
    yield 0
    rng = np.random.default_rng([part.run.seed, index])
    yield from _while_fruitful(part, improving(part, strategy, rng))


def _under_rules(incumbent: Incumbent, strategy: Strategy) -> Iterator[int]:
    if incumbent.rules.coupled:
        return RuledSearch(incumbent).cycles()
    if incumbent.tree is None:
        return iter(())
    return improving(incumbent, strategy, np.random.default_rng(incumbent.run.seed))


def _while_fruitful(incumbent: Incumbent, search: Iterator[int]) -> Iterator[int]:
    graph = incumbent.graph
    size = graph.nodes if incumbent.run.time_limit == math.inf else graph.arcs
    fruitless, regret = 0, incumbent.regret
    for work in search:
        fruitless = 0 if incumbent.regret < regret else fruitless + work
        regret = incumbent.regret
        yield work
        if incumbent.closed or fruitless > _PATIENCE * size**2:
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
