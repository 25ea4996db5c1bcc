"""Nodes of the search that carry a `SoftProgram` each, and so start where their parent stopped.

Its bounds come close to the LP's value, but never reach it. So a node that only a hair keeps open,
as one with a best tree is, goes to the simplex method.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from regret_milp.arrays import FloatTable, Ints, Mask

from .bounding import Bounder
from .branching import PseudoCosts, splits_by_cost
from .cuts.sets.ascent import Ascent
from .cuts.sets.block import MEMBERS
from .cuts.sets.soft_program import DRIFT
from .search import Child

_LEAST_ROUNDS, _MOST_ROUNDS, _PRICINGS = 2, 8, 2
_WORTHWHILE = 0.15  # of the room below the cutoff: what a round must gain
_MOVED = 0.15
_MOST_AUDITS = 6
_PROBE_SWEEPS = 40
_FRACTIONAL = 0.04
_POLISH_EVERY = 4
# In units of a node's costs, the room below the cutoff:
_FIXING_ROOM = 0.5  # within which arcs can be ruled out
_HAIR = 0.02
_MOST_HAIRS = 4  # such nodes in a row, which may be branching among ties

Start = tuple[Ascent, Mask, int]
"""The parent's ascent, the node's open arcs, and how many of its ancestors a hair kept open."""


class SoftNodes:
    def __init__(self, bounder: Bounder, by_simplex: Callable[[Ascent, float], None]) -> None:
        """`by_simplex` settles all trees of an ascent's open arcs, given a bound on them."""
        self.bounder, self.graph, self.by_simplex = bounder, bounder.incumbent.graph, by_simplex
        self.costs, self.done = PseudoCosts(self.graph.upper - self.graph.lower), 0

    def for_one_thread(self) -> "SoftNodes":
        return self

    def size(self, start: Start) -> int:
        return start[0].program.size

    def expand(self, start: Start, proved: float) -> tuple[float, float, list[Child[Start]]]:
        bounder, (parent, is_open, hairs) = self.bounder, start
        ascent = parent.narrowed(is_open)
        if ascent is None:
            return math.inf, math.inf, []
        program, self.done = ascent.program, self.done + 1
        proved = max(proved, self._tighten(ascent))
        value, used = program.value, np.flatnonzero(program.x)
        if proved < bounder.cutoff:
            bounder.try_tree(program.rounded(), used, polish=self.done % _POLISH_EVERY == 1)
        room = (bounder.cutoff - value) / program.unit
        if proved < bounder.cutoff and room < _FIXING_ROOM:
            bound, is_open = self._rule_out(ascent)
            proved = max(proved, bound)
        if proved >= bounder.cutoff:
            return value, proved, []

        hairs = hairs + 1 if room < _HAIR else 0
        x = np.where(is_open & (program.x > _FRACTIONAL / 2), program.x, 0.0)
        arcs, usage = splits_by_cost(self.graph.head, x.nonzero()[0], x[x > 0])
        unsure = np.abs(usage - 0.5) < 0.5 - _FRACTIONAL
        if not unsure.any() or hairs > _MOST_HAIRS:
            if last := ascent.narrowed(is_open):
                self.by_simplex(last, proved)
            return value, math.inf, []
        probe = partial(self._probe, ascent, is_open)
        arc, share = self.costs.choose(arcs[unsure], usage[unsure], probe)
        starts = [(ascent, self._split(is_open, arc, side), hairs) for side in (0, 1)]
        return value, proved, Child.pair(arc, share, starts)

    def _tighten(self, ascent: Ascent) -> float:
        """Add rows while they pay, and certify the duals if they promise to settle the node."""
        proved, last = -math.inf, -math.inf
        for done in range(1, _MOST_ROUNDS + 1):
            ascent.converge(_PRICINGS)
            cutoff, value = self.bounder.cutoff, ascent.program.value
            if ascent.estimate >= cutoff:
                settling = ascent.settling((ascent.estimate - cutoff) / 2)
                for _, (bound, _) in zip(range(_MOST_AUDITS), settling, strict=False):
                    if bound >= cutoff:
                        return bound
                    if ascent.estimate < cutoff:
                        break
                continue
            is_flat = value - last < _WORTHWHILE * (cutoff - value) and value < cutoff
            if done == _MOST_ROUNDS or (is_flat and done >= _LEAST_ROUNDS):
                break
            if value < cutoff or done % 2:
                proved, last = max(proved, ascent.add_rows(MEMBERS, _MOVED)), value
        return proved

    def _rule_out(self, ascent: Ascent) -> tuple[float, Mask]:
        """A valid bound, and the arcs whose reduced cost does not take it to the cutoff."""
        program, cutoff = ascent.program, self.bounder.cutoff
        allowance = max(abs(cutoff - ascent.estimate), _HAIR * program.unit) / 2
        for step, (bound, _) in enumerate(ascent.settling(allowance), 1):
            with_arc = bound + program.reduced_costs()
            if step == _MOST_AUDITS:
                break
        self.bounder.discard(with_arc[with_arc >= cutoff].min(initial=math.inf))
        return bound, with_arc < cutoff

    def _probe(self, ascent: Ascent, is_open: Mask, arcs: Ints) -> FloatTable:
        def value(is_open: Mask) -> float:
            ascent.run.check()
            if (program := ascent.program.narrowed(is_open)) is None:
                return self.bounder.cutoff
            program.descend(_PROBE_SWEEPS, DRIFT)
            return min(program.value, self.bounder.cutoff)

        values = [[value(self._split(is_open, arc, side)) for side in (0, 1)] for arc in arcs]
        return np.array(values) - value(is_open)

    def _split(self, is_open: Mask, arc: int, side: int) -> Mask:
        """On side 1 the arc's head takes it or a cheaper one, and on side 0 a dearer one."""
        is_open, head = is_open.copy(), self.graph.head[arc]
        first, stop = self.graph.first[head : head + 2]
        is_open[slice(arc + 1, stop) if side else slice(first, arc + 1)] = False
        return is_open
