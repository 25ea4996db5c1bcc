"""The model for symbols: plug-in information from counts, with no form assumed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample
from estimators.models.counting import cell_sums
from estimators.models.counting.bitsets import Words, add_shared_rows, indicator_bits
from estimators.models.evidence import Evidence, long_run_variance

MOST_DENSE_CELLS = 600  # above this, visiting each row beats visiting each cell's bits
ROWS_PER_CELL = 5
FEW_COMPARISONS = 12  # a pass for each of so few symbols beats a sort


def alphabet_of(signal: NDArray) -> tuple[Floats, Integers]:
    """A signal's distinct values, ascending, and their counts."""
    glimpsed = np.unique(signal[:: len(signal) // 128 + 1])
    if len(glimpsed) <= FEW_COMPARISONS:
        counts = np.array([np.count_nonzero(signal == symbol) for symbol in glimpsed])
        if counts.sum() == len(signal):
            return glimpsed, counts
    return np.unique(signal, return_counts=True)


def symbol_codes(values: Floats) -> Integers:
    """Each signal's distinct values, numbered from 0."""
    codes = np.zeros(values.shape, np.uint8)
    for index, signal in enumerate(values):
        alphabet, _ = alphabet_of(signal)
        if len(alphabet) > FEW_COMPARISONS:
            kind = np.result_type(codes, np.min_scalar_type(len(alphabet)))
            codes = codes.astype(kind, copy=False)
            codes[index] = np.searchsorted(alphabet, signal)
        else:
            for symbol in alphabet[1:]:
                codes[index] += (signal >= symbol).view(np.uint8)
    return codes


def discrete_evidence(sample: Sample) -> Evidence:
    """The mean log ratio of the target's chances with and without each source."""
    alphabets = sample.values.max(axis=1).astype(float) + 1
    past = past_codes(sample)
    sums, batch_squares = table_sums(sample, past)
    total, squares, null_mean, jackknife = sums
    plugin = np.maximum(total / sample.size, 0)
    cap = np.log(np.minimum.outer(alphabets, alphabets) if not sample.order else alphabets)
    log_cells = (sample.order + 1) * np.log(np.maximum.outer(alphabets, alphabets))
    rarest = np.array([alphabet_of(signal)[1].min() / len(signal) for signal in sample.values])
    return Evidence(
        plugin=plugin,
        variance=long_run_variance(sample, squares - sample.size * plugin**2, batch_squares),
        rows=sample.size,
        bias_high=null_mean,
        bias_low=np.minimum(null_mean, jackknife),
        cap=cap,
        sparse=np.log(sample.size / ROWS_PER_CELL) + 1e-12 < log_cells,
        rarest_cell=sample.size * np.outer(rarest, rarest),
    )


def discrete_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target].

    An order whose table the rows cannot fill scores infinity.
    """
    alphabets = sample.values.max(axis=1).astype(float) + 1
    scores = np.full((sample.order, len(alphabets), len(alphabets)), np.inf)
    orders = np.arange(1, sample.order + 1)
    orders = orders[alphabets.max() ** (2 * orders + 1) * ROWS_PER_CELL <= sample.size]
    count_log_count = xlogy(np.arange(sample.size + 1), np.arange(sample.size + 1))
    for order in orders.tolist():
        shorter = replace(sample, order=order)
        tallies = _bit_counts(shorter, past_codes(shorter), np.array([0, sample.size]))
        for target, tally in enumerate(tallies):
            counts = tally[0].view(np.int64)
            entropies = count_log_count.take(counts.sum(axis=1)).sum(axis=0)
            entropies -= count_log_count.take(counts).sum(axis=(0, 1))
            scores[order - 1, :, target] = 2 * entropies.sum(axis=1)
        parameters = np.outer(alphabets, alphabets) ** order * (alphabets - 1)
        scores[order - 1] += parameters * np.log(sample.size)
    return scores


def past_codes(sample: Sample) -> Integers:
    """One code, below the number of rows, for each pattern that a signal shows as a source."""
    lagged = [sample.at_lag(lag) for lag in sample.source_lags]
    fits_a_byte = (int(sample.values.max()) + 1) ** len(lagged) <= min(255, sample.size)
    codes = np.empty(lagged[0].shape, np.uint8 if fits_a_byte else np.uint32)
    for signal, out in enumerate(codes):
        symbols = int(sample.values[signal].max()) + 1
        code, patterns = np.zeros(sample.size, np.uint8 if fits_a_byte else np.int64), 1
        for values in lagged:
            code, patterns = code * symbols + values[signal], patterns * symbols
            if patterns > sample.size:
                seen, code = np.unique(code, return_inverse=True)
                patterns = len(seen)
        out[:] = code
    return codes


def table_sums(sample: Sample, past: Integers) -> tuple[Floats, Floats]:
    """The sums of `cell_sums` [sum, source, target], and the squared batch totals of d - D."""
    signals, batch_rows = len(past), np.diff(sample.batch_edges)
    symbols, patterns = int(sample.values.max()) + 1, int(past.max()) + 1
    cells = symbols * patterns * (patterns if sample.order else 1)
    count = _count_by_bits if cells <= MOST_DENSE_CELLS else _count_by_rows
    sums, batch_squares = np.empty((4, signals, signals)), np.empty((signals, signals))
    for target, (totals, batch_sums) in enumerate(count(sample, past)):
        sums[:, :, target] = totals.T
        batch_sums -= np.outer(totals[:, cell_sums.TOTAL] / sample.size, batch_rows)
        batch_squares[:, target] = np.vecdot(batch_sums, batch_sums)
    return sums, batch_squares


def _bit_counts(sample: Sample, past: Integers, edges: Integers) -> Iterator[Words]:
    """Each target's counts [batch, z, y, source, x], for the batches between `edges`."""
    symbols, patterns = int(sample.values.max()) + 1, int(past.max()) + 1
    past_bits, word_edges = indicator_bits(past.T, np.arange(patterns, dtype=past.dtype), edges)
    alphabet = np.arange(symbols, dtype=sample.values.dtype)
    present_bits, _ = indicator_bits(sample.at_lag(0).T, alphabet, edges)
    words, batches = word_edges[-1], len(edges) - 1
    sources = np.ascontiguousarray(past_bits.mT).reshape(words, -1)
    for target in range(len(past)):
        bits = present_bits[:, :, target].copy()
        if sample.order:
            bits = (past_bits[:, :, target, None] & bits[:, None, :]).reshape(words, -1)
        counts = np.zeros((batches, bits.shape[1], sources.shape[1]), np.uint64)
        add_shared_rows(bits, sources, word_edges, counts)
        yield counts.reshape(batches, -1, symbols, len(past), patterns)


def _count_by_bits(sample: Sample, past: Integers) -> Iterator[tuple[Floats, Floats]]:
    for counts in _bit_counts(sample, past, sample.batch_edges):
        sums, batch_sums = np.zeros((len(past), 4)), np.zeros((len(past), len(counts)))
        cell_sums.dense_sums(counts, sums, batch_sums)
        yield sums, batch_sums


def _count_by_rows(sample: Sample, past: Integers) -> Iterator[tuple[Floats, Floats]]:
    symbols = int(sample.values.max()) + 1
    batch_rows = np.diff(sample.batch_edges)
    batch_of = np.repeat(np.arange(len(batch_rows), dtype=np.uint32), batch_rows)
    for target, present in enumerate(sample.at_lag(0)):
        cell = past[target] * np.int64(symbols if sample.order else 0) + present
        by_cell = np.argsort(cell)
        cell, batch = cell[by_cell], batch_of[by_cell]
        runs = _run_edges(cell)
        groups = _run_edges(cell[runs[:-1]] // symbols)
        sums, batch_sums = np.zeros((len(past), 4)), np.zeros((len(past), len(batch_rows)))
        for source, x in enumerate(past):
            if source != target:
                cell_sums.sparse_sums(
                    x.take(by_cell), batch, runs, groups, sums[source], batch_sums[source]
                )
        yield sums, batch_sums


def _run_edges(ascending: Integers) -> Integers:
    return np.flatnonzero(np.diff(ascending, prepend=-1, append=-1))
