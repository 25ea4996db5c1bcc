"""Make one move at a time, while that lowers the regret."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..incumbent import Incumbent
from ..kernels import kernel
from ..run import Run
from ..trees.graph import CostGraph
from ..trees.worst_case import Scored
from .neighbourhood.candidates import Candidates, candidates_in, promising_arcs
from .neighbourhood.moves import list_moves, room_for_moves
from .neighbourhood.position import position
from .neighbourhood.scoring import NOISE, SCORED, WORK, WORK_AT_A_TIME, Scorer, tallied, try_moves
from .ruled.search import RuledSearch
from .ruled.start import first_tree
from .task import Step, Task
from .windows import needs_windows, through_windows

_WINDOW = 150  # nodes
_WORTH_A_PASS = 1e-3  # the share of the regret that the last pass through windows must have gained
_NO_SLACK = np.zeros(1)


def local_search(incumbent: Incumbent) -> None:
    first_tree(incumbent)
    if incumbent.finished() or incumbent.tree is None:
        return
    if incumbent.rules.coupled:
        search, before = RuledSearch(incumbent), math.inf
        while incumbent.regret < before and not incumbent.finished():
            before = incumbent.regret
            search.improve(incumbent.tree, effort=2)
        return
    # The promising arcs make nearly all of the progress, at a fraction of the cost.
    promising = promising_arcs(incumbent.graph) & incumbent.rules.allowed
    for allowed in [promising] if promising.all() else [promising, incumbent.rules.allowed]:
        tree = improve_tree(
            incumbent.graph, incumbent.tree, allowed, incumbent.rules.required, incumbent.run
        )
        incumbent.offer(tree)


def improve_tree(graph: CostGraph, tree: Ints, allowed: Mask, required: Mask, run: Run) -> Ints:
    """Descend until no move helps that adds only `allowed` arcs and drops no `required` one."""
    steps = descend(Task(graph, tree, allowed, required, 0.0), np.random.default_rng(run.seed))
    while not run.must_stop() and (step := next(steps, None)):
        tree = step.tree
    return tree


def descend(task: Task, rng: np.random.Generator) -> Iterator[Step]:
    """Each step's tree is as good as the last."""
    if not needs_windows(task.graph):
        yield from _sweeps(task, rng)
        return
    while True:
        steps = through_windows(_sweeps, _WINDOW, task, rng)
        first = step = next(steps)
        for step in steps:
            yield step
        if step.regret >= first.regret * (1 - _WORTH_A_PASS):
            return
        task = task._replace(tree=step.tree)


def _sweeps(task: Task, _: np.random.Generator) -> Iterator[Step]:
    graph, tree, scenario = task.graph, task.tree, task.graph.lower.copy()
    candidates = candidates_in(graph, task.allowed, task.required)
    cursor, untried = 0, len(candidates.arcs)
    while untried:
        best, tree, cursor, untried, work = sweep(
            graph, candidates, scenario, tree, cursor, untried, _NO_SLACK
        )
        yield Step(best.regret, tree, work)


@kernel
def sweep(
    graph: CostGraph,
    candidates: Candidates,
    scenario: Floats,
    tree: Ints,
    cursor: int,
    untried: int,
    slack: Floats,
) -> tuple[Scored, Ints, int, int, int]:
    """Go round the arcs from `cursor` for `untried` steps, and a whole round after each best tree.

    Each step takes a move if it raises the regret by less than the next `slack`. Returns the best
    tree, the last, where to resume (`cursor` and `untried`), and the work done.
    """
    moves, tally = room_for_moves(graph, candidates), np.full(2, 0)
    scorer, step = Scorer(scenario, moves, tally), 0
    best = now = tallied(graph, scorer, tree)
    while untried and tally[WORK] < WORK_AT_A_TIME:
        at, regret = position(graph, candidates.arcs, now), now.regret
        tally[WORK] += 8 * graph.nodes + len(candidates.arcs)
        while untried and tally[WORK] < WORK_AT_A_TIME:
            arc, limit = candidates.arcs[cursor], slack[step % len(slack)] - NOISE * abs(regret)
            cursor, untried, step = (cursor + 1) % len(candidates.arcs), untried - 1, step + 1
            listed = list_moves(graph, candidates, at, arc, limit, moves)
            tally[WORK] += 8
            if listed:
                trial = try_moves(graph, scorer, at, arc, listed, tally[SCORED], regret + limit)
                if trial.regret < np.inf:
                    now = trial
                    break
        if now.regret < best.regret:
            best, untried = now, max(untried, len(candidates.arcs))
    return best, now.tree, cursor, untried, tally[WORK]
