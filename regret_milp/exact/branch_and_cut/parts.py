"""Solving a problem part by part, while its own incumbent stays up to date."""

from collections.abc import Callable

from regret_milp.incumbent import Incumbent
from regret_milp.reductions.parts import Parts

_REPORT_SECONDS = 0.05


def solve_by_parts(incumbent: Incumbent, solve: Callable[[Incumbent], None]) -> None:
    """Not for side constraints."""
    run, parts = incumbent.run, Parts(incumbent)
    due = run.seconds + _REPORT_SECONDS

    def report() -> None:
        nonlocal due
        started = run.seconds
        parts.pass_on_tree()
        incumbent.prove(float(parts.standing.bound.sum()))
        due = run.seconds + max(_REPORT_SECONDS, 20 * (run.seconds - started))

    try:
        with run.reporting(lambda: report() if run.seconds >= due else None):
            for index in parts.unsolved():
                run.check()
                solve(parts.incumbent(index, run))
    finally:
        report()
