"""One vector autoregression for the whole network, as in Section V of Quinn et al."""

from itertools import pairwise

import numpy as np

from estimators.arrays import Floats
from estimators.data.sample import Sample
from estimators.intervals.method import Bounds
from estimators.models.parametric.likelihood import (
    ParameterEstimate,
    batch_starts,
    uniform_in_region,
)
from estimators.simulate.var import gaussian_directed_information, var_autocovariances

MOST_REGRESSORS = 300  # each value of the information solves a Lyapunov equation of this size
MOST_BATCHES = 300  # each costs two such values


class VarFit:
    """The maximum-likelihood coefficients B and noise covariance Σ, by least squares."""

    def __init__(self, sample: Sample) -> None:
        self.order, self.signals = sample.order, len(sample.labels)
        regressors = self.order * self.signals
        if regressors > min(MOST_REGRESSORS, (sample.size - self.signals) / 2):
            raise ValueError(
                f"a VAR of the whole network has {regressors} regressors here; it takes at most "
                f"{MOST_REGRESSORS}, and over two rows for each. Use the default interval"
            )
        window = sample.window()
        window = window - window.mean(axis=2, keepdims=True)
        present, self._past = window[0], window[1:].reshape(regressors, -1)
        products = self._past @ self._past.T
        _check_rank(products / sample.size)
        self._precision = np.linalg.inv(products)
        self.matrix = present @ self._past.T @ self._precision
        self._errors = present - self.matrix @ self._past
        self.noise = self._errors @ self._errors.T / sample.size
        _check_rank(self.noise)

    def information(self) -> ParameterEstimate:
        """g(θ) for all pairs, flattened [source, target], by the sandwich and the delta method."""
        rows = self._errors.shape[1]
        shares = []
        for start, stop in pairwise([*batch_starts(rows, most=MOST_BATCHES), rows]):
            errors, past = self._errors[:, start:stop], self._past[:, start:stop]
            in_noise = (errors @ errors.T - (stop - start) * self.noise) / rows
            shares.append(np.hstack([errors @ past.T @ self._precision, in_noise]).ravel())

        def information_at(theta: Floats) -> Floats:
            matrix, noise = np.hsplit(theta.reshape(self.signals, -1), [len(self._past)])
            return self._information(matrix, (noise + noise.T) / 2)

        theta = np.hstack([self.matrix, self.noise]).ravel()
        return ParameterEstimate.from_influence(theta, np.array(shares)).delta_method(
            information_at
        )

    def region(self, draws: int, confidence: float, seed: int) -> Bounds:
        """The information's range over stationary B drawn from their ellipsoid."""
        lower = estimate = upper = self._information(self.matrix, self.noise)
        generator = np.random.default_rng(seed)
        # Cov(vec B) = Σ ⊗ precision, so its root acts on each side of a matrix.
        left, right = np.linalg.cholesky(self.noise), np.linalg.cholesky(self._precision).T
        at_once = max(1, 50_000 // len(self._past) ** 2)
        for done in range(0, draws, at_once):
            ball = uniform_in_region(
                min(at_once, draws - done), self.matrix.size, confidence, generator
            )
            matrices = self.matrix + left @ ball.reshape(-1, *self.matrix.shape) @ right
            covariances = var_autocovariances(matrices, self.noise, self.order)
            stationary = np.isfinite(covariances).all(axis=(1, 2, 3))
            values = gaussian_directed_information(covariances[stationary])
            lower = np.minimum(lower, values.min(axis=0, initial=np.inf))
            upper = np.maximum(upper, values.max(axis=0, initial=0))
        return Bounds(lower, estimate, upper)

    def _information(self, matrix: Floats, noise: Floats) -> Floats:
        covariances = var_autocovariances(matrix, noise, self.order)
        if not np.isfinite(covariances).all():
            raise ValueError("the fitted VAR is not stationary; difference the data (--difference)")
        return gaussian_directed_information(covariances)


def _check_rank(covariance: Floats) -> None:
    if np.linalg.eigvalsh(covariance)[0] < 1e-11:
        raise ValueError(
            "one column follows exactly from several others, as after subtracting their mean, so "
            "the network has no VAR; leave one out (--drop), or use the default interval"
        )
