"""The table of interval methods, and the default one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from estimators.evidence import Bounds, Evidence, root_scale_bounds
from estimators.models import Model
from estimators.sample import Sample, listed


@dataclass(frozen=True, eq=False)
class Estimation:
    """What an interval method is given. It may add to `notices`."""

    sample: Sample
    model: Model
    evidence: Evidence
    confidence: float
    notices: list[str]


def default_bounds(estimation: Estimation) -> Bounds:
    """Bounds on the square-root scale, which hold at and near zero information too."""
    sample, evidence = estimation.sample, estimation.evidence
    lower, estimate, upper = root_scale_bounds(
        evidence, batches=len(sample.batches), pairs=sample.pairs, confidence=estimation.confidence
    )
    sparse = evidence.sparse & ~np.eye(len(sample.labels), dtype=bool)
    if sparse.any():
        named = [label for label, row in zip(sample.labels, sparse, strict=True) if row.any()]
        estimation.notices.append(
            f"{sample.size:,} rows are too few for the symbols of {listed(named)}, so upper ends "
            "there are the most that the symbols can carry. More rows, fewer symbols or a lower "
            "order would narrow them."
        )
    return lower, estimate, upper


# Each takes an Estimation, and its own options as keyword-only arguments.
INTERVALS: dict[str, Callable[..., Bounds]] = {
    "default": default_bounds,
}
