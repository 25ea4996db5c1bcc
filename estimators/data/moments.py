"""The means and covariances of all signals at all lags, in pieces that stay in the cache."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

MOST_REGRESSORS = 8_000  # their covariance matrix takes 0.5 GB, and the regressions a few more
_ROWS_AT_A_TIME = 2048


def lagged_moments(values: NDArray, rows: NDArray, order: int) -> tuple[NDArray, NDArray]:
    """Means [lag, signal] and covariances [lag, lag, signal, signal] over `rows`."""
    lags, signals = order + 1, len(values)
    if lags * signals > MOST_REGRESSORS:
        raise ValueError(
            f"{signals} signals at order {order} make {lags * signals:,} regressors, and "
            f"the limit is {MOST_REGRESSORS:,}; use a lower order or fewer columns"
        )
    totals, products = np.zeros((lags, signals)), np.zeros((lags, lags, signals, signals))
    breaks = np.flatnonzero(np.diff(rows, prepend=-2, append=-2) != 1)
    # A piece with no break needs no copy, unless the pieces would be too small to pay.
    cuts = np.union1d(
        breaks if len(breaks) < len(rows) / 100 else [0], range(0, len(rows), _ROWS_AT_A_TIME)
    )
    for some in np.split(rows, cuts[(cuts > 0) & (cuts < len(rows))]):
        present = before(values, some, 0)
        totals[0] += present @ np.ones(len(some))
        for lag in range(lags):
            products[0, lag] += present @ before(values, some, lag).T

    # One more step back gives the same sums, but for the two ends of each unbroken stretch.
    first, after = rows[breaks[:-1]], rows[breaks[1:] - 1] + 1
    for a in range(1, lags):
        gained, lost = values[:, first - a], values[:, after - a]
        totals[a] = totals[a - 1] + (gained - lost).sum(axis=1)
        for b in range(a, lags):
            ends = gained @ values[:, first - b].T - lost @ values[:, after - b].T
            products[a, b] = products[a - 1, b - 1] + ends

    means = totals / len(rows)
    for a, b in combinations_with_replacement(range(lags), 2):
        products[a, b] = products[a, b] / len(rows) - np.outer(means[a], means[b])
        products[b, a] = products[a, b].T
    return means, products


def before(values: NDArray, rows: NDArray, lag: int) -> NDArray:
    """The values `lag` steps before each of `rows`. It may be a view: do not write."""
    if rows[-1] - rows[0] == len(rows) - 1 and lag <= rows[0]:
        return values[..., rows[0] - lag : rows[-1] + 1 - lag]
    return values.take(rows - lag, axis=-1)
