"""One method on one instance, as it is run in a worker."""

import functools
import inspect
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..api import solve
from ..instance import Instance
from ..solution import Progress, Status
from ..starts import edges_of
from ..testbed.families import generate
from ..worker import Tell

Arcs = tuple[int, ...]
_WARM_UP_SECONDS = 0.05


class Answer(NamedTuple):
    """What a method says, before its trees are checked and scored."""

    status: str
    seconds: float | None = None
    arcs: Arcs | None = None
    error: str | None = None
    lower_bound: float | None = None  # these three come from our own methods only
    trace: tuple[Progress, ...] = ()
    root_bound: float | None = None
    reported: tuple[tuple[float, Arcs], ...] = ()  # a user's trees on the way, with their times


@dataclass(frozen=True)
class Job:
    instance: Instance
    method: str | Callable[..., Any]
    limits: dict[str, Any]  # seed, time_limit and threads

    def serve(self, tell: Tell) -> None:
        self.prepare()
        tell("ready")
        tell(self.run())

    def prepare(self) -> None:
        # A user's method is likely to call ours, if only to score a tree.
        ours = self.method if isinstance(self.method, str) else "midpoint"
        _warm_up(ours, self.instance.directed)

    def run(self) -> Answer:
        started = time.perf_counter()
        try:
            if isinstance(self.method, str):
                return self._run_ours(self.method)
            return self._run_users(self.method)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            message = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
            return Answer("failed", time.perf_counter() - started, error=message)

    def _run_ours(self, method: str) -> Answer:
        try:
            found = solve(self.instance, method, **self.limits)
        except ValueError as error:
            return Answer("refused", error=str(error))
        if found.status == Status.INTERRUPTED:
            raise KeyboardInterrupt
        proves = found.statistics if found.status != Status.FEASIBLE else None
        bounds = found.lower_bound, found.trace, proves.root_bound if proves else None
        return Answer(str(found.status), found.seconds, found.arcs, None, *bounds)

    def _run_users(self, method: Callable[..., Any]) -> Answer:
        reported: list[tuple[float, list[Any]]] = []

        def report(tree: Any) -> None:
            reported.append((time.perf_counter() - started, edges_of(tree)))

        options = accepted_by(method, self.limits | {"report": report})
        started = time.perf_counter()
        tree = method(self.instance, **options)
        try:
            report(tree)
            trees = [(at, tuple(self.instance.arc_numbers(e).tolist())) for at, e in reported]
        except ValueError as error:
            return Answer("invalid", time.perf_counter() - started, error=str(error))
        return Answer(str(Status.FEASIBLE), *trees[-1], reported=tuple(trees[:-1]))


def accepted_by(function: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    """Those that the function names as parameters, and that a `partial` has not fixed."""
    named = inspect.signature(function).parameters.keys() - getattr(function, "keywords", {}).keys()
    return {name: value for name, value in options.items() if name in named}


@functools.cache
def _warm_up(method: str, directed: bool) -> None:
    """So that no timed run pays for imports or for loading compiled code."""
    instance = generate("plane50" if directed else "undirected_plane50", 12, 1)
    job = Job(instance, method, {"time_limit": _WARM_UP_SECONDS, "threads": 1})
    for _ in range(5):  # a run that loads one kernel may have no time left to reach the next
        if (job.run().seconds or 0) < 2 * _WARM_UP_SECONDS:
            break
