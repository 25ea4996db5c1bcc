"""Which rows can be used: gaps, trials and differences."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from estimators.arrays import Integers
from estimators.checks import as_typed, listed
from estimators.data.recording import Recording
from estimators.data.sample import FEWEST_ROWS


def differenced(recording: Recording) -> Recording:
    """Each value less the one before it in its trial."""
    if recording.words:
        raise ValueError(f"cannot difference the words in column {listed(recording.words)}")
    changes = np.diff(recording.values, axis=1, prepend=np.nan)
    first = np.zeros(changes.shape[1] + 1, bool)
    first[recording.starts] = True
    starts = recording.starts - np.cumsum(first)[recording.starts] + 1
    return replace(recording, values=changes, starts=starts).taking(np.flatnonzero(~first[:-1]))


def complete_rows(
    recording: Recording, *, pairwise: bool = False, needed: Sequence[Hashable] = ()
) -> tuple[Recording, Integers]:
    """The rows that can be used, and how many unbroken rows come just before each.

    Those are the rows with no missing value, or if `pairwise` those with all `needed` columns
    and any value.
    """
    rows, gappy = recording.values.shape[1], recording.unfinished
    gaps = np.isnan(recording.values[gappy])
    lost = gaps.sum(axis=0) >= (len(recording.labels) if pairwise else 1)
    lost |= gaps[[recording.labels[column] in needed for column in gappy]].any(axis=0)
    times = np.flatnonzero(~lost)
    if gaps.any():
        counts = gaps.sum(axis=1)
        worst = recording.labels[gappy[counts.argmax()]]
        cause = f"{np.count_nonzero(gaps.any(axis=0)):,} of {rows:,} rows have a missing value"
        cause += f", most often in column {worst!r} ({counts.max():,})"
        if min(len(times), rows - counts.max()) < FEWEST_ROWS:
            raise ValueError(f"too few rows: {cause}; leave it out (--drop {as_typed(worst)})")
        remedy = (
            "Each pair uses the rows that it has."
            if gaps[:, times].any()
            else "They are left out, and no lag crosses them."
        )
        recording = (recording.taking(times) if lost.any() else recording).noting(
            f"{cause}. {remedy}"
        )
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


def times_of(recording: Recording) -> tuple[Integers, Integers]:
    """Each row's place in time, and its trial."""
    assert recording.steps is not None and recording.trials is not None
    return recording.steps, recording.trials
