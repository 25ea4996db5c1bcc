"""Mixed-integer programs on HiGHS, in a worker, since HiGHS itself may take minutes to stop.

A small program gets a thread. A large one gets a process, which can be killed in the middle of
presolve or of the root's linear program, where HiGHS makes no callback.
"""

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import highspy
import numpy as np

from ..arrays import Floats
from ..linear import Entries, Program
from ..run import Run, Stopped
from .lp import checked, compressed, new_highs

_MOST_ENTRIES_IN_A_THREAD = 50_000
_MOST_INTEGERS_IN_A_THREAD = 600
_POLL_SECONDS = 0.05
_Status = highspy.HighsModelStatus


class Report(NamedTuple):
    """A lower bound, which is infinite if nothing is feasible, and perhaps a better solution."""

    bound: float
    values: Floats | None = None
    nodes: int = 0  # since the last report
    final: bool = False


class _Job(NamedTuple):
    program: Program
    cost: Floats
    start: Floats | None
    options: dict[str, Any]


class MipSolver(contextlib.AbstractContextManager["MipSolver"]):
    """Solves one program after another. Leaving its `with` block ends the worker."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._reports: queue.SimpleQueue[Report | Exception] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._process:
            self._process.kill()

    def minimise(
        self, program: Program, cost: Floats, start: Floats | None = None
    ) -> Iterator[Report]:
        """Reports until the program is solved, or raises `Stopped`. `start` sets every column."""
        options = {
            "threads": self.run.threads,
            "time_limit": self.run.seconds_left,
            "mip_rel_gap": self.run.gap / 2,
            "mip_abs_gap": 0.0,
            "large_matrix_value": math.inf,
        }
        job = _Job(program, cost, start, options)
        if (
            len(program.rows.value) <= _MOST_ENTRIES_IN_A_THREAD
            and (program.integer & (program.lower < program.upper)).sum()
            <= _MOST_INTEGERS_IN_A_THREAD
        ):
            # Not a daemon: HiGHS would crash if it called back into a Python that has shut down.
            threading.Thread(target=_work, args=(job, self._reports.put, self._stop)).start()
        else:
            self._process = self._process or self._new_process()
            threading.Thread(target=self._relay, args=(self._process, job), daemon=True).start()
        while not self.run.must_stop():
            try:
                report = self._reports.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(report, Exception):
                raise report
            self.run.nodes += report.nodes
            yield report
            if report.final:
                return
        raise Stopped

    def _new_process(self) -> subprocess.Popen[bytes]:
        # Not multiprocessing, which would run the user's script again. In a session of its own,
        # Ctrl-C does not reach the worker.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )

        def reap() -> None:
            with contextlib.suppress(OSError), process:
                process.wait()

        threading.Thread(target=reap, daemon=True).start()
        return process

    def _relay(self, process: Any, job: _Job) -> None:
        try:
            _send(tuple(job), process.stdin)
            while True:
                report = pickle.load(process.stdout)
                self._reports.put(report if isinstance(report, Exception) else Report(*report))
                if isinstance(report, Exception) or report[-1]:
                    return
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._reports.put(RuntimeError("HiGHS's process ended early; memory may have run out"))


def _send(message: object, pipe: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _work(job: _Job, tell: Callable[[Any], None], stop: threading.Event) -> None:
    try:
        _search(job, tell, stop)
    except Exception as error:
        tell(error)


def _search(job: _Job, tell: Callable[[Report], None], stop: threading.Event) -> None:
    highs = _loaded(job)
    counted, told = 0, -math.inf

    def report(bound: float, nodes: int, values: Any = None, final: bool = False) -> None:
        nonlocal counted, told
        if final or values is not None or bound > told or nodes >= counted + 100:
            values = None if values is None else np.array(values)
            tell(Report(bound, values, max(nodes - counted, 0), final))
            counted, told = max(nodes, counted), bound

    def on_poll(event: Any) -> None:
        event.interrupt(stop.is_set())
        report(event.data_out.mip_dual_bound, event.data_out.mip_node_count)

    highs.cbMipInterrupt.subscribe(on_poll)
    highs.cbMipImprovingSolution.subscribe(
        lambda event: report(-math.inf, 0, event.data_out.mip_solution)
    )
    highs.run()
    status, info, values = highs.getModelStatus(), highs.getInfo(), highs.getSolution().col_value
    bound, nodes = info.mip_dual_bound, info.mip_node_count
    highs.clear()  # its callbacks keep the object itself alive until the next garbage collection
    if status == _Status.kOptimal:
        report(bound, nodes, values, final=True)
    elif status in (_Status.kInfeasible, _Status.kUnboundedOrInfeasible):  # ours are all bounded
        report(math.inf, nodes, final=True)
    elif status not in (_Status.kTimeLimit, _Status.kInterrupt):
        raise RuntimeError(f"HiGHS failed on a mixed-integer program: {status.name}")


def _loaded(job: _Job) -> highspy.Highs:
    highs, program, rows = new_highs(**job.options), job.program, job.program.rows
    columns = np.arange(len(job.cost), dtype=np.int32)
    checked(highs.addVars(len(columns), program.lower, program.upper))
    checked(highs.changeColsCost(len(columns), columns, job.cost))
    checked(highs.changeColsIntegrality(len(columns), columns, program.integer.astype(np.uint8)))
    entries = compressed(len(rows.lower), Entries(rows.row, rows.arc, rows.value))
    checked(highs.addRows(len(rows.lower), rows.lower, rows.upper, *entries))
    if job.start is not None:
        checked(highs.setSolution(len(columns), columns, job.start))  # any later edit discards it
    return highs


def _serve() -> None:
    """The worker process. It ends with its input, and so never outlives its parent."""

    def tell(report: Report | Exception) -> None:
        _send(report if isinstance(report, Exception) else tuple(report), sys.stdout.buffer)

    try:
        while True:
            job = _Job(*pickle.load(sys.stdin.buffer))
            threading.Thread(target=_work, args=(job, tell, threading.Event())).start()
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve()
