"""Mixed-integer programs on HiGHS, run aside, since HiGHS itself may take minutes to stop.

A small program gets a thread. A large one gets a process, which can be killed in the middle of
presolve or of the root's linear program, where HiGHS makes no callback.
"""

import contextlib
import math
import pickle
import queue
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import highspy
import numpy as np

from ..arrays import Floats
from ..linear import Program
from ..run import Run, Stopped
from ..worker import Crashed, Tell, Worker
from .lp import checked, compressed, new_highs

_MOST_ENTRIES_IN_A_THREAD = 50_000
_MOST_INTEGERS_IN_A_THREAD = 600
_POLL_SECONDS = 0.05
_Status = highspy.HighsModelStatus


class Update(NamedTuple):
    """A lower bound, which is infinite if nothing is feasible, and perhaps a better solution."""

    bound: float
    values: Floats | None = None
    nodes: int = 0  # since the last update
    final: bool = False


class _Problem(NamedTuple):
    program: Program
    cost: Floats
    start: Floats | None
    options: dict[str, Any]


class MipSolver(contextlib.AbstractContextManager["MipSolver"]):
    """Solves one program after another. Leaving its `with` block ends the search."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._stop = threading.Event()
        self._worker: Worker | None = None

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._worker:
            self._worker.close()

    def minimise(
        self, program: Program, cost: Floats, start: Floats | None = None
    ) -> Iterator[Update]:
        """Updates until the program is solved, or raises `Stopped`. `start` sets every column."""
        options = {
            "threads": self.run.threads,
            "time_limit": self.run.seconds_left,
            "mip_rel_gap": self.run.gap / 2,
            "mip_abs_gap": 0.0,
            "large_matrix_value": math.inf,
        }
        updates = self._start(_Problem(program, cost, start, options))
        while not self.run.must_stop():
            try:
                update = updates.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(update, Crashed):
                raise MemoryError(f"HiGHS may have run out of memory; {update}")
            if isinstance(update, Exception):
                raise update
            self.run.nodes += update.nodes
            yield update
            if update.final:
                return
        raise Stopped

    def _start(self, problem: _Problem) -> queue.SimpleQueue[Update | Exception]:
        lower, upper, integer, rows = problem.program
        if (
            len(rows.entries.value) > _MOST_ENTRIES_IN_A_THREAD
            or (integer & (lower < upper)).sum() > _MOST_INTEGERS_IN_A_THREAD
        ):
            self._worker = self._worker or Worker()
            self._worker.start(pickle.dumps(partial(_work, problem, None)))
            return self._worker.messages
        updates: queue.SimpleQueue[Update | Exception] = queue.SimpleQueue()
        # Not a daemon: HiGHS would crash if it called back into a Python that has shut down.
        threading.Thread(target=_work, args=(problem, self._stop, updates.put)).start()
        return updates


def _work(problem: _Problem, stop: threading.Event | None, tell: Tell) -> None:
    try:
        _search(problem, stop, tell)
    except Exception as error:
        tell(error)


def _search(problem: _Problem, stop: threading.Event | None, tell: Tell) -> None:
    highs = _loaded(problem)
    counted, told = 0, -math.inf

    def report(bound: float, nodes: int, values: Any = None, final: bool = False) -> None:
        nonlocal counted, told
        if final or values is not None or bound > told or nodes >= counted + 100:
            values = None if values is None else np.array(values)
            tell(Update(bound, values, max(nodes - counted, 0), final))
            counted, told = max(nodes, counted), bound

    def on_poll(event: Any) -> None:
        event.interrupt(bool(stop and stop.is_set()))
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
    elif status == _Status.kUnbounded:
        report(-math.inf, nodes, final=True)
    elif status in (
        _Status.kInfeasible,
        _Status.kUnboundedOrInfeasible,
    ):  # no MIP here is unbounded
        report(math.inf, nodes, final=True)
    elif status not in (_Status.kTimeLimit, _Status.kInterrupt):
        raise RuntimeError(f"HiGHS failed on a mixed-integer program: {status.name}")


def _loaded(problem: _Problem) -> highspy.Highs:
    program, cost, start, options = problem
    highs, rows = new_highs(**options), program.rows
    columns = np.arange(len(cost), dtype=np.int32)
    checked(highs.addVars(len(columns), program.lower, program.upper))
    checked(highs.changeColsCost(len(columns), columns, cost))
    checked(highs.changeColsIntegrality(len(columns), columns, program.integer.astype(np.uint8)))
    entries = compressed(len(rows.lower), rows.entries)
    checked(highs.addRows(len(rows.lower), rows.lower, rows.upper, *entries))
    if start is not None:
        checked(highs.setSolution(len(columns), columns, start))  # any later edit discards it
    return highs
