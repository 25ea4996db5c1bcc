"""Crossovers of normal variables, where a pair's information is -½ ln(1 - ρ²)."""

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.trees.exponents.crossover import EXACT, ROUGH
from estimators.trees.exponents.search import Pair

_SIGNS = np.array([1.0, -1.0])  # informations are equal where ρ_edge = ±ρ_rival


class GaussianLaw:
    """A normal distribution, by its covariance."""

    finalists = 5

    def __init__(self, covariance: Floats) -> None:
        deviations = np.sqrt(covariance.diagonal())
        self._correlation = covariance / np.outer(deviations, deviations)
        between = self._correlation * ~np.eye(len(covariance), dtype=bool)
        self._fisher = np.arctanh(np.abs(between))
        self.information = -np.log1p(-(between**2)) / 2

    def reach(self, budget: float) -> tuple[Floats, Floats]:
        # To move Fisher's z = atanh ρ by Δ costs ln cosh Δ, and the information is ln cosh z.
        move = np.arccosh(np.exp(budget))
        lowest, highest = np.maximum(self._fisher - move, 0), self._fisher + move
        return np.log(np.cosh(lowest)), np.log(np.cosh(highest))

    def rough_rates(self, edge: Pair, near: Integers, far: Integers, cutoff: float) -> Floats:
        return _least_divergence(self._blocks(edge, near, far), ROUGH)

    def rates(self, edge: Pair, rival: Pair) -> tuple[float, float]:
        blocks = self._blocks(edge, np.array(rival[:1]), np.array(rival[1:]))
        # The information density is a quadratic form x'Sx, whose variance is 2 tr((SΣ)²).
        form = np.zeros((4, 4))
        for pair, sign in ((slice(0, 2), 1), (slice(2, 4), -1)):
            form[pair, pair] = sign * (np.eye(2) - np.linalg.inv(blocks[0, pair, pair])) / 2
        variance = 2 * np.trace(np.linalg.matrix_power(form @ blocks[0], 2))
        gap = self.information[edge] - self.information[rival]
        return float(_least_divergence(blocks, EXACT)[0]), float(gap**2 / (2 * variance))

    def _blocks(self, edge: Pair, near: Integers, far: Integers) -> Floats:
        four = np.column_stack(np.broadcast_arrays(*edge, near, far))
        return self._correlation[four[:, :, None], four[:, None, :]]


def _least_divergence(blocks: Floats, tolerance: float) -> Floats:
    """min D(Q ‖ P) with z_edge = ±z_rival, for a stack of 4 × 4 correlation matrices P.

    With P = LL' and Q = (LA)(LA)', descend in A along the linearised constraint. A shared variable
    makes L singular, which does no harm.
    """
    values, vectors = np.linalg.eigh(blocks)
    root = vectors * np.sqrt(values.clip(0))[:, None]
    signs = _SIGNS[:, None, None, None]
    factor = np.tile(np.eye(4), (2, len(blocks), 1, 1))
    for _ in range(int(3 / np.sqrt(tolerance))):
        loadings = root @ factor
        edge, edge_slope = _fisher_z(loadings[:, :, 0], loadings[:, :, 1])
        rival, rival_slope = _fisher_z(loadings[:, :, 2], loadings[:, :, 3])
        gap, normal = edge - signs * rival, edge_slope - signs * rival_slope
        stretch = factor.mT @ factor
        gradient = stretch - np.eye(4)
        rate = (_inner(factor, factor) - 4 - np.linalg.slogdet(stretch)[1][..., None, None]) / 2
        tilt = (gap - _inner(gradient, normal)) / _inner(normal, normal)
        step = gradient + tilt * normal
        length = _inner(step, step)
        if (length <= tolerance**2 * rate + 1e-30).all():
            break
        damping = 2 * (1 + np.abs(tilt) + np.sqrt(length))
        factor = factor @ (np.eye(4) - step / damping)
    return (rate + tilt * gap / 2).min(axis=0).ravel().clip(0)


def _fisher_z(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """atanh of two loading vectors' cosine, and its gradient in E where AA' becomes A(I + E)A'."""
    u, v = (w[..., None] / np.linalg.norm(w, axis=-1)[..., None, None] for w in (one, other))
    plus, minus = (u + v) @ (u + v).mT, (u - v) @ (u - v).mT
    along, against = _inner(u + v, u + v), _inner(u - v, u - v)
    return np.log(along / against) / 2, (plus / along - minus / against) / 2


def _inner(one: Floats, other: Floats) -> Floats:
    return (one * other).sum(axis=(-2, -1), keepdims=True)
