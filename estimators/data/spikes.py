"""Spike times, or any other events, as counts in bins."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import check_positive, listed
from estimators.data.recording import Recording, as_recording

MOST_BINS = 200_000_000  # over all units
TIME_NAME = re.compile(r"(.*[ _])?(t|times?|timestamps?|seconds?|s|ms)([ _(\[].*)?", re.IGNORECASE)


def binned_spikes(data: Any, bin_width: float, trial: Hashable | None) -> Recording:
    """Count each unit's events in bins whose edges are multiples of `bin_width`."""
    check_positive("bin_width", bin_width)
    labels, units, times, trials = _events(data, trial)
    if not len(times) or not np.isfinite(times).all():
        raise ValueError("the spike times must be finite numbers, and there must be some")
    bins = np.floor(times / bin_width + 1e-9)  # 0.3 / 0.1 falls just short of 3
    first, last = np.full(trials.max() + 1, np.inf), np.full(trials.max() + 1, -np.inf)
    np.minimum.at(first, trials, bins)
    np.maximum.at(last, trials, bins)
    edges = np.concatenate([[0], np.cumsum(last - first + 1)])
    if edges[-1] * len(labels) > MOST_BINS:
        raise ValueError(
            f"a bin width of {bin_width:g} makes {edges[-1]:,.0f} bins for each of {len(labels)} "
            f"units, and the limit is {MOST_BINS:,} in all; use wider bins"
        )
    counts = np.zeros((len(labels), int(edges[-1])))
    np.add.at(counts, (units, (bins - first[trials] + edges[trials]).astype(int)), 1)
    notice = f"Counted {len(times):,} spikes of {len(labels)} units in {counts.shape[1]:,} bins."
    return Recording(counts, labels, edges[:-1].astype(int), labelled=True, notices=(notice,))


def without_idle_units(recording: Recording) -> Recording:
    """Units are no columns that the user could drop, so those that add nothing are left out."""
    seen, idle = set(), []
    for label, counts in zip(recording.labels, recording.values, strict=True):
        train = np.flatnonzero(counts).tobytes() + counts[counts > 0].tobytes()
        if train in seen or not train:
            idle.append(label)
        seen.add(train)
    if not idle:
        return recording
    notice = f"Left out the units {listed(idle)}, which never fire or duplicate another unit."
    return recording.without(idle).noting(notice)


def refuse_unbinned(recording: Recording) -> None:
    """A list of spikes has two columns of numbers too, and must not pass for two signals."""
    if len(recording.labels) != 2 or recording.values.shape[1] < 50:
        return
    for units, times in (recording.values, recording.values[::-1]):
        if (units[:50] % 1).any() or not (times[:50] % 1).any():
            continue
        by_unit = np.argsort(units, kind="stable")
        same = np.diff(units[by_unit]) == 0
        if 0.8 < same.mean() < 1 and (np.diff(times[by_unit])[same] > 0).all():
            raise ValueError(
                "the data look like a list of spikes, each with its unit and time; "
                "give a bin width (--bin-width) to count them"
            )


def _events(data: Any, trial: Hashable | None) -> tuple[tuple, Integers, Floats, Integers]:
    """The units' labels, and each event's unit, time and trial."""
    if isinstance(data, list | tuple) and not _is_pairs(data):
        data = dict(enumerate(data))
    if isinstance(data, Mapping):
        if trial is not None:
            raise ValueError("a trial column needs the spikes as a table of trial, unit and time")
        trains = [np.ravel(np.asarray(train, dtype=float)) for train in data.values()]
        units = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
        return tuple(data), units, np.concatenate([[], *trains]), np.zeros_like(units)

    table = as_recording(data)
    names = [label for label in table.labels if label != trial]
    if len(names) != 2 or len(table.labels) != 2 + (trial is not None):
        raise ValueError(
            "spikes need two columns, the unit and the time, and a trial column only if it is "
            f"named; found {list(table.labels)}"
        )
    column = dict(zip(table.labels, table.values, strict=True))
    if (missing := np.isnan(table.values)).any():
        index, row = np.argwhere(missing)[0]
        raise table.error("is empty", table.labels[index], row)
    # The time is the column so named, or else the one that repeats less.
    unit, time = sorted(
        names, key=lambda name: (bool(TIME_NAME.fullmatch(str(name))), len(set(column[name])))
    )
    if time in table.words or time in table.dates:
        raise ValueError(f"column {time!r} must hold the spike times as numbers")
    distinct, first, units = np.unique(column[unit], return_index=True, return_inverse=True)
    if unit in table.words:
        labels = np.asarray(data)[first, table.labels.index(unit)].tolist()
    elif (distinct % 1).any():
        raise ValueError(f"column {unit!r} must name the units, by whole numbers or words")
    else:
        labels = distinct.astype(int).tolist()
    trials = np.zeros_like(units) if trial is None else np.unique_inverse(column[trial])[1]
    return tuple(labels), units, column[time], trials


def _is_pairs(data: list | tuple) -> bool:
    return len(data) > 2 and all(np.shape(item) == (2,) for item in data)
