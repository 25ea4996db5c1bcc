"""Spike times, or any other events, as counts in bins."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import DataError, check_positive, listed
from estimators.data import labels
from estimators.data.columns import Column, Table, as_table
from estimators.data.keys import numbered
from estimators.data.layout import Layout
from estimators.data.recording import Recording
from estimators.data.ticks import Tick, is_even

MOST_BINS = 200_000_000  # over all units
TIME_NAME = re.compile(r"(.* )?(t|times?|timestamps?|seconds?|s|ms|samples?)( .*)?")
Events = tuple[list[Any], Integers, Floats, Integers]
"""The units' labels, and each event's unit, time and trial."""


def binned_spikes(data: Any, bin_width: float, layout: Layout, keep: Any = None) -> Recording:
    """Count each unit's events in bins whose edges are multiples of `bin_width`."""
    check_positive("bin_width", bin_width)
    names, units, times, trials = _events(data, layout, keep)
    if not len(times) or not np.isfinite(times).all():
        raise ValueError("the spike times must be finite numbers, and there must be some")
    # 0.3 / 0.1 falls just short of 3, and hours into a record the rounding is that much coarser.
    bins = times / bin_width
    bins = np.floor(bins + np.maximum(1e-9, 8 * np.spacing(np.abs(bins))))
    trials = np.unique_inverse(trials).inverse_indices
    first, last = np.full(trials.max() + 1, np.inf), np.full(trials.max() + 1, -np.inf)
    np.minimum.at(first, trials, bins)
    np.maximum.at(last, trials, bins)
    edges = np.concatenate([[0], np.cumsum(last - first + 1)])
    if edges[-1] * len(names) > MOST_BINS:
        raise ValueError(
            f"a bin width of {bin_width:g} makes {edges[-1]:,.0f} bins for each of {len(names)} "
            f"units, and the limit is {MOST_BINS:,} in all; use wider bins"
        )
    counts = np.zeros((len(names), int(edges[-1])))
    np.add.at(counts, (units, (bins - first[trials] + edges[trials]).astype(int)), 1)
    notice = f"Counted {len(times):,} spikes of {len(names)} units in {counts.shape[1]:,} bins."
    lengths = np.diff(edges).astype(int)
    return Recording(
        counts,
        tuple(names),
        edges[:-1].astype(int),
        notices=(notice,),
        trials=np.repeat(np.arange(len(lengths)), lengths),
        steps=np.arange(counts.shape[1]) + np.repeat(first - edges[:-1], lengths).astype(int),
        tick=Tick(bin_width, ""),
        from_events=True,
    )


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


def refuse_unbinned(table: Table) -> None:
    """A list of spikes has two columns of numbers too, and must not pass for two signals."""
    columns = [column for column in table.columns if not column.in_index]
    if len(columns) != 2 or len(table.parts) < 50:
        return
    for unit, time in (columns, columns[::-1]):
        if not unit.whole or (time.whole and not TIME_NAME.fullmatch(time.name)):
            continue
        by_unit = np.argsort(unit.values, kind="stable")
        same = np.diff(unit.values[by_unit]) == 0
        waits = np.diff(time.values[by_unit])[same]
        if 0.8 < same.mean() < 1 and (waits >= 0).all() and not is_even(np.diff(time.distinct)):
            raise ValueError(
                "the data look like a list of spikes, each with its unit and time; "
                "give a bin width (--bin-width) to count them"
            )


def _events(data: Any, layout: Layout, keep: Any) -> Events:
    """The names in `columns` and `drop` are units, and columns only if there are some to spare."""
    wanted, unwanted = layout.columns, layout.drop
    units: Integers
    trials: Integers
    if isinstance(data, list | tuple) and not _is_rows(data):
        data = dict(enumerate(data))
    if isinstance(data, Mapping):
        if layout.trial is not None:
            raise ValueError("a trial column needs the spikes as a table of trial, unit and time")
        trains = [np.ravel(np.asarray(train, dtype=float)) for train in data.values()]
        units = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
        names, times, trials = list(data), np.concatenate([[], *trains]), np.zeros_like(units)
    else:
        table = as_table(data, layout)
        marks = [table[label] for label in labels.named(layout.trial, table.labels, "trial column")]
        rest = [c.label for c in table.columns if not (c in marks or c.in_index)]
        (own, wanted), (spare, unwanted) = (
            labels.among(given, rest if rest[2:] else []) for given in (wanted, unwanted)
        )
        pair = [table[label] for label in labels.chosen(rest, own, spare)]
        names, units, times, trials = _from_columns(pair, marks, table.parts, layout)
    chosen = labels.chosen(names, wanted, unwanted, "unit") + labels.named(keep, names, "unit")
    chosen = list(dict.fromkeys(chosen))
    number = {label: place for place, label in enumerate(chosen)}
    units = np.array([number.get(label, -1) for label in names], int)[units]
    return chosen, units[units >= 0], times[units >= 0], trials[units >= 0]


def _from_columns(
    pair: list[Column], marks: list[Column], trials: Integers, layout: Layout
) -> Events:
    if len(pair) != 2:
        raise ValueError(
            f"spikes need two columns, the unit and the time, and there are {len(pair)}: "
            f"{listed(column.label for column in pair)}; choose them with --columns, and name a "
            "column of trials with --trial"
        )
    for column in (*pair, *marks):
        for row in np.flatnonzero(np.isnan(column.values))[:1]:
            raise column.fault or DataError("is empty", column.label, row)
    # The time is the column so named, or else the one that repeats less.
    given = labels.spelt_out(layout.time or None, [column.label for column in pair])
    unit, time = sorted(
        pair, key=lambda c: (c.label in given, bool(TIME_NAME.fullmatch(c.name)), len(c.distinct))
    )
    if time.kind == "words":
        raise DataError("must hold the spike times as numbers", time.label)
    if not unit.whole:
        raise DataError("must name the units, by whole numbers or words", unit.label)
    for column in marks:
        trials = numbered(trials, column.values)
    return unit.texts(unit.distinct), unit.distinct.searchsorted(unit.values), time.values, trials


def _is_rows(data: list | tuple) -> bool:
    """Pairs of unit and time, or a table of them for each trial."""
    if len(data) > 0 and all(np.ndim(part) == 2 and np.shape(part)[1] > 1 for part in data):
        return True
    return len(data) > 2 and all(np.shape(item) == (2,) for item in data)
