"""The linear Gaussian model: information as the log ratio of two residual variances."""

import numpy as np

from estimators.arrays import Floats
from estimators.checks import no_signal
from estimators.data.sample import Sample
from estimators.models.evidence import Evidence, long_run_variance
from estimators.models.pair_sums import (
    Residuals,
    Terms,
    influence_sums,
    pair_groups,
    pair_moments,
    pair_terms,
)

EXACT = 1e-12  # a residual variance this small, of a signal with variance 1, is rounding error


def standardized(values: Floats) -> Floats:
    """Each signal with mean 0 and variance 1."""
    result = np.empty(values.shape)
    for signal, out in zip(values, result, strict=True):
        np.subtract(signal, np.einsum("t->", signal) / len(signal), out=out)
        if not 1e-100 < abs(out[0]) < 1e100:  # squares in such units would leave a float's range
            out /= np.abs(out).max()
        out *= np.sqrt(len(out) / (out @ out))
    return result


def gaussian_evidence(sample: Sample) -> Evidence:
    """Half the log ratio of the residual variances without and with each source."""
    signals, added = len(sample.labels), len(sample.source_lags)
    plugin, squares, batch_squares = np.zeros((3, signals, signals))
    for pairs in pair_groups(sample):
        terms = pair_terms(sample, pairs)
        means, covariances = pair_moments(sample, terms)
        alone, own_variances = _regress(means, covariances, sample.order)
        helped, variances = _regress(means, covariances, sample.order + added)
        if variances.min() < EXACT:
            by_itself = own_variances.min() < EXACT
            worst = (own_variances if by_itself else variances).argmin()
            source, target = (sample.labels[ends[worst]] for ends in pairs)
            cause = "its own past" if by_itself else f"column {source!r}"
            raise no_signal(target, f"follows exactly from {cause}")
        plugin[pairs] = np.log(own_variances / variances) / 2
        sums = influence_sums(sample, terms, alone, helped)
        squares[pairs], batch_squares[pairs] = sums[:, -1], np.vecdot(sums[:, :-1], sums[:, :-1])
    return Evidence(
        plugin=np.maximum(plugin, 0),
        variance=long_run_variance(sample, squares, batch_squares),
        rows=sample.size - sample.order - added - 1,
        bias_high=added,
        bias_low=added,
    )


def gaussian_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target]."""
    orders = np.arange(1, sample.order + 1)
    by_lag = np.append(np.column_stack([orders - 1, orders - 1 + sample.order]), -1)
    variances = np.ones((len(sample.labels), len(sample.labels), sample.order))
    for pairs in pair_groups(sample):
        terms = Terms(*(part[:, by_lag] for part in pair_terms(sample, pairs)))
        covariances = pair_moments(sample, terms)[1] * (1 + EXACT / 10 * np.eye(len(by_lag)))
        # The factor's last row splits the present's variance among the lags, and what they leave.
        parts = np.linalg.cholesky(covariances + 1e-100 * np.eye(len(by_lag)))[:, -1] ** 2
        variances[pairs] = parts[:, ::-1].cumsum(axis=1)[:, -3::-2]
    scores = sample.size * np.log(variances) + 2 * orders * np.log(sample.size)
    scores[..., variances.min(axis=(0, 1)) < EXACT] = np.inf  # no finite answer
    return scores.transpose(2, 0, 1)


def _regress(means: Floats, covariances: Floats, used: int) -> tuple[Residuals, Floats]:
    """Each pair's last term on its first `used`, and the variance that is left."""
    weights = np.zeros(means.shape)
    # The ridge lets a lag that repeats another add nothing.
    among = covariances[:, :used, :used] + EXACT / 100 * np.eye(used)
    weights[:, :used] = -np.linalg.solve(among, covariances[:, :used, -1:])[..., 0]
    weights[:, -1] = 1
    variances = np.vecdot(weights, covariances[:, -1])
    weights /= np.sqrt(np.maximum(variances, EXACT))[:, None]
    return Residuals(weights, -np.vecdot(weights, means)), variances
