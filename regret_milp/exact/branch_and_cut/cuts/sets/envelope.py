"""The lowest plane above a table of values, at one point: a small LP, solved in place.

Thousands of these are solved a second, which is far more than one call to HiGHS each would allow.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import leaf, subkernel

_MOST_PIVOTS = 300
_SAMPLE = 128  # choices priced before the best of them enters
_STRIDE = 1_000_003  # a prime, so that a sample is spread over the whole table


@leaf
def _above(choices: IntTable, values: Floats, plane: Floats, size: int, choice: int) -> float:
    height = values[choice]
    for member in range(size):
        height -= plane[choices[choice, member]]
    return height


@subkernel
def lowest_plane(
    choices: IntTable,
    values: Floats,
    count: int,
    size: int,
    point: Floats,
    steepest: float,
    basis: Ints,
) -> tuple[float, Floats]:
    """Minimise `constant + slopes·point`, over planes above the values of all `count` choices.

    A choice takes one option for each of `size` members. Option 0 has no slope, and choice 0 takes
    it everywhere. The simplex runs on the dual, which mixes choices to average `point`; `basis`
    gets that mix's choices, and `point` its weights. The constant is recomputed over all choices at
    the end, so the plane is valid however the simplex fared.
    """
    options = len(point)
    inverse, column = np.zeros((options, options)), np.zeros(options)
    plane, constant = np.full(options, -steepest), values[0]
    for option in range(options):
        inverse[option, option], basis[option] = 1.0, -1
    plane[0], point[0], basis[0] = 0.0, 1.0, 0
    cursor, stride = 0, _STRIDE % count
    for _ in range(_MOST_PIVOTS):
        gain, entering, slack = 1e-8, -1, -1
        for priced in range(count):
            cursor += stride - count * (cursor + stride >= count)
            height = _above(choices, values, plane, size, cursor) - constant
            if height > gain:
                gain, entering = height, cursor
            if priced >= _SAMPLE and entering >= 0:
                break
        for option in range(1, options):
            if -steepest - plane[option] > gain:
                gain, entering, slack = -steepest - plane[option], -1, option
        leaving, step = -1, np.inf
        for row in range(options * (entering >= 0 or slack >= 0)):
            column[row] = inverse[row, max(slack, 0)]
            for member in range(size * (slack < 0)):
                column[row] += inverse[row, choices[entering, member]] * (
                    choices[entering, member] > 0
                )
            if column[row] > 1e-7 and point[row] < step * column[row]:
                leaving, step = row, point[row] / column[row]
        if leaving < 0:
            break
        for option in range(options):
            inverse[leaving, option] /= column[leaving]
            plane[option] += gain * inverse[leaving, option]
        constant, plane[0] = constant + plane[0], 0.0
        for row in range(options):
            if row != leaving and column[row] != 0:
                point[row] -= column[row] * step
                for option in range(options):
                    inverse[row, option] -= column[row] * inverse[leaving, option]
        point[leaving], basis[leaving] = step, entering

    for option in range(options):
        plane[option] *= abs(plane[option]) > 1e-7
    constant = -np.inf
    for choice in range(count):
        constant = max(constant, _above(choices, values, plane, size, choice))
    return constant, plane
