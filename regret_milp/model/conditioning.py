"""Users' rows, rewritten so that a solver's absolute tolerances suit them, whatever their units."""

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import lsqr

from ..arrays import Floats, Mask
from ..linear import LinearRows, Program

_ROUNDING = 4 * np.finfo(float).eps


def without_offset(rows: LinearRows, usable: Mask, tree_size: int) -> LinearRows:
    """Take out what a row charges all `usable` columns alike: a tree has `tree_size` of them."""
    count = len(rows.lower)
    on_arc = usable[rows.arc]
    least, most = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, rows.row[on_arc], rows.value[on_arc])
    np.maximum.at(most, rows.row[on_arc], rows.value[on_arc])
    everywhere = np.bincount(rows.row[on_arc], minlength=count) == max(usable.sum(), 1)
    offset = np.where(everywhere & (most - least < np.abs(least) / 100), least, 0.0)
    total, slack = offset * tree_size, np.abs(offset) * tree_size * _ROUNDING
    value = rows.value - offset[rows.row] * on_arc
    moved = LinearRows(rows.lower - total - slack, rows.upper - total + slack, *rows[2:4], value)
    return moved.entries(value != 0)


def clipped(rows: LinearRows, binary: Mask) -> LinearRows:
    """In a row of binaries, a term that overwhelms the rest does so at a modest size too."""
    count, value = len(rows.lower), rows.value
    sides = np.abs(np.array([rows.lower, rows.upper]))
    reach = np.where(np.isinf(sides), 0.0, sides).max(axis=0)
    reach[rows.row[~binary[rows.arc]]] = np.inf
    for sign in (1, -1):
        enough = 2 * (reach + np.bincount(rows.row, np.maximum(-sign * value, 0), count))
        value = sign * np.minimum(sign * value, np.where(enough > 0, enough, np.inf)[rows.row])
    return rows._replace(value=value)


def balanced(program: Program) -> tuple[Program, Floats]:
    """Scale rows and continuous columns by powers of two, to bring the entries close to 1.

    Also returns each column's unit. The exponents are those of least squares (Curtis and Reid).
    """
    rows, count = program.rows, len(program.rows.lower)
    exponent = np.zeros(count + len(program.lower))
    if len(rows.value):
        entry, free = np.arange(len(rows.value)), ~program.integer[rows.arc]
        places = np.append(entry, entry[free]), np.append(rows.row, count + rows.arc[free])
        sums = sparse.csr_array((np.ones(len(places[0])), places), (len(entry), len(exponent)))
        exponent = lsqr(sums, -np.log2(np.abs(rows.value)))[0].round()
    factor, unit = np.split(2.0**exponent, [count])
    value = rows.value * factor[rows.row] * unit[rows.arc]
    rows = LinearRows(rows.lower * factor, rows.upper * factor, rows.row, rows.arc, value)
    return Program(program.lower / unit, program.upper / unit, program.integer, rows), unit
