"""What tabu search and annealing share: presolve, independent parts, and when to stop."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Ints
from ..incumbent import Incumbent
from ..reductions.parts import Parts
from ..trees.worst_case import cheapest_tree
from .local_search import improve_tree
from .neighbourhood.candidates import Candidates, candidates_in, promising_arcs

# Without a time limit, for each node and for at least 100. The clock is for slow machines.
_WORK_PER_NODE, _SECONDS_PER_NODE = 600_000, 0.018
_PATIENCE = 20_000  # the work without a better tree that ends a part's search, over nodes squared
_WORK_PER_TURN = 15_000  # outside the kernels

Strategy = Callable[[Incumbent, Candidates, Ints, np.random.Generator], Iterator[int]]
"""Goes on from a tree for ever, offers what it finds, and often yields the work done."""


def search_parts(incumbent: Incumbent, search: Strategy) -> None:
    """Let the parts take turns, so that all have had their share whenever the search stops."""
    if incumbent.finished():
        return
    run, rng = incumbent.run, np.random.default_rng(incumbent.run.seed)
    work_left = deadline = math.inf
    if run.time_limit == math.inf:
        size = max(incumbent.graph.nodes, 100)
        work_left, deadline = _WORK_PER_NODE * size, _SECONDS_PER_NODE * size
    parts = Parts(incumbent)
    waiting = [_turns(parts, index, search, rng) for index in parts.unsolved()]
    parts.pass_on_tree()
    while waiting and work_left > 0 and not incumbent.finished():
        spent = [None if run.must_stop() else next(turns, None) for turns in waiting]
        waiting = [turns for turns, work in zip(waiting, spent, strict=True) if work is not None]
        work_left -= sum(filter(None, spent))
        parts.pass_on_tree()
        if run.seconds > deadline:
            return


def _turns(parts: Parts, index: int, search: Strategy, rng: np.random.Generator) -> Iterator[int]:
    """Descend, then search until that has long been fruitless."""
    part = parts.incumbent(index, parts.whole.run)
    part.offer(cheapest_tree(part.graph, part.graph.upper))
    assert part.tree is not None
    graph, allowed, required = part.graph, promising_arcs(part.graph), part.rules.required
    part.offer(improve_tree(graph, part.tree, allowed, required, part.run))
    yield _WORK_PER_TURN
    fruitless, regret = 0, part.regret
    for work in search(part, candidates_in(graph, allowed, required.copy()), part.tree, rng):
        fruitless = 0 if part.regret < regret else fruitless + work + _WORK_PER_TURN
        regret = part.regret
        yield work + _WORK_PER_TURN
        if part.closed or fruitless > _PATIENCE * graph.nodes**2:
            return
