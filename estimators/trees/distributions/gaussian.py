"""Gaussian tree distributions."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from estimators.arrays import Floats
from estimators.checks import no_signal
from estimators.trees.distributions.tree import Seed, Tree, columns_of

if TYPE_CHECKING:
    import pandas as pd


class GaussianTree(Tree):
    """Normal variables, each with a given correlation to its parent (ignored at a root).

    >>> chain = GaussianTree([-1, 0, 1], [0, 0.5, 0.5])
    >>> float(chain.covariance[0, 2])
    0.25
    """

    def __init__(
        self,
        parents: Sequence[int],
        correlations: ArrayLike,
        *,
        means: ArrayLike = 0.0,
        deviations: ArrayLike = 1.0,
        labels: Sequence[Hashable] | None = None,
    ) -> None:
        super().__init__(parents, labels)
        self.correlations = self._each("correlations", correlations) * (self.parents >= 0)
        self.means = self._each("means", means)
        self.deviations = self._each("deviations", deviations)
        if (np.abs(self.correlations) >= 1).any() or (self.deviations <= 0).any():
            raise ValueError("correlations must be strictly between -1 and 1, deviations above 0")
        self._noise = np.sqrt(1 - self.correlations**2)

    @cached_property
    def covariance(self) -> Floats:
        correlation = np.zeros((self.size, self.size))
        for node in self.order:
            through_parent = self.correlations[node] * correlation[self.parents[node]]
            correlation[node] = correlation[:, node] = through_parent
            correlation[node, node] = 1
        return correlation * np.outer(self.deviations, self.deviations)

    def sample(self, rows: int, *, seed: Seed = None) -> "pd.DataFrame":
        """Independent rows."""
        scores = np.random.default_rng(seed).standard_normal((self.size, rows))
        for node in self.order:
            inherited = self.correlations[node] * scores[self.parents[node]]
            scores[node] = inherited + self._noise[node] * scores[node]
        return self._frame(list(self.means[:, None] + self.deviations[:, None] * scores))

    def log_likelihood(self, data: Any) -> Floats:
        """Each row's log-density, or NaN with a missing value."""
        scores = (numbers_of(columns_of(data, self.labels)) - self.means) / self.deviations
        errors = (scores - self.correlations * scores[:, self.parents]) / self._noise
        log_peak = -np.log(np.sqrt(2 * np.pi) * self.deviations * self._noise).sum()
        return log_peak - np.vecdot(errors, errors) / 2

    def divergence_from(self, known: "GaussianTree | tuple[ArrayLike, ArrayLike]") -> float:
        """D(known ‖ this tree) in nats. `known` is a tree, or a normal's (mean, covariance)."""
        if isinstance(known, GaussianTree):
            places = self._positions_in(known)
            mean, covariance = known.means[places], known.covariance[np.ix_(places, places)]
        elif isinstance(known, tuple) and len(known) == 2:
            mean, covariance = self._each("the mean", known[0]), np.array(known[1], dtype=float)
        else:
            raise ValueError("a Gaussian tree is compared with another, or a (mean, covariance)")
        square = covariance.shape == (self.size, self.size) and np.allclose(
            covariance, covariance.T
        )
        scaled = covariance / np.outer(self.deviations, self.deviations) if square else None
        if scaled is None or (spectrum := np.linalg.eigvalsh(scaled))[0] <= 0:
            raise ValueError(f"the covariance must be positive definite, of size {self.size}")
        shift = (mean - self.means) / self.deviations
        moments, rho = scaled + np.outer(shift, shift), self.correlations
        own, across = moments.diagonal(), moments[np.arange(self.size), self.parents]
        squares = (own - 2 * rho * across + rho**2 * own[self.parents]) / self._noise**2
        log_ratio = np.log(self._noise).sum() - np.log(spectrum).sum() / 2
        return max(float((squares.sum() - self.size) / 2 + log_ratio), 0.0)

    def _each(self, name: str, values: ArrayLike) -> Floats:
        array = np.array(values, dtype=float)
        if array.shape not in ((), (self.size,)) or not np.isfinite(array).all():
            raise ValueError(f"{name} must be one finite number, or {self.size} of them")
        return np.broadcast_to(array, self.size).copy()


def numbers_of(frame: "pd.DataFrame") -> Floats:
    for label, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            raise no_signal(label, "holds words, but a Gaussian tree needs numbers")
    return frame.to_numpy(dtype=float, na_value=np.nan)
