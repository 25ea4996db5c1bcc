"""Users' rows, rewritten so that a solver's absolute tolerances suit them, whatever their units."""

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import lsqr

from ..arrays import Floats, Mask
from ..linear import Entries, LinearRows, Program

_ROUNDING = 4 * np.finfo(float).eps


def without_offset(rows: LinearRows, usable: Mask, tree_size: int) -> LinearRows:
    """Take out what a row charges all `usable` columns alike: a tree has `tree_size` of them."""
    count, (row, column, value) = len(rows.lower), rows.entries
    on_arc = usable[column]
    least, most = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, row[on_arc], value[on_arc])
    np.maximum.at(most, row[on_arc], value[on_arc])
    everywhere = rows.sums(on_arc) == max(usable.sum(), 1)
    offset = np.where(everywhere & (most - least < np.abs(least) / 100), least, 0.0)
    total, slack = offset * tree_size, np.abs(offset) * tree_size * _ROUNDING
    value = value - offset[row] * on_arc
    entries = Entries(row, column, value).where(value != 0)
    return LinearRows(rows.lower - total - slack, rows.upper - total + slack, entries)


def clipped(rows: LinearRows, binary: Mask) -> LinearRows:
    """In a row of binaries, a term that overwhelms the rest does so at a modest size too."""
    row, column, value = rows.entries
    sides = np.abs(np.array([rows.lower, rows.upper]))
    reach = np.where(np.isinf(sides), 0.0, sides).max(axis=0)
    reach[row[~binary[column]]] = np.inf
    for sign in (1, -1):
        enough = 2 * (reach + rows.sums(np.maximum(-sign * value, 0)))
        value = sign * np.minimum(sign * value, np.where(enough > 0, enough, np.inf)[row])
    return rows._replace(entries=Entries(row, column, value))


def balanced(program: Program) -> tuple[Program, Floats]:
    """Scale rows and continuous columns by powers of two, to bring the entries close to 1.

    Also returns each column's unit. The exponents are those of least squares (Curtis and Reid).
    """
    (lower, upper, (row, column, value)), count = program.rows, len(program.rows.lower)
    exponent = np.zeros(count + len(program.lower))
    if len(value):
        entry, free = np.arange(len(value)), ~program.integer[column]
        places = np.append(entry, entry[free]), np.append(row, count + column[free])
        sums = sparse.csr_array((np.ones(len(places[0])), places), (len(entry), len(exponent)))
        exponent = lsqr(sums, -np.log2(np.abs(value)))[0].round()
    factor, unit = np.split(2.0**exponent, [count])
    entries = Entries(row, column, value * factor[row] * unit[column])
    rows = LinearRows(lower * factor, upper * factor, entries)
    return Program(program.lower / unit, program.upper / unit, program.integer, rows), unit
