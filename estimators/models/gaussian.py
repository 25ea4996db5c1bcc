"""The linear Gaussian model: information as the log ratio of two residual variances."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import no_signal
from estimators.data.sample import Group, Sample
from estimators.models.evidence import Evidence
from estimators.models.pair_sums import Moments, PairSums, Residuals

MOST_NUMBERS_AT_ONCE = 500_000
EXACT = 1e-12  # a residual variance this small, of a signal with variance 1, is rounding error


def standardized(values: Floats, *, overwrite: bool = False) -> Floats:
    """Each signal with mean 0 and variance 1."""
    result = values if overwrite else np.empty(values.shape)
    for signal, out in zip(values, result, strict=True):
        np.subtract(signal, np.einsum("t->", signal, dtype=float) / len(signal), out=out)
        if not 1e-100 < abs(out[0]) < 1e100:  # squares in such units would leave a float's range
            out /= np.abs(out).max() or 1
        out *= np.sqrt(len(out) / (out @ out or 1))
    return result


def gaussian_evidence(sample: Sample) -> Evidence:
    """Half the log ratio of the residual variances without and with each source."""
    evidence, sums = Evidence(sample), PairSums(sample)
    for group in _groups(sample):
        moments, fitted = sums.moments(group), group.lags.shape[1]
        sample.require_rows(group, moments.size, fitted)
        alone, own_variances = regress(moments, group.kept)
        helped, variances = regress(moments, fitted - 1)
        if variances.min() < EXACT:
            by_itself = own_variances.min() < EXACT and group.kept == group.own
            worst = (own_variances if by_itself else variances).argmin()
            source, target = (sample.labels[ends[worst]] for ends in group.pairs)
            cause = "its own past" if by_itself else f"column {source!r}"
            if by_itself and sample.conditions is not None:
                cause += " and what is given"
            raise no_signal(target, f"follows exactly from {cause}")
        plugin = np.log(own_variances / variances) / 2
        influences = sums.influences(group, alone, helped)
        for pairs in [group.pairs] if sample.order else [group.pairs, group.pairs[::-1]]:
            evidence.record(pairs, plugin, moments.size, *influences)
            evidence.record_parameters(pairs, added=group.added, fitted=fitted)
        evidence.delay[group.pairs] = best_lags(group, moments)
    return evidence


def linear_delays(sample: Sample) -> Integers:
    """Each pair's delay as linear fits see it, for models with no quick way of their own."""
    sample = replace(sample, values=standardized(sample.values))
    delays, sums = np.zeros((len(sample.labels), len(sample.labels)), int), PairSums(sample)
    for group in _groups(sample):
        delays[group.pairs] = best_lags(group, sums.moments(group))
    return delays


def gaussian_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target]."""
    orders, sums = np.arange(1, sample.order + 1), PairSums(sample)
    by_lag = np.append(np.column_stack([orders - 1, orders - 1 + sample.order]), -1)
    scores = np.zeros((len(sample.labels), len(sample.labels), sample.order))
    for group in _groups(sample):
        moments = sums.moments(
            group._replace(series=group.series[:, by_lag], lags=group.lags[:, by_lag])
        )
        # The factor's last row splits the present's variance among the lags, and what they leave.
        left = (moments.factor[:, -1, ::-1] ** 2).cumsum(axis=1)[:, ::-1]
        # Pairs with different rows compare by their gain on the target's last value.
        rows, variances = np.maximum(moments.size, 1)[:, None], left[:, 2::2]
        score = rows * np.log(variances / left[:, 1:2]) + 2 * orders * np.log(rows)
        score[variances < EXACT] = np.nan
        scores[group.pairs] = np.where(rows > 2 * len(by_lag), score, 0)
    scores[..., np.isnan(scores).any(axis=(0, 1))] = np.inf  # an exact prediction has no answer
    return scores.transpose(2, 0, 1)


def regress(moments: Moments, used: int) -> tuple[Residuals, Floats]:
    """Each pair's last term on its first `used`, and the variance that is left."""
    factor, weights = moments.factor, np.zeros(moments.means.shape)
    weights[:, -1] = 1
    for term in reversed(range(used)):
        weights[:, term] = -np.vecdot(weights, factor[:, :, term]) / factor[:, term, term]
    # Second order in the ridge, as the plain product with the last column would not be.
    variances = np.vecdot(weights, np.vecdot(moments.covariances, weights[:, None]))
    weights /= np.sqrt(np.maximum(variances, EXACT))[:, None]
    return Residuals(weights, -np.vecdot(weights, moments.means)), variances


def best_lags(group: Group, moments: Moments) -> Integers:
    """The one term of the source that adds most to those before the source's."""
    own, best = group.own, 0
    if group.lags.shape[1] > own + 2:
        left, present = moments.factor[:, own:-1, own:], moments.factor[:, -1:, own:]
        gains = np.vecdot(left, present) ** 2 / np.maximum(np.vecdot(left, left), EXACT)
        best = gains.argmax(axis=1)
    return group.lags[np.arange(len(group.lags)), own + best]


def _groups(sample: Sample) -> Iterator[Group]:
    terms = len(sample.series) - len(sample.values) + 2 * sample.order + 2
    return sample.groups(MOST_NUMBERS_AT_ONCE // terms**2 + 1, one_way=not sample.order)
