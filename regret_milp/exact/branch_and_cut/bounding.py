"""The bound of one node of the search, and the trees found on the way."""

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats
from regret_milp.heuristics.local_search import improve_tree
from regret_milp.incumbent import Incumbent

from .cuts.rival import Rival
from .lp.choices import FREE, OFF, State
from .lp.reduced_costs import nested_subtours, price_arcs

# Shares of the gap between the LP's value and the cutoff:
_ALLOWANCE = 0.1  # what missing columns may cost the bound
_WORTHWHILE_FALL = 0.2  # new columns that move the value less wait until after the next cuts
_LONGEST_CHASE = 5  # rounds in which subtours just move on, before all are ruled out at once
_MOST_REMEMBERED = 100_000


class Effort(NamedTuple):
    violation: float  # the least, as a share of the gap, that a cut is added for
    stalled: Callable[[list[float], float], bool]  # from the values so far, and the gap
    patience: float  # rounds after which it may stall with subtours left
    at_root: bool


def _gains_less_than(share: float, rounds: int) -> Callable[[list[float], float], bool]:
    return lambda values, gap: len(values) > rounds and values[-1] - values[~rounds] < share * gap


GLANCE = Effort(0.01, _gains_less_than(0.15, 2), math.inf, at_root=True)
ROOT_EFFORT = Effort(0.01, _gains_less_than(0.05, 3), math.inf, at_root=True)
NODE_EFFORT = Effort(
    0.05,
    lambda values, gap: _gains_less_than(0.05 if len(values) <= 4 else 0.25, 1)(values, gap),
    patience=4,
    at_root=False,
)


class Bound(NamedTuple):
    proved: float
    last: float = -math.inf  # that of the last duals, to which `reduced_cost` adds
    reduced_cost: Floats = np.zeros(0)


class Bounder:
    """`step` divides every regret, or is 0. `floor` is the least bound that was discarded."""

    def __init__(self, incumbent: Incumbent, step: float) -> None:
        self.incumbent, self.step = incumbent, step
        self.floor = math.inf
        self._rounded: set[int] = set()
        self._lock = threading.Lock()

    @property
    def cutoff(self) -> float:
        """A node with this bound holds nothing worth finding."""
        regret = self.incumbent.regret
        return min(regret * (1 - 0.9 * self.incumbent.run.gap), regret - self.step * (1 - 2e-5))

    def discard(self, bound: float) -> None:
        with self._lock:
            self.floor = min(self.floor, bound)

    def prove(self, bound: float) -> None:
        """`bound` holds for all that has not been discarded."""
        bound = min(bound, self.floor)
        if self.step and bound < math.inf:
            steps = math.ceil(bound / self.step - 1e-5)
            if steps >= self.incumbent.regret / self.step - 0.5:
                bound = math.inf
            bound = max(bound, steps * self.step * (1 - 1e-10))
        self.incumbent.prove(bound)

    def tighten(self, rival: Rival, proved: float, effort: Effort) -> Bound:
        """Add rows and columns until the node is settled, or they stop paying."""
        program, values = rival.program, []
        before_columns, stalled, chase, rounds = math.inf, False, 0, 0
        while program.solve():
            value, whole = program.value, not len(program.fractional)
            gap = min(self.cutoff, 2 * abs(value) + 1) - value
            prices = price_arcs(program)
            loss, columns = math.inf, 0
            if gap <= 0:
                loss, columns = rival.price(-gap, insist=True)
            elif whole or stalled or before_columns - value >= _WORTHWHILE_FALL * gap:
                loss, columns = rival.price(_ALLOWANCE * gap)
            before_columns = value if columns else math.inf
            proved = max(proved, prices.bound - loss)
            if effort.at_root:
                self.prove(proved)
            if proved >= self.cutoff:
                return Bound(proved)
            arcs = program.add_arcs(prices.wanted)
            if columns or (arcs and gap <= 0):
                continue
            if stalled:
                return Bound(proved, prices.bound - loss, prices.reduced_cost)

            subtours = program.separate_subtours()
            chase, rounds = chase + 1 if subtours else 0, rounds + 1
            if chase == _LONGEST_CHASE:
                program.add_subtours(nested_subtours(program, prices))
                chase = 0
            if effort.at_root or (whole and not subtours):
                self.round(rival, polish=False)
            telling = not subtours or rounds > effort.patience
            if telling and value - prices.bound <= _ALLOWANCE * gap:
                values.append(value)
                stalled = not whole and effort.stalled(values, gap)
            violation = 0.0 if whole and not subtours else effort.violation * gap
            if stalled or not rival.separate(max(violation, 1e-8)) + subtours + arcs:
                if effort.at_root and loss > _ALLOWANCE * gap:
                    stalled = True  # one last round of pricing, since all fixing rests on it
                    continue
                if loss == math.inf:
                    loss = rival.price(math.inf)[0]
                last = prices.bound - loss
                return Bound(max(proved, last), last, prices.reduced_cost)
            rival.purge()
        return Bound(math.inf)

    def round(self, rival: Rival, *, polish: bool) -> None:
        """Offer the tree nearest to the LP's solution. Improve it if it is best, or if asked."""
        program, incumbent, rules = rival.program, self.incumbent, self.incumbent.rules
        tree = program.rounded()
        key = hash((*np.sort(tree).tolist(), polish))
        if not len(tree) or key in self._rounded:
            return
        if len(self._rounded) > _MOST_REMEMBERED:
            self._rounded.clear()
        self._rounded.add(key)
        if (
            (incumbent.offer(tree) or polish)
            and incumbent.tree is not None
            and not len(rules.rows.lower)
        ):
            near = incumbent.graph.mask(np.append(program.used, incumbent.tree))
            incumbent.offer(
                improve_tree(incumbent.graph, tree, near, rules.required, incumbent.run)
            )

    def fixed_by_reduced_cost(self, state: State, bound: Bound) -> State:
        """A copy of `state` without the arcs whose cost alone would reach the cutoff."""
        state = state.copy()
        dear = (state == FREE) & (bound.last + bound.reduced_cost >= self.cutoff)
        if dear.any():
            self.discard(bound.last + bound.reduced_cost[dear].min())
            state[dear] = OFF
        return state
