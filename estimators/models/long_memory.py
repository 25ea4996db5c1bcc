"""The factor M: the variance that batch means miss when memory outlasts a batch."""

from math import ceil

import numpy as np

from estimators.arrays import Floats
from estimators.data.blocks import Blocks, block_length
from estimators.data.sample import Sample


def memory_factor(sample: Sample, residuals: Blocks) -> Floats:
    """M for each [source, target], given the targets' residuals on their own past."""
    block = block_length(sample.size)
    window = ceil(sample.size / (4 * (len(sample.batch_edges) - 1)))
    lags = np.arange(16 * window // block + 1) * block
    source, residual = (
        _autocorrelations(blocks, sample.size, len(lags)) for blocks in (sample.blocks, residuals)
    )

    def variance_ratio(width: int) -> Floats:
        weights = 2 * block * np.maximum(1 - lags / width, 0)
        weights[0] = block - 1
        return 1 + (source * weights) @ residual.T

    growth = variance_ratio(16 * window) / np.maximum(variance_ratio(window), 1e-12)
    return (1 + source[:, 8 * window // block, None] ** 2) * np.maximum(growth, 1)


def _autocorrelations(blocks: Blocks, rows: int, count: int) -> Floats:
    """At whole blocks, each a mean over a block. Lag 0 is the mean over the lags within one."""
    block = block_length(rows)
    padded = 128 * ceil((blocks.means.shape[2] + count) / 128)
    spectra = np.fft.rfft(blocks.means, padded)
    covariances = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=1))[:, :count]
    varies = blocks.variances[:, None] > 1e-15
    correlations = covariances * block / rows / np.where(varies, blocks.variances[:, None], np.inf)
    correlations[:, 0] = (block * correlations[:, 0] - varies[:, 0]) / max(block - 1, 1)
    return correlations
