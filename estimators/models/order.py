"""How many past steps every pair is given."""

from dataclasses import replace

import numpy as np

from estimators.arrays import Integers
from estimators.data.sample import Sample
from estimators.models.table import Model

HIGHEST_CHOSEN_ORDER = 8


def choose_order(model: Model, sample: Sample) -> int:
    """The order with the least BIC when each signal is given its best source, as in a tree."""
    sample = sample if sample.symbolic else sample.net_of_conditions
    assert sample.history is not None
    history = _leanest_history(sample, sample.history)
    available, signals = np.count_nonzero(history >= 1), len(sample.labels)
    # A higher order must leave most of the rows, and many for each lag.
    highest = sum(
        int(np.count_nonzero(history >= order) >= max(available / 2, 15 * order))
        for order in range(1, min(HIGHEST_CHOSEN_ORDER, 4000 // len(sample.series)) + 1)
    )
    if highest < 2:
        return 1
    rows = spread_out(np.flatnonzero(sample.history >= highest), 2 * 10**8 // signals**2, 20)
    scores = model.order_scores(replace(sample, rows=rows, order=highest))
    scores[:, np.eye(signals, dtype=bool)] = np.inf
    return int(scores.min(axis=1).sum(axis=1).argmin()) + 1


def spread_out(rows: Integers, affordable: int, stretches: int) -> Integers:
    """As many rows as a choice of lags needs, in stretches from all over the record."""
    most = max(4_000, min(20_000, affordable))
    if len(rows) <= most:
        return rows
    return np.concatenate([part[: most // stretches] for part in np.array_split(rows, stretches)])


def _leanest_history(sample: Sample, history: Integers) -> Integers:
    """The unbroken rows before each, for the two signals with the most missing values."""
    if sample.missing is None:
        return history
    gaps = sample.missing[sample.missing.sum(axis=1).argsort()[-2:]].any(axis=0)
    time = np.arange(len(gaps))
    return np.minimum(history, time - 1 - np.maximum.accumulate(np.where(gaps, time, -1)))
