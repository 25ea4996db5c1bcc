"""Several exact solves of one instance, under one time limit."""

from typing import Any

from .. import clock
from ..api import settings_from
from ..instance import Instance
from ..linear import LinearRows, stacked
from ..methods import method_names
from ..solution import NoTreeError, Solution, Status
from ..solving import run_method


class RepeatedSolves:
    """Takes the arguments of `solve`.

    `status` is "optimal" until the time limit or Ctrl-C cuts a solve short.
    """

    def __init__(self, instance: Instance, **keywords: Any) -> None:
        if not isinstance(instance, Instance):
            raise TypeError(f"expected an Instance, not {type(instance).__name__}")
        self._settings = settings_from(**keywords)
        method, exact = self._settings.method, method_names(exact=True)
        if method not in exact:
            raise ValueError(f"this needs an exact method, not {method!r}: {', '.join(exact)}")
        self.instance, self.status = instance, Status.OPTIMAL
        self._deadline: float | None = None

    @property
    def finished(self) -> bool:
        return self.status != Status.OPTIMAL

    def solve(self, *rows: LinearRows) -> Solution:
        run = self._settings.new_run()
        if self._deadline is not None:
            run.time_limit = max(self._deadline - clock.now(), 0.0)
        try:
            solution = run_method(self.instance, self._settings, run, stacked(rows))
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
