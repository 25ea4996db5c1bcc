"""Checking what a result says about its tree against the instance."""

import math
import sys
from typing import Any

from ..files.node_link import label_from_json
from ..instance import Instance
from ..solution import Solution, Status
from ..wording import label_text
from .regret import max_regret

TOLERANCE = 1e-9  # relative; JSON keeps every digit, so only the order of a sum may differ


class MismatchError(ValueError):
    """The result can be read, but is not true of the instance."""


def claimed_solution(instance: Instance, claim: Any, **history: Any) -> Solution:
    """`claim` has the keys of `Solution.to_dict`, of which only edges and regret are needed."""
    if not (isinstance(claim, dict) and "regret" in claim and isinstance(claim.get("edges"), list)):
        raise ValueError('not a result: it needs "regret" and a list of "edges"')
    regret = _number(claim, "regret")
    bound, seconds = _number(claim, "lower_bound"), _number(claim, "seconds")
    status = claim.get("status", Status.FEASIBLE)
    if status not in list(Status):
        raise ValueError(f'"status" is {status!r}, not one of {", ".join(Status)}')
    if not all(isinstance(edge, list) and len(edge) in (2, 3) for edge in claim["edges"]):
        raise ValueError('"edges" must be a list of [source, target]')
    edges: Any = label_from_json(claim["edges"])
    try:
        recomputed = max_regret(instance, edges).regret
    except ValueError as error:
        raise MismatchError(str(error)) from None
    if not math.isclose(regret, recomputed, rel_tol=TOLERANCE):
        raise MismatchError(f"the regret is given as {regret!r}, but the tree's is {recomputed!r}")
    if bound > regret * (1 + TOLERANCE):
        raise MismatchError(f"the lower bound {bound!r} is above the regret {regret!r}")

    arcs = tuple(sorted(instance.arc_numbers(edges).tolist()))
    method = label_text(claim.get("method", "unknown"))
    solution = Solution(instance, arcs, Status(status), regret, bound, method, seconds, **history)
    if "gap" in claim and abs(_number(claim, "gap") - solution.gap) > TOLERANCE:
        raise MismatchError(
            f"the gap is given as {claim['gap']!r}, but regret and bound make it {solution.gap!r}"
        )
    root = label_from_json(claim.get("root"))
    if instance.directed and root is not None and root != solution.root:
        raise MismatchError(f"the root is given as {root!r}, but the tree's is {solution.root!r}")
    return solution


def _number(claim: dict[str, Any], key: str) -> float:
    value = claim.get(key, 0.0)
    if type(value) not in (int, float) or not abs(value) <= sys.float_info.max:
        raise ValueError(f'"{key}" is {value!r}, not a finite number')
    return float(value)
