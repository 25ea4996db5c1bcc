"""The step that every model shares: from a plug-in value and its variance to an interval."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from estimators.data.blocks import number_outline
from estimators.data.sample import Flags, Floats, Sample
from estimators.models.long_memory import memory_factor

NEGLIGIBLE = 1e-12
FILLED = 8  # expected rows, from which a cell's count is near enough to normal

Bounds = tuple[Floats, Floats, Floats]  # lower, estimate, upper


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model measures, as [source, target] arrays or one number for all pairs."""

    plugin: Floats  # D
    variance: Floats  # V, the long-run variance of a row's influence on D
    rows: float  # N', the rows less the parameters fitted
    bias_high: Floats | float  # the mean of 2N'D under independence
    bias_low: Floats | float  # at most the bias of 2N'D under any dependence
    memory: Floats | float = 1.0  # M, for memory that outlasts a batch
    cap: Floats | float = np.inf  # no information can exceed this
    sparse: Flags | bool = False  # too few rows for any upper end but the cap
    rarest_cell: Floats | float = np.inf  # the rows expected to hold both signals' rarest events


def long_run_variance(sample: Sample, squares: Floats, batch_squares: Floats) -> Floats:
    """V, from the sums of the squared influences and of their squared batch totals."""
    by_row = squares / (sample.size - 1)
    if not sample.order:
        return by_row
    batches = len(sample.batch_edges) - 1
    return np.maximum(by_row, batches / (batches - 1) * batch_squares / sample.size)


def likelihood_evidence(
    sample: Sample, fit_target: Callable[[int], tuple[Floats, Floats]], *, added: int, fitted: int
) -> Evidence:
    """The evidence of any model that is fitted by maximum likelihood.

    `fit_target(j)` returns each row's log-likelihood gain from each source, shaped (m, N), and the
    N residuals of signal j without a source. A source adds `added` parameters, to `fitted` in all.
    """
    signals = len(sample.labels)
    plugin, squares, batch_squares = np.zeros((3, signals, signals))
    residuals = np.empty((signals, sample.size))
    for target in range(signals):
        gains, residuals[target] = fit_target(target)
        plugin[:, target] = gains.mean(axis=1)
        influence = gains - plugin[:, target, None]
        squares[:, target] = np.vecdot(influence, influence)
        totals = np.add.reduceat(influence, sample.batch_edges[:-1], axis=1)
        batch_squares[:, target] = np.vecdot(totals, totals)
    return Evidence(
        plugin=np.maximum(plugin, 0),
        variance=long_run_variance(sample, squares, batch_squares),
        rows=sample.size - fitted,
        bias_high=added,
        bias_low=added,
        memory=memory_factor(sample, number_outline(residuals)),
    )


def root_scale_bounds(evidence: Evidence, *, batches: int, pairs: int, confidence: float) -> Bounds:
    """Simultaneous bounds on the scale of √(2N'D), where the variance is steady even at D = 0."""
    plugin, rows = evidence.plugin, evidence.rows
    deviance = 2 * rows * plugin
    excess = np.maximum((deviance - evidence.bias_high) / rows, NEGLIGIBLE)
    measured = evidence.variance / (2 * np.maximum(plugin, NEGLIGIBLE))
    spread = np.where(plugin > NEGLIGIBLE, np.maximum(measured, -np.expm1(-excess) / excess), 1)
    spread = spread * evidence.memory
    quantile = -stdtrit(batches - 1, (1 - confidence) / (2 * pairs))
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
