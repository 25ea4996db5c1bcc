"""The factor M: the variance that batch means miss when memory outlasts a batch."""

from math import ceil

import numpy as np

from estimators.arrays import Floats
from estimators.data.blocks import block_length
from estimators.intervals.persistence import Persistence


def memory_factor(own: Persistence, batches: int) -> Floats:
    """M for each [source, target], from the source and the target's residual on its own past."""
    block, window = block_length(own.rows), ceil(own.rows / (4 * batches))
    lags = np.arange(16 * window // block + 1) * block
    source = _autocorrelations(own.blocks[0], own.variances[:, None], own.rows, len(lags))
    residual = _autocorrelations(own.residuals, own.unexplained, own.rows, len(lags))

    def variance_ratio(width: int) -> Floats:
        weights = 2 * block * np.maximum(1 - lags / width, 0)
        weights[0] = block - 1
        return 1 + (source * weights) @ residual.T

    growth = variance_ratio(16 * window) / np.maximum(variance_ratio(window), 1e-12)
    return (1 + source[:, 8 * window // block, None] ** 2) * np.maximum(growth, 1)


def _autocorrelations(means: Floats, variances: Floats, rows: int, count: int) -> Floats:
    """At whole blocks, each a mean over a block. Lag 0 is the mean over the lags within one."""
    block = block_length(rows)
    padded = 128 * ceil((means.shape[2] + count) / 128)
    spectra = np.fft.rfft(means, padded)
    covariances = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=1))[:, :count]
    varies = variances > 1e-15
    correlations = covariances * block / rows / np.where(varies, variances, np.inf)
    correlations[:, 0] = (block * correlations[:, 0] - varies[:, 0]) / max(block - 1, 1)
    return correlations
