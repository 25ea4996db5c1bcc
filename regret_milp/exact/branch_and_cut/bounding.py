"""The bound of one node of the search, and the trees found on the way."""

import math
import threading
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable
from regret_milp.heuristics.crossing import crossed
from regret_milp.heuristics.local_search import improve_tree
from regret_milp.heuristics.ruled.search import RuledSearch
from regret_milp.incumbent import Incumbent

from .cuts.rival import Rival
from .cuts.sets.soft_program import SoftProgram
from .lp.open_arcs import FREE, OFF, State
from .lp.program import TreeProgram
from .lp.reduced_costs import price_arcs
from .lp.whole_columns import WholeColumns
from .rounds import Effort, Rounds
from .tolerances import ZERO

_MOST_REMEMBERED = 100_000
_TIED_STEPS = 2.5
_FEWEST_TO_CROSS = 150  # nodes; smaller trees seldom differ in two places
# A rounded tree seldom keeps the rules, so an LP that takes long shares its time with a search.
_LP_WORK_ALONE = 3_000_000
_RULED_SHARE = 0.1  # and the gap on top: then the tree is all that counts
# A bound that passes a multiple of the step by less than either may owe that to rounding:
_SHARE_OF_A_STEP, _LEAST_ROUNDING = 1e-5, 100 * ZERO


class Bound(NamedTuple):
    proved: float
    last: float = -math.inf  # that of the last duals, to which `reduced_cost` adds
    reduced_cost: Floats = np.zeros(0)


class Bounder:
    """`step` divides every regret, or is 0. `floor` is the least bound that was discarded."""

    def __init__(self, incumbent: Incumbent, step: float) -> None:
        self.incumbent, self.step = incumbent, step
        self.floor, self._rounding = math.inf, max(_SHARE_OF_A_STEP * step, _LEAST_ROUNDING)
        self._rounded: set[int] = set()
        self._lock, self._work_before = threading.Lock(), incumbent.run.lp_work

    @property
    def cutoff(self) -> float:
        """A node with this bound holds nothing worth finding."""
        regret = self.incumbent.regret
        return min(
            regret * (1 - 0.9 * self.incumbent.run.gap),
            regret - self.step + 2 * self._rounding,
        )

    @property
    def is_tied(self) -> bool:
        """Whether the intervals are so few steps wide that many trees and duals tie."""
        graph = self.incumbent.graph
        return (graph.upper - graph.lower).max() < _TIED_STEPS * self.step

    @cached_property
    def _ruled(self) -> RuledSearch:
        return RuledSearch(self.incumbent)

    def discard(self, bound: float) -> None:
        with self._lock:
            self.floor = min(self.floor, bound)

    def prove(self, bound: float) -> None:
        """`bound` holds for all that has not been discarded."""
        bound = min(bound, self.floor)
        if self.step and bound < math.inf:
            steps = math.ceil((bound - self._rounding) / self.step)
            if steps >= self.incumbent.regret / self.step - 0.5:
                bound = math.inf
            bound = max(bound, steps * self.step * (1 - ZERO / 10))
        self.incumbent.prove(bound)

    def tighten(self, rival: Rival, proved: float, effort: Effort) -> Bound:
        """Add rows and columns until the node is settled, or they stop paying."""
        program, rounds = rival.program, Rounds(rival, effort)
        while program.solve():
            rounds.tally.count("LP solves")
            gap = min(self.cutoff, 2 * abs(program.value) + 1) - program.value
            prices = price_arcs(program)
            loss, columns = rounds.add_columns(gap)
            proved = max(proved, prices.bound - loss)
            if effort.at_root:
                self.prove(proved)
            if proved >= self.cutoff:
                return Bound(proved)
            program.run.check()
            arcs = program.add_arcs(prices.wanted)
            if columns or (arcs and gap <= 0):
                continue
            if not rounds.stalled:
                rounds.add_subtours()
                if effort.at_root or rounds.at_a_tree:
                    self.try_tree(program, polish=False)
                rounds.watch_for_stall(prices, gap)
                if not rounds.stalled and rounds.add_cuts(gap) + rounds.subtours + arcs:
                    rival.purge()
                    continue
                if rounds.price_once_more(loss, gap):
                    continue
            last = prices.bound - (rival.price(math.inf)[0] if loss == math.inf else loss)
            return Bound(max(proved, last), last, prices.reduced_cost)
        return Bound(math.inf)

    def try_tree(self, program: TreeProgram | SoftProgram, polish: bool) -> None:
        """Offer its rounded x. If that is best, or if asked, improve it on the edges in use."""
        incumbent, rules, tree = self.incumbent, self.incumbent.rules, program.rounded()
        work = incumbent.run.lp_work - self._work_before - _LP_WORK_ALONE
        if rules.coupled and len(tree) and work > 0:
            gap = 1 - incumbent.bound / incumbent.regret if incumbent.regret else 0.0
            self._ruled.keep_pace(tree, (_RULED_SHARE + gap) * work)
        key = hash((*np.sort(tree).tolist(), polish))
        if not len(tree) or key in self._rounded:
            return
        if len(self._rounded) > _MOST_REMEMBERED:
            self._rounded.clear()
        self._rounded.add(key)
        wanted = incumbent.offer(tree) or polish
        if wanted and incumbent.tree is not None and not rules.coupled:
            graph, run = incumbent.graph, incumbent.run
            near = graph.mask(np.append(program.used, incumbent.tree))
            tree = improve_tree(graph, tree, near, rules.required, run)
            incumbent.offer(tree)
            if graph.nodes >= _FEWEST_TO_CROSS:
                incumbent.offer(crossed(graph, incumbent.tree, tree, run))
                incumbent.offer(crossed(graph, tree, incumbent.tree, run))

    def fixed_by_reduced_cost(self, state: State, bound: Bound) -> State:
        """A copy of `state` without the arcs whose cost alone would reach the cutoff."""
        state = state.copy()
        dear = (state == FREE) & (bound.last + bound.reduced_cost >= self.cutoff)
        if dear.any():
            self.discard(bound.last + bound.reduced_cost[dear].min())
            state[dear] = OFF
        return state

    def narrowed(self, whole: WholeColumns, bound: Bound) -> FloatTable:
        """The same for the ranges of the whole columns."""
        (lower, upper), cost = whole.ranges, whole.reduced_costs
        dear = (lower < upper) & (bound.last + np.abs(cost) >= self.cutoff)
        if not dear.any():
            return whole.ranges
        self.discard(bound.last + np.abs(cost[dear]).min())
        return np.where(dear, np.where(cost > 0, lower, upper), whole.ranges)
