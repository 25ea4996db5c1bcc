"""Values for a program's columns that pass its rows as they stand, with integers rounded."""

import math

import numpy as np

from ..arrays import Floats
from ..highs.mip import MipSolver
from ..linear import Program
from ..run import Run
from .conditioning import conditioned, trusted
from .propagation import Coefficients, Ranges, propagate

SOLVER_TOLERANCE = 1e-6  # HiGHS's own, on conditioned rows
_NOISE = 1e-9  # what HiGHS may return in place of 0, in a column's conditioned unit


def completed(program: Program, matrix: Coefficients, cost: Floats, run: Run) -> Floats | None:
    """A point of least cost, if there is any. Raises `Stopped` at the time limit or Ctrl-C.

    Propagation alone settles most. Where HiGHS is needed and its integers are not quite whole,
    the search goes on with one of them fixed.
    """
    rows, best, least = program.rows, None, math.inf
    waiting = [Ranges(program.lower.copy(), program.upper.copy())]
    while waiting and (best is None or cost.any()):
        bounds = waiting.pop()
        if propagate(matrix, Ranges(rows.lower, rows.upper), bounds):
            continue
        point: Floats | None = _cheapest_corner(bounds, cost)
        if point is None or rows.broken(point).any():
            point = _by_highs(Program(*bounds, program.integer, rows), cost, run)
        if point is None or cost @ point >= least:
            continue
        broken = rows.broken(point, SOLVER_TOLERANCE)
        if not broken.any():
            best, least = point, float(cost @ point)
            continue
        _, column, value = rows.entries.where(broken[rows.entries.line])
        suspicion = np.abs(value) * (program.integer & (bounds.lower < bounds.upper))[column]
        if not suspicion.any():
            raise ValueError(
                "the model's constraints mix numbers so different in size that double precision "
                "cannot settle them; give its variables bounds, or use smaller constants"
            )
        waiting += _splits(bounds, column[suspicion.argmax()], point)
    return best


def _cheapest_corner(bounds: Ranges, cost: Floats) -> Floats | None:
    """None if the cost falls without end, but for the rows."""
    lower, upper = bounds
    free = np.where(lower > -math.inf, lower, np.minimum(upper, 0.0))
    corner = np.where(cost > 0, lower, np.where(cost < 0, upper, free))
    return corner if np.isfinite(corner).all() else None


def _by_highs(program: Program, cost: Floats, run: Run) -> Floats | None:
    small, unit = conditioned(program, cost)
    small = small._replace(rows=small.rows.selected(trusted(small.rows)))
    size = np.abs(cost * unit).max(initial=0.0) or 1.0
    with MipSolver(run) as solver:
        *_, last = solver.minimise(small, cost * unit / size)
    if last.values is None:
        return None
    whole = small.integer | (np.abs(last.values) < _NOISE)
    values = np.where(whole, last.values.round(), last.values)
    return values.clip(small.lower, small.upper) * unit


def _splits(bounds: Ranges, column: int, point: Floats) -> list[Ranges]:
    """Above, below and at the column's value."""
    parts, value = [], point[column]
    for least, most in (value + 1, math.inf), (-math.inf, value - 1), (value, value):
        lower, upper = bounds.lower.copy(), bounds.upper.copy()
        lower[column], upper[column] = max(lower[column], least), min(upper[column], most)
        if lower[column] <= upper[column]:
            parts.append(Ranges(lower, upper))
    return parts
