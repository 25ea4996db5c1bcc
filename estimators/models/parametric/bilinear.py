"""The bilinear autoregressive moving average, with a source that acts alone and through y:

y_t = c + Σ a_k y_{t-k} + (m + b y_{t-1}) ε_{t-1} + Σ (β_k + γ_k y_{t-1}) x_{t-k} + ε_t
"""

import numpy as np

from estimators.arrays import Floats
from estimators.compiling import compiled
from estimators.models.parametric.likelihood import Likelihood
from estimators.models.parametric.pairs import PairLikelihood, PairRows
from estimators.models.parametric.regression import HALF_LOG_TAU, linear_fit


def _bilinear(rows: PairRows) -> Likelihood:
    """θ = (ln σ, m, b, c, a, β, γ)."""
    present, last, source = rows.present, rows.own_past[:, 0], rows.source_past.T
    features = np.vstack([np.ones(len(last)), rows.own_past.T, source, source * last])
    weights, deviation = linear_fit(features[1:].T, present)
    carried = np.vstack([np.ones(len(last)), last]) * ~rows.restarts

    def innovations(theta: Floats) -> Floats:
        return _recursion((present - theta[3:] @ features)[None], -theta[1:3] @ carried)[0]

    def log_likelihood(theta: Floats) -> Floats:
        return -((innovations(theta) / np.exp(theta[0])) ** 2) / 2 - (theta[0] + HALF_LOG_TAU)

    def scores(theta: Floats) -> Floats:
        errors, variance = innovations(theta), np.exp(2 * theta[0])
        drives = np.vstack([carried * np.roll(errors, 1), features])
        slopes = _recursion(drives, -theta[1:3] @ carried)
        slopes *= errors / variance
        return np.vstack([errors**2 / variance - 1, slopes]).T

    free = (-np.inf, np.inf)
    bounds = [free, (-0.98, 0.98)] + [free] * (1 + len(weights))
    return Likelihood(log_likelihood, np.append([np.log(deviation), 0, 0], weights), bounds, scores)


@compiled()
def _recursion(drives: Floats, factors: Floats) -> Floats:
    """Overwrite each row of `drives` with v_t = drive_t + factor_t · v_{t-1}, and return it."""
    for time in range(1, drives.shape[1]):
        for series in range(len(drives)):
            drives[series, time] += factors[time] * drives[series, time - 1]
    return drives


# White noise leaves a = -m free, which is a search.
BILINEAR = PairLikelihood(_bilinear, searched=2, moves_variance=False)
