"""Checked signals, and the rows of them that have a complete past."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Floats, Integers
from estimators.data.moments import before, lagged_moments


@dataclass(frozen=True, eq=False)
class Sample:
    """What a model is fitted to. No lag of a row in `rows` crosses a gap or a trial's start."""

    values: NDArray  # (m, n), one signal a row, with no NaN; unsigned integers code symbols
    labels: tuple[Hashable, ...]
    rows: Integers  # the N usable times, ascending
    order: int  # 0 for independent rows, where a source acts through its present value

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def pairs(self) -> int:
        """How many intervals must hold at once."""
        ordered = len(self.labels) * (len(self.labels) - 1)
        return ordered if self.order else ordered // 2

    @property
    def symbolic(self) -> bool:
        return self.values.dtype.kind == "u"

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Means [lag, signal] and covariances [lag, lag, signal, signal]. Do not write."""
        return lagged_moments(self.values, self.rows, self.order)

    @property
    def source_lags(self) -> range:
        return range(1, self.order + 1) if self.order else range(1)

    @cached_property
    def batch_edges(self) -> Integers:
        """Edges in `rows` of the 2.5 N^(1/3) contiguous batches behind a long-run variance."""
        count = round(2.5 * self.size ** (1 / 3))
        return np.arange(count + 1) * self.size // count

    def at_lag(self, lag: int) -> NDArray:
        """Every signal `lag` steps before each of `rows`. It may be a view: do not write."""
        return before(self.values, self.rows, lag)

    def window(self) -> NDArray:
        """The present and every lag, indexed [lag, signal, row]."""
        return np.stack([self.at_lag(lag) for lag in range(self.order + 1)])
