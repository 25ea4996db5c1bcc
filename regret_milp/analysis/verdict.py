"""Solving again, to see whether a result's lower bound is true."""

from typing import Literal, NamedTuple

from ..api import settings_from
from ..solution import NoTreeError, Progress, Solution, Status
from ..solving import run_method

_SLACK = 1e-6  # relative: the gap of the second solve, and what a better tree must gain


class Verdict(NamedTuple):
    claim: Literal["confirmed", "refuted", "open"]
    reason: str


def verdict_on(solution: Solution, time_limit: float | None) -> Verdict:
    """The claim is that no allowed tree has a regret below `solution.lower_bound`."""
    claimed = solution.lower_bound
    least = claimed * (1 - _SLACK)

    def stop_when_settled(progress: Progress) -> None:
        if progress.regret < least or progress.lower_bound >= least:
            run.time_limit = 0.0

    settings = settings_from(
        constraints=solution.constraints,
        time_limit=time_limit,
        gap=_SLACK,
        progress=stop_when_settled,
    )
    run = settings.new_run()
    try:
        again = run_method(solution.instance, settings, run)
    except NoTreeError:
        return Verdict("open", "solving again found no tree in time")

    if again.regret < least:
        better = f"another tree has regret {again.regret:.10g}, below {claimed:.10g}"
        if solution.other_constraints is None:
            unknown = "but the result is too old to say whether it had side constraints"
            return Verdict("open", f"{better}, {unknown}")
        if solution.other_constraints:
            return Verdict("open", f"{better}, but the result had constraints that it cannot hold")
        return Verdict("refuted", better)
    if again.lower_bound >= least or again.status is Status.OPTIMAL:
        trees = "tree that meets its constraints" if solution.constraints else "tree"
        return Verdict("confirmed", f"no {trees} has a regret below {claimed:.10g}")
    cause = "was interrupted" if run.interrupted else "reached its time limit"
    return Verdict("open", f"solving again {cause} at a lower bound of {again.lower_bound:.10g}")
