"""Undirected problems, by fixing edges and splitting. Only what withstands that gets an LP."""

from collections.abc import Callable

import numpy as np

from regret_milp.arrays import Ints
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.classes import Classes
from regret_milp.reductions.exchanges import (
    FORBIDDEN,
    FREE,
    REQUIRED,
    Sortings,
    best_by_fixing,
    fix_edges,
    probe,
    unsorted,
)

Solve = Callable[[Incumbent], None]

_MOST_FREE_TO_BRANCH, _BRANCHING_ROUNDS = 40, 500
_LEAST_PROGRESS = 1e-3  # the share of the edges that a round must fix, or else they may be many
_MOST_PROBING = 3e7  # free edges times all edges; a pass takes about 0.5 µs for each
_ROUNDING = 1 + 1e-9  # of a regret, which may be far larger than the least


def solve_by_fixing(incumbent: Incumbent, solve: Solve) -> None:
    """For no other rules than allowed and required edges, and with a tree that keeps them."""
    state, sortings = _state(incumbent), unsorted(incumbent.graph.arcs)
    if fixed := _fix(incumbent, state, sortings):
        incumbent.run.tally.count("fixed edges", fixed)
        _solve_classes(incumbent, state, solve)
    else:  # as under ties, where no exchange gains for sure
        solve(incumbent)


def _solve_classes(whole: Incumbent, state: Ints, solve: Solve) -> None:
    graph, run = whole.graph, whole.run
    run.check()
    classes = Classes(graph, state)
    chosen, doubt = classes.chosen.copy(), classes.most_gains.copy()

    def pass_on() -> None:
        whole.offer(np.flatnonzero(chosen))
        whole.prove(whole.regret - doubt.sum() * _ROUNDING)

    def opened(index: int) -> Incumbent:
        small, rules, tree = classes.problem(index)

        def note(part: Incumbent) -> None:
            assert part.tree is not None
            chosen[small.origin[small.origin >= 0]] = small.mask(part.tree)[small.origin >= 0]
            doubt[index] = min(doubt[index], part.regret - part.bound)
            if is_hard[index]:
                pass_on()

        part = Incumbent(small, run, rules, on_tree=note, on_bound=note)
        part.offer(tree)
        part.prove(part.regret - doubt[index] * _ROUNDING)
        return part

    gap, is_hard = run.gap, np.zeros(len(doubt), np.bool_)
    try:
        for index in np.flatnonzero(doubt > 0).tolist():
            run.check()
            is_hard[index] = classes.sizes[index] > _MOST_FREE_TO_BRANCH or not _branch(
                opened(index)
            )
        pass_on()
        run.gap /= max(is_hard.sum(), 1)  # a class's regret may be as large as the whole one
        for index in np.flatnonzero(is_hard).tolist():
            _solve_hard_class(opened(index), solve)
    finally:
        run.gap = gap
        pass_on()


def _branch(part: Incumbent) -> bool:
    tree = best_by_fixing(part.graph, _state(part), _BRANCHING_ROUNDS)
    if len(tree):
        part.offer(tree)
        part.prove(part.regret)
    return bool(len(tree))


def _solve_hard_class(part: Incumbent, solve: Solve) -> None:
    graph, state, sortings = part.graph, _state(part), unsorted(part.graph.arcs)
    free = np.flatnonzero(state == FREE)
    fixed = 0
    if len(free) * graph.arcs <= _MOST_PROBING:
        widest = free[np.argsort(graph.lower[free] - graph.upper[free], kind="stable")]
        for edge in widest.tolist():
            if part.run.must_stop():
                break
            if state[edge] == FREE and (count := probe(graph, state, edge, sortings)):
                fixed += count + _fix(part, state, sortings)
    if fixed:
        part.run.tally.count("fixed edges", fixed)
        _solve_classes(part, state, solve)
    else:
        solve(part)


def _fix(incumbent: Incumbent, state: Ints, sortings: Sortings) -> int:
    fixed = 0
    while not incumbent.run.must_stop():
        fixed += (count := fix_edges(incumbent.graph, state, sortings))
        if count <= _LEAST_PROGRESS * (state == FREE).sum():
            break
    return fixed


def _state(incumbent: Incumbent) -> Ints:
    rules = incumbent.rules
    return REQUIRED * rules.required + FORBIDDEN * ~rules.allowed
