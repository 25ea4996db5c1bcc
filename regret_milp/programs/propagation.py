"""The bounds that rows imply for their columns, each row in turn, until none gains."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel, leaf
from ..linear import ROUNDING, ROW_TOLERANCE, Entries, Program

_WORTH_PASSING_ON = 1e-7  # a bound that moves less wakes no other row
_MOST_PASSES = 50  # rows in a cycle can move each other's bounds for ever


class Lines(NamedTuple):
    """Entries grouped by line: those of line `k` are at `first[k]:first[k + 1]`."""

    first: Ints
    across: Ints
    value: Floats


def grouped_lines(entries: Entries, lines: int) -> Lines:
    order = np.argsort(entries.line, kind="stable")
    first = np.searchsorted(entries.line[order], np.arange(lines + 1))
    return Lines(first, entries.across[order], entries.value[order])


class Coefficients(NamedTuple):
    """What stays of a program while its limits and bounds change."""

    rows: Lines
    columns: Lines
    integer: Mask


def coefficients_of(program: Program) -> Coefficients:
    entries = program.rows.entries
    rows = grouped_lines(entries, len(program.rows.lower))
    return Coefficients(rows, grouped_lines(entries.turned(), len(program.lower)), program.integer)


class Ranges(NamedTuple):
    lower: Floats
    upper: Floats


class _Queue(NamedTuple):
    """The rows to visit, in a ring. `ends` counts those taken out, and those put in."""

    ring: Ints
    holds: Mask
    ends: Ints


@leaf
def _wake_rows(matrix: Coefficients, queue: _Queue, column: int) -> None:
    for entry in range(matrix.columns.first[column], matrix.columns.first[column + 1]):
        row = matrix.columns.across[entry]
        if not queue.holds[row]:
            queue.ring[queue.ends[1] % len(queue.ring)], queue.holds[row] = row, True
            queue.ends[1] += 1


@leaf
def _least_term(bounds: Ranges, column: int, value: float) -> float:
    return value * (bounds.lower[column] if value > 0 else bounds.upper[column])


@leaf
def _narrow(bounds: Ranges, column: int, most: float, sign: float) -> float:
    """Require `sign * z <= most`, as far as the other bound allows. Returns the change."""
    lower, upper = bounds.lower[column], bounds.upper[column]
    if sign > 0 and most < upper:
        bounds.upper[column] = max(most, lower)
        return upper - bounds.upper[column]
    if sign < 0 and -most > lower:
        bounds.lower[column] = min(-most, upper)
        return bounds.lower[column] - lower
    return 0.0


@leaf
def _apply(
    matrix: Coefficients, bounds: Ranges, queue: _Queue, row: int, sign: float, limit: float
) -> float:
    """Narrow the bounds by `sign * row <= limit`. Returns by how much it must be broken."""
    rows = matrix.rows
    # The largest term is kept apart: it may be infinite, or so large that it swallows the others.
    room, size, largest, largest_at = limit, abs(limit), 0.0, -1
    for entry in range(rows.first[row], rows.first[row + 1]):
        term = _least_term(bounds, rows.across[entry], sign * rows.value[entry])
        if abs(term) > abs(largest):
            term, largest, largest_at = largest, term, entry
        room, size = room - term, size + abs(term)
    whole = size + abs(largest)
    if largest - room > ROUNDING * whole + ROW_TOLERANCE * min(whole, 1.0):
        return largest - room

    for entry in range(rows.first[row], rows.first[row + 1]):
        column, value = rows.across[entry], sign * rows.value[entry]
        left, error = room, ROUNDING * size
        if entry != largest_at:
            left, error = room - largest + _least_term(bounds, column, value), ROUNDING * whole
        if not error < np.inf:
            continue
        if matrix.integer[column]:
            tolerance = error + ROW_TOLERANCE * min(abs(left), 1.0)
            most = np.floor((left + tolerance) / abs(value))
        else:
            most = left / abs(value) if abs(left) > error else 0.0
        if _narrow(bounds, column, most, value) > _WORTH_PASSING_ON:
            _wake_rows(matrix, queue, column)
    return 0.0


@kernel
def propagate(matrix: Coefficients, limits: Ranges, bounds: Ranges) -> float:
    """Narrows `bounds`. Returns by how much the rows are then broken, in all: 0 unless shown."""
    count = len(limits.lower)
    queue = _Queue(np.arange(count), np.full(count, True), np.full(2, 0))
    queue.ends[1] = count
    broken, total = np.zeros(count), 0.0
    while queue.ends[0] < min(queue.ends[1], _MOST_PASSES * count):
        row = queue.ring[queue.ends[0] % count]
        queue.ends[0] += 1
        excess = 0.0
        if limits.upper[row] < np.inf:
            excess += _apply(matrix, bounds, queue, row, 1.0, limits.upper[row])
        if limits.lower[row] > -np.inf:
            excess += _apply(matrix, bounds, queue, row, -1.0, -limits.lower[row])
        queue.holds[row] = False
        total, broken[row] = total + excess - broken[row], excess
    return total
