"""Which rows can be used: gaps, trials, differences and the choice of an order."""

from dataclasses import replace

import numpy as np

from estimators.data.recording import Recording
from estimators.data.sample import Floats, Integers, Sample, listed
from estimators.models.table import Model

HIGHEST_CHOSEN_ORDER = 8
FEWEST_ROWS = 10


def differenced(recording: Recording) -> Recording:
    """Each value less the one before it in its trial."""
    if recording.words:
        raise ValueError(f"cannot difference the words in column {listed(recording.words)}")
    changes = np.diff(recording.values, axis=1, prepend=np.nan)
    first = np.zeros(changes.shape[1] + 1, bool)
    first[recording.starts] = True
    starts = recording.starts - np.cumsum(first)[recording.starts] + 1
    return replace(recording, values=changes.compress(~first[:-1], axis=1), starts=starts)


def complete_rows(recording: Recording) -> tuple[Recording, Integers]:
    """The rows with no missing value, and how many unbroken rows come just before each."""
    complete = np.ones(recording.values.shape[1], bool)
    for column in recording.unfinished:
        complete &= ~np.isnan(recording.values[column])
    times = np.flatnonzero(complete)
    if len(times) < len(complete):
        counts = np.isnan(recording.values).sum(axis=1)
        worst = recording.labels[counts.argmax()]
        cause = f"{len(complete) - len(times):,} of {len(complete):,} rows have a missing value"
        cause += f", most often in column {worst!r} ({counts.max():,})"
        if len(times) < FEWEST_ROWS:
            raise ValueError(f"too few rows: {cause}; leave it out (--drop {worst})")
        recording = replace(recording, values=recording.values.compress(complete, axis=1))
        recording = recording.noting(f"{cause}. They are left out, and no lag crosses them.")
    begins = (np.diff(times, prepend=-2) > 1) | np.isin(times, recording.starts)
    position = np.arange(len(times))
    return recording, position - np.maximum.accumulate(position * begins)


def usable_rows(history: Integers, order: int) -> Integers:
    """The rows with `order` unbroken rows before them."""
    rows = np.flatnonzero(history >= order)
    needed = FEWEST_ROWS + 2 * order
    if len(rows) < needed:
        what = f"have a complete past of order {order}" if order else "are complete"
        raise ValueError(f"too few rows: {len(rows)} {what}, and at least {needed} are needed")
    return rows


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
