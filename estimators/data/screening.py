"""Columns that are no signals: trial names, dates, row numbers, constants and copies."""

import re
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import listed, no_signal
from estimators.data.recording import FEW_SYMBOLS, Recording

TRIAL_NAME = re.compile(r"(trial|subject|subj|session|epoch|participant|run)[ _]?(id|no|number)?")
CLOCK_NAME = re.compile(
    r"(t|time|timestamp|date|datetime|year|yr|month|mo|week|day|dy|doy|hour|minute|seconds?"
    r"|index|row|id|sample|frame|step|unnamed: \d+)([ _(\[].*)?"
)
CALENDAR_NAME = re.compile(r"year|yr|quarter|month|mo|week|weekday|day|dy|doy|hour|minute")


def split_trials(recording: Recording, trial: Hashable | None) -> Recording:
    """Start a trial wherever the trial column changes, and take that column out."""
    if trial is None:
        found = [label for label in recording.labels if _marks_trials(label, recording)]
        if found:
            recording = recording.noting(
                f"Took {listed(found)} to mark trials: no lag crosses from one to the next."
            )
    elif trial in recording.labels:
        found = [trial]
    else:
        raise ValueError(f"there is no trial column {trial!r} among {listed(recording.labels)}")
    for label in found:
        recording = _split_by(recording, label)
    return recording


def _split_by(recording: Recording, label: Hashable) -> Recording:
    names = recording.values[recording.labels.index(label)]
    if np.isnan(names).any():
        raise recording.error("marks the trials, but is empty", label, np.isnan(names).argmax())
    earlier = np.searchsorted(recording.starts, np.arange(len(names)), side="right")
    if _take_turns(names):
        _, first, codes = np.unique(names, return_index=True, return_inverse=True)
        rows = np.lexsort((first[codes], earlier))
        recording = recording.taking(rows)
        names, earlier = names[rows], earlier[rows]
    changes = np.flatnonzero((np.diff(names) != 0) | (np.diff(earlier) != 0)) + 1
    return replace(recording, starts=np.append(0, changes)).without([label])


def _take_turns(names: Floats) -> bool:
    """Whether the rows are sorted by time, with one for each trial at each time."""
    changes = np.count_nonzero(np.diff(names))
    return bool(changes > 0.9 * len(names)) and len(np.unique(names)) <= len(names) / 2


def drop_clocks(recording: Recording, *, in_time: bool) -> Recording:
    """Leave out dates and row numbers. An array is refused instead: its columns would shift."""
    clocks = [
        label
        for label, signal in zip(recording.labels, recording.values, strict=True)
        if label in recording.dates
        or (label not in recording.words and _is_clock(label, signal, recording.starts, in_time))
    ]
    if not clocks:
        return recording
    if not recording.labelled:
        raise no_signal(clocks[0], "counts rows or time, and is no signal")
    notice = f"Left out {listed(clocks)}: dates, times and row numbers are not signals."
    return recording.without(clocks).noting(notice)


def check_signals(values: Floats, labels: tuple[Hashable, ...]) -> None:
    """Refuse a constant column, or a copy of another in any units or with renamed symbols."""
    probe = slice(None, None, max(values.shape[1] // 64, 1))
    alike: dict[bytes, list[int]] = {}
    for column, signal in enumerate(values):
        if (signal[probe] == signal[0]).all() and signal.min() == signal.max():
            raise no_signal(labels[column], "is constant")
        earlier = alike.setdefault(_shape(signal[probe]).round(4).tobytes(), [])
        for other in earlier:
            if _is_copy(signal, values[other]):
                raise no_signal(labels[column], f"duplicates column {labels[other]!r}")
        earlier.append(column)


def _is_copy(signal: Floats, other: Floats) -> bool:
    if not np.array_equal(signal == signal[0], other == other[0]):
        return False
    return np.allclose(_shape(signal), _shape(other), rtol=0, atol=1e-9)


def _shape(signal: Floats) -> Floats:
    """What is left of a signal without its units, or without the names of its few symbols."""
    if len(set(signal[:128].tolist())) <= FEW_SYMBOLS:
        distinct, first, codes = np.unique(signal, return_index=True, return_inverse=True)
        if len(distinct) <= min(FEW_SYMBOLS, len(signal) // 2 + 1):
            return first[codes].astype(float)
    shifted = signal - signal[0]
    shifted /= np.abs(shifted).max()
    return shifted * np.sign(shifted[np.flatnonzero(shifted)[0]]) + 0.0


def _name(label: Hashable) -> str:
    return str(label).strip().lower()


def _marks_trials(label: Hashable, recording: Recording) -> bool:
    """By its name, and by staying put or taking turns. A "run" that is on or off is a signal."""
    if not TRIAL_NAME.fullmatch(_name(label)):
        return False
    names = recording.values[recording.labels.index(label)]
    stretches, distinct = np.count_nonzero(np.diff(names)) + 1, len(np.unique(names))
    if _name(label) == "run" and stretches > distinct and distinct < 3:
        return False
    return bool(stretches <= len(names) / 2) or _take_turns(names)


def _is_clock(label: Hashable, signal: Floats, starts: Integers, in_time: bool) -> bool:
    # A clock never turns back, but for a restart, and the first rows rule out most signals.
    head = np.diff(signal[:1000])
    fewer, more = sorted([np.count_nonzero(head < 0), np.count_nonzero(head > 0)])
    if fewer > 0.6 * more + 1:
        return False
    steps = np.delete(np.diff(signal), starts[(starts > 0) & (starts < len(signal))] - 1)
    steps = steps[~np.isnan(steps)]
    if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0) + (steps == 0).any():
        steps = -steps  # the newest row is first
    if len(steps) < 4 or not (steps > 0).any():
        return False
    tick = np.median(steps[steps > 0])
    # Rounded times step unevenly, but by a few amounts; a steep trend steps by many.
    rounded = len(np.unique((steps / tick).round(3))) <= min(30, len(steps) / 4)
    on_tick = np.abs(steps - tick) <= tick * (1e-3 if not in_time else 0.4 if rounded else 0.05)
    # A chain of a few symbols may mostly step up by one, but not always.
    faultless = (on_tick | (steps < 0)).all() or len(np.unique(signal)) > FEW_SYMBOLS
    if on_tick.mean() >= 0.8 and faultless and (in_time or (steps > 0).all()):
        return True
    if CLOCK_NAME.fullmatch(_name(label)) and (steps > 0).all():
        return True
    if not in_time:
        return False
    if (steps > 0).all():
        return on_tick.mean() >= 0.6  # working days, or dates written as 20240131
    rises, restarts = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if CALENDAR_NAME.fullmatch(_name(label)):
        return bool(rises > restarts)
    if CLOCK_NAME.fullmatch(_name(label)) and rises > 10 * restarts:
        return True
    # A year or a month without its name: it moves up one tick after evenly long waits.
    waits = np.diff(np.flatnonzero(steps))
    even = len(waits) >= 3 and waits.std() <= 0.1 * waits.mean()
    return bool(even and rises > 4 * restarts and on_tick[steps > 0].all())
