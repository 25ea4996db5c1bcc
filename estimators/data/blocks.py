"""Signals as the means of short blocks, which is all that a study of slow changes needs."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numba import njit
from numpy.typing import NDArray

MOST_BLOCKS = 2048
MOST_CHANNELS = 16


@dataclass(frozen=True, eq=False)
class Blocks:
    """A signal of numbers has one channel. One of symbols has each symbol's 0/1 indicator."""

    means: NDArray  # [signal, channel, block], about the channel's own mean
    variances: NDArray  # [signal], of single rows, summed over the channels


def block_length(rows: int) -> int:
    return ceil(rows / MOST_BLOCKS)


def mean_of(series: NDArray) -> NDArray:
    """Along the last axis, in half the time of `mean`."""
    return np.einsum("...t->...", series) / series.shape[-1]


def block_means(series: NDArray) -> NDArray:
    """Means of the whole blocks in each row of `series`."""
    block = block_length(series.shape[1])
    whole = series[:, : series.shape[1] // block * block]
    return whole.reshape(len(series), -1, block) @ np.full(block, 1 / block)


def number_blocks(series: NDArray) -> Blocks:
    means = block_means(series)
    block = block_length(series.shape[1])
    rest = series[:, means.shape[1] * block :]
    centres = (block * means.sum(axis=1) + rest.sum(axis=1)) / series.shape[1]
    variances = np.vecdot(series, series) / series.shape[1] - centres**2
    return Blocks((means - centres[:, None])[:, None], variances)


def symbol_blocks(codes: NDArray, given: NDArray | None = None) -> Blocks:
    """The block means of each signal's indicators, less their means for each code in `given`."""
    codes = few_symbols(codes)
    signals, rows = codes.shape
    block, symbols = block_length(rows), max(int(codes.max()) + 1, 2)
    channels = 1 if symbols == 2 else symbols  # of two symbols, one says it all
    means, variances = np.zeros((signals, channels, rows // block)), np.empty(signals)
    for signal, present in enumerate(codes):
        if given is None:
            table = np.array([[np.count_nonzero(present == s) for s in range(symbols)]])
            expected = table[0, :channels, None] / rows
        else:
            table = np.zeros((int(given[signal].max()) + 1, symbols), np.int64)
            _tally(given[signal], present, table)
        chances = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
        if given is not None:
            expected = _block_lookups(given[signal], chances.T[:channels].copy(), block) / block
        _add_block_counts(present, block, means[signal])
        means[signal] = means[signal] / block - expected
        variances[signal] = 1 - np.vdot(table, chances) / rows
    return Blocks(means * np.sqrt(symbols / channels), variances)


def few_symbols(codes: NDArray) -> NDArray:
    """The codes as bytes, where the rarer symbols of a large alphabet share one."""
    if codes.max() < MOST_CHANNELS:
        return codes.astype(np.uint8, copy=False)
    folded = np.empty(codes.shape, np.uint8)
    for signal, out in zip(codes, folded, strict=True):
        _, first, inverse, counts = np.unique_all(signal)
        # Ties must follow neither the symbols' names nor time, so first sightings are scrambled.
        ranks = np.lexsort((first * np.sqrt(2) % 1, -counts)).argsort()
        out[:] = np.minimum(ranks, MOST_CHANNELS - 1)[inverse]
    return folded


@njit(cache=True)
def _tally(given: NDArray, codes: NDArray, table: NDArray) -> None:
    for t in range(len(codes)):
        table[given[t], codes[t]] += 1


@njit(cache=True)
def _add_block_counts(codes: NDArray, block: int, counts: NDArray) -> None:
    for symbol in range(len(counts)):
        for index in range(counts.shape[1]):
            part, total = codes[index * block : (index + 1) * block], 0
            for t in range(block):
                total += part[t] == symbol
            counts[symbol, index] += total


@njit(cache=True, fastmath=True)
def _block_lookups(codes: NDArray, tables: NDArray, block: int) -> NDArray:
    """The sum of tables[channel, code] over each block's codes."""
    sums = np.empty((len(tables), len(codes) // block))
    for channel in range(len(tables)):
        table = tables[channel]
        for index in range(sums.shape[1]):
            part, total = codes[index * block : (index + 1) * block], 0.0
            for t in range(block):
                total += table[part[t]]
            sums[channel, index] = total
    return sums
