"""The rounds of rows and columns at one node of the search, and when they stop paying."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .cuts.rival import Rival
from .lp.reduced_costs import Prices
from .tolerances import DUAL_TOLERANCE

# Shares of the gap between the LP's value and the cutoff:
_ALLOWANCE = 0.1  # what missing columns may cost the bound
_WORTHWHILE_FALL = 0.2  # new columns that move the value less wait until after the next cuts
_GAP_WITH_SIDE_CUTS = 0.05  # they gain slowly but for long, and branching makes up for few of them
_CHASE = 2  # rounds with subtours, from which on minimum cuts are sought too
_OVERDUE = 1.5  # times the patience: under ties, arcs can be missing for ever at no gain


class Effort(NamedTuple):
    violation: float  # the least, as a share of the gap, that a cut is added for
    stalled: Callable[[list[float], float], bool]  # from the values so far, and the gap
    patience: int  # rounds after which it may stall with subtours left
    at_root: bool


def _gains_less_than(share: float, rounds: int) -> Callable[[list[float], float], bool]:
    return lambda values, gap: len(values) > rounds and values[-1] - values[~rounds] < share * gap


GLANCE = Effort(0.01, _gains_less_than(0.15, 2), 8, at_root=True)
ROOT_EFFORT = Effort(0.01, _gains_less_than(0.05, 3), 20, at_root=True)
NODE_EFFORT = Effort(
    0.05,
    lambda values, gap: _gains_less_than(0.05 if len(values) <= 4 else 0.25, 1)(values, gap),
    patience=4,
    at_root=False,
)


class Rounds:
    """Each step takes the gap between the LP's last value and the cutoff."""

    def __init__(self, rival: Rival, effort: Effort) -> None:
        self.rival, self.program, self.effort = rival, rival.program, effort
        self.tally = self.program.run.tally
        self.values: list[float] = []
        self.before_columns, self.stalled = math.inf, False
        self.count = self.chase = self.subtours = self.side_cuts = 0

    @property
    def at_a_tree(self) -> bool:
        return not self.subtours and not len(self.program.fractional)

    def add_columns(self, gap: float) -> tuple[float, int]:
        """What the rival's missing columns may cost the bound, and how many were added."""
        loss, columns, value = math.inf, 0, self.program.value
        due = self.stalled or self.before_columns - value >= _WORTHWHILE_FALL * gap
        if gap <= 0:
            loss, columns = self.rival.price(-gap, insist=True)
        elif due or not len(self.program.fractional):
            loss, columns = self.rival.price(_ALLOWANCE * gap)
        self.before_columns = value if columns else math.inf
        return loss, columns

    def add_subtours(self) -> None:
        self.subtours = self.tally.add_cuts("subtour", self.program.separate_subtours())
        self.chase, self.count = self.chase + 1 if self.subtours else 0, self.count + 1
        if self.chase >= _CHASE:
            self.tally.add_cuts("subtour", self.program.separate_narrow_subtours())

    def watch_for_stall(self, prices: Prices, gap: float) -> None:
        """A value counts only if few arcs and subtours are missing."""
        value, telling = self.program.value, not self.subtours or self.count > self.effort.patience
        overdue = self.count > _OVERDUE * self.effort.patience and not self.effort.at_root
        if overdue or (telling and value - prices.bound <= _ALLOWANCE * gap):
            self.values.append(value)
            if self.effort.at_root and self.side_cuts:
                gap *= _GAP_WITH_SIDE_CUTS
            can_branch = len(self.program.fractional) + len(self.program.whole.fractional) > 0
            self.stalled = can_branch and self.effort.stalled(self.values, gap)

    def add_cuts(self, gap: float) -> int:
        violation = 0.0 if self.at_a_tree else self.effort.violation * gap
        added = self.rival.separate(max(violation, DUAL_TOLERANCE))
        sides = self.program.separate_sides(has_new_rows=bool(self.subtours))
        self.side_cuts, counts = sum(sides.values()), {self.rival.name: added} | sides
        return sum(self.tally.add_cuts(family, count) for family, count in counts.items())

    def price_once_more(self, loss: float, gap: float) -> bool:
        """At the root, since all fixing rests on its last bound."""
        self.stalled = True
        return self.effort.at_root and loss > _ALLOWANCE * gap
