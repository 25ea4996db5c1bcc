"""Each signal on its own: how it moves from block to block, and how its past predicts it."""

from dataclasses import replace
from itertools import combinations_with_replacement
from math import ceil

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Flags, Floats
from estimators.data.moments import before
from estimators.data.sample import Sample

MOST_BLOCKS = 2048  # the means of so many blocks show all slow changes
MOST_CHANNELS = 16


class Persistence:
    """Symbols count as their 0/1 indicators, whose variances and covariances are summed."""

    def __init__(self, sample: Sample) -> None:
        same_step, sample = sample.same_step, sample.net_of_conditions
        if sample.missing is not None:
            sample = replace(sample, values=_closed_up(sample.values, sample.missing), missing=None)
        self.rows, self.symbolic = sample.size, sample.symbolic
        values = _few_symbols(sample.values) if sample.symbolic else sample.values
        symbols = max(int(values.max()) + 1, 2) if sample.symbolic else 0
        lagged = [before(values, sample.rows, lag) for lag in range(sample.order + 1)]
        self.blocks = np.array([_block_means(each, symbols) for each in lagged])  # by lag
        if sample.symbolic:
            self.covariances, self.freedom = _symbol_moments(lagged, symbols)
        else:
            self.covariances = np.einsum("abss->sab", sample.moments[1])
            self.freedom = np.ones((len(values), 1))
        self.variances = self.covariances[:, 0, 0]
        self.weights, self.unexplained, self.absorbed = own_predictions(self.covariances)
        residuals = self.blocks[0] - np.einsum("sl,lscb->scb", self.weights, self.blocks[1:])
        self._block, self._quarter = (
            _block_length(self.rows),
            ceil(self.rows / (4 * (len(sample.batch_edges) - 1))),
        )
        count = 16 * self._quarter // self._block + 1
        self._as_source = _autocorrelations(
            self.blocks[0], self.variances[:, None], self.rows, count
        )
        self._as_target = _autocorrelations(residuals, self.unexplained, self.rows, count)
        if same_step:  # the source's past is given too
            self._as_source = self._as_target

    def memory(self, quarters: int) -> Floats:
        """Each signal's largest squared autocorrelation from a lag of so many quarters of a batch
        on. That of an oscillation passes through 0 long before it fades."""
        return (self._as_source[:, quarters * self._quarter // self._block :] ** 2).max(axis=1)

    def swing(self, quarters: int) -> Floats:
        """The same of what each signal's own past leaves, but of negative ones only."""
        return self._as_target[:, quarters * self._quarter // self._block :].min(1, initial=0) ** 2

    def variance_ratio(self, quarters: int) -> Floats:
        """For unrelated signals [source, target], how much memory inflates a sum's variance.

        The terms are the source times the target's residual. This is Bartlett's formula, with the
        lags of up to so many quarters of a batch, and at most 16.
        """
        lags = np.arange(self._as_source.shape[1]) * self._block
        weights = 2 * self._block * np.maximum(1 - lags / (quarters * self._quarter), 0)
        weights[0] = self._block - 1
        return 1 + (self._as_source * weights) @ self._as_target.T


def _autocorrelations(means: Floats, variances: Floats, rows: int, count: int) -> Floats:
    """At whole blocks, each a mean over a block. Lag 0 is the mean over the lags within one."""
    block = _block_length(rows)
    padded = 128 * ceil((means.shape[2] + count) / 128)
    spectra = np.fft.rfft(means, padded)
    covariances = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=1))[:, :count]
    varies = variances > 1e-15
    correlations = covariances * block / rows / np.where(varies, variances, np.inf)
    correlations[:, 0] = (block * correlations[:, 0] - varies[:, 0]) / max(block - 1, 1)
    return correlations


def own_predictions(covariances: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights φ on a signal's past of covariance Γ, and columns of s_u and of 1'Γ⁻¹1."""
    ridge = 1e-12 * np.abs(covariances).max(axis=(1, 2), keepdims=True) + 1e-15
    inverse = np.linalg.inv(covariances[:, 1:, 1:] + ridge * np.eye(covariances.shape[1] - 1))
    weights = inverse @ covariances[:, 1:, :1]
    unexplained = np.maximum(covariances[:, :1, :1] - covariances[:, :1, 1:] @ weights, ridge)
    return weights[..., 0], unexplained[:, 0], inverse.sum(axis=(1, 2))[:, None]


def _symbol_moments(lagged: list[NDArray], symbols: int) -> tuple[Floats, Floats]:
    """Covariances [signal, lag, lag], and how many indicators are free: q - 1 of q."""

    def share(flags: NDArray) -> Floats:
        return np.array([np.count_nonzero(row) for row in flags]) / flags.shape[1]

    shares = np.array([[share(each == code) for code in range(symbols)] for each in lagged])
    covariances = -np.einsum("acs,bcs->sab", shares, shares)
    for a, b in combinations_with_replacement(range(len(lagged)), 2):
        agreement = share(lagged[a] == lagged[b])
        covariances[:, a, b] = covariances[:, b, a] = covariances[:, a, b] + agreement
    variances = shares[0] * (1 - shares[0]) + 1e-100
    freedom = variances.sum(axis=0) ** 2 / (variances**2).sum(axis=0) - 1
    return covariances, np.maximum(freedom, 1)[:, None]


def _closed_up(values: NDArray, missing: Flags) -> NDArray:
    """Each signal without its gaps, and mirrored at its end to keep its length."""
    return np.array(
        [
            np.pad(signal[~gaps], (0, gaps.sum()), "symmetric")
            for signal, gaps in zip(values, missing, strict=True)
        ]
    )


def _block_length(rows: int) -> int:
    return ceil(rows / MOST_BLOCKS)


def _block_means(series: NDArray, symbols: int = 0) -> Floats:
    """[signal, channel, block], each about its channel's mean.

    A signal of numbers has one channel. One of `symbols` codes has each code's 0/1 indicator.
    """
    block = _block_length(series.shape[1])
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


def _few_symbols(codes: NDArray) -> NDArray:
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
