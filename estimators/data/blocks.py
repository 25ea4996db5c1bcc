"""Signals as the means of short blocks, which is all that a study of slow changes needs."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Floats

MOST_BLOCKS = 2048
MOST_CHANNELS = 16


def block_length(rows: int) -> int:
    return ceil(rows / MOST_BLOCKS)


def block_means(series: NDArray, symbols: int = 0) -> Floats:
    """[signal, channel, block], each about its channel's mean.

    A signal of numbers has one channel. One of `symbols` codes has each code's 0/1 indicator.
    """
    block = block_length(series.shape[1])
    whole = series[:, : series.shape[1] // block * block].reshape(len(series), -1, block)
    if not symbols:
        means = (whole @ np.full(block, 1 / block))[:, None]
    else:
        channels = range(1 if symbols == 2 else symbols)  # of two symbols, one says it all
        kind = np.min_scalar_type(block)
        counts = [
            np.einsum("sbt->sb", (whole == code).view(np.uint8), dtype=kind) for code in channels
        ]
        means = np.stack(counts, axis=1) * (np.sqrt(symbols / len(channels)) / block)
    return means - means.mean(axis=2, keepdims=True)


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
