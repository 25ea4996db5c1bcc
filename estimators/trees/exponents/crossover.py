"""The rate at which two pairs' empirical informations cross, from their four-way table.

J = min D(Q ‖ P) subject to I(Q on the edge) = I(Q on the rival). A table's axes are the edge's two
variables and then the rival's; where the pairs share a variable, it has two axes.
"""

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.compiling import compiled

ROUGH, EXACT = 1e-2, 1e-7  # on Q; the rate's relative error is about the square
RANDOM_STARTS = 16
CURVATURE = 1.25  # c; the gap's second derivative is at most twice D's, so over 1 is stable


def rough_rates(tables: Floats, cutoff: float) -> Floats:
    """For a stack of tables, where a descent from P ends. It gives up on passing `cutoff`."""
    return _descend_all(tables, tables.copy(), ROUGH, cutoff)


def exact_rate(table: Floats) -> float:
    """The least of the local minima found from P and from tilts of it: J is not convex."""
    generator = np.random.default_rng(0)
    scales = np.geomspace(0.1, 4, RANDOM_STARTS).reshape(-1, 1, 1, 1, 1)
    edge = generator.standard_normal((RANDOM_STARTS, *table.shape[:2], 1, 1))
    rival = generator.standard_normal((RANDOM_STARTS, 1, 1, *table.shape[2:]))
    starts = np.concatenate([table[None], table * np.exp(scales * (edge / 2 + rival))])
    starts /= starts.sum(axis=(1, 2, 3, 4), keepdims=True)
    tables = np.repeat(table[None], len(starts), axis=0)
    rough = _descend_all(tables, starts, ROUGH, np.inf)
    close = np.argsort(rough)[:4]
    least = _descend_all(tables[close], starts[close], EXACT, np.inf).min()
    return float(min(least, -np.log(table.max())))  # a single cell makes both informations 0


def euclidean_rate(table: Floats) -> float:
    """(I_edge - I_rival)² / 2 Var(s_edge - s_rival), for the information densities s."""
    pairs = table.sum(axis=(2, 3)), table.sum(axis=(0, 1))
    edge, rival = (density(pair, pair.sum(axis=1), pair.sum(axis=0)) for pair in pairs)
    difference = edge[:, :, None, None] - rival
    mean = (table * difference).sum()
    variance = (table * (difference - mean) ** 2).sum()
    return float(mean**2 / (2 * variance)) if variance > 0 else np.inf


def density(pair: Floats, rows: Floats, columns: Floats) -> Floats:
    """ln P(x, y) / P(x) P(y), and 0 on empty cells."""
    return np.log(np.divide(pair, np.outer(rows, columns), out=np.ones_like(pair), where=pair > 0))


@compiled()
def _descend_all(tables: Floats, starts: Floats, tolerance: float, cutoff: float) -> Floats:
    """Each table's rate from its start, which is overwritten by the minimiser."""
    count, rows, columns, rival_rows, rival_columns = tables.shape
    rates = np.empty(count)
    flat = (count, rows * columns, rival_rows * rival_columns)
    truths, points = tables.reshape(flat), starts.reshape(flat)
    for index in range(count):
        rates[index] = _descend(
            truths[index], points[index], columns, rival_columns, tolerance, cutoff
        )
    return rates


@compiled(error_model="numpy")
def _descend(
    truth: Floats, point: Floats, columns: int, rival_columns: int, tolerance: float, cutoff: float
) -> float:
    """Mirror descent on D(Q ‖ P) + t · gap(Q), with t chosen at each step to close the gap.

    With s the gap's gradient, a step is Q ← P (Q e^(-s/c) / P)^u, for u = ct / (1 + ct). Empty
    cells can leave the gap touching 0 without crossing it. Then t has no finite value, so it is
    let grow only as fast as the steps are counted.
    """
    edge_cell, rival_cell = np.nonzero(truth)
    cells = len(edge_cell)
    p, q, log_ratio = np.empty(cells), np.empty(cells), np.empty(cells)
    rate = 0.0
    for cell in range(cells):
        p[cell] = truth[edge_cell[cell], rival_cell[cell]]
        q[cell] = point[edge_cell[cell], rival_cell[cell]]
        log_ratio[cell] = np.log(q[cell] / p[cell])
        rate += q[cell] * log_ratio[cell]
    edge, rival = np.empty(truth.shape[0]), np.empty(truth.shape[1])
    slope, moved = np.empty(cells), np.empty(cells)
    margins = np.empty(len(edge) + len(rival) + 2)
    power, lagrangian = min(np.sqrt(abs(rate)), 0.5), 0.0
    for step in range(int(20 / tolerance**0.4)):
        _write_density(q, edge_cell, columns, edge, margins)
        _write_density(q, rival_cell, rival_columns, rival, margins)
        gap = rate = 0.0
        for cell in range(cells):
            slope[cell] = edge[edge_cell[cell]] - rival[rival_cell[cell]]
            gap += q[cell] * slope[cell]
            rate += q[cell] * log_ratio[cell] + (p[cell] - q[cell])
            log_ratio[cell] -= slope[cell] / CURVATURE
        highest = 1 - 4 / (step + 16)
        power, log_total = _close_gap(p, log_ratio, slope, power, highest, tolerance, moved)
        lagrangian = rate + gap * power / (CURVATURE * (1 - power))  # exact to second order
        if gap > 0 and rate > cutoff:
            break
        distance = 0.0
        for cell in range(cells):
            distance += (moved[cell] - q[cell]) ** 2 / (moved[cell] + q[cell])
            q[cell], log_ratio[cell] = moved[cell], power * log_ratio[cell] - log_total
        settled = distance <= (tolerance * (1 - power)) ** 2 * rate + 1e-30
        if settled and abs(lagrangian - rate) <= tolerance * rate + 1e-16:
            break
    for cell in range(cells):
        point[edge_cell[cell], rival_cell[cell]] = q[cell]
    return max(lagrangian, 0.0)


@compiled(error_model="numpy")
def _write_density(
    q: Floats, cell_of: Integers, columns: int, pair: Floats, margins: Floats
) -> None:
    pair[:] = 0
    margins[:] = 0
    for cell in range(len(q)):
        pair[cell_of[cell]] += q[cell]
    rows = len(pair) // columns
    for row in range(rows):
        for column in range(columns):
            margins[row] += pair[row * columns + column]
            margins[rows + column] += pair[row * columns + column]
    for row in range(rows):
        for column in range(columns):
            cell = row * columns + column
            if pair[cell] > 0:
                pair[cell] = np.log(pair[cell] / (margins[row] * margins[rows + column]))


@compiled(error_model="numpy")
def _close_gap(
    p: Floats, way: Floats, slope: Floats, power: float, high: float, tolerance: float, out: Floats
) -> tuple[float, float]:
    """Write Q ∝ P exp(power · way) with E[slope] nearest 0. Return the power, and ln of the sum."""
    low = power / 2  # a step straight back to P would forget the start
    total, bracketed = 0.0, False
    for attempt in range(40):
        total = mean = drift = product = 0.0
        for cell in range(len(p)):
            out[cell] = p[cell] * np.exp(power * way[cell])
            total += out[cell]
            mean += out[cell] * slope[cell]
            drift += out[cell] * way[cell]
            product += out[cell] * slope[cell] * way[cell]
        change = mean / max(mean * drift / total - product, 1e-300)  # Newton's
        low, high = (power, high) if mean > 0 else (low, power)
        better = min(max(power + change, low), high)
        if bracketed and not low < better < high:
            better = (low + high) / 2
        if abs(better - power) <= tolerance * power * (1 - power) / 4 or attempt == 39:
            break
        power, bracketed = better, bracketed or better != power + change
    for cell in range(len(p)):
        out[cell] = max(out[cell] / total, 1e-100)
    return power, np.log(total)
