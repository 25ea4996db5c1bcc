"""Solving a problem part by part, while its own record stays up to date."""

from collections.abc import Callable

from ..record import Record
from ..reductions.parts import Parts

_REPORT_SECONDS = 0.05


def solve_by_parts(record: Record, solve: Callable[[Record], None]) -> None:
    """Not for side constraints."""
    run, parts = record.run, Parts(record)
    for part in parts.records:
        part.prove(part.regret / 2)
    heartbeat, due = run.heartbeat, run.seconds + _REPORT_SECONDS

    def report() -> None:
        nonlocal due
        started = run.seconds
        parts.pass_on_tree()
        record.prove(sum(part.bound for part in parts.records))
        due = run.seconds + max(_REPORT_SECONDS, 20 * (run.seconds - started))

    def report_if_due() -> None:
        if run.seconds >= due:
            report()
        heartbeat()

    run.heartbeat = report_if_due
    try:
        for part in parts.records:
            if not part.finished():
                solve(part)
    finally:
        run.heartbeat = heartbeat
        report()
