"""The default method: the MILP with its flow and dual blocks projected out."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Mask, MaskTable
from regret_milp.heuristics.ruled.start import first_tree
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.scaling import SCALED_REGRET, solve_scaled
from regret_milp.run import Stopped

from .bounding import Bounder
from .cuts.rival import Rival
from .fixing import solve_by_fixing
from .lp.open_arcs import OFF
from .parts import solve_by_parts
from .quick_search import quick_search
from .root import cutting_planes, first_program, settle_root, solve_by_cuts
from .search import Search
from .steps import common_step

_FEW_NODES = 12  # with no more, the LP is as quick to find a first tree
_REPAIR_EFFORTS = (0.1, 0.5, 2.5)


class _Found(Exception):
    """Ends the search for any tree that meets the rules."""


def branch_and_cut(incumbent: Incumbent) -> None:
    with contextlib.suppress(Stopped):
        if not incumbent.rules.binding:
            solve_by_parts(incumbent, _solve)
            return
        if incumbent.tree is None and incumbent.graph.nodes > _FEW_NODES:
            first_tree(incumbent, _REPAIR_EFFORTS)
        if incumbent.tree is None and not incumbent.closed:
            find_any_tree(incumbent)
        _solve(incumbent)


class RootCuts(NamedTuple):
    """Rows for another solver's model of an incumbent's graph. x_a is 1 if the tree has edge a."""

    planes: list[tuple[float, Floats]]  # the rival's cost θ is at most `constant + slopes·x`
    subtours: MaskTable  # the tree has at most |S| - 1 arcs inside each of these node sets
    allowed: Mask  # every tree that is better than the incumbent's lies within these arcs


def root_cuts(incumbent: Incumbent) -> RootCuts:
    """The root of the search, for a scaled incumbent. It may get a better tree, and a bound.

    Raises `Stopped` at the time limit or Ctrl-C.
    """
    assert incumbent.tree is not None
    rival = cutting_planes(incumbent, incumbent.rules.allowed)
    settle_root(Bounder(incumbent, 0.0), rival, incumbent.bound)
    program = rival.program
    allowed = np.append(program.open_arcs.edges(program.state != OFF), incumbent.tree)
    return RootCuts(list(rival.planes()), program.subtours, incumbent.graph.mask(allowed))


def find_any_tree(incumbent: Incumbent) -> None:
    """Search by the arcs' ranks, which need no scaling, for a tree that meets the rules."""
    graph = incumbent.graph
    rank = np.argsort(np.argsort(graph.lower + graph.upper)) / max(graph.arcs, 1)
    ranked = graph.with_costs(rank, rank)

    def found(trial: Incumbent) -> None:
        incumbent.offer(ranked.origin[trial.tree])
        raise _Found

    rules = incumbent.rules.renumbered(ranked.origin)
    trial = Incumbent(ranked, incumbent.run, rules, on_tree=found)
    with contextlib.suppress(_Found):
        if graph.nodes > 1:
            rival = Rival(first_program(trial, trial.rules.allowed))
            bounder = Bounder(trial, 0.0)
            Search(bounder, rival, 0.0).finish()
        incumbent.prove(math.inf)


def _solve(incumbent: Incumbent) -> None:
    rules = incumbent.rules
    if incumbent.graph.directed or incumbent.tree is None or rules.coupled:
        _solve_by_lp(incumbent)
    else:
        with incumbent.run.tally.phase("fixing"):
            solve_by_fixing(incumbent, _solve_by_lp)


def _solve_by_lp(unscaled: Incumbent) -> None:
    with unscaled.tallying_branching(), unscaled.run.tally.phase("root"):
        solve_scaled(unscaled, lambda incumbent: _search(incumbent, unscaled))


def _search(incumbent: Incumbent, unscaled: Incumbent) -> None:
    step = common_step(unscaled.graph, unscaled.regret) / unscaled.regret * SCALED_REGRET
    if incumbent.rules.extension and incumbent.rules.extension.weight:
        step = 0.0  # the added cost lies on no grid
    bounder, is_open = Bounder(incumbent, step), incumbent.rules.allowed
    bounder.prove(incumbent.bound)  # which rounds it up to a step
    if incumbent.graph.directed and not (incumbent.rules.coupled or incumbent.closed):
        with incumbent.run.tally.phase("quick search"):
            is_open = quick_search(bounder)
    if not incumbent.closed:
        solve_by_cuts(bounder, is_open)
