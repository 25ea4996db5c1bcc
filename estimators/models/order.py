"""How many past steps count."""

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample
from estimators.models.table import Model

HIGHEST_CHOSEN_ORDER = 8


def choose_order(model: Model, values: Floats, labels: tuple, history: Integers) -> int:
    """The order with the least BIC when each signal is given its best source, as in a tree."""
    available = np.count_nonzero(history >= 1)
    # A higher order must leave most of the rows, and many for each lag.
    highest = sum(
        int(np.count_nonzero(history >= order) >= max(available / 2, 15 * order))
        for order in range(1, min(HIGHEST_CHOSEN_ORDER, 4000 // len(labels)) + 1)
    )
    if highest < 2:
        return 1
    rows = np.flatnonzero(history >= highest)
    most = max(4_000, min(20_000, 2 * 10**8 // len(labels) ** 2))
    if len(rows) > most:  # twenty stretches, spread over the record
        rows = np.concatenate([part[: most // 20] for part in np.array_split(rows, 20)])
    scores = model.order_scores(Sample(values, labels, rows, highest))
    scores[:, np.eye(len(labels), dtype=bool)] = np.inf
    return int(scores.min(axis=1).sum(axis=1).argmin()) + 1
