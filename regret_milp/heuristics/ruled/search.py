"""Cycles of cooling that steer the penalty, so as to stay near the border of what is allowed."""

import itertools
import math
import threading
from collections.abc import Iterator

import numpy as np

from regret_milp.arrays import Ints
from regret_milp.incumbent import Incumbent
from regret_milp.trees.rooted import rooted
from regret_milp.trees.worst_case import worst_case

from ..neighbourhood.candidates import cheapest_allowed_tree
from .breaches import limits_of
from .moves import ways_of
from .stage import Stage, anneal, marginal_costs

_WORK_A_NODE = 10_000  # for an effort of 1, which takes about 20 ms at 100 nodes
_STAGES, _MOST_STAGE_WORK = 16, 3_000_000
_WORK_A_STAGE = 10_000  # outside the kernel
_HOT, _MILD, _COLD = 1.0, 0.2, 0.05  # temperatures, like penalties, are in regret per node
_EXACT_SHARE = 0.15  # the last stages score each move exactly
_MEMORY = 0.8  # the others go by a running mean of the marginal costs
_WITHIN_RULES = 0.3  # the share of the work at allowed trees for which the penalty aims
_MOST_PENALTY = 1e9


class RuledSearch:
    """It offers what it finds. A start may break the rules, but its arcs must be allowed."""

    def __init__(self, incumbent: Incumbent) -> None:
        self.incumbent, graph, rules = incumbent, incumbent.graph, incumbent.rules
        self._rng = np.random.default_rng(incumbent.run.seed)
        self._ways, self._limits = ways_of(graph, rules.allowed), limits_of(graph, rules)
        self._added = (
            extension.arc_costs(graph.arcs)
            if (extension := rules.extension)
            else np.zeros(graph.arcs)
        )
        gaps = np.diff(np.unique(np.append(graph.lower, graph.upper)))
        self._least_unit = float(np.median(gaps)) if len(gaps) else 1.0
        self._penalty, self._work = 1.0, 0.0
        self._hint: Ints | None = None
        self._cycles, self._lock = self.cycles(), threading.Lock()

    def improve(self, start: Ints, effort: float) -> None:
        for _ in self._cycle(start, effort, _MILD):
            if self.incumbent.finished():
                return

    def keep_pace(self, hint: Ints, work: float) -> None:
        """Go on with `cycles` until they have done so much work in all. Any thread may call."""
        self._hint = hint
        if self._lock.acquire(blocking=False):
            try:
                while self._work < work and not self.incumbent.finished():
                    self._work += next(self._cycles, math.inf)
            finally:
                self._lock.release()

    def cycles(self) -> Iterator[int]:
        """Ever slower ones from the best tree, between mild ones from the latest hint, if any."""
        incumbent, graph, rules = self.incumbent, self.incumbent.graph, self.incumbent.rules
        first = cheapest_allowed_tree(graph, graph.upper, rules.allowed, rules.required)
        for effort in (1.5**step / 2 for step in itertools.count()):
            for _ in range(0 if self._hint is None else math.ceil(effort**0.5)):
                assert self._hint is not None
                yield from self._cycle(self._hint, effort**0.5 / 2, _MILD)
            start = first if incumbent.tree is None else incumbent.tree
            yield from self._cycle(start, effort, min(_MILD * effort**0.5, _HOT))

    def _cycle(self, start: Ints, effort: float, hottest: float) -> Iterator[int]:
        graph, ways = self.incumbent.graph, self._ways
        arcs = np.zeros(graph.nodes, np.int64)
        used = np.flatnonzero(rooted(graph, start).arc[ways.head] == ways.edge)
        arcs[ways.head[used]] = used
        work = effort * _WORK_A_NODE * graph.nodes
        stages = int(max(_STAGES * max(effort, 0.25) ** 0.5, work / _MOST_STAGE_WORK))
        mean = None
        for progress in np.linspace(0, 1, stages).tolist():
            tree = ways.edge[arcs[1:]]
            regret, cost = marginal_costs(graph, tree)
            mean = cost if mean is None else _MEMORY * mean + (1 - _MEMORY) * cost
            unit = max((regret + abs(self._added[tree].sum())) / graph.nodes, self._least_unit)
            stage = Stage(
                temperature=unit * hottest * (_COLD / hottest) ** progress,
                penalty=unit * self._penalty,
                exact=progress > 1 - _EXACT_SHARE,
                work=math.ceil(work / stages),
                seed=int(self._rng.integers(1, 2**31 - 1)),
                cost=mean,
                added=self._added,
            )
            best, within = anneal(graph, ways, self._limits, arcs, stage)
            if len(best) and worst_case(graph, best).regret < self.incumbent.regret:
                self.incumbent.offer(best)
            factor = 1 / 1.2 if within > _WITHIN_RULES else 1.2 if within else 2.0
            self._penalty = min(max(self._penalty * factor, _COLD), _MOST_PENALTY)
            yield stage.work + _WORK_A_STAGE + 2 * graph.arcs
