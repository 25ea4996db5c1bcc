"""The linear Gaussian model: information as the log ratio of two residual variances."""

import numpy as np
from numba import njit

from estimators.arrays import Floats
from estimators.data.blocks import Blocks, block_means, mean_of
from estimators.data.moments import aligned_rows, fill_window
from estimators.data.sample import Sample
from estimators.models.evidence import Evidence, long_run_variance
from estimators.models.least_squares import Regressions, regress
from estimators.models.long_memory import memory_factor


def standardized(values: Floats) -> Floats:
    """Each signal with mean 0 and variance 1."""
    result = np.empty(values.shape)
    for signal, out in zip(values, result, strict=True):
        np.subtract(signal, mean_of(signal), out=out)
        if not 1e-100 < abs(out[0]) < 1e100:  # squares in such units would leave a float's range
            out /= np.abs(out).max()
        out *= np.sqrt(len(out) / (out @ out))
    return result


def gaussian_evidence(sample: Sample) -> Evidence:
    """Half the log ratio of the residual variances without and with each source."""
    means, covariances = sample.moments
    fits = regress(covariances, sample.labels)
    added = len(sample.source_lags)
    return Evidence(
        plugin=np.maximum(np.log(fits.own_variances / fits.variances.T) / 2, 0),
        variance=_variance(sample, means, fits),
        rows=sample.size - sample.order - added - 1,
        bias_high=added,
        bias_low=added,
        inflation=memory_factor(sample, _residuals(sample, means, fits)) if sample.order else 1,
    )


def gaussian_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target]."""
    _, covariances = sample.moments
    scores = np.full(covariances[0, 1:].shape, np.inf)
    for order in range(1, sample.order + 1):
        try:
            fits = regress(covariances[: order + 1, : order + 1], sample.labels)
        except ValueError:
            break  # an exact prediction: this order and all above it have no finite answer
        scores[order - 1] = sample.size * np.log(fits.variances.T) + 2 * order * np.log(sample.size)
    return scores


def _residuals(sample: Sample, means: Floats, fits: Regressions) -> Blocks:
    """Block means are linear, so those of the residuals come from those of the lags."""
    residuals = sample.blocks.means[:, 0].copy()
    for lag, weights in zip(sample.source_lags, fits.own_weights.T, strict=True):
        residuals -= weights[:, None] * (block_means(sample.at_lag(lag)) - means[lag, :, None])
    return Blocks(residuals[:, None], fits.own_variances)


def _variance(sample: Sample, means: Floats, fits: Regressions) -> Floats:
    squares, batch_squares = np.zeros((2, *fits.variances.shape))
    window = aligned_rows((*means.shape, np.diff(sample.batch_edges).max()))
    for batch in sample.batches:
        fill_window(sample.values, sample.rows[batch], means, window)
        _add_influences(
            window[0],
            window[sample.source_lags.start :],
            fits.own_weights,
            fits.own_variances,
            fits.source_weights,
            fits.target_weights,
            fits.variances,
            squares,
            batch_squares,
        )
    return long_run_variance(sample, squares, batch_squares)


@njit(cache=True, fastmath=True)
def _add_influences(
    present: Floats,
    past: Floats,
    own_weights: Floats,
    own_variances: Floats,
    source_weights: Floats,
    target_weights: Floats,
    variances: Floats,
    squares: Floats,
    batch_squares: Floats,
) -> None:
    """Add one batch's Σψ² and (Σψ)² to each pair's, where ψ = (u²/s_u - e²/s_e) / 2."""
    lags, signals, rows = past.shape
    scratch, baseline = np.empty(rows), np.empty(rows)
    for target in range(signals):
        for t in range(rows):
            baseline[t] = present[target, t]
        for lag in range(own_weights.shape[1]):
            weight, z = own_weights[target, lag], past[lag, target]
            for t in range(rows):
                baseline[t] -= weight * z[t]
        precision = 1 / own_variances[target]
        for t in range(rows):
            baseline[t] *= baseline[t] * precision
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
