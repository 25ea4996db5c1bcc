"""The default intervals, which rest on simulation: rerun benchmarks/coverage_study.py on a change.

A pair's deviance G = 2N'D is nearly a noncentral chi-square, so √G has a steady variance τ² even at
D = 0, where the delta method fails. The interval is √G ± τ·t, squared again and shifted by the bias
of G. Student's t is taken at (1 - confidence) / 2R, for all R pairs at once, and

    τ² = (the variance of a row's influence on D) / 2D    each pair's own: heavy tails, volatility
         × the dependence factor                          shared: rows that resemble each other

Upper ends are then raised for what a record can hide: a rare cell of a table, and a slow drift.
"""

from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

from estimators.arrays import Floats
from estimators.checks import listed
from estimators.intervals.drift import Drift, measure_drift
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.persistence import Persistence
from estimators.models.evidence import Evidence

NEGLIGIBLE = 1e-12
FILLED = 8  # expected rows, from which a cell's count is near enough to normal
OWN_WEIGHT = 0.15  # of a pair's own variance factor, beside the mean of all pairs'
MOST_SHRINKAGE = 2  # no factor falls further below the pair's own
SWING_WEIGHT = 20
CHANCE_SWING = 8  # over the rows: the most that white noise shows
CHANCE_TRENDS = 1.5  # two drifting signals line up more often than any variance suggests


def default_bounds(estimation: Estimation) -> Bounds:
    sample, evidence, confidence = estimation.sample, estimation.evidence, estimation.confidence
    _note_sparse_tables(estimation)
    if estimation.question.unordered:
        return root_scale_bounds(
            evidence, 1, evidence.batches - 1, estimation.intervals, confidence
        )

    own = Persistence(sample)
    drift = measure_drift(own)
    _note_persistence(estimation, own, drift)
    dependence = shared(dependence_factor(evidence, own))
    dependence *= np.where(np.outer(drift.shown, drift.shown), CHANCE_TRENDS, 1)
    # The pairs lend each other their batches' degrees of freedom, but not those of the sandwich.
    freedom = np.minimum(
        (evidence.batches - 1) / max(OWN_WEIGHT, 1 / sample.pairs), evidence.size // 3
    )
    bounds = root_scale_bounds(evidence, dependence, freedom, estimation.intervals, confidence)
    upper = np.clip(drift.raised(bounds.upper), bounds.upper, evidence.cap)
    unseen = np.where(drift.shown[:, None], upper - bounds.estimate, bounds.unseen)
    return bounds._replace(upper=upper, unseen=unseen)


def dependence_factor(evidence: Evidence, own: Persistence) -> Floats:
    """The long-run variance of each pair's influences, over their plain one.

    Within a batch it is what the batches show, or the autocorrelations predict if that is more.
    """
    shown = evidence.batch_variance / np.maximum(evidence.row_variance, NEGLIGIBLE**2)
    return np.maximum(shown, own.variance_ratio(4)).clip(1) * memory_factor(own)


def shared(factors: Floats) -> Floats:
    """Shrunk toward their geometric mean, since the robust tree would follow each pair's noise."""
    typical = np.exp(np.log(factors[~np.eye(len(factors), dtype=bool)]).mean())
    return np.maximum(typical * (factors / typical) ** OWN_WEIGHT, factors / MOST_SHRINKAGE)


def memory_factor(own: Persistence) -> Floats:
    """The variance that lies in lags of up to four batches, over that within a quarter of one.

    A source that still remembers after two batches is close to a walk, and gets more. So does a
    target whose residual still oscillates then, since the record shows few of its amplitudes.
    """
    growth = own.variance_ratio(16) / np.maximum(own.variance_ratio(1), NEGLIGIBLE)
    swing = (own.swing(8) - CHANCE_SWING / own.rows).clip(0)
    return (1 + own.memory(8)[:, None] + SWING_WEIGHT * swing) * np.maximum(growth, 1)


def root_scale_bounds(
    evidence: Evidence,
    dependence: Floats | float,
    freedom: NDArray,
    pairs: int,
    confidence: float,
) -> Bounds:
    """√G ± τ·t, for so many `pairs` at once."""
    plugin, rows = evidence.plugin, evidence.rows
    deviance = 2 * rows * plugin
    # For normal data τ² falls from 1 as the information grows. No pair gets less.
    excess = np.maximum((deviance - evidence.bias_high) / rows, NEGLIGIBLE)
    normal = -np.expm1(-excess) / excess
    sandwich = evidence.row_variance / (2 * np.maximum(plugin, NEGLIGIBLE) * normal)
    sandwich = np.where(plugin > NEGLIGIBLE, np.maximum(sandwich, 1), 1)
    spread = normal * sandwich * dependence * evidence.inflation
    distinct = np.unique(freedom)
    quantile = -stdtrit(distinct, (1 - confidence) / (2 * pairs))[distinct.searchsorted(freedom)]
    margin = np.sqrt(spread) * quantile

    shift = np.maximum(evidence.bias_high - 1, 0) / 2 * np.maximum(spread, 1)
    root = np.sqrt(np.maximum(deviance - shift, 0))
    lower = np.maximum(np.maximum(root - margin, 0) ** 2 - shift, 0) / (2 * rows)
    # The least 1 - confidence at which the lower end leaves 0.
    t = (root - np.sqrt(shift)) / np.sqrt(spread)
    p_value, some = np.ones(t.shape), t > max(-ndtri(1 / (2 * pairs)), 0)
    p_value[some] = np.minimum(2 * pairs * stdtr(freedom[some], -t[some]), 1)

    shift = np.maximum(evidence.bias_low - 1, 0) / 2
    # Heavy tails can fake a link, but hardly hide one. So upper ends share the sandwich too, unless
    # a link is shown.
    margin *= np.where(lower > 0, 1, np.sqrt(shared(sandwich) / sandwich))
    plain = ((np.sqrt(np.maximum(deviance - shift, shift)) + margin) ** 2 - shift) / (2 * rows)
    # A cell that is empty by chance shows no variance, and the rarer it is the more it can hide.
    hidden = quantile**2 * np.log(FILLED / np.clip(evidence.rarest_cell, 1 / rows, FILLED)) / 3
    upper = np.where(evidence.sparse, np.inf, plain + hidden / (2 * rows)).clip(max=evidence.cap)

    estimate = np.clip((deviance - evidence.bias_low) / (2 * rows), lower, upper)
    # Nor do the batches show a bias, where its two bounds lie further apart than chance moves G.
    doubt = evidence.bias_high - evidence.bias_low
    doubt *= doubt > 2 * np.sqrt(deviance + 1)
    return Bounds(lower, estimate, upper, p_value, np.maximum(upper - plain, doubt / (2 * rows)))


def _note_persistence(estimation: Estimation, own: Persistence, drift: Drift) -> None:
    sample = estimation.sample
    between = own.variance_ratio(4)[~np.eye(len(sample.labels), dtype=bool)].max()
    if not sample.order and (drift.shown.any() or between > 1.5 + 100 / sample.size):
        estimation.notices.append(
            "The rows depend on their neighbours, so the intervals are wider. If the table is only "
            "sorted, and its order means nothing, say so (--unordered)."
        )
    elif drift.shown.any():
        named = listed(compress(sample.labels, drift.shown), most=12)
        notice = f"The record is short for the slow drift of {named}, so the intervals are wider."
        if not estimation.question.detrend and estimation.model.conditional:
            notice += " To ask what the signals tell beyond a drift, take it out (--detrend)."
        if not (sample.symbolic or estimation.from_events or estimation.model.takes == "counts"):
            notice += " For prices and other walks, use the changes from row to row (--difference)."
        estimation.notices.append(notice)


def _note_sparse_tables(estimation: Estimation) -> None:
    sample = estimation.sample
    sparse = (estimation.evidence.sparse & ~np.eye(len(sample.labels), dtype=bool)).sum(axis=1)
    if sparse.any():
        named = listed(compress(sample.labels, sparse == sparse.max()))
        estimation.notices.append(
            f"{sample.size:,} rows are too few for the symbols of {named}, so upper ends there are "
            "the most that the symbols can carry. More rows, fewer symbols or a lower order would "
            "narrow them."
        )
