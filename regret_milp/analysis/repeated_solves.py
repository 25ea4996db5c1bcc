"""Several exact solves of one instance, under one time limit."""

from collections.abc import Callable
from dataclasses import replace

from .. import clock
from ..constraints import Constraints, constraint_rows
from ..instance import Instance
from ..linear import LinearRows, stacked
from ..methods import METHODS, NoTreeError, new_run, run_method
from ..solution import Progress, Solution, Status


class Series:
    """Takes the arguments of `solve`.

    `status` is "optimal" until the time limit or Ctrl-C cuts a solve short.
    """

    def __init__(
        self,
        instance: Instance,
        method: str = "branch-and-cut",
        *,
        constraints: Constraints | None = None,
        time_limit: float | None = None,
        gap: float = 1e-6,
        threads: int | None = None,
        seed: int = 0,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        if not isinstance(instance, Instance):
            raise TypeError(f"expected an Instance, not {type(instance).__name__}")
        exact = [name for name, other in METHODS.items() if other.exact]
        if method not in exact:
            raise ValueError(f"this needs an exact method, not {method!r}: {', '.join(exact)}")
        self.instance, self.status = instance, Status.OPTIMAL
        self._method, self._progress = method, progress
        self._run = new_run(time_limit=time_limit, gap=gap, threads=threads, seed=seed)
        self._rows = constraint_rows(instance, constraints)
        self._deadline: float | None = None

    @property
    def finished(self) -> bool:
        return self.status != Status.OPTIMAL

    def solve(self, *rows: LinearRows) -> Solution:
        run = replace(self._run)
        if self._deadline is not None:
            run.time_limit = max(self._deadline - clock.now(), 0.0)
        every = stacked([self._rows, *rows])
        try:
            solution = run_method(self.instance, self._method, run, every, self._progress)
            self.status = solution.status
        except NoTreeError as error:
            self.status = Status.OPTIMAL if error.proved else Status.TIME_LIMIT
            raise
        finally:
            # The clock starts with the first solve, after any compiling.
            self._deadline = run.started + run.time_limit
            if run.interrupted:
                self.status = Status.INTERRUPTED
        return solution
