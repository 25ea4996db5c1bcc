"""The lowest plane above a table of values, at one point: a small LP, solved in place.

Thousands of these are solved a second, which is far more than one call to HiGHS each would allow.
"""

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable
from regret_milp.kernels import leaf, subkernel

from ...tolerances import LEAST_GAIN

_MOST_PIVOTS = 300
_LEAST_PIVOT = 1e-7  # a smaller entry may be rounding, and would spoil the inverse
_SAMPLE = 128  # choices priced before the best of them enters
_STRIDE = 1_000_003  # a prime, so that a sample is spread over the whole table


@leaf
def _above(choices: IntTable, values: Floats, plane: Floats, size: int, choice: int) -> float:
    height = values[choice]
    for member in range(size):
        height -= plane[choices[choice, member]]
    return height


@leaf
def _pivot(inverse: FloatTable, weights: Floats, column: Floats) -> int:
    """Bring `column` into the basis. Returns its row, or -1 if no weight limits it."""
    leaving, step = -1, np.inf
    for row in range(len(column)):
        if column[row] > _LEAST_PIVOT and weights[row] < step * column[row]:
            leaving, step = row, weights[row] / column[row]
    if leaving >= 0:
        for option in range(len(column)):
            inverse[leaving, option] /= column[leaving]
        for row in range(len(column)):
            if row != leaving and column[row] != 0:
                weights[row] -= column[row] * step
                for option in range(len(column)):
                    inverse[row, option] -= column[row] * inverse[leaving, option]
        weights[leaving] = step
    return leaving


@subkernel
def lowest_plane(
    choices: IntTable, values: Floats, size: int, point: Floats, steepest: float
) -> tuple[float, Floats, Ints]:
    """Minimise `constant + slopes·point`, over planes above the values of all choices.

    A choice takes one option for each of `size` members. Option 0 has no slope, and choice 0 takes
    it everywhere. The simplex runs on the dual, which mixes choices to average `point`. That mix's
    choices are returned too, and `point` gets its weights. The constant is recomputed over all
    choices at the end, so the plane is valid however the simplex fared.
    """
    options, count = len(point), len(values)
    inverse, column, basis = np.zeros((options, options)), np.zeros(options), np.full(options, -1)
    plane, constant = np.full(options, -steepest), values[0]
    for option in range(options):
        inverse[option, option] = 1.0
    plane[0], point[0], basis[0] = 0.0, 1.0, 0
    cursor, stride = 0, _STRIDE % count
    for _ in range(_MOST_PIVOTS):
        gain, entering, slack = LEAST_GAIN / 10, -1, 0
        for priced in range(count):
            cursor += stride if cursor + stride < count else stride - count
            height = _above(choices, values, plane, size, cursor) - constant
            if height > gain:
                gain, entering = height, cursor
            if priced >= _SAMPLE and entering >= 0:
                break
        for option in range(1, options):
            if -steepest - plane[option] > gain:
                gain, entering, slack = -steepest - plane[option], -1, option
        if entering < 0 and not slack:
            break
        for row in range(options):
            column[row] = inverse[row, slack]
        for member in range(size):
            if not slack and choices[entering, member] > 0:
                for row in range(options):
                    column[row] += inverse[row, choices[entering, member]]
        leaving = _pivot(inverse, point, column)
        if leaving < 0:
            break
        for option in range(1, options):
            plane[option] += gain * inverse[leaving, option]
        constant, basis[leaving] = constant + gain * inverse[leaving, 0], entering

    for option in range(options):
        if abs(plane[option]) <= LEAST_GAIN:
            plane[option] = 0.0
    constant = -np.inf
    for choice in range(count):
        constant = max(constant, _above(choices, values, plane, size, choice))
    return constant, plane, basis
