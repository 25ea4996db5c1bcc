"""The lowest plane above all paths of a diagram, at one point: a small LP, solved in place.

Thousands of these are solved a second, which is far more than one call to HiGHS each would allow.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, IntTable
from regret_milp.kernels import leaf, subkernel

from ...tolerances import LEAST_GAIN
from .diagram import Diagram, longest_path

_PIVOTS_A_ROW = 30
_LEAST_PIVOT = 1e-7  # a smaller entry may be rounding, and would spoil the inverse


class Aim(NamedTuple):
    point: Floats  # for each coordinate; the first is not read
    steepest: float  # no slope needs to fall below minus this
    tolerance: float
    useless: float  # a height at the point, at which the search may give up


class Plane(NamedTuple):
    constant: float
    slopes: Floats
    least: float  # no plane is lower at the point, as this mix of choices shows:
    choices: IntTable
    weights: Floats
    least_constant: float  # of the parallel plane through those choices


@leaf
def _pivot(inverse: FloatTable, weights: Floats, column: Floats) -> int:
    """Bring `column` into the basis. Returns its row, or -1 if no weight limits it."""
    leaving, step = -1, np.inf
    for row in range(len(column)):
        if column[row] > _LEAST_PIVOT and weights[row] < step * column[row]:
            leaving, step = row, weights[row] / column[row]
    if leaving >= 0:
        pivot, own = column[leaving], inverse[leaving]
        for index in range(len(own)):
            own[index] /= pivot
        for row in range(len(column)):
            other, factor = inverse[row], column[row]
            if row != leaving and factor != 0:
                weights[row] -= factor * step
                for index in range(len(own)):
                    other[index] -= factor * own[index]
        weights[leaving] = step
    return leaving


@subkernel
def lowest_plane(diagram: Diagram, arcs: int, size: int, aim: Aim) -> Plane:
    """A path is a choice of one coordinate for each of `size` turns. Coordinate 0 has no slope.

    The simplex runs on the dual, which mixes choices to average the point. The constant is
    recomputed over all paths at the end, so the plane is valid however the simplex fared.
    """
    rows, choice = len(aim.point), np.full(size, 0)
    inverse, column, choices = np.zeros((rows, rows)), np.zeros(rows), np.full((rows, size), 0)
    slopes, weights = np.full(rows, np.inf), aim.point.copy()
    slopes[0], weights[0], inverse[0, 0] = 0.0, 1.0, 1.0
    least = constant = longest_path(diagram, arcs, slopes, choice)
    for row in range(1, rows):
        inverse[row, row], slopes[row] = 1.0, -aim.steepest
        least -= aim.steepest * weights[row]
    for _ in range(_PIVOTS_A_ROW * rows):
        gain, slack = longest_path(diagram, arcs, slopes, choice) - constant, 0
        for row in range(1, rows):
            if -aim.steepest - slopes[row] > gain:
                gain, slack = -aim.steepest - slopes[row], row
        if gain <= aim.tolerance or least >= aim.useless:
            break
        for row in range(rows):
            total = inverse[row, slack]
            if not slack:
                for coordinate in choice:
                    total += inverse[row, np.uint64(coordinate)] * (coordinate > 0)
            column[row] = total
        leaving = _pivot(inverse, weights, column)
        if leaving < 0:
            break
        for row in range(1, rows):
            slopes[row] += gain * inverse[leaving, row]
        constant, least = constant + gain * inverse[leaving, 0], least + gain * weights[leaving]
        for turn in range(size):
            choices[leaving, turn] = 0 if slack else choice[turn]

    for row in range(rows):
        if abs(slopes[row]) <= LEAST_GAIN:
            slopes[row] = 0.0
    above_all = longest_path(diagram, arcs, slopes, choice)
    return Plane(above_all, slopes, least, choices, weights, constant)
