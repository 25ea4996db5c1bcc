"""Each signal on its own: how it moves from block to block, and how its past predicts it."""

from itertools import combinations_with_replacement

import numpy as np

from estimators.arrays import Floats
from estimators.data.blocks import block_means, few_symbols
from estimators.data.moments import before
from estimators.data.sample import Sample


class Persistence:
    """Symbols count as their 0/1 indicators, whose variances and covariances are summed."""

    def __init__(self, sample: Sample) -> None:
        self.rows, self.symbolic = sample.size, sample.symbolic
        values = few_symbols(sample.values) if sample.symbolic else sample.values
        symbols = max(int(values.max()) + 1, 2) if sample.symbolic else 0
        lagged = [before(values, sample.rows, lag) for lag in range(sample.order + 1)]
        self.blocks = np.array([block_means(each, symbols) for each in lagged])  # by lag
        if sample.symbolic:
            self.covariances, self.freedom = _symbol_moments(lagged, symbols)
        else:
            self.covariances = np.einsum("abss->sab", sample.moments[1])
            self.freedom = np.ones((len(values), 1))
        self.variances = self.covariances[:, 0, 0]
        self.weights, self.unexplained, self.absorbed = own_predictions(self.covariances)
        self.residuals = self.blocks[0] - np.einsum("sl,lscb->scb", self.weights, self.blocks[1:])


def own_predictions(covariances: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights φ on a signal's past of covariance Γ, and columns of s_u and of 1'Γ⁻¹1."""
    ridge = 1e-12 * np.abs(covariances).max(axis=(1, 2), keepdims=True) + 1e-15
    inverse = np.linalg.inv(covariances[:, 1:, 1:] + ridge * np.eye(covariances.shape[1] - 1))
    weights = inverse @ covariances[:, 1:, :1]
    unexplained = np.maximum(covariances[:, :1, :1] - covariances[:, :1, 1:] @ weights, ridge)
    return weights[..., 0], unexplained[:, 0], inverse.sum(axis=(1, 2))[:, None]


def _symbol_moments(lagged: list[np.ndarray], symbols: int) -> tuple[Floats, Floats]:
    """Covariances [signal, lag, lag], and how many indicators are free: q - 1 of q."""

    def share(flags: np.ndarray) -> Floats:
        return np.array([np.count_nonzero(row) for row in flags]) / flags.shape[1]

    shares = np.array([[share(each == code) for code in range(symbols)] for each in lagged])
    covariances = -np.einsum("acs,bcs->sab", shares, shares)
    for a, b in combinations_with_replacement(range(len(lagged)), 2):
        agreement = share(lagged[a] == lagged[b])
        covariances[:, a, b] = covariances[:, b, a] = covariances[:, a, b] + agreement
    variances = shares[0] * (1 - shares[0]) + 1e-100
    freedom = variances.sum(axis=0) ** 2 / (variances**2).sum(axis=0) - 1
    return covariances, np.maximum(freedom, 1)[:, None]
