"""From Pyomo's variables and constraints to the arrays that HiGHS takes."""

import math
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from pyomo.repn import generate_standard_repn

from ..arrays import Floats, Ints
from ..linear import Entries, LinearRows, Program
from .blocks import Check, paced


class Matrix:
    """Its columns are the given variables, and then others as constraints bring them up."""

    def __init__(self, variables: Iterable[Any], check: Check = lambda: None) -> None:
        self.variables, self._check = list(variables), check
        self._number = {id(variable): column for column, variable in enumerate(self.variables)}
        self._sides, self._sizes = array("d"), array("q")
        self._columns, self._values = array("q"), array("d")

    def point(self, values: Iterable[tuple[Any, float]]) -> Floats:
        point = np.zeros(len(self.variables))
        for variable, value in values:
            if id(variable) in self._number:  # or else no row has it
                point[self._number[id(variable)]] = value
        return point

    def add(self, constraints: Iterable[Any]) -> None:
        # Pyomo's own compiler takes only whole models, and cannot be stopped part of the way.
        for constraint in paced(constraints, self._check):
            body = _linear(constraint.body, "constraint", constraint)
            for side in _range(constraint):
                # Fixed variables join the constant, and 0.1 + 0.2 <= 0.3 must still hold.
                rest = side - body.constant
                self._sides.append(0.0 if abs(rest) <= 1e-14 * abs(body.constant) else rest)
            self._sizes.append(len(body.linear_vars))
            self._columns.extend(map(self.column, body.linear_vars))
            self._values.extend(body.linear_coefs)

    def linear_form(self, objective: Any) -> tuple[Ints, Floats, float]:
        """Its columns, their coefficients, and its constant."""
        body = _linear(objective.expr, "objective", objective)
        columns = np.array([*map(self.column, body.linear_vars)], np.int64)
        return columns, np.array(body.linear_coefs, float), float(body.constant)

    def program(self) -> Program:
        row = np.repeat(np.arange(len(self._sizes)), self._sizes)
        sides = np.array(self._sides[::2]), np.array(self._sides[1::2])
        rows = LinearRows(*sides, Entries(row, np.array(self._columns), np.array(self._values)))
        domains = array("d")
        for variable in paced(self.variables, self._check):
            domains.extend(_domain(variable))
        least, most, integer = np.array(domains).reshape(-1, 3).T.copy()
        return Program(least, most, integer > 0, rows)

    def column(self, variable: Any) -> int:
        column = self._number.setdefault(id(variable), len(self.variables))
        if column == len(self.variables):
            self.variables.append(variable)
        return column


def _linear(expression: Any, kind: str, component: Any) -> Any:
    body = generate_standard_repn(expression, quadratic=False)
    if not body.is_linear():
        raise ValueError(f"the {kind} {component.name} is not linear")
    if not math.isfinite(sum(body.linear_coefs, body.constant)):
        raise ValueError(f"the {kind} {component.name} has a term that is not finite")
    return body


def _range(component: Any) -> tuple[float, float]:
    lower, upper = component.lb, component.ub
    return -math.inf if lower is None else lower, math.inf if upper is None else upper


def _domain(variable: Any) -> tuple[float, float, bool]:
    lower, upper = _range(variable)
    if variable.fixed:
        if variable.value is None:
            raise ValueError(f"the variable {variable.name} is fixed, but has no value")
        lower, upper = max(lower, variable.value), min(upper, variable.value)
    integer = variable.is_integer()
    if not (integer or variable.is_continuous()):
        raise ValueError(f"the variable {variable.name} is neither continuous nor an integer")
    return lower, upper, integer
