"""Users' rows, rewritten so that a solver's absolute tolerances suit them, whatever their units.

A big M is cut down to what its row needs. If it stayed, an integer of 1 / M would pass for 0.
"""

import math

import numpy as np

from ..arrays import Floats, Mask
from ..linear import ROUNDING, Entries, LinearRows, Program, stacked
from .propagation import Ranges, coefficients_of, propagate

_ROUNDS = 3  # a bound that one column gains may free another
_LARGEST_TRUSTED = 1e7  # beside terms near 1; HiGHS takes 1e-6 for a whole number
_IMPOSSIBLE = LinearRows.one(1.0, 1.0, np.zeros(0, np.int64))


def conditioned(program: Program, cost: Floats, tree_columns: int = 0) -> tuple[Program, Floats]:
    """An equivalent program, and each column's unit in it.

    Every choice of the first `tree_columns` keeps its least `cost` over the other columns.
    """
    lower, upper, integer, rows = program
    lower = np.where(integer, np.ceil(lower - ROUNDING * np.abs(lower)), lower)
    upper = np.where(integer, np.floor(upper + ROUNDING * np.abs(upper)), upper)
    matrix, at_most = coefficients_of(program), one_sided(rows)
    own = np.arange(len(lower)) >= tree_columns
    for _ in range(_ROUNDS):
        if (lower > upper).any() or propagate(matrix, Ranges(*rows[:2]), Ranges(lower, upper)):
            return Program(lower, np.maximum(lower, upper), integer, _IMPOSSIBLE), 1.0 + 0 * cost
        mirrored = at_most._replace(entries=at_most.entries.times(-1))
        upper = np.where(own & (cost >= 0), _enough(Program(lower, upper, integer, at_most)), upper)
        least = -_enough(Program(-upper, -lower, integer, mirrored))
        lower = np.where(own & (cost <= 0), least, lower)

    _, column, value = rows.entries
    fixed = lower[column] == upper[column]
    rows = rows.less(rows.sums(np.where(fixed, lower[column], 0.0) * value)).where(~fixed)
    equal = rows.lower == rows.upper
    tight = _tightened(Program(lower, upper, integer, one_sided(rows.selected(~equal))))
    equal &= (rows.sums(rows.entries.value != 0) > 0) | (rows.lower != 0)
    return _balanced(Program(lower, upper, integer, stacked([rows.selected(equal), tight])))


def trusted(rows: LinearRows) -> Mask:
    """The conditioned rows that an LP solver may be given. The others can only be checked."""
    return rows.sums(np.abs(rows.entries.value) > _LARGEST_TRUSTED) == 0


def without_offset(rows: LinearRows, usable: Mask, tree_size: int) -> LinearRows:
    """Take out what a row charges all `usable` columns alike: a tree has `tree_size` of them."""
    count, (row, column, value) = len(rows.lower), rows.entries
    on_arc = usable[column]
    least, most = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, row[on_arc], value[on_arc])
    np.maximum.at(most, row[on_arc], value[on_arc])
    everywhere = rows.sums(on_arc) == max(usable.sum(), 1)
    offset = np.where(everywhere & (most - least < np.abs(least) / 100), least, 0.0)
    total, slack = offset * tree_size, np.abs(offset) * tree_size * ROUNDING / 4
    value = value - offset[row] * on_arc
    entries = Entries(row, column, value).where(value != 0)
    return LinearRows(rows.lower - total - slack, rows.upper - total + slack, entries)


def one_sided(rows: LinearRows) -> LinearRows:
    """The same rows, with upper limits alone."""
    flipped = LinearRows(-rows.upper, -rows.lower, rows.entries.times(-1))
    both = stacked([side.selected(side.upper < math.inf) for side in (rows, flipped)])
    return both._replace(lower=np.full(len(both.lower), -math.inf))


def _worst_ends(program: Program) -> Floats:
    """For each entry of one-sided rows, the bound of its column that leaves the least room."""
    _, column, value = program.rows.entries
    return np.where(value > 0, program.upper[column], program.lower[column])


def _enough(program: Program) -> Floats:
    """Upper bounds past which no column helps any of the one-sided rows."""
    lower, upper, integer, rows = program
    row, column, value = rows.entries
    terms = value * _worst_ends(program)
    endless = np.isinf(terms)
    terms[endless] = 0.0
    excess = rows.sums(terms) - rows.upper
    error = ROUNDING * (rows.sums(np.abs(terms)) + np.abs(rows.upper))
    needed = np.where(rows.sums(endless)[row] > endless, np.inf, (excess + error)[row] - terms)
    helps, enough = value < 0, lower.copy()
    np.maximum.at(enough, column[helps], needed[helps] / -value[helps])
    enough = np.where(integer, np.ceil(enough), enough)
    return np.where(enough > -np.inf, np.minimum(enough, upper), upper)


def _tightened(program: Program) -> LinearRows:
    """An integer that makes its one-sided row hold by one step needs no more weight than that.

    Rows that hold anyway are left out.
    """
    rows, ends = program.rows, _worst_ends(program)
    row, column, value = rows.entries
    excess = -rows.less(rows.sums(value * ends)).upper
    most = (excess + ROUNDING * (rows.sums(np.abs(value * ends)) + np.abs(rows.upper)))[row]
    cut = program.integer[column] & (np.abs(value) > 2 * most) & (excess[row] > 0)
    ends, smaller = np.where(cut, ends, 0.0), np.where(cut, np.copysign(most, value), value)
    # In two steps, so that M cancels before the small numbers are added.
    rows = rows.less(rows.sums(value * ends)).less(-rows.sums(smaller * ends))
    return rows._replace(entries=Entries(row, column, smaller)).selected(excess > 0)


def _balanced(program: Program) -> tuple[Program, Floats]:
    """Scale rows and continuous columns by powers of two, to bring the entries close to 1.

    A column's unit is the smallest that any of its rows calls for, since a tolerance on too large
    a unit would hide whole terms. A row's own scale comes from its limit and its integers.
    """
    lower, upper, integer, rows = program
    row, column, value = rows.entries
    log_value, limit = np.log2(np.abs(value)), np.abs(rows.upper)
    log_limit = np.log2(np.where(limit > 0, limit, 1.0))

    def row_scales(log_unit: Floats) -> Floats:
        known = np.isfinite(log_unit[column])
        total = rows.sums(np.where(known, log_value + log_unit[column], 0.0)) + log_limit
        count = rows.sums(known) + (limit > 0)
        return np.where(count > 0, total / np.maximum(count, 1), np.inf)

    log_unit = np.where(integer, 0.0, np.inf)
    for _ in range(_ROUNDS):
        unknown = np.isinf(log_unit[column])
        called_for = row_scales(log_unit)[row] - log_value
        np.minimum.at(log_unit, column[unknown], called_for[unknown])
    log_unit = np.nan_to_num(log_unit, posinf=0.0).round()

    scale, continuous = np.full(len(limit), -np.inf), ~integer[column]
    np.maximum.at(scale, row[continuous], (log_value + log_unit[column])[continuous])
    scale = np.nan_to_num(np.where(np.isinf(scale), row_scales(log_unit), scale), posinf=0.0)
    factor, unit = 2.0 ** -scale.round(), 2.0**log_unit
    entries = Entries(row, column, value * factor[row] * unit[column])
    rows = LinearRows(rows.lower * factor, rows.upper * factor, entries)
    return Program(lower / unit, upper / unit, integer, rows), unit
