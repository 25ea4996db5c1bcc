"""An autoregression with GARCH(1, 1) noise, where a source moves both mean and variance:

y_t = c + Σ a_k y_{t-k} + Σ β_k x_{t-k} + ε_t
Var ε_t = h_t + Σ γ_k x²_{t-k},    h_t = ω + α ε²_{t-1} + ρ h_{t-1}

The source stays outside the recursion, so that only its last `order` values count.
"""

import numpy as np

from estimators.arrays import Flags, Floats
from estimators.compiling import compiled
from estimators.models.parametric.likelihood import Likelihood
from estimators.models.parametric.pairs import PairLikelihood, PairRows
from estimators.models.parametric.regression import HALF_LOG_TAU, linear_fit


def _garch(rows: PairRows) -> Likelihood:
    """θ = (ω, α, ρ, c, a, β, γ)."""
    present, restarts = rows.present, rows.restarts
    features = np.vstack([np.ones(len(present)), rows.own_past.T, rows.source_past.T])
    spillovers = np.ascontiguousarray(rows.source_past.T**2)
    weights, deviation = linear_fit(features[1:].T, present)
    initial = deviation**2  # both ε² and h, before a restart

    def moments(theta: Floats) -> tuple[Floats, Floats, Floats]:
        errors = present - theta[3 : 3 + len(features)] @ features
        own = _own_variances(theta, errors, restarts, initial)
        return errors, own, own + theta[3 + len(features) :] @ spillovers

    def log_likelihood(theta: Floats) -> Floats:
        errors, _, variances = moments(theta)
        return -(errors**2 / variances + np.log(variances)) / 2 - HALF_LOG_TAU

    def scores(theta: Floats) -> Floats:
        errors, own, variances = moments(theta)
        return _scores(theta, errors, own, variances, features, spillovers, restarts, initial).T

    start = np.concatenate([[0.1 * initial, 0.1, 0.8], weights, np.zeros(len(spillovers))])
    bounds = [(1e-6 * initial, np.inf), (0, 1), (0, 0.999)]
    bounds += [(-np.inf, np.inf)] * len(features) + [(0, np.inf)] * len(spillovers)
    return Likelihood(log_likelihood, start, bounds, scores)


@compiled()
def _own_variances(theta: Floats, errors: Floats, restarts: Flags, initial: float) -> Floats:
    own, square, last = np.empty(len(errors)), initial, initial
    for t in range(len(errors)):
        if restarts[t]:
            square = last = initial
        own[t] = last = theta[0] + theta[1] * square + theta[2] * last
        square = errors[t] ** 2
    return own


@compiled(error_model="numpy")
def _scores(
    theta: Floats,
    errors: Floats,
    own: Floats,
    variances: Floats,
    features: Floats,
    spillovers: Floats,
    restarts: Flags,
    initial: float,
) -> Floats:
    """Indexed [parameter, row]. The slopes of h follow the same recursion as h."""
    scores, slopes = np.empty((len(theta), len(errors))), np.zeros(3 + len(features))
    for t in range(len(errors)):
        pull = errors[t] / variances[t]
        by_variance = (pull * errors[t] - 1) / (2 * variances[t])
        kept, shock = (0.0, 0.0) if restarts[t] else (theta[2], errors[t - 1])
        drives = (1.0, initial, initial) if restarts[t] else (1.0, shock**2, own[t - 1])
        for k in range(3):
            slopes[k] = drives[k] + kept * slopes[k]
            scores[k, t] = by_variance * slopes[k]
        for k in range(len(features)):
            slopes[3 + k] = kept * slopes[3 + k] - 2 * theta[1] * shock * features[k, t - 1]
            scores[3 + k, t] = by_variance * slopes[3 + k] + pull * features[k, t]
        for k in range(len(spillovers)):
            scores[len(slopes) + k, t] = by_variance * spillovers[k, t]
    return scores


GARCH = PairLikelihood(_garch, searched=1)  # a steady variance leaves ρ free
