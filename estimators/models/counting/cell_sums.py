"""Sums over the table of a target's past z, a source's past x and the target's present y.

With d = ln(n_zxy n_z / (n_zx n_zy)) at each row's cell, both ways of counting return, for each
source: the rows, Σd, Σd², the permutation mean of 2Σd and its jackknife bias; and each batch's
sum of d less its mean.
"""

from math import exp, lgamma, log, log1p

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.compiling import compiled
from estimators.models.counting.bitsets import Words

ROWS, TOTAL, SQUARES, NULL_MEAN, JACKKNIFE, SUMS = range(6)


@compiled()
def _cell_null_mean(rows: int, with_x: int, with_y: int) -> float:
    """2 E[K ln(K/μ)] for a hypergeometric count K with mean μ."""
    if with_x == 0 or with_y == 0 or with_x == rows or with_y == rows:
        return 0.0
    mean = with_x * with_y / rows
    if mean > 30:
        return (rows - with_x) / rows * (rows - with_y) / (rows - 1)
    neither = rows - with_x - with_y
    first = max(1, -neither)
    chance = exp(
        lgamma(with_x + 1) - lgamma(first + 1) - lgamma(with_x - first + 1)
        + lgamma(rows - with_x + 1) - lgamma(with_y - first + 1) - lgamma(neither + first + 1)
        - lgamma(rows + 1) + lgamma(with_y + 1) + lgamma(rows - with_y + 1)
    )  # fmt: skip
    total = 0.0
    for count in range(first, min(with_x, with_y) + 1):
        total += chance * count * log(count / mean)
        if count > mean and chance < 1e-15:
            break
        chance *= (with_x - count) * (with_y - count) / ((count + 1) * (neither + count + 1))
    return 2 * total


@compiled()
def _jackknife_term(count: int) -> float:
    if count < 2:
        return 2.0 * count
    return 2 * count * (1 + (count - 1) * log1p(-1 / count))


@compiled()
def dense_sums(counts: Words, sums: Floats, batch_sums: Floats) -> None:
    """Add the sums for one target, from counts indexed [batch, z, y, source, x]."""
    batches, pasts, symbols, sources, source_pasts = counts.shape
    flat = counts.reshape(batches, pasts * symbols * sources * source_pasts)
    table = np.zeros(flat.shape[1], np.int64)
    for batch in range(batches):
        for cell in range(len(table)):
            table[cell] += np.int64(flat[batch, cell])
    cells = table.reshape(pasts, symbols, sources, source_pasts)
    density = np.zeros((pasts, symbols, sources, source_pasts))
    with_y = np.zeros(symbols, np.int64)
    for z in range(pasts):
        for source in range(sources):
            rows = 0
            for y in range(symbols):
                with_y[y] = 0
                for x in range(source_pasts):
                    with_y[y] += cells[z, y, source, x]
                rows += with_y[y]
                sums[source, JACKKNIFE] -= _jackknife_term(with_y[y])
            sums[source, ROWS] += rows
            sums[source, JACKKNIFE] += _jackknife_term(rows)
            for x in range(source_pasts):
                with_x = 0
                for y in range(symbols):
                    with_x += cells[z, y, source, x]
                sums[source, JACKKNIFE] -= _jackknife_term(with_x)
                for y in range(symbols):
                    sums[source, NULL_MEAN] += _cell_null_mean(rows, with_x, with_y[y])
                    count = cells[z, y, source, x]
                    if count:
                        d = density[z, y, source, x] = log(count * rows / (with_x * with_y[y]))
                        sums[source, TOTAL] += count * d
                        sums[source, SQUARES] += count * d * d
                        sums[source, JACKKNIFE] += _jackknife_term(count)
    weights = density.reshape(pasts * symbols, sources * source_pasts)
    by_cell = counts.reshape(batches, pasts * symbols, sources * source_pasts)
    for batch in range(batches):
        by_x, rows_by_x = np.zeros(sources * source_pasts), np.zeros(sources * source_pasts)
        for zy in range(pasts * symbols):
            for cell in range(len(by_x)):
                by_x[cell] += np.int64(by_cell[batch, zy, cell]) * weights[zy, cell]
                rows_by_x[cell] += np.int64(by_cell[batch, zy, cell])
        for cell in range(len(by_x)):
            source = cell // source_pasts
            mean = sums[source, TOTAL] / max(sums[source, ROWS], 1)
            batch_sums[source, batch] += by_x[cell] - mean * rows_by_x[cell]


@compiled()
def sparse_sums(
    x: Integers,
    batch: Integers,
    runs: Integers,
    groups: Integers,
    sums: Floats,
    batch_sums: Floats,
) -> None:
    """Add the sums for one pair, in memory that grows with the rows and not with the table.

    The rows come sorted by (z, y). `runs` has the edges of equal (z, y) among the rows, and
    `groups` the edges of equal z among the runs.
    """
    patterns = int(x.max()) + 1
    with_x, with_xy = np.zeros(patterns, np.int64), np.zeros(patterns, np.int64)
    density, seen = np.empty(patterns), np.empty(patterns, np.int64)
    repeats = np.zeros(len(x) + 1, np.int64)  # how many x have each count
    for group in range(len(groups) - 1):
        edges = runs[groups[group] : groups[group + 1] + 1]
        rows = edges[-1] - edges[0]
        distinct = 0
        for t in range(edges[0], edges[-1]):
            if with_x[x[t]] == 0:
                seen[distinct] = x[t]
                distinct += 1
            with_x[x[t]] += 1
        for run in range(len(edges) - 1):
            with_y = edges[run + 1] - edges[run]
            sums[JACKKNIFE] -= _jackknife_term(with_y)
            for t in range(edges[run], edges[run + 1]):
                with_xy[x[t]] += 1
            for t in range(edges[run], edges[run + 1]):
                count = with_xy[x[t]]
                if count:  # the cell's first row
                    d = density[x[t]] = log(count * rows / (with_x[x[t]] * with_y))
                    sums[TOTAL] += count * d
                    sums[SQUARES] += count * d * d
                    sums[JACKKNIFE] += _jackknife_term(count)
                    with_xy[x[t]] = 0
                batch_sums[batch[t]] += density[x[t]]
        sums[JACKKNIFE] += _jackknife_term(rows)
        for index in range(distinct):
            repeats[with_x[seen[index]]] += 1
        for index in range(distinct):
            count = with_x[seen[index]]
            with_x[seen[index]] = 0
            if repeats[count]:
                sums[JACKKNIFE] -= repeats[count] * _jackknife_term(count)
                for run in range(len(edges) - 1):
                    with_y = edges[run + 1] - edges[run]
                    sums[NULL_MEAN] += repeats[count] * _cell_null_mean(rows, count, with_y)
                repeats[count] = 0
    sums[ROWS] = len(x)
    mean = sums[TOTAL] / len(x)
    for t in range(len(x)):
        batch_sums[batch[t]] -= mean
