"""The default intervals."""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from scipy.special import stdtrit

from estimators.arrays import Floats
from estimators.checks import listed
from estimators.data.sample import Sample
from estimators.intervals.drift import measure_drift
from estimators.intervals.persistence import Persistence, memory_factor
from estimators.models.evidence import Evidence
from estimators.models.table import Model

NEGLIGIBLE = 1e-12
FILLED = 8  # expected rows, from which a cell's count is near enough to normal

Bounds = tuple[Floats, Floats, Floats]  # lower, estimate, upper


@dataclass(frozen=True, eq=False)
class Estimation:
    """What an interval method is given. It may add to `notices`."""

    sample: Sample
    model: Model
    evidence: Evidence
    confidence: float
    notices: list[str]
    unordered: bool = False  # whether the rows are known to be independent


def default_bounds(estimation: Estimation) -> Bounds:
    """Bounds on the square-root scale, with room for what slow signals have not yet shown."""
    sample, evidence = estimation.sample, estimation.evidence
    bounds = partial(
        root_scale_bounds, evidence, pairs=sample.pairs, confidence=estimation.confidence
    )
    _note_sparse_tables(estimation)
    if estimation.unordered:
        return bounds(evidence.row_variance, 1)

    own = Persistence(sample)
    drift, memory = measure_drift(own), memory_factor(own, len(sample.batch_edges) - 1)
    if not sample.order and (drift.drifting.any() or own.dependent):
        estimation.notices.append(
            "The rows depend on their neighbours, so the intervals are wider. If the table is only "
            "sorted, and its order means nothing, say so (--unordered)."
        )
    elif drift.drifting.any():
        named = listed(compress(sample.labels, drift.drifting), most=50)
        estimation.notices.append(
            f"The record is short for the slow drift of {named}, so the intervals there are wider. "
            "For prices and other walks, use the changes from row to row (--difference)."
        )
    # Two drifting signals line up by chance more often than any variance estimate suggests.
    chance_trends = np.where(np.outer(drift.drifting, drift.drifting), 1.5, 1)
    variance = np.maximum(evidence.row_variance, evidence.batch_variance)
    lower, estimate, upper = bounds(variance, chance_trends * memory)
    if not (sample.order or own.dependent):
        return lower, estimate, upper
    return lower, estimate, np.clip(drift.raised(upper), upper, evidence.cap)


def root_scale_bounds(
    evidence: Evidence,
    variance: Floats,
    inflation: Floats | float,
    *,
    pairs: int,
    confidence: float,
) -> Bounds:
    """Simultaneous bounds on the scale of √(2N'D), where the variance is steady even at D = 0."""
    plugin, rows = evidence.plugin, evidence.rows
    deviance = 2 * rows * plugin
    excess = np.maximum((deviance - evidence.bias_high) / rows, NEGLIGIBLE)
    measured = variance / (2 * np.maximum(plugin, NEGLIGIBLE))
    spread = np.where(plugin > NEGLIGIBLE, np.maximum(measured, -np.expm1(-excess) / excess), 1)
    spread = spread * evidence.inflation * inflation
    quantile = -stdtrit(evidence.batches - 1, (1 - confidence) / (2 * pairs))
    margin = np.sqrt(spread) * quantile

    shift = np.maximum(evidence.bias_high - 1, 0) / 2 * np.maximum(spread, 1)
    root = np.maximum(np.sqrt(np.maximum(deviance - shift, 0)) - margin, 0)
    lower = np.maximum(root**2 - shift, 0) / (2 * rows)

    shift = np.maximum(evidence.bias_low - 1, 0) / 2
    root = np.sqrt(np.maximum(deviance - shift, shift)) + margin
    # A cell that is empty by chance shows no variance, and the rarer it is the more it can hide.
    hidden = quantile**2 * np.log(FILLED / np.clip(evidence.rarest_cell, 1 / rows, FILLED)) / 3
    upper = np.minimum((root**2 - shift + hidden) / (2 * rows), evidence.cap)
    upper = np.where(evidence.sparse, evidence.cap, upper)

    return lower, np.clip((deviance - evidence.bias_low) / (2 * rows), lower, upper), upper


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
