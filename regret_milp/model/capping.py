"""The least cost under a cap on the regret, by solves for the least regret under a budget.

The relaxations are equally strong either way round, and this way every exact method serves. Each
solve settles a span of costs: all trees within a budget have at least the regret that it proves.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from ..linear import ROW_TOLERANCE
from ..run import Run
from ..settings import SMALLEST_GAP, Settings
from ..solution import NoTreeError, Progress, Solution, Status
from .goal import Goal
from .problem import Problem


class _Span(NamedTuple):
    """Trees whose added cost lies from `low` to `high`, and so have at least this regret."""

    low: float
    high: float
    regret: float
    try_top: bool = True  # or else the middle; by turns, since the top alone can end the search


class Capping:
    """`value` and `bound` are of `weight * regret` plus the added cost."""

    def __init__(self, problem: Problem, goal: Goal, settings: Settings, run: Run) -> None:
        self.problem, self.settings, self.run = problem, settings, run
        self.weight, self.cap = goal.weight, goal.cap + ROW_TOLERANCE * abs(goal.cap)
        self.spans, self.value = [_Span(0.0, math.inf, 0.0)], math.inf
        self.best: Solution | None = None
        self.trace: list[Progress] = []

    def solve(self) -> Solution:
        """Its `regret` is the `value`, as for `Problem.solve`."""
        run = self.run
        while self.spans and self._settle(min(self.spans, key=self._bound)):
            self.spans = [span for span in self.spans if self._is_open(span)]
            self.trace.append(self._progress())
            if run.must_stop():
                break
        if self.best is None:
            within = "" if not self.spans else " was found in time that"
            fault = f"no tree{within} meets the side constraints and the cap on the regret"
            raise NoTreeError(fault, proved=not self.spans)
        last, status = (
            self._progress(),
            Status.INTERRUPTED if run.interrupted else Status.TIME_LIMIT,
        )
        return replace(
            self.best,
            status=status if self.spans else Status.OPTIMAL,
            regret=self.value,
            lower_bound=last.lower_bound,
            seconds=last.seconds,
            nodes=run.nodes,
            trace=(*self.trace, last),
            tolerance=run.gap,
        )

    @property
    def _cutoff(self) -> float:
        """Below it, a tree is better by the gap, and by more than a budget's row can miss."""
        least = 100 * ROW_TOLERANCE * self.problem.cost_unit
        return min(self.value * (1 - self.run.gap / 2), self.value - least)

    def _bound(self, span: _Span) -> float:
        return span.low + self.weight * span.regret

    def _is_open(self, span: _Span) -> bool:
        return (
            span.low <= span.high and span.regret <= self.cap and self._bound(span) <= self._cutoff
        )

    def _progress(self) -> Progress:
        bound = min(map(self._bound, self.spans), default=self.value)
        return Progress(self.run.seconds, self.value, bound, self.run.nodes)

    def _settle(self, span: _Span) -> bool:
        """Replace it by what one solve leaves of it. False if that was cut short."""
        high = min(span.high, self._cutoff - self.weight * span.regret)
        budget = high if span.try_top else (span.low + high) / 2
        regret, cost, settled = self._least_regret(budget)
        if settled:
            self.spans.remove(span)
            if budget < high:
                self.spans.append(_Span(budget, high, span.regret))
            if cost is not None:
                cheaper = cost - (self.value - self._cutoff)
                self.spans.append(_Span(span.low, cheaper, max(regret, span.regret), False))
        return settled

    def _least_regret(self, budget: float) -> tuple[float, float | None, bool]:
        """A bound on it; the cost of a tree under the cap, if any; and whether that is settled."""
        outer, inner = self.run, replace(self.run, gap=SMALLEST_GAP, nodes=0)
        inner.time_limit = outer.seconds_left

        def is_settled(found: Progress | Solution) -> bool:
            return found.lower_bound > self.cap or (found.regret <= self.cap and not self.weight)

        def watch(progress: Progress) -> None:
            if self.settings.progress:
                self.settings.progress(self._progress())
            if is_settled(progress) and progress.regret < math.inf:
                inner.time_limit = 0.0

        start = self.settings.start if budget == math.inf else None
        try:
            found = self.problem.solve_within(
                replace(self.settings, progress=watch, start=start), inner, budget
            )
        except NoTreeError as error:
            return math.inf, None, error.proved
        finally:
            outer.nodes, outer.interrupted = (
                outer.nodes + inner.nodes,
                outer.interrupted or inner.interrupted,
            )
        settled = found.status is Status.OPTIMAL or is_settled(found)
        completed = self.problem.values(found.arcs, Run()) if found.regret <= self.cap else None
        if completed is None:
            return found.lower_bound, None, settled
        if (value := self.weight * found.regret + completed[1]) < self.value:
            self.best, self.value = found, value
        return found.lower_bound, completed[1], settled
