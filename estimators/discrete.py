"""The model for symbols: plug-in information from counts, with no form assumed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from estimators import tables
from estimators.bitsets import add_shared_rows, indicator_bits
from estimators.evidence import Evidence, long_run_variance
from estimators.memory import memory_factor
from estimators.sample import Floats, Integers, Sample

MOST_DENSE_CELLS = 600  # above this, visiting each row beats visiting each cell's bits
ROWS_PER_CELL = 5


def symbol_codes(values: Floats) -> Integers:
    """Each signal's distinct values, numbered from 0."""
    alphabets = [np.unique(signal) for signal in values]
    codes = np.zeros(values.shape, np.min_scalar_type(max(map(len, alphabets))))
    for signal, alphabet, out in zip(values, alphabets, codes, strict=True):
        if len(alphabet) > 16:
            out[:] = np.searchsorted(alphabet, signal)
        else:
            for symbol in alphabet[1:]:
                out += signal >= symbol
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
    return Evidence(
        plugin=plugin,
        variance=long_run_variance(sample, squares - sample.size * plugin**2, batch_squares),
        rows=sample.size,
        bias_high=null_mean,
        bias_low=np.minimum(null_mean, jackknife),
        memory=memory_factor(
            sample, map(symbol_indicators, sample.at_lag(0)), _residuals(sample, past)
        ),
        cap=cap,
        sparse=np.log(sample.size / ROWS_PER_CELL) + 1e-12 < log_cells,
    )


def discrete_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target]."""
    alphabets = sample.values.max(axis=1).astype(float) + 1
    scores = np.full((sample.order, len(alphabets), len(alphabets)), np.inf)
    for order in range(1, sample.order + 1):
        if order > 1 and alphabets.max() ** (2 * order + 1) * ROWS_PER_CELL > sample.size:
            break
        shorter = replace(sample, order=order)
        past = past_codes(shorter)
        entropies = [
            _total_entropy(z * np.int64(size) + y) - _total_entropy(z)
            for z, y, size in zip(past, shorter.at_lag(0), alphabets, strict=True)
        ]
        gains = table_sums(shorter, past)[0][tables.TOTAL]
        parameters = np.outer(alphabets, alphabets) ** order * (alphabets - 1)
        scores[order - 1] = 2 * (entropies - gains) + parameters * np.log(sample.size)
    return scores


def symbol_indicators(codes: Integers) -> np.ndarray:
    """Where each symbol occurs, indexed [symbol, row]; of two symbols, one says it all."""
    return codes == _channels(codes)[:, None]


def _channels(codes: Integers) -> Integers:
    if codes.max() < 16:
        return np.arange(codes.max() == 1, codes.max() + 1, dtype=codes.dtype)
    # The commonest symbols stand for a large alphabet. Ties go to the first seen, not to a name.
    symbols, first, counts = np.unique(codes, return_index=True, return_counts=True)
    return symbols[np.lexsort((first, -counts))[:16]]


def _residuals(sample: Sample, past: Integers) -> Iterator[Floats]:
    """Each target's indicators, less their means given its own past."""
    for present, z in zip(sample.at_lag(0), past, strict=True):
        indicators = symbol_indicators(present)
        z = z.astype(np.intp)
        rows = np.maximum(np.bincount(z), 1)
        chances = np.array([np.bincount(z, indicator) for indicator in indicators]) / rows
        yield indicators - chances.take(z, axis=1)


def _total_entropy(codes: Integers) -> float:
    counts = np.bincount(codes)
    counts = counts[counts > 0]
    return float(-counts @ np.log(counts / len(codes)))


def past_codes(sample: Sample) -> Integers:
    """One code, below the number of rows, for each pattern that a signal shows as a source."""
    lagged = [sample.at_lag(lag) for lag in sample.source_lags]
    codes = np.empty(lagged[0].shape, np.uint32)
    for signal, out in enumerate(codes):
        symbols = int(sample.values[signal].max()) + 1
        code, patterns = np.zeros(sample.size, np.int64), 1
        for values in lagged:
            code, patterns = code * symbols + values[signal], patterns * symbols
            if patterns > sample.size:
                seen, code = np.unique(code, return_inverse=True)
                patterns = len(seen)
        out[:] = code
    return codes


def table_sums(sample: Sample, past: Integers) -> tuple[Floats, Floats]:
    """The sums of `tables` [sum, source, target], and the squared batch totals of d - D."""
    signals, batch_rows = len(past), np.diff(sample.batch_edges)
    symbols, patterns = int(sample.values.max()) + 1, int(past.max()) + 1
    cells = symbols * patterns * (patterns if sample.order else 1)
    count = _count_by_bits if cells <= MOST_DENSE_CELLS else _count_by_rows
    sums, batch_squares = np.empty((4, signals, signals)), np.empty((signals, signals))
    for target, (totals, batch_sums) in enumerate(count(sample, past, symbols)):
        sums[:, :, target] = totals.T
        batch_sums -= np.outer(totals[:, tables.TOTAL] / sample.size, batch_rows)
        batch_squares[:, target] = np.vecdot(batch_sums, batch_sums)
    return sums, batch_squares


def _count_by_bits(sample: Sample, past: Integers, symbols: int) -> Iterator[tuple[Floats, Floats]]:
    signals, patterns = len(past), int(past.max()) + 1
    past_bits, edges = indicator_bits(past, patterns, sample.batch_edges)
    present_bits, _ = indicator_bits(
        sample.at_lag(0).astype(np.uint32), symbols, sample.batch_edges
    )
    words, batches = edges[-1], len(edges) - 1
    sources = np.ascontiguousarray(past_bits.transpose(1, 0, 2)).reshape(words, -1)
    for own_past, bits in zip(past_bits, present_bits, strict=True):
        if sample.order:
            bits = (own_past[:, :, None] & bits[:, None, :]).reshape(words, -1)
        counts = np.zeros((batches, bits.shape[1], sources.shape[1]), np.uint64)
        add_shared_rows(bits, sources, edges, counts)
        sums, batch_sums = np.zeros((signals, 4)), np.zeros((signals, batches))
        tables.dense_sums(counts.reshape(batches, -1, symbols, signals, patterns), sums, batch_sums)
        yield sums, batch_sums


def _count_by_rows(sample: Sample, past: Integers, symbols: int) -> Iterator[tuple[Floats, Floats]]:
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
                tables.sparse_sums(
                    x.take(by_cell), batch, runs, groups, sums[source], batch_sums[source]
                )
        yield sums, batch_sums


def _run_edges(ascending: Integers) -> Integers:
    return np.flatnonzero(np.diff(ascending, prepend=-1, append=-1))
