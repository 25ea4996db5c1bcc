"""Gaussian vector autoregressions, whose directed information is known exactly."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from estimators.arrays import Floats
from estimators.checks import whole_number
from estimators.compiling import compiled


class VarNetwork:
    """X_t = B_1 X_{t-1} + ... + B_p X_{t-p} + ξ_t, with Gaussian noise ξ.

    `coefficients` is one (m, m) matrix or a stack of p, with rows as targets. The noise has the
    identity as its covariance unless one is given.

    >>> chain = VarNetwork([[0.5, 0, 0], [0.4, 0.5, 0], [0, 0.4, 0.5]])
    >>> round(float(chain.directed_information()[0, 1]), 6)
    0.092053
    """

    def __init__(self, coefficients: ArrayLike, noise_covariance: ArrayLike | None = None) -> None:
        self.coefficients = np.array(coefficients, dtype=float, ndmin=3)
        self.size = self.coefficients.shape[-1]
        square = (self.size, self.size)
        if self.coefficients.shape[1:] != square or not np.isfinite(self.coefficients).all():
            raise ValueError("coefficients must be one finite square matrix, or a stack of them")
        noise = np.eye(self.size) if noise_covariance is None else np.array(noise_covariance, float)
        if (
            noise.shape != square
            or not np.allclose(noise, noise.T)
            or np.linalg.eigvalsh(noise)[0] <= 0
        ):
            raise ValueError(
                f"noise_covariance must be a positive definite {self.size} × {self.size} matrix"
            )
        self.noise_covariance = noise
        self._matrix = np.hstack(tuple(self.coefficients))
        radius = spectral_radius(self._matrix)
        if radius >= 1:
            raise ValueError(f"the process is not stationary: its spectral radius is {radius:.4g}")

    @classmethod
    def random(
        cls, size: int, *, density: float = 1.0, radius: float = 0.8, seed: int | None = None
    ) -> "VarNetwork":
        """A VAR(1) with normal coefficients, scaled to the given spectral radius.

        Each signal depends on its own past, and on each other's with probability `density`.
        """
        if not 0 <= density <= 1 or not 0 < radius < 1:
            raise ValueError("density must be from 0 to 1, and radius strictly between them")
        generator = np.random.default_rng(seed)
        linked = (generator.random((size, size)) < density) | np.eye(size, dtype=bool)
        matrix = generator.standard_normal((size, size)) * linked
        return cls(matrix * radius / spectral_radius(matrix))

    def sample(self, rows: int, *, seed: int | np.random.Generator | None = None) -> Floats:
        """A (rows, m) recording that is stationary from its first row."""
        generator = np.random.default_rng(seed)
        lags = len(self.coefficients)
        state = _state_covariance(_companion(self._matrix), self.noise_covariance)
        start = np.linalg.cholesky(state) @ generator.standard_normal(len(state))
        series = generator.standard_normal((lags + rows, self.size))
        series = series @ np.linalg.cholesky(self.noise_covariance).T
        series[:lags] = start.reshape(lags, self.size)[::-1]
        _add_the_past(series, self.coefficients)
        return series[lags:]

    def autocovariances(self, lags: int) -> Floats:
        """Cov(X_t, X_{t-h}) for h = 0, ..., lags."""
        return var_autocovariances(self._matrix, self.noise_covariance, lags)

    def directed_information(
        self, order: int = 1, *, same_step: bool = False, given: Sequence[int] = ()
    ) -> Floats:
        """The exact information of the given order, [source, target], in nats.

        The signals at the positions `given` are conditioned on, and are no part of the result.
        """
        order = whole_number("order", order, 1)
        return gaussian_directed_information(self.autocovariances(order), same_step, given)


def _companion(matrix: Floats) -> Floats:
    """What advances the state (X_t, ..., X_{t-p+1}), from (B_1 ... B_p) side by side."""
    size, width = matrix.shape[-2:]
    step = np.zeros((*matrix.shape[:-2], width, width)) + np.eye(width, k=-size)
    step[..., :size, :] = matrix
    return step


def spectral_radius(matrix: Floats) -> float:
    return float(np.abs(np.linalg.eigvals(_companion(matrix))).max())


@np.errstate(over="ignore", invalid="ignore")
def _state_covariance(step: Floats, noise: Floats) -> Floats:
    """P = A P A' + Σ, by doubling the terms of Σ AᵏΣAᵏ' taken. It is NaN where A is unstable."""
    covariance = np.zeros_like(step)
    covariance[..., : len(noise), : len(noise)] = noise
    for _ in range(50):
        covariance += step @ covariance @ step.mT
        step = step @ step
        left = np.abs(step).max(axis=(-2, -1), keepdims=True)
        if not ((left > 1e-12) & (left < np.inf)).any():
            break
    return np.where(left <= 1e-12, covariance, np.nan)


def var_autocovariances(matrix: Floats, noise: Floats, lags: int) -> Floats:
    """Cov(X_t, X_{t-h}) for h = 0, ..., lags, of one (B_1 ... B_p) or of each in a stack."""
    step, size = _companion(matrix), len(noise)
    covariances = [_state_covariance(step, noise)[..., :size]]
    for _ in range(lags):
        covariances.append(step @ covariances[-1])
    return np.stack(covariances, axis=-3)[..., :size, :]


def gaussian_directed_information(
    autocovariances: Floats, same_step: bool = False, given: Sequence[int] = ()
) -> Floats:
    """The information [..., source, target] of Gaussian processes with these lags 0 to order."""
    order, size = autocovariances.shape[-3] - 1, autocovariances.shape[-1]
    # by_lag[order + h] is Cov(X_t, X_{t-h}), for negative h too.
    by_lag = np.concatenate([autocovariances[..., :0:-1, :, :].mT, autocovariances], axis=-3)
    if not set(given) <= set(range(size)):
        raise ValueError(f"given must hold positions from 0 to {size - 1}, not {list(given)}")
    others = np.array([signal for signal in range(size) if signal not in given])
    pairs = np.nonzero(~np.eye(len(others), dtype=bool))
    past, window = list(range(1, order + 1)), list(range(order + 1))
    added = window if same_step else past
    parts = [(np.full_like(pairs[0], signal), window) for signal in set(given)]
    parts += [(others[pairs[1]], past), (others[pairs[0]], added), (others[pairs[1]], [0])]
    lags = np.concatenate([some for _, some in parts])
    signals = np.column_stack([signal for signal, some in parts for _ in some])
    covariances = by_lag[..., order + lags - lags[:, None], signals[:, :, None], signals[:, None]]
    # The factor's last row splits the present's variance: own past, source's past, unexplained.
    shares = np.linalg.cholesky(covariances)[..., -1, :] ** 2
    explained = shares[..., -1 - len(added) : -1].sum(axis=-1) / shares[..., -1]
    information = np.zeros((*autocovariances.shape[:-3], len(others), len(others)))
    information[..., pairs[0], pairs[1]] = np.log1p(explained) / 2
    return information


@compiled()
def _add_the_past(series: Floats, coefficients: Floats) -> None:
    lags, size, _ = coefficients.shape
    for time in range(lags, len(series)):
        for lag in range(lags):
            for target in range(size):
                total = 0.0
                for source in range(size):
                    total += coefficients[lag, target, source] * series[time - lag - 1, source]
                series[time, target] += total
