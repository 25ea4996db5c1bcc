"""What every model measures for each pair: a plug-in value, its bias and its variance."""

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.data.sample import Group, Pairs, Sample


class Evidence:
    """Arrays indexed [source, target], which a model fills in. ψ is a row's influence on D."""

    def __init__(self, sample: Sample) -> None:
        square = (len(sample.labels), len(sample.labels))
        self.batch_edges = sample.batch_edges
        self.plugin = np.zeros(square)  # D
        self.size = np.full(square, sample.size)  # N, the pair's rows
        self.rows = np.full(square, sample.size)  # N', those less the parameters fitted
        self.row_variance = np.zeros(square)  # of ψ
        self.errors = np.zeros((*square, len(self.batch_edges) - 1), np.float32)  # a batch's Σψ / N
        self.bias_high = np.zeros(square)  # the mean of 2N'D under independence
        self.bias_low = np.zeros(square)  # at most the bias of 2N'D under any dependence
        self.delay: Integers = np.zeros(square, int)  # the source's lag that tells most on its own
        self.inflation = np.ones(square)  # of the variance, where the model doubts its own
        self.cap: Floats | float = np.inf  # no information can exceed this
        self.sparse: Flags = np.zeros(square, bool)  # too few rows for any upper end but the cap
        self.rarest_cell: Floats | float = (
            np.inf
        )  # rows expected to hold both signals' rarest events

    def record(
        self, pairs: Pairs, plugin: Floats, size: Integers, squares: Floats, totals: Floats
    ) -> None:
        """Of some pairs: D, N, Σψ², and Σψ in each batch."""
        self.plugin[pairs] = np.maximum(plugin, 0)
        self.size[pairs] = self.rows[pairs] = size
        self.row_variance[pairs] = np.maximum(squares, 0) / np.maximum(size - 1, 1)
        self.errors[pairs] = np.divide(totals, np.maximum(size, 1)[:, None], dtype="f", order="C")

    def record_parameters(self, pairs: Pairs, *, added: int, fitted: int) -> None:
        """For a fit by maximum likelihood, where a source adds `added`, to `fitted` in all."""
        self.bias_high[pairs] = self.bias_low[pairs] = added
        self.rows[pairs] -= fitted

    def record_gains(self, group: Group, gains: Floats) -> None:
        """From each row's gain in log-likelihood, as [pair, row]."""
        plugin = gains.mean(axis=1)
        influence = gains - plugin[:, None]
        totals = np.add.reduceat(influence, self.batch_edges[:-1], axis=1)
        size = np.full(len(gains), gains.shape[1])
        self.record(group.pairs, plugin, size, np.vecdot(influence, influence), totals)

    def add(self, same_step: "Evidence") -> None:
        """The value and the errors become those of the lags and the same step together."""
        self.plugin += same_step.plugin
        self.errors += same_step.errors
        self.sparse |= same_step.sparse
        self.size, self.delay = same_step.size, same_step.delay

    @property
    def batches(self) -> Integers:
        """How many of them hold rows of each pair."""
        if self.size.min() == self.size.max():
            return np.full(self.size.shape, self.errors.shape[2])
        return np.maximum(np.count_nonzero(self.errors, axis=2), 2)

    @property
    def batch_variance(self) -> Floats:
        """The long-run variance of ψ, from its batch totals."""
        batches = self.batches
        return np.vecdot(self.errors, self.errors) * self.size * batches / (batches - 1)
