"""One vector autoregression for the whole network, as in Section V of Quinn et al."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from estimators.parametric.likelihood import ParameterEstimate, batch_starts, uniform_in_region
from estimators.sample import Floats, Sample
from estimators.simulate_var import VarNetwork, spectral_radius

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
        self._precision = np.linalg.pinv(self._past @ self._past.T, hermitian=True)
        self.matrix = present @ self._past.T @ self._precision
        self._errors = present - self.matrix @ self._past
        self.noise = self._errors @ self._errors.T / sample.size
        if np.linalg.eigvalsh(self.noise)[0] < 1e-12:
            raise ValueError(
                "one column follows exactly from several others; leave it out (--drop)"
            )
        if spectral_radius(self._by_lag(self.matrix)) >= 1:
            raise ValueError("the fitted VAR is not stationary; difference the data (--difference)")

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

    def region_information(self, draws: int, confidence: float, seed: int) -> Iterator[Floats]:
        """The information at the estimate, then at stationary B drawn from its ellipsoid."""
        yield self._information(self.matrix, self.noise)
        generator = np.random.default_rng(seed)
        # Cov(vec B) = Σ ⊗ precision, so its root acts on each side of a matrix.
        left, right = np.linalg.cholesky(self.noise), np.linalg.cholesky(self._precision).T
        for _ in range(draws):
            point = uniform_in_region(self.matrix.size, confidence, generator)
            matrix = self.matrix + left @ point.reshape(self.matrix.shape) @ right
            if spectral_radius(self._by_lag(matrix)) < 1:
                yield self._information(matrix, self.noise)

    def _by_lag(self, matrix: Floats) -> Floats:
        return matrix.reshape(self.signals, self.order, self.signals).transpose(1, 0, 2)

    def _information(self, matrix: Floats, noise: Floats) -> Floats:
        return VarNetwork(self._by_lag(matrix), noise).directed_information(self.order)
