"""What a solve did: counted while it runs, and then kept with its solution."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

LOG = logging.getLogger("regret_milp")


@dataclass(frozen=True)
class Presolve:
    """The parts that a problem falls into, and what was left of them for a search."""

    parts: int
    open_parts: int
    open_arcs: int
    largest_part: int  # the nodes of the largest open one

    def __str__(self) -> str:
        text = f"{self.parts:,} part(s)"
        if not self.open_parts:
            return f"{text}, all solved at once"
        return (
            f"{text}; {self.open_parts:,} left, with {self.open_arcs:,} arcs and up to "
            f"{self.largest_part:,} nodes"
        )


@dataclass(frozen=True)
class Statistics:
    """`root_bound` is the lower bound before any branching, in the instance's own units."""

    root_bound: float
    nodes: int  # of the search
    presolve: Presolve | None  # None where the problem was not split
    fixed_edges: int  # by exchanges, in an undirected problem
    lp_solves: int
    cuts: dict[str, int]  # by family
    seconds: dict[str, float]  # of CPU time by phase, over all threads

    def __str__(self) -> str:
        rows = {
            "presolve": self.presolve,
            "fixed edges": self.fixed_edges and f"{self.fixed_edges:,}",
            "root bound": f"{self.root_bound:.9g}",
            "LP solves": self.lp_solves and f"{self.lp_solves:,}",
            "cuts": ", ".join(f"{count:,} {family}" for family, count in self.cuts.items()),
            "nodes": f"{self.nodes:,}",
            "CPU seconds": ", ".join(f"{s:.3f} {phase}" for phase, s in self.seconds.items()),
        }
        return "\n".join(f"{name:<13}{text}" for name, text in rows.items() if text)


@dataclass
class Tally:
    """Shared by all the parts and threads of one solve."""

    presolve: Presolve | None = None
    gained_by_branching: float = 0.0  # of the lower bound
    counts: Counter[str] = field(default_factory=Counter)
    cuts: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    _inner: dict[int, float] = field(default_factory=dict)  # each thread's seconds in all phases
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def note_presolve(self, presolve: Presolve) -> None:
        self.presolve = presolve
        LOG.info("Presolve: %s", presolve)

    def count(self, name: str, number: int = 1) -> None:
        with self._lock:
            self.counts[name] += number

    def add_cuts(self, family: str, number: int) -> int:
        if number:
            with self._lock:
                self.cuts[family] += int(number)
        return number

    def add_branching(self, gain: float) -> None:
        with self._lock:
            self.gained_by_branching += gain

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """A phase within another is not counted twice."""
        thread = threading.get_ident()
        began = time.thread_time() - self._inner.setdefault(thread, 0.0)
        try:
            yield
        finally:
            own = time.thread_time() - self._inner[thread] - began
            self._inner[thread] += own
            with self._lock:
                self.seconds[name] = self.seconds.get(name, 0.0) + own

    def statistics(self, root_bound: float, nodes: int) -> Statistics:
        counts = int(self.counts["fixed edges"]), self.counts["LP solves"]
        figures = dict(self.cuts.most_common()), dict(self.seconds)
        return Statistics(float(root_bound), int(nodes), self.presolve, *counts, *figures)
