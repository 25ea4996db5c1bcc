"""What every model measures for each pair: a plug-in value, its bias and its variance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from estimators.arrays import Flags, Floats
from estimators.data.sample import Sample


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a model measures, as [source, target] arrays or one number for all pairs."""

    plugin: Floats  # D
    variance: Floats  # V, the long-run variance of a row's influence on D
    rows: float  # N', the rows less the parameters fitted
    bias_high: Floats | float  # the mean of 2N'D under independence
    bias_low: Floats | float  # at most the bias of 2N'D under any dependence
    inflation: Floats | float = 1.0  # of the variance, where the model doubts its own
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
    sample: Sample, fit_target: Callable[[int], Floats], *, added: int, fitted: int
) -> Evidence:
    """The evidence of any model that is fitted by maximum likelihood.

    `fit_target(j)` returns each row's log-likelihood gain from each source, shaped (m, N).
    A source adds `added` parameters, to `fitted` in all.
    """
    signals = len(sample.labels)
    plugin, squares, batch_squares = np.zeros((3, signals, signals))
    for target in range(signals):
        gains = fit_target(target)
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
    )
