"""Solving a problem part by part, so that it has a good tree and bound whenever it is stopped.

A part's search cannot be put down and taken up again, except as a thread that waits. So searches
take turns on the cores whenever they ask `must_stop`. A quick problem starts no thread at all.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

from regret_milp.heuristics.tabu import walks_with_restarts
from regret_milp.heuristics.turns import searching
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.parts import Parts
from regret_milp.run import Stopped

from .small_parts import search_small_parts

_REPORT_SECONDS = 0.05
_ALONE_SECONDS = 0.02  # a shorter solve gains less from threads than they cost
_TURN_SECONDS = 0.1
_MOST_WAITING = 64  # each holds an LP
_LEAST_GAP = 0.01
_MOST_THREADS = 8  # more would only wait for Python's lock
_TABU_SHARE, _LEAST_TABU_SECONDS = 1 / 8, 0.1
# A proof has no use for tabu's trees. So while the gap is narrow, its share is put off.
_NARROW_GAP, _MOST_DELAY = 0.1, 20.0


def solve_by_parts(incumbent: Incumbent, solve: Callable[[Incumbent], None]) -> None:
    """Not for side constraints."""
    incumbent.run.check()
    run = incumbent.run
    with run.tally.phase("presolve"):
        parts = Parts(incumbent)
        run.tally.note_presolve(parts.summary())
    due = run.seconds + _REPORT_SECONDS

    def report() -> None:
        nonlocal due
        started = run.seconds
        parts.pass_on_tree()
        incumbent.prove(float(parts.standing.bound.sum()))
        due = run.seconds + max(_REPORT_SECONDS, 20 * (run.seconds - started))

    try:
        with run.reporting(lambda: report() if run.seconds >= due else None):
            if incumbent.graph.directed:
                with run.tally.phase("quick search"):
                    search_small_parts(parts)
            if len(parts.unsolved()):
                _Rota(parts, solve).finish()
    finally:
        report()


@dataclass(eq=False)
class _Job:
    """One part's exact search, and the tabu search beside it."""

    index: int
    part: Incumbent
    tabu: Iterator[int]
    turn_began: float
    seconds: float = 0.0
    tabu_seconds: float = 0.0
    nodes: int = 0  # that the whole run has heard of
    its_turn: threading.Event = field(default_factory=threading.Event)


class _Rota:
    """Parts that have not begun come first. Then time is shared in proportion to the gaps."""

    def __init__(self, parts: Parts, solve: Callable[[Incumbent], None]) -> None:
        self.parts, self.solve, self.run = parts, solve, parts.whole.run
        self.fresh = parts.unsolved()[::-1].tolist()
        self.jobs: list[_Job] = []
        self.waiting: list[_Job] = []
        self.idle_cores = min(self.run.threads, _MOST_THREADS) - 1
        self.pool = ThreadPoolExecutor(_MOST_WAITING + _MOST_THREADS + 1)
        self.tasks: list[Future[None]] = []
        self.lock, self.tabu_lock = threading.RLock(), threading.Lock()
        self.abandoned = False
        self.began, self.tabu_seconds = self.run.seconds, 0.0

    def finish(self) -> None:
        with self.pool, self._abandoning_on_error():
            self._solve_fresh_parts()
            while not all(task.done() for task in self.tasks):
                wait(self.tasks, _REPORT_SECONDS)
                self.run.must_stop()
            for task in self.tasks:
                task.result()

    def _solve_fresh_parts(self) -> None:
        """On a core that this thread has been given."""
        with self._abandoning_on_error():
            while not self._stopped() and (job := self._begin()):
                with contextlib.suppress(Stopped):
                    self.solve(job.part)
                with self.lock:
                    self.jobs.remove(job)
                    self._update(job)
                self.parts.take(job.index, job.part)
            self._pass_core_on()

    def _begin(self) -> _Job | None:
        with self.lock:
            if not self.fresh:
                return None
            index, run = self.fresh.pop(), replace(self.run, nodes=0, thread=threading.get_ident())
            tabu = searching(self.parts, index, walks_with_restarts)
            job = _Job(index, self.parts.incumbent(index, run), tabu, run.seconds)
            run.reports = (lambda: self._check_in(job),)
            self.jobs.append(job)
            self._update(job)
            return job

    def _check_in(self, job: _Job) -> None:
        seconds = self.run.seconds - self.began
        owed, whole = _TABU_SHARE * seconds - self.tabu_seconds, self.parts.whole
        is_due = whole.bound < (1 - _NARROW_GAP) * whole.regret
        is_due |= seconds > min(self.run.seconds_left, _MOST_DELAY)
        if is_due and owed > _LEAST_TABU_SECONDS and self.tabu_lock.acquire(blocking=False):
            if self.idle_cores:
                self.tasks.append(self.pool.submit(self._run_tabu, owed))
            else:
                self._run_tabu(owed)
        if seconds > _ALONE_SECONDS:
            self._share_cores(job)
        job.part.run.interrupted = self._stopped()
        self._update(job)

    def _share_cores(self, job: _Job) -> None:
        with self.lock:
            while self.idle_cores and self.fresh:
                self.idle_cores -= 1
                self._pass_core_on()
            turn = self.run.seconds - job.turn_began
            if turn < _TURN_SECONDS or not (self.fresh or self.waiting):
                return
            job.seconds += turn
            job.its_turn.clear()
            self.waiting.append(job)
            self._pass_core_on()
        while not (job.its_turn.wait(_REPORT_SECONDS) or self._stopped()):
            pass
        job.turn_began = self.run.seconds

    def _pass_core_on(self) -> None:
        with self.lock:
            if self.fresh and len(self.waiting) < _MOST_WAITING and not self._stopped():
                self.tasks.append(self.pool.submit(self._solve_fresh_parts))
            elif self.waiting:
                job = max(self.waiting, key=lambda job: self._gap(job) / job.seconds)
                self.waiting.remove(job)
                job.its_turn.set()
            else:
                self.idle_cores += 1

    def _run_tabu(self, seconds: float) -> None:
        """On an incumbent of its own, so that with one thread no timing can change a search."""
        began, jobs = self.run.seconds, self.jobs[:]
        if jobs:
            job = max(jobs, key=lambda job: self._gap(job) / (job.tabu_seconds + _TURN_SECONDS))
            with self.run.tally.phase("tabu"):
                for _ in job.tabu:
                    if (
                        self.run.seconds > began + seconds
                        or job not in self.jobs
                        or self._stopped()
                    ):
                        break
            job.tabu_seconds += seconds
        self.tabu_seconds += max(self.run.seconds - began, seconds)
        self.tabu_lock.release()

    def _update(self, job: _Job) -> None:
        with self.lock:
            run = job.part.run
            run.threads = 1 if self.fresh else max(self.run.threads // max(len(self.jobs), 1), 1)
            self.run.nodes, job.nodes = self.run.nodes + run.nodes - job.nodes, run.nodes

    def _gap(self, job: _Job) -> float:
        """A nearly solved part gets some time too, since it holds memory and a place in line."""
        regret = float(self.parts.standing.regret[job.index])
        return max(regret - job.part.bound, _LEAST_GAP * regret)

    def _stopped(self) -> bool:
        return self.run.must_stop() or self.abandoned

    @contextlib.contextmanager
    def _abandoning_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.abandoned = True
            raise
