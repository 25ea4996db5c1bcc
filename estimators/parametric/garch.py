"""An autoregression with GARCH(1, 1) noise, where a source moves both mean and variance:

y_t = c + Σ a_k y_{t-k} + Σ β_k x_{t-k} + ε_t
Var ε_t = h_t + Σ γ_k x²_{t-k},    h_t = ω + α ε²_{t-1} + ρ h_{t-1}

The source stays outside the recursion, so that only its last `order` values count.
"""

import numpy as np

from estimators.parametric.bilinear import linear_recursion
from estimators.parametric.likelihood import Likelihood
from estimators.parametric.pairs import PairLikelihood, Rows
from estimators.parametric.regression import HALF_LOG_TAU, linear_fit
from estimators.sample import Floats


def _garch(rows: Rows) -> Likelihood:
    """θ = (ω, α, ρ, c, a, β, γ)."""
    present, spillovers = rows.present, rows.source_past.T**2
    features = np.vstack([np.ones(len(present)), rows.own_past.T, rows.source_past.T])
    weights, deviation = linear_fit(features[1:].T, present)
    mean, spill = slice(3, 3 + len(features)), slice(3 + len(features), None)
    carried = 1.0 - rows.restarts
    # Before a restart, both ε² and h are taken to be the mean square of the residuals.
    initial = rows.restarts * deviation**2

    def before(series: Floats) -> Floats:
        return carried * np.roll(series, 1) + initial

    def moments(theta: Floats) -> tuple[Floats, Floats, Floats]:
        errors = present - theta[mean] @ features
        drive = theta[0] + theta[1] * before(errors**2) + theta[2] * initial
        own = linear_recursion(drive[None], theta[2] * carried)[0]
        return errors, own, own + theta[spill] @ spillovers

    def log_likelihood(theta: Floats) -> Floats:
        errors, _, variance = moments(theta)
        return -(errors**2 / variance + np.log(variance)) / 2 - HALF_LOG_TAU

    def scores(theta: Floats) -> Floats:
        errors, own, variance = moments(theta)
        slopes = np.empty((len(theta), len(present)))  # of the variance, at first
        slopes[:3] = np.ones(len(present)), before(errors**2), before(own)
        slopes[mean] = np.roll(features * errors, 1, axis=1) * (-2 * theta[1] * carried)
        linear_recursion(slopes[: mean.stop], theta[2] * carried)
        slopes[spill] = spillovers
        slopes *= (errors**2 / variance - 1) / (2 * variance)
        slopes[mean] += features * (errors / variance)
        return slopes.T

    start = np.concatenate([[0.1 * deviation**2, 0.1, 0.8], weights, np.zeros(len(spillovers))])
    bounds = [(1e-6 * deviation**2, np.inf), (0, 1), (0, 0.999)]
    bounds += [(-np.inf, np.inf)] * len(features) + [(0, np.inf)] * len(spillovers)
    return Likelihood(log_likelihood, start, bounds, scores)


GARCH = PairLikelihood(_garch, searched=1)  # a steady variance leaves ρ free
