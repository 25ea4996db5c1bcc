"""The linear Gaussian model: one covariance matrix serves every pair's regressions."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from estimators.evidence import Evidence, long_run_variance
from estimators.memory import memory_factor
from estimators.sample import Floats, Sample, no_signal

EXACT = 1e-12  # a residual variance this small, of a signal with variance 1, is rounding error
MOST_REGRESSORS = 12_000  # their covariance matrix takes 1.2 GB


@dataclass(frozen=True, eq=False)
class _Regressions:
    """One target on its own past, and on that with each source's."""

    own_variance: float  # s_u
    own_weights: Floats  # (order,)
    variances: Floats  # (m,), s_e
    source_weights: Floats  # (m, k)
    target_weights: Floats  # (m, order), on the target's past beside each source


def standardized(values: Floats) -> Floats:
    """Each signal with mean 0 and variance 1."""
    result = np.empty(values.shape)
    for signal, out in zip(values, result, strict=True):
        np.subtract(signal, signal.mean(), out=out)
        out /= max(out.max(), -out.min())  # squares of extreme units would overflow
        out /= np.sqrt(out @ out / len(out))
    return result


def gaussian_evidence(sample: Sample) -> Evidence:
    """Half the log ratio of the residual variances without and with each source."""
    means, covariance = _moments(sample)
    signals, lags = len(sample.labels), sample.source_lags
    fits = [_regress(sample, covariance, target) for target in range(signals)]
    own_variances = np.array([fit.own_variance for fit in fits])
    variances = np.array([fit.variances for fit in fits])
    own_weights = np.array([fit.own_weights for fit in fits])
    source_weights = np.array([fit.source_weights for fit in fits])
    target_weights = np.zeros_like(source_weights)
    target_weights[:, :, : sample.order] = [fit.target_weights for fit in fits]

    squares, batch_squares = np.zeros((2, signals, signals))
    residuals = np.empty((signals, sample.size))
    for batch in sample.batches:
        window = sample.window(batch)
        window -= means[:, :, None]
        residuals[:, batch] = window[0] - np.einsum("sl,lst->st", own_weights, window[1:])
        _add_influences(
            window[0],
            window[lags.start :],
            residuals[:, batch] ** 2 / own_variances[:, None],
            source_weights,
            target_weights,
            variances,
            squares,
            batch_squares,
        )
    return Evidence(
        plugin=np.maximum(np.log(own_variances / variances.T) / 2, 0),
        variance=long_run_variance(sample, squares, batch_squares),
        rows=sample.size - sample.order - len(lags) - 1,
        bias_high=len(lags),
        bias_low=len(lags),
        memory=memory_factor(sample, sample.at_lag(0), residuals),
    )


def gaussian_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target]."""
    _, covariance = _moments(sample)
    signals = len(sample.labels)
    scores = np.full((sample.order, signals, signals), np.inf)
    for order in range(1, sample.order + 1):
        shorter = covariance[: order + 1, :, : order + 1]
        try:
            fits = [_regress(sample, shorter, target) for target in range(signals)]
        except ValueError:
            break  # an exact prediction: this order and all above it have no finite answer
        variances = np.array([fit.variances for fit in fits]).T
        scores[order - 1] = sample.size * np.log(variances) + 2 * order * np.log(sample.size)
    return scores


def _moments(sample: Sample) -> tuple[Floats, Floats]:
    """Means [lag, signal] and covariances [lag, signal, lag, signal] over the usable rows."""
    shape = (sample.order + 1, len(sample.labels))
    width = shape[0] * shape[1]
    if width > MOST_REGRESSORS:
        raise ValueError(
            f"{shape[1]} signals at order {sample.order} make {width:,} regressors, and the limit "
            f"is {MOST_REGRESSORS:,}; use a lower order or fewer columns"
        )
    totals, products = np.zeros(width), np.zeros((width, width))
    for start in range(0, sample.size, 2048):
        window = sample.window(slice(start, start + 2048)).reshape(width, -1)
        totals += window.sum(axis=1)
        products += window @ window.T
    means = totals / sample.size
    products /= sample.size
    products -= np.outer(means, means)
    return means.reshape(shape), products.reshape(shape + shape)


def _regress(sample: Sample, covariance: Floats, target: int) -> _Regressions:
    """Partial out the target's past once, then regress what is left on each source."""
    label = sample.labels[target]
    lags = slice(1 if len(covariance) > 1 else 0, None)
    own = covariance[:, target, :, target]
    if np.linalg.eigvalsh(own)[0] < EXACT:
        raise no_signal(label, "is constant or follows exactly from its own past")
    inverse = np.linalg.inv(own[1:, 1:])
    own_weights = inverse @ own[1:, 0]
    own_variance = own[0, 0] - own[0, 1:] @ own_weights

    cross = covariance[lags, :, :, target].transpose(1, 0, 2)  # [source, its lag, target's lag]
    explained = cross[:, :, 1:] @ inverse
    among = np.einsum("asbs->sab", covariance[lags, :, lags])
    among = among - explained @ cross[:, :, 1:].transpose(0, 2, 1)
    toward = cross[:, :, 0] - cross[:, :, 1:] @ own_weights
    toward[target] = 0
    among += EXACT / 100 * np.eye(among.shape[1])  # a lag that repeats the target's adds nothing
    among[target] = np.eye(among.shape[1])
    weights = np.linalg.solve(among, toward[:, :, None])[:, :, 0]
    variances = own_variance - np.vecdot(weights, toward)
    if variances.min() < EXACT:
        source = sample.labels[variances.argmin()]
        raise no_signal(label, f"follows exactly from column {source!r}")
    beside = own_weights - np.einsum("sk,skl->sl", weights, explained)
    return _Regressions(own_variance, own_weights, variances, weights, beside)


@njit(cache=True, fastmath=True)
def _add_influences(
    present: Floats,
    past: Floats,
    own_squares: Floats,
    source_weights: Floats,
    target_weights: Floats,
    variances: Floats,
    squares: Floats,
    batch_squares: Floats,
) -> None:
    """Add one batch's Σψ² and (Σψ)² to each pair's, where ψ = (u²/s_u - e²/s_e) / 2."""
    lags, signals, rows = past.shape
    scratch = np.empty(rows)
    for target in range(signals):
        baseline = own_squares[target]
        for source in range(signals):
            left = present[target]
            for lag in range(1, lags):
                a, b = source_weights[target, source, lag], target_weights[target, source, lag]
                x, z = past[lag, source], past[lag, target]
                if lag == 1:
                    for t in range(rows):
                        scratch[t] = left[t] - a * x[t] - b * z[t]
                    left = scratch
                else:
                    for t in range(rows):
                        scratch[t] -= a * x[t] + b * z[t]
            a, b = source_weights[target, source, 0], target_weights[target, source, 0]
            x, z = past[0, source], past[0, target]
            precision = 1 / variances[target, source]
            total = total_square = 0.0
            for t in range(rows):
                error = left[t] - a * x[t] - b * z[t]
                twice = baseline[t] - error * error * precision
                total += twice
                total_square += twice * twice
            squares[source, target] += total_square / 4
            batch_squares[source, target] += total * total / 4
