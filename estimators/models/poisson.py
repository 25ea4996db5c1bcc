"""Poisson regression for counts: the log rate is linear in ln(1 + count) at each lag."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample, Terms
from estimators.models.counting.tables import pattern_codes
from estimators.models.discrete import symbol_codes
from estimators.models.evidence import Evidence
from estimators.models.gaussian import linear_delays

MOST_NUMBERS_AT_ONCE = 2_000_000


def poisson_evidence(sample: Sample) -> Evidence:
    """The mean gain in Poisson log-likelihood from each source."""
    evidence, regressions = Evidence(sample), _Regressions(sample)
    terms = len(sample.series) - len(sample.values) + 2 * sample.order + 2
    for group in sample.groups(1 + MOST_NUMBERS_AT_ONCE // (sample.size * terms), by_target=True):
        counts, fitted = sample.term(group.pairs[1][0], 0), group.lags.shape[1]
        sample.require_rows(group, np.array([sample.size]), fitted)
        larger = [pair[:-1] for pair in group.terms]
        smaller = list(dict.fromkeys(pair[: group.kept] for pair in larger))
        start = np.zeros((len(smaller), group.kept + 1))
        start[:, 0] = np.log(max(counts.mean(), 1e-12))
        weights, alone = regressions.fit(counts, smaller, start)
        start = np.zeros((len(larger), fitted))
        start[:, : group.kept + 1] = weights
        evidence.record_gains(group, regressions.fit(counts, larger, start)[1] - alone)
        evidence.record_parameters(group.pairs, added=group.added, fitted=fitted)
    active = np.count_nonzero(sample.values, axis=1) / sample.values.shape[1]
    evidence.rarest_cell = sample.size * np.outer(active, active)
    evidence.delay = linear_delays(regressions.logs)
    return evidence


class _Regressions:
    """Rows with the same pattern of counts share a rate, so each pattern is fitted once."""

    def __init__(self, sample: Sample) -> None:
        self.logs = replace(sample, values=np.log1p(sample.values))
        self._code_of = pattern_codes(
            replace(sample, values=symbol_codes(sample.values), conditions=None)
        )

    def fit(self, counts: Floats, designs: list[Terms], start: Floats) -> tuple[Floats, Floats]:
        """The weights [design, 1 + term], and each row's log-likelihood [design, row]."""
        groups = [self._grouped(terms) for terms in designs]
        width = max(len(examples) for examples, _ in groups)
        design = np.zeros((*start.shape, width))
        sizes, totals = np.zeros((2, len(groups), width))
        design[:, 0] = 1
        for index, (examples, group_of) in enumerate(groups):
            series, lags = np.array(designs[index], int).reshape(-1, 2).T[:, :, None]
            design[index, 1:, : len(examples)] = self.logs.series[
                series, self.logs.rows[examples] - lags
            ]
            sizes[index] = np.bincount(group_of, minlength=width)
            totals[index] = np.bincount(group_of, counts, minlength=width)
        weights, logs = _newton(design, sizes, totals, start)
        by_row = np.array([log[group_of] for log, (_, group_of) in zip(logs, groups, strict=True)])
        return weights, counts * by_row - np.exp(by_row)

    def _grouped(self, terms: Terms) -> tuple[Integers, Integers]:
        """One row of each group, and each row's group. Among many patterns, rows stand alone."""
        rows = np.arange(self.logs.size)
        if self.logs.conditions is not None:
            return rows, rows
        pattern = np.zeros(len(rows), int)
        for _, of_signal in groupby(terms, key=lambda term: term[0]):
            code = self._code_of(tuple(of_signal))
            pattern = pattern * (int(code.max()) + 1) + code
        if pattern.max() >= 8 * len(pattern):
            return rows, rows
        example = np.full(pattern.max() + 1, -1)
        example[pattern] = rows
        return example[example >= 0], (np.cumsum(example >= 0) - 1)[pattern]


def _newton(design: Floats, sizes: Floats, totals: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Maximize each Σ (totals·η - sizes·e^η) over η = weights·design, halving steps that lose."""
    weights, logs = start.copy(), (start[:, None] @ design)[:, 0]
    rates = sizes * np.exp(logs)
    lengths = np.ones(len(design))
    for _ in range(100):
        gradient = design @ (totals - rates)[:, :, None]
        curvature = (design * rates[:, None]) @ design.transpose(0, 2, 1)
        # A source that always silences its target sends a weight to -∞, where the curvature is 0.
        curvature += np.eye(start.shape[1]) * (1e-12 * curvature[:, :1, :1] + 1e-12)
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
