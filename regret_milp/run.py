"""The limits and the clock of one call to `solve`."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from . import clock
from .tally import Tally


class Stopped(Exception):
    """The time limit or Ctrl-C came in the middle of a step."""


@dataclass
class Run:
    """What all parts of one call to `solve` share."""

    time_limit: float = math.inf
    gap: float = 1e-6
    threads: int = 1
    seed: int = 0
    interrupted: bool = False
    nodes: int = 0
    lp_work: int = 0  # in units of about 10 ns; counted, so that one thread repeats itself
    root_nodes: int = 0  # while `nodes` is still this, the present search has not branched
    tally: Tally = field(default_factory=Tally)
    started: float = field(default_factory=clock.now)
    thread: int = field(default_factory=threading.get_ident)  # the only one that reports
    reports: tuple[Callable[[], object], ...] = ()

    @property
    def seconds(self) -> float:
        return clock.now() - self.started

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

    @contextmanager
    def reporting(self, report: Callable[[], object]) -> Iterator[None]:
        """Meanwhile `must_stop` calls `report`, and then those of the enclosing blocks."""
        self.reports = (report, *self.reports)
        try:
            yield
        finally:
            self.reports = self.reports[1:]

    def must_stop(self) -> bool:
        """Methods ask several times a second, which also keeps the progress line alive."""
        if threading.get_ident() == self.thread:
            for report in self.reports:
                report()
        return self.interrupted or self.seconds >= self.time_limit

    def check(self) -> None:
        """For steps that have nothing to return until they are done."""
        if self.must_stop():
            raise Stopped
