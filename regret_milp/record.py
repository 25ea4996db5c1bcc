"""The state that a method works on: its limits, and the best tree and bound so far."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .compiling import Ints
from .rules import Rules
from .trees.graph import CostGraph
from .trees.worst_case import worst_case


@dataclass
class Run:
    """What all parts of one call to `solve` share."""

    time_limit: float = math.inf
    gap: float = 1e-6
    threads: int = 1
    seed: int = 0
    heartbeat: Callable[[], None] = lambda: None
    interrupted: bool = False
    nodes: int = 0
    started: float = field(default_factory=time.perf_counter)
    thread: int = field(default_factory=threading.get_ident)  # the only one that reports

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    @property
    def seconds_left(self) -> float:
        return max(self.time_limit - self.seconds, 0.0)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """A slow import uses up the time limit, but is no part of a method's own `seconds`."""
        before = self.seconds
        yield
        spent = self.seconds - before
        self.started, self.time_limit = self.started + spent, self.time_limit - spent

    def must_stop(self) -> bool:
        """Methods ask several times a second, which also keeps the progress line alive."""
        if threading.get_ident() == self.thread:
            self.heartbeat()
        return self.interrupted or self.seconds >= self.time_limit


class Record:
    """The best allowed tree of one graph, and the best bound.

    A method only ever calls `offer` and `prove`, so whatever stops it leaves a valid result.
    An infinite bound says that no tree meets the rules.
    """

    def __init__(self, graph: CostGraph, run: Run, rules: Rules | None = None) -> None:
        self.graph, self.run = graph, run
        self.rules = rules or Rules.none(graph.arcs)
        self.tree: Ints | None = None
        self.regret = math.inf
        self.bound = 0.0
        self.on_tree: Callable[[Ints], object] = lambda tree: None
        self.on_bound: Callable[[float], object] = lambda bound: None
        self._lock = threading.RLock()

    def offer(self, tree: Ints, *, wins_ties: bool = False) -> bool:
        """Score a spanning tree, and keep it if it is allowed and the best so far."""
        if not self.rules.admit(tree):
            return False
        regret = worst_case(self.graph, tree).regret
        with self._lock:
            if regret > self.regret or (regret == self.regret and not wins_ties):
                return False
            self.tree, self.regret = tree.copy(), regret
            self.on_tree(self.tree)
        return True

    def prove(self, bound: float) -> None:
        """No allowed tree has a regret below `bound`, unless it is the best one here."""
        with self._lock:
            bound = min(bound, self.regret)
            if bound > self.bound:
                self.bound = bound
                self.on_bound(bound)

    @property
    def closed(self) -> bool:
        return self.bound >= self.regret * (1 - self.run.gap)

    def finished(self) -> bool:
        return self.closed or self.run.must_stop()
