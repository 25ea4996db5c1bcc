"""Maximum likelihood, its sandwich covariance (Lemma 1) and the delta method (Lemma 2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from estimators.arrays import Floats, Integers

IMPOSSIBLE = 1e10  # the loss where the likelihood is zero or undefined; a line search backs off
MOST_CLIMBS = 30


@dataclass(frozen=True, eq=False)
class ParameterEstimate:
    """Estimated parameters, whose error has the covariance `spread.T @ spread`."""

    parameters: Floats
    spread: Floats

    @classmethod
    def from_influence(cls, parameters: Floats, batch_errors: Floats) -> "ParameterEstimate":
        """From each batch's share of the error, A⁻¹ Σ score / n, one batch a row."""
        unbiased = np.sqrt(len(batch_errors) / (len(batch_errors) - 1))
        return cls(parameters, np.asarray(np.linalg.qr(batch_errors * unbiased, mode="r")))

    @property
    def covariance(self) -> Floats:
        return self.spread.T @ self.spread

    @property
    def standard_errors(self) -> Floats:
        return np.linalg.norm(self.spread, axis=0)

    def delta_method(self, function: Callable[[Floats], ArrayLike]) -> "ParameterEstimate":
        """The estimate of a smooth function of the parameters, flattened to a vector."""

        def flat(parameters: Floats) -> Floats:
            return np.ravel(function(parameters))

        # Differences along the error's own directions need no step in the parameters' units.
        step = 1e-3
        changes = [
            flat(self.parameters + step * way) - flat(self.parameters - step * way)
            for way in self.spread
        ]
        return ParameterEstimate(flat(self.parameters), np.array(changes) / (2 * step))

    def sample_region(
        self, draws: int, *, confidence: float = 0.95, seed: int | np.random.Generator | None = None
    ) -> Floats:
        """Parameters drawn uniformly from the confidence ellipsoid, one draw a row."""
        ball = uniform_in_region(draws, len(self.spread), confidence, np.random.default_rng(seed))
        return self.parameters + ball @ self.spread


@dataclass(frozen=True, eq=False)
class Likelihood:
    """`log_likelihood(θ)` gives each row's log-density, given the rows before it.

    `bounds` has a (low, high) for each parameter. `scores(θ)` gives each row's gradient, shaped
    (rows, parameters), and is found by differences if it is left out.

    >>> x = np.random.default_rng(0).exponential(2, size=10_000)
    >>> rate = Likelihood(lambda θ: np.log(θ[0]) - θ[0] * x, start=[1]).fit()
    >>> mean = rate.delta_method(lambda θ: 1 / θ[0])
    >>> mean.parameters.round(1), mean.standard_errors.round(2)
    (array([2.]), array([0.02]))
    """

    log_likelihood: Callable[[Floats], Floats]
    start: ArrayLike
    bounds: Sequence[tuple[float, float]] | None = None
    scores: Callable[[Floats], Floats] | None = None

    @property
    def limits(self) -> Floats:
        """The lowest and the highest values, as two rows."""
        unbounded = [(-np.inf, np.inf)] * np.size(self.start)
        limits = np.array(unbounded if self.bounds is None else self.bounds, dtype=float).T
        if limits.shape != (2, np.size(self.start)):
            raise ValueError(f"bounds needs a (low, high) for each of {len(unbounded)} parameters")
        return np.where(np.isnan(limits), [[-np.inf], [np.inf]], limits)  # None is no bound

    def fit(self) -> ParameterEstimate:
        """The maximum-likelihood parameters, with their sandwich covariance."""
        return self.sandwich(self.maximize())

    @np.errstate(all="ignore")
    def maximize(self, guess: Floats | None = None) -> Floats:
        """Climb from `start`, or from `guess` if that is likelier."""
        limits = self.limits
        start = np.array(self.start, dtype=float, ndmin=1).clip(*limits)
        if np.ndim(self.log_likelihood(start)) != 1:
            raise ValueError("the log-likelihood must give one value for each row, not their sum")
        point = start if guess is None else min(start, guess.clip(*limits), key=self.loss)
        loss = self.loss(point)
        if loss == IMPOSSIBLE:
            raise ValueError(f"the log-likelihood is not finite at the start, {start.tolist()}")
        # Coordinates that suit a poor start do not suit the peak, so each climb gets new ones.
        for _ in range(MOST_CLIMBS):
            higher = self._climb(point, limits)
            before, loss = loss, self.loss(higher)
            if loss > before - 1e-9:
                return higher if loss < before else point
            point = higher
        return point

    def _climb(self, origin: Floats, limits: Floats) -> Floats:
        """One quasi-Newton run, in coordinates where the free parameters' scores are white."""
        from scipy.optimize import Bounds, minimize

        scores = self._scores(origin)
        scale, gradient = _natural_scale(scores), scores.mean(axis=0)
        free = np.isinf(limits).all(axis=0)
        correlation = scores.T @ scores / len(scores) * np.outer(scale, scale)
        values, vectors = np.linalg.eigh(correlation[np.ix_(free, free)])
        axes = np.eye(len(origin))
        axes[np.ix_(free, free)] = vectors / np.sqrt(values.clip(1e-8)) @ vectors.T
        axes *= scale[:, None]
        pinned = np.where(gradient < 0, origin - limits[0], limits[1] - origin) < 1e-12 * scale
        if np.linalg.norm(gradient * ~pinned @ axes) < 1e-5:
            return origin

        def moved(step: Floats) -> Floats:
            return (origin + axes @ step).clip(*limits)

        result = minimize(
            lambda step: self.loss(moved(step)),
            np.zeros(len(origin)),
            jac=lambda step: -self._scores(moved(step)).mean(axis=0) @ axes,
            method="SLSQP",
            bounds=Bounds(*(limits - origin) / scale),
            options={"ftol": 1e-12, "maxiter": 60},
        )
        return moved(result.x)

    @np.errstate(all="ignore")
    def sandwich(self, parameters: Floats) -> ParameterEstimate:
        """A⁻¹ G A⁻¹ / n, where G is a long-run covariance, as a misspecified model needs."""
        scores = self._scores(parameters)
        scale = _natural_scale(scores)
        slopes = partial(self._derivative, steps=1e-4 * scale)
        curvature = -slopes(lambda point: self._scores(point).mean(axis=0), parameters)
        # A direction with no curvature is not identified, and moves no prediction.
        scaled = (curvature + curvature.T) / 2 * np.outer(scale, scale)
        inverse = np.linalg.pinv(scaled, rcond=1e-6, hermitian=True) * np.outer(scale, scale)
        totals = np.add.reduceat(scores - scores.mean(axis=0), batch_starts(len(scores)))
        return ParameterEstimate.from_influence(parameters, totals @ inverse / len(scores))

    def loss(self, parameters: Floats) -> float:
        loss = -float(np.mean(self.log_likelihood(parameters)))
        return loss if abs(loss) < IMPOSSIBLE else IMPOSSIBLE

    def _scores(self, parameters: Floats) -> Floats:
        if self.scores is not None:
            return self.scores(parameters)
        # A parameter is taken to be of the size of its start, or of size 1 if that is 0.
        typical = np.abs(np.ravel(self.start))
        steps = 1e-6 * np.maximum(np.abs(parameters), np.where(typical > 0, typical, 1))
        return self._derivative(self.log_likelihood, parameters, steps)

    def _derivative(
        self, function: Callable[[Floats], Floats], point: Floats, steps: Floats
    ) -> Floats:
        """Central differences, one parameter a column, that stay within the bounds."""
        limits, columns = self.limits, []
        for step in np.diag(steps):
            ahead, behind = (point + step).clip(*limits), (point - step).clip(*limits)
            columns.append((function(ahead) - function(behind)) / ((ahead - behind).sum() or 1))
        return np.array(columns).T


def batch_starts(rows: int, *, most: int | None = None) -> Integers:
    """Where batches of about n^(1/3) rows start. Their totals are nearly independent."""
    count = min(round(rows ** (2 / 3)), most or rows)
    return np.arange(count) * rows // count


def uniform_in_region(
    draws: int, dimension: int, confidence: float, generator: np.random.Generator
) -> Floats:
    """Uniform points of the ball that holds a standard normal vector with this confidence."""
    directions = generator.standard_normal((draws, dimension))
    radii = np.sqrt(chdtri(dimension, 1 - confidence)) * generator.random(draws) ** (1 / dimension)
    return directions * (radii / np.linalg.norm(directions, axis=1))[:, None]


def _natural_scale(scores: Floats) -> Floats:
    """For each parameter, the change that moves a row's log-likelihood by about 1."""
    size = np.sqrt(np.einsum("tq,tq->q", scores, scores) / len(scores))
    return 1 / np.where(size > 0, size, 1)
