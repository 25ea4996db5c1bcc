"""The table of interval methods, and the default one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from estimators.data.sample import Sample, listed
from estimators.intervals import paper
from estimators.intervals.drift import measure_drift
from estimators.models.evidence import Bounds, Evidence, root_scale_bounds
from estimators.models.table import Model


@dataclass(frozen=True, eq=False)
class Estimation:
    """What an interval method is given. It may add to `notices`."""

    sample: Sample
    model: Model
    evidence: Evidence
    confidence: float
    notices: list[str]


def default_bounds(estimation: Estimation) -> Bounds:
    """Bounds on the square-root scale, with room for what slow signals have not yet shown."""
    sample, evidence = estimation.sample, estimation.evidence
    bounds = partial(
        root_scale_bounds,
        batches=len(sample.batches),
        pairs=sample.pairs,
        confidence=estimation.confidence,
    )
    _note_sparse_tables(estimation)
    if not sample.order:
        return bounds(evidence)

    drift = measure_drift(sample)
    if drift.slow.any():
        named = listed(compress(sample.labels, drift.slow), most=50)
        estimation.notices.append(
            f"The record is short for the slow drift of {named}, so the intervals there are wider. "
            "For prices and other walks, use the changes from row to row (--difference)."
        )
    # Two drifting signals line up by chance more often than any variance estimate suggests.
    chance_trends = np.where(np.outer(drift.slow, drift.slow), 1.5, 1)
    lower, estimate, upper = bounds(replace(evidence, memory=evidence.memory * chance_trends))
    return lower, estimate, np.clip(drift.raised(upper), upper, evidence.cap)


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


# Each takes an Estimation, and its own options as keyword-only arguments.
INTERVALS: dict[str, Callable[..., Bounds]] = {
    "default": default_bounds,
    "finite-sample": paper.finite_sample_bounds,
    "delta": paper.delta_bounds,
    "region": paper.region_bounds,
    "entropy-region": paper.entropy_region_bounds,
}
