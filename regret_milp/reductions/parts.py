"""A problem without side constraints, split into parts that keep a tree and a bound each."""

import functools
import math
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..incumbent import Incumbent
from ..kernels import kernel, leaf
from ..run import Run
from ..tally import Presolve
from ..trees.condensing import TRUSTED_SPREAD
from ..trees.graph import ROOT
from ..trees.worst_case import Scored, cheapest_tree, scored
from .decomposition import Pieces, decompose, piece
from .exchanges import FREE, best_by_fixing, fix_edges, unsorted

_FEW_ARCS = 8  # so small a part is quicker to enumerate than to hand to a method
_UNDIRECTED_FACTOR = 12  # fixing edges makes short work of so many times more
_FEW_TIES, _BRANCHING_ROUNDS = 10, 500
_PARTS_AT_A_TIME = 30


class Standing(NamedTuple):
    """Arrays, since there may be 100,000 parts."""

    trees: Ints  # end to end, in the pieces' common arc numbers
    regret: Floats
    bound: Floats


def midpoint_standing(pieces: Pieces) -> Standing:
    count = len(pieces.free_root)
    standing = Standing(
        np.full(pieces.nodes_before[-1], -1), np.full(count, np.inf), np.zeros(count)
    )
    _try_scenario(pieces, standing, pieces.lower + (pieces.upper - pieces.lower) / 2)
    return standing._replace(bound=standing.regret / 2)


class Parts:
    """They are numbered by rising size. Each starts solved, or with its midpoint tree."""

    def __init__(self, whole: Incumbent) -> None:
        self.whole, self._changed, self._lock = whole, True, threading.Lock()
        self.pieces, self._join = decompose(whole.graph, whole.run)
        self.standing = midpoint_standing(self.pieces)
        if whole.tree is not None and whole.regret < 2 * whole.bound:  # better than the midpoint's
            # Presolve may have dropped its arcs. The cheapest tree of its best case is no worse.
            pieces, chosen = self.pieces, whole.graph.mask(whole.tree)[self.pieces.origin]
            _try_scenario(pieces, self.standing, np.where(chosen, pieces.lower, pieces.upper))
        self._rescored = np.zeros(len(self.standing.regret), np.bool_)  # by an incumbent
        solve, most_arcs = _enumerate, _FEW_ARCS
        if not whole.graph.directed:
            solve, most_arcs = _branch, _UNDIRECTED_FACTOR * _FEW_ARCS
        sizes = np.diff(self.pieces.arcs_before)
        self.solve_in_batches(solve, np.flatnonzero((sizes > 1) & (sizes <= most_arcs)))
        self._reopen_blurred()

    def solve_in_batches(
        self, solve: Callable[[Pieces, Standing, Ints], object], indices: Ints
    ) -> None:
        """By a kernel that writes to `standing` itself."""
        for first in range(0, len(indices), _PARTS_AT_A_TIME):
            if self.whole.run.must_stop():
                return
            solve(self.pieces, self.standing, indices[first : first + _PARTS_AT_A_TIME])
            self._changed = True

    def _reopen_blurred(self) -> None:
        """Kernels round, so beside huge costs their figures are void. An incumbent's are exact."""
        pieces, standing, whole = self.pieces, self.standing, self.whole
        size = np.maximum.reduceat(np.maximum(pieces.upper, -pieces.lower), pieces.arcs_before[:-1])
        blurred = whole.graph.nodes * size > TRUSTED_SPREAD * whole.regret
        blurred &= np.diff(pieces.nodes_before) * size > TRUSTED_SPREAD * standing.regret
        blurred &= np.diff(pieces.arcs_before) > 1
        standing.regret[blurred], standing.bound[blurred] = math.inf, 0.0

    def unsolved(self) -> Ints:
        return np.flatnonzero(self.standing.bound < self.standing.regret * (1 - self.whole.run.gap))

    def summary(self) -> Presolve:
        """A free root's own node and arcs are not counted."""
        pieces, left = self.pieces, self.unsolved()
        free, nodes = pieces.free_root[left], np.diff(pieces.nodes_before)[left]
        of_root = np.add.reduceat(pieces.tail == ROOT, pieces.arcs_before[:-1])[left] * free
        arcs = int((np.diff(pieces.arcs_before)[left] - of_root).sum())
        return Presolve(len(pieces.free_root), len(left), arcs, int((nodes + ~free).max(initial=0)))

    def incumbent(self, index: int, run: Run) -> Incumbent:
        """Of one part, whose gains go into `standing`. A part may have several."""
        pieces, standing = self.pieces, self.standing

        def note_bound(part: Incumbent) -> None:
            standing.bound[index] = max(standing.bound[index], part.bound)

        take = functools.partial(self.take, index)
        part = Incumbent(piece(pieces, index), run, on_tree=take, on_bound=note_bound)
        with self._lock:
            tree = self._tree(index) - pieces.arcs_before[index]
        part.offer(tree)
        part.prove(standing.bound[index])
        return part

    def take(self, index: int, part: Incumbent) -> None:
        """Of equal trees the last wins, so that the result does not depend on earlier ones."""
        with self._lock:
            if part.regret <= self.standing.regret[index] or not self._rescored[index]:
                self._tree(index)[:] = part.tree + self.pieces.arcs_before[index]
                self.standing.regret[index] = part.regret
                self._changed = self._rescored[index] = True

    def pass_on_tree(self) -> None:
        with self._lock:
            arcs = self.pieces.origin[self.standing.trees] if self._changed else None
            self._changed = False
        if arcs is not None:
            self.whole.offer(self._join(arcs), wins_ties=True)

    def _tree(self, index: int) -> Ints:
        return self.standing.trees[slice(*self.pieces.nodes_before[index : index + 2])]


@kernel
def _try_scenario(pieces: Pieces, standing: Standing, cost: Floats) -> None:
    """Each part takes its cheapest tree at these costs, if that has less regret than its own."""
    for index in range(len(standing.regret)):
        first, stop = pieces.arcs_before[index], pieces.arcs_before[index + 1]
        if stop == first + 1:
            standing.trees[pieces.nodes_before[index]], standing.regret[index] = first, 0.0
            continue
        graph = piece(pieces, index)
        found = scored(graph, graph.lower.copy(), cheapest_tree(graph, cost[first:stop]))
        if found.regret < standing.regret[index]:
            keep(pieces, standing, index, found)


@kernel
def _enumerate(pieces: Pieces, standing: Standing, indices: Ints) -> None:
    for index in indices:
        graph = piece(pieces, index)
        scenario, cost = graph.lower.copy(), graph.lower.copy()
        for subset in range(1 << len(cost)):
            size = 0
            for arc in range(len(cost)):
                size += subset >> arc & 1
                cost[arc] = graph.lower[arc] if subset >> arc & 1 else np.inf
            if size != graph.nodes - 1:
                continue
            tree = cheapest_tree(graph, cost)
            if len(tree):
                trial = scored(graph, scenario, tree)
                if trial.regret < standing.regret[index]:
                    keep(pieces, standing, index, trial)
        standing.bound[index] = standing.regret[index]


@kernel
def _branch(pieces: Pieces, standing: Standing, indices: Ints) -> None:
    for index in indices:
        graph = piece(pieces, index)
        state = np.full(len(graph.lower), FREE)
        # Where nothing can be fixed, as under ties, branching is no better than enumeration.
        if fix_edges(graph, state, unsorted(len(state))) or len(state) <= _FEW_TIES:
            tree = best_by_fixing(graph, state, _BRANCHING_ROUNDS)
            if len(tree):
                keep(pieces, standing, index, scored(graph, graph.lower.copy(), tree))
                standing.bound[index] = standing.regret[index]


@leaf
def keep(pieces: Pieces, standing: Standing, index: int, found: Scored) -> None:
    standing.regret[index] = max(found.regret, 0.0)
    for place, arc in enumerate(found.tree):
        standing.trees[pieces.nodes_before[index] + place] = pieces.arcs_before[index] + arc
