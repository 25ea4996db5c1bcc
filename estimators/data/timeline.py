"""Which rows can be used: gaps, trials and differences."""

from dataclasses import replace

import numpy as np

from estimators.arrays import Integers
from estimators.checks import listed
from estimators.data.recording import Recording

FEWEST_ROWS = 10


def differenced(recording: Recording) -> Recording:
    """Each value less the one before it in its trial."""
    if recording.words:
        raise ValueError(f"cannot difference the words in column {listed(recording.words)}")
    changes = np.diff(recording.values, axis=1, prepend=np.nan)
    first = np.zeros(changes.shape[1] + 1, bool)
    first[recording.starts] = True
    starts = recording.starts - np.cumsum(first)[recording.starts] + 1
    return replace(recording, values=changes, starts=starts).taking(np.flatnonzero(~first[:-1]))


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
        recording = recording.taking(times)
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
