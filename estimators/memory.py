"""The factor M: the variance that batch means miss when memory outlasts a batch."""

from collections.abc import Iterable
from math import ceil

import numpy as np
from numpy.typing import NDArray

from estimators.sample import Floats, Sample

MOST_BLOCKS = 4096  # M measures slow changes only, so a long series is cut to its block means


def memory_factor(
    sample: Sample, sources: Iterable[NDArray], residuals: Iterable[NDArray]
) -> Floats | float:
    """M for each [source, target], from each signal's present and its residual on its own past.

    Each series has N values, or is shaped (channels, N) with one channel a symbol.
    """
    if not sample.order:
        return 1.0
    block = ceil(sample.size / MOST_BLOCKS)
    window = ceil(sample.size / (4 * (len(sample.batch_edges) - 1)))
    lags = np.arange(16 * window // block + 1) * block
    source, residual = (
        np.array([_autocorrelation(series, block, len(lags)) for series in group])
        for group in (sources, residuals)
    )

    def variance_ratio(width: int) -> Floats:
        weights = 2 * block * np.maximum(1 - lags / width, 0)
        weights[0] = block - 1
        return 1 + (source * weights) @ residual.T

    growth = variance_ratio(16 * window) / np.maximum(variance_ratio(window), 1e-12)
    return (1 + source[:, 8 * window // block, None] ** 2) * np.maximum(growth, 1)


def block_means(series: NDArray, block: int) -> Floats:
    """Means of whole blocks along the last axis."""
    whole = series[..., : series.shape[-1] // block * block]
    return whole.reshape(*series.shape[:-1], -1, block) @ np.full(block, 1 / block)


def _autocorrelation(series: NDArray, block: int, count: int) -> Floats:
    """At multiples of `block`, averaged over a block. Lag 0 is the mean over lags within one."""
    channels = np.atleast_2d(np.asarray(series, dtype=float))
    centred = channels - channels.mean(axis=1, keepdims=True)
    total = np.vdot(centred, centred)
    if total == 0:
        return np.zeros(count)
    means = block_means(centred, block)
    padded = 1 << (means.shape[1] + count).bit_length()
    spectrum = np.fft.rfft(means, padded)
    power = (spectrum.real**2 + spectrum.imag**2).sum(axis=0)
    correlation = np.fft.irfft(power)[:count] * block / total
    correlation[0] = (block * correlation[0] - 1) / max(block - 1, 1)
    return correlation
