"""Checking what a result says about its tree against the instance. Nothing here solves."""

import math
import sys
from typing import Any

from ..constraints import Constraints, broken_rule
from ..files.node_link import label_from_json
from ..instance import Instance
from ..solution import Solution, Status
from ..starts import allowed_arcs
from ..wording import label_text
from .regret import max_regret

TOLERANCE = 1e-9  # relative; JSON keeps every digit, so only the order of a sum may differ
_USUAL_GAP = 1e-4  # at which other solvers say "optimal"


class MismatchError(ValueError):
    """The result can be read, but is not true of the instance."""


def claimed_solution(instance: Instance, claim: Any, **history: Any) -> Solution:
    """`claim` has the keys of `Solution.to_dict`, of which only edges and regret are needed."""
    if not (isinstance(claim, dict) and "regret" in claim and isinstance(claim.get("edges"), list)):
        raise ValueError('not a result: it needs "regret" and a list of "edges"')
    status = claim.get("status", Status.FEASIBLE)
    if status not in list(Status):
        raise ValueError(f'"status" is {status!r}, not one of {", ".join(Status)}')
    if not all(isinstance(edge, list) and len(edge) in (2, 3) for edge in claim["edges"]):
        raise ValueError('"edges" must be a list of [source, target]')
    regret = _number(claim, "regret")
    bound = _number(claim, "lower_bound", regret if status == Status.OPTIMAL else 0.0)
    method, seconds = label_text(claim.get("method", "unknown")), _number(claim, "seconds")
    edges: Any = label_from_json(claim["edges"])
    rival: Any = label_from_json(claim.get("rival") or []) if claim.get("bind_rival") else ()
    rest = history | _terms(claim)
    try:
        arcs = tuple(sorted(instance.arc_numbers(edges).tolist()))
        if claim.get("bind_rival"):
            rest["bound_rival"] = tuple(instance.arc_numbers(rival).tolist())
        solution = Solution(instance, arcs, Status(status), regret, bound, method, seconds, **rest)
        _check_tree(solution, label_from_json(claim.get("root")))
    except ValueError as error:
        raise MismatchError(str(error)) from None
    _check_bound(solution, _number(claim, "gap", solution.gap))
    return solution


def _terms(claim: dict[str, Any]) -> dict[str, Any]:
    """What the tree was solved under. Null means that it was not recorded."""
    rules, others = claim.get("constraints"), claim.get("other_constraints", False)
    if not isinstance(others, bool | None):
        raise ValueError(f'"other_constraints" is {others!r}, not true or false')
    tolerance = claim.get("tolerance", _USUAL_GAP)
    if tolerance is not None and not 0 <= _number(claim, "tolerance") < 1:
        raise ValueError(f'"tolerance" is {tolerance!r}, not at least 0 and below 1')
    constraints = None if rules is None else _constraints(rules)
    return {
        "constraints": constraints,
        "other_constraints": others,
        "tolerance": tolerance,
        "objective": _number(claim, "objective") if "objective" in claim else None,
        "regret_is_exact": claim.get("regret_is_exact") is not False or not claim.get("bind_rival"),
    }


def _constraints(rules: Any) -> Constraints:
    """The inverse of `Constraints.to_dict`."""
    try:
        given: dict[str, Any] = {name: label_from_json(value) for name, value in rules.items()}
        by_node = {k: dict(v) for k, v in given.items() if "max_" in k and isinstance(v, tuple)}
        given.update(by_node)
        return Constraints(**given)
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f'"constraints" is damaged: {error}') from None


def _check_tree(solution: Solution, root: Any) -> None:
    instance, regret = solution.instance, solution.regret
    recomputed = max_regret(instance, solution.edges).regret
    if solution.bound_rival is not None:
        _check_bound_rival(solution, recomputed)
    elif not math.isclose(regret, recomputed, rel_tol=TOLERANCE):
        raise ValueError(f"the regret is given as {regret!r}, but the tree's is {recomputed!r}")
    if instance.directed and root is not None and root != solution.root:
        raise ValueError(f"the root is given as {root!r}, but the tree's is {solution.root!r}")
    rules = solution.constraints
    if rules and (fault := broken_rule(instance, rules, solution.arcs)):
        raise ValueError(f"the tree breaks its own constraints: {fault}")


def _check_bound_rival(solution: Solution, against_all: float) -> None:
    """Only a search can tell that no allowed rival is better."""
    instance, regret, worst = solution.instance, solution.regret, solution.worst_case
    allowed_arcs(instance, worst.rival, solution.constraints, "the rival")
    most = worst.regret if solution.regret_is_exact else against_all
    if not worst.regret * (1 - TOLERANCE) <= regret <= most * (1 + TOLERANCE):
        raise ValueError(f"the regret is given as {regret!r}, but the rival gains {worst.regret!r}")


def _check_bound(solution: Solution, gap: float) -> None:
    bound, regret, tolerance = solution.lower_bound, solution.regret, solution.tolerance
    if solution.objective is not None:  # the bound is on that, which only its model could check
        if bound > solution.objective:
            raise MismatchError(f"the lower bound {bound!r} is above the objective")
        return
    if bound > regret * (1 + TOLERANCE):
        raise MismatchError(f"the lower bound {bound!r} is above the regret {regret!r}")
    if bound < 0:
        raise MismatchError(f"the lower bound {bound!r} is negative, which no regret is")
    if abs(gap - solution.gap) > TOLERANCE:
        raise MismatchError(
            f"the gap is given as {gap!r}, but regret and bound make it {solution.gap!r}"
        )
    too_wide = solution.gap >= 1 if tolerance is None else solution.gap > tolerance + TOLERANCE
    if solution.status is Status.OPTIMAL and too_wide:
        raise MismatchError(f"the tree is called optimal, but its gap is {solution.gap:.4%}")


def _number(claim: dict[str, Any], key: str, default: float = 0.0) -> float:
    value = claim.get(key, default)
    if type(value) not in (int, float) or not abs(value) <= sys.float_info.max:
        raise ValueError(f'"{key}" is {value!r}, not a finite number')
    return float(value)
