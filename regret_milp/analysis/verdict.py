"""Solving again, to see whether a result's lower bound is true."""

from dataclasses import replace
from typing import Literal, NamedTuple

from .. import clock
from ..api import settings_from, solve
from ..solution import NoTreeError, Progress, Solution, Status
from ..solving import run_method
from .regret import regret_against

_SLACK = 1e-6  # relative: the gap of the second solve, and what a better tree must gain


class Verdict(NamedTuple):
    claim: Literal["confirmed", "refuted", "open"]
    reason: str


def verdict_on(solution: Solution, time_limit: float | None) -> Verdict:
    """The claim is that no allowed tree has a regret below `solution.lower_bound`."""
    if solution.objective is not None:
        return Verdict("open", "its bound is on the objective of a model, which it cannot hold")
    if solution.bind_rival and solution.regret_is_exact:
        began = clock.now()
        if verdict := _against_the_rival(solution, time_limit):
            return verdict
        time_limit = time_limit and max(time_limit - (clock.now() - began), 0.0)
    claimed = solution.lower_bound
    least = claimed * (1 - _SLACK)

    def stop_when_settled(progress: Progress) -> None:
        if progress.regret < least or progress.lower_bound >= least:
            run.time_limit = 0.0

    settings = settings_from(
        constraints=solution.constraints,
        time_limit=time_limit,
        gap=_SLACK,
        bind_rival=solution.bind_rival,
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


def _against_the_rival(solution: Solution, time_limit: float | None) -> Verdict | None:
    """None if the result's own rival is indeed the best allowed one."""
    instance, worst = solution.instance, solution.worst_case
    scenario = replace(instance, lower=worst.weights, upper=worst.weights)
    best = solve(
        scenario, constraints=solution.constraints, start=worst.rival, time_limit=time_limit
    )
    regret = regret_against(instance, solution.arcs, best.arcs).regret
    if regret > solution.regret * (1 + _SLACK):
        return Verdict("refuted", f"against another allowed rival its regret is {regret:.10g}")
    if best.status is not Status.OPTIMAL:
        return Verdict("open", "the search for a better allowed rival was cut short")
    return None
