"""Poisson regression for counts: the log rate is linear in ln(1 + count) at each lag."""

from dataclasses import replace
from functools import partial

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample
from estimators.models.discrete import past_codes, symbol_codes
from estimators.models.evidence import Evidence, likelihood_evidence

MOST_NUMBERS_AT_ONCE = 2_000_000


def poisson_evidence(sample: Sample) -> Evidence:
    """The mean gain in Poisson log-likelihood from each source."""
    coded = Sample(symbol_codes(sample.values), sample.labels, sample.rows, sample.order)
    fit_target = partial(_fit_target, sample, past_codes(coded).astype(np.intp))
    evidence = likelihood_evidence(
        sample, fit_target, added=sample.order, fitted=2 * sample.order + 1
    )
    active = np.count_nonzero(sample.values, axis=1) / sample.values.shape[1]
    return replace(evidence, rarest_cell=sample.size * np.outer(active, active))


def _fit_target(sample: Sample, past: Integers, target: int) -> Floats:
    counts = sample.values[target, sample.rows]
    start = np.zeros(sample.order + 1)
    start[0] = np.log(max(counts.mean(), 1e-12))
    own_weights, own = _fit(sample, counts, [[target]], [past[target]], start)
    start = np.concatenate([own_weights[0], np.zeros(sample.order)])
    baseline = counts * own[0] - np.exp(own[0])

    gains = np.zeros(past.shape)
    others = np.delete(np.arange(len(past)), target)
    parts = min(len(others), 1 + len(others) * sample.size * len(start) // MOST_NUMBERS_AT_ONCE)
    for sources in np.array_split(others, parts):
        patterns = [past[target] * (past[source].max() + 1) + past[source] for source in sources]
        _, logs = _fit(sample, counts, [[target, source] for source in sources], patterns, start)
        gains[sources] = counts * logs - np.exp(logs) - baseline
    return gains


def _fit(
    sample: Sample, counts: Floats, signals: list[list[int]], patterns: list, start: Floats
) -> tuple[Floats, Floats]:
    """The weights and each row's log rate, for one regression on each list of `signals`.

    Rows with the same pattern of past counts share a rate, so each pattern is fitted once.
    """
    groups = [_grouped(pattern) for pattern in patterns]
    width = max(len(examples) for examples, _ in groups)
    design = np.zeros((len(groups), len(start), width))
    sizes, totals = np.zeros((2, len(groups), width))
    design[:, 0] = 1
    lags = np.array(sample.source_lags)[:, None]
    for index, (examples, group_of) in enumerate(groups):
        lagged = sample.values[
            np.array(signals[index])[:, None, None], sample.rows[examples] - lags
        ]
        design[index, 1:, : len(examples)] = np.log1p(lagged).reshape(-1, len(examples))
        sizes[index] = np.bincount(group_of, minlength=width)
        totals[index] = np.bincount(group_of, counts, minlength=width)
    weights, logs = _newton(design, sizes, totals, start)
    return weights, np.array(
        [log[group_of] for log, (_, group_of) in zip(logs, groups, strict=True)]
    )


def _grouped(pattern: Integers) -> tuple[Integers, Integers]:
    """One row of each group, and each row's group. Where patterns are many, rows stand alone."""
    rows = np.arange(len(pattern))
    if pattern.max() >= 8 * len(pattern):
        return rows, rows
    example = np.full(pattern.max() + 1, -1)
    example[pattern] = rows
    return example[example >= 0], (np.cumsum(example >= 0) - 1)[pattern]


def _newton(design: Floats, sizes: Floats, totals: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Maximize each Σ (totals·η - sizes·e^η) over η = weights·design, halving steps that lose."""
    weights = np.tile(start, (len(design), 1))
    logs = start @ design
    rates = sizes * np.exp(logs)
    lengths = np.ones(len(design))
    for _ in range(100):
        gradient = design @ (totals - rates)[:, :, None]
        curvature = (design * rates[:, None]) @ design.transpose(0, 2, 1)
        # A source that always silences its target sends a weight to -∞, where the curvature is 0.
        curvature += np.eye(len(start)) * (1e-12 * curvature[:, :1, :1] + 1e-12)
        steps = np.linalg.solve(curvature, gradient)
        unfinished = lengths * (steps * gradient).sum(axis=(1, 2)) > 1e-8
        if not unfinished.any():
            break
        steps = steps[:, :, 0] * lengths[:, None]
        change = (steps[:, None] @ design)[:, 0]
        growth = np.expm1(np.minimum(change, 50))
        better = np.vecdot(totals, change) >= np.vecdot(rates, growth)
        weights[better] += steps[better]
        logs[better] += change[better]
        rates = sizes * np.exp(logs)
        lengths = np.where(better, 1, lengths / 4)
    return weights, logs
