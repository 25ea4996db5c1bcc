"""The table of interval methods."""

from collections.abc import Callable

from estimators.intervals import paper
from estimators.intervals.default import default_bounds
from estimators.intervals.method import Bounds

# Each takes an Estimation, and its own options as keyword-only arguments.
INTERVALS: dict[str, Callable[..., Bounds]] = {
    "default": default_bounds,
    "finite-sample": paper.finite_sample_bounds,
    "delta": paper.delta_bounds,
    "region": paper.region_bounds,
    "entropy-region": paper.entropy_region_bounds,
}
