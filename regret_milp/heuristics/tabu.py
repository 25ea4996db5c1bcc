"""Tabu search, in many short walks from the best tree.

A large tree's regret comes from many small, distant ambiguities, and one long walk would hardly
ever have all of them right at once. So each walk starts with a random move, then takes the best
moves near what has changed, uphill if need be. It is tabu to undo anything that the walk has done.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..incumbent import Incumbent
from ..kernels import kernel
from ..trees.graph import CostGraph
from ..trees.worst_case import Scored
from .local_search import descend
from .neighbourhood.candidates import Candidates, candidates_in, cheapest_allowed_tree
from .neighbourhood.moves import list_moves, room_for_moves
from .neighbourhood.position import position
from .neighbourhood.scoring import NOISE, WORK, WORK_AT_A_TIME, Scorer, tallied, try_moves
from .neighbourhood.tabu_moves import Walk, best_move, note_changes
from .task import Step, Task
from .turns import search_parts

_WALKS_AT_A_TIME = 2048
_LONG_STAYS = 0.25  # the share of walks that may try to take all the edges at one node
_MEAN_PATIENCE = 1.15
_RESTART = 300  # the fruitless work, over nodes squared, after which a digraph starts afresh


class _Plan(NamedTuple):
    """The random choices of each walk."""

    arc: Ints  # that its first move brings in
    rise: Floats  # the most by which that move may raise the regret
    stay: Ints  # how many further moves must bring in an arc at the same node
    patience: Ints  # it ends after this many moves that beat none of its trees
    slack: Floats  # the next walk starts from its best tree, unless that is worse by more than this
    luck: Floats  # in [0, 1), for breaking ties


def tabu(incumbent: Incumbent) -> None:
    search_parts(incumbent, walks_with_restarts)


def walks_with_restarts(task: Task, rng: np.random.Generator) -> Iterator[Step]:
    """A better arborescence may run the other way round a long cycle, beyond any short walk."""
    graph = task.graph
    while True:
        lowest, fruitless = np.inf, 0
        for step in _walks(task, rng):
            yield step
            fruitless = (
                0 if step.regret < lowest - NOISE * abs(step.regret) else fruitless + step.work
            )
            lowest = min(lowest, step.regret)
            if graph.directed and fruitless > _RESTART * graph.nodes**2:
                break
        cost = graph.lower + rng.uniform(0.5, 1, graph.arcs) * (graph.upper - graph.lower)
        task = task._replace(tree=cheapest_allowed_tree(graph, cost, task.allowed, task.required))
        for step in descend(task, rng):
            yield step
        task = task._replace(tree=step.tree)


def _walks(task: Task, rng: np.random.Generator) -> Iterator[Step]:
    graph, tree, unit, scenario = task.graph, task.tree, task.unit, task.graph.lower.copy()
    candidates = candidates_in(graph, task.allowed, task.required)
    # Turning a subtree round takes a large jump. Undirected trees have wide plateaus instead.
    rise, stay, slack = (3.0, 1, 0.0) if graph.directed else (0.5, 3, 0.4)
    degree = 0 if graph.directed else 2 * len(candidates.arcs) // graph.nodes
    longest_stay = max(stay, 2 * degree - 5)  # up to degree four, the short stays do better
    count = min(4 * len(candidates.arcs), _WALKS_AT_A_TIME)
    while True:
        plan = _Plan(
            rng.choice(candidates.arcs, count),
            rng.exponential(rise * unit, count),
            rng.integers(np.where(rng.random(count) < _LONG_STAYS, longest_stay, stay)),
            rng.geometric(1 / _MEAN_PATIENCE, count),
            rng.exponential(slack * unit * (rng.random() < 0.75), count),
            rng.random(count),
        )
        best, tree, work = _follow(graph, candidates, scenario, tree, plan)
        yield Step(best.regret, best.tree, work)


@kernel
def _follow(
    graph: CostGraph, candidates: Candidates, scenario: Floats, tree: Ints, plan: _Plan
) -> tuple[Scored, Ints, int]:
    """Returns the best tree, the one to go on from, and the work done."""
    always = candidates.required
    candidates = Candidates(candidates.arcs, candidates.first, always.copy())
    moves, tally = room_for_moves(graph, candidates), np.full(2, 0)
    scorer, size = Scorer(scenario, moves, tally), len(candidates.arcs)
    near, dropped = np.full(graph.nodes, -1), np.full(len(scenario), -1)
    keys, queue = np.empty(size), np.empty(size, np.int64)
    best = base = tallied(graph, scorer, tree)
    home = position(graph, candidates.arcs, base)
    for walk in range(len(plan.arc)):
        arc, rise, noise = plan.arc[walk], plan.rise[walk], NOISE * abs(base.regret)
        listed = list_moves(graph, candidates, home, arc, rise, moves)
        tally[WORK] += 16
        if not listed:
            continue
        start = int(plan.luck[walk] * listed)
        now = try_moves(graph, scorer, home, arc, listed, start, base.regret + rise)
        near[graph.head[arc] if walk % 2 or graph.directed else graph.tail[arc]] = walk
        at, to_beat, lowest = home, base.regret + plan.slack[walk], np.inf
        stay, patience = plan.stay[walk], 0
        memory = Walk(walk, near, dropped, keys, queue, plan.luck)
        while now.regret < np.inf:
            before, at = at, position(graph, candidates.arcs, now)
            if now.regret < to_beat + noise:  # an equal tree too, so as to cross plateaus
                base, home, to_beat = now, at, now.regret
            if now.regret < best.regret:
                best = now
            if now.regret < lowest - noise or stay >= 0:
                lowest, patience = now.regret, plan.patience[walk]
            candidates.required[arc] = True
            note_changes(graph, memory, before, at, stay <= 0)
            # The last move is of use only if it goes down.
            ceiling = lowest - noise if patience == 1 and stay <= 0 else np.inf
            now, arc = best_move(graph, candidates, scorer, memory, at, ceiling)
            stay, patience = stay - 1, patience - 1
        for arc in candidates.arcs:
            candidates.required[arc] = always[arc]
        if tally[WORK] > WORK_AT_A_TIME:
            break
    return best, base.tree, tally[WORK]
