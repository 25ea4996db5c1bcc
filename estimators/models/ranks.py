"""Signals as ranks or as bins, which no outlier or monotone distortion can move."""

import numpy as np
from scipy.special import ndtri

from estimators.arrays import Floats, Integers
from estimators.models.discrete import symbol_codes
from estimators.models.gaussian import standardized


def normal_scores(values: Floats) -> Floats:
    """The Gaussian copula: each value as the normal quantile of its rank."""
    scores = np.empty(values.shape)
    for signal, out in zip(values, scores, strict=True):
        out[:] = ndtri(_midranks(signal) / (len(signal) + 1))
    return standardized(scores)


def quantile_codes(values: Floats, bins: int) -> Integers:
    """Each signal cut into about equally full bins. One with no more values than that is kept."""
    binned = np.empty(values.shape)
    for signal, out in zip(values, binned, strict=True):
        if len(np.unique(signal)) <= bins:
            out[:] = signal
        else:
            out[:] = (_midranks(signal) - 0.5) * bins // len(signal)
    return symbol_codes(binned)


def _midranks(signal: Floats) -> Floats:
    """Ranks from 1, where tied values share their mean rank."""
    _, codes, counts = np.unique(signal, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[codes]
