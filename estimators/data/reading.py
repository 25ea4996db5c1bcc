"""From data as people have them to a recording: signals only, with their rows in time order."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from estimators.arrays import Integers
from estimators.checks import listed, no_signal
from estimators.data import labels
from estimators.data.columns import MOST_SIGNALS, Column, Table, as_table
from estimators.data.key_search import find_keys
from estimators.data.keys import Keys
from estimators.data.labels import Names
from estimators.data.layout import Layout
from estimators.data.marks import without_marks
from estimators.data.pivot import long_columns, pivoted
from estimators.data.recording import Recording, recording_of
from estimators.data.screening import NO_SIGNALS, reason_to_leave_out
from estimators.data.spikes import refuse_unbinned
from estimators.data.ticks import Grid, on_grid, places


def read(data: Any, layout: Layout, *, in_time: bool, keep: Names = None) -> Recording:
    """The columns that `keep` names are part of the recording, however they look."""
    table = as_table(data, layout)
    if in_time:
        refuse_unbinned(table)
    long = [table[label] for label in labels.named(layout.long, table.labels)]
    if layout.long is not None and len(long) != 2:
        raise ValueError("long takes two columns, the signal's name and its value: --long A,B")
    kept = [table[label] for label in labels.among(keep, table.labels)[0] or []]
    keys = find_keys(table, layout, [*kept, *long[1:]], in_time=in_time)

    own = [] if long else [column.label for column in table.columns]
    (wanted, wanted_later), (unwanted, unwanted_later) = (
        labels.among(names, own) for names in (layout.columns, layout.drop)
    )
    columns = [table[label] for label in labels.chosen(own, wanted, unwanted)]
    columns = [column for column in columns if not (column.in_index or column in kept)]
    bare = table.matrix is not None and not layout.names_columns
    signals, notices = _screened(columns, keys, in_time, bare)
    if pair := long_columns(table, keys, signals, layout):
        wide, keys = pivoted(table, keys, *pair)
        by_label = {column.label: column for column in wide}
        kept = [by_label[label] for label in labels.named(keep, list(by_label), "signal")]
        names = labels.chosen(list(by_label), wanted_later, unwanted_later, "signal")
        columns = [by_label[label] for label in names if by_label[label] not in kept]
        signals, notices = _screened(columns, keys, in_time, False)
    else:
        for others in (wanted_later, unwanted_later, keep):
            labels.named(others, table.labels)  # which refuses those that are not there
    if keys.marks and layout.trial is None:
        marks = listed(column.label for column in keys.marks)
        crossing = ": no lag crosses from one to the next" if in_time else ", and left it out"
        notices.insert(0, f"Took {marks} to mark trials{crossing}.")
    notices[:0] = keys.notices
    if parts := table.parts[-1]:
        notices.insert(
            0, f"Read {parts + 1:,} trials, the first with {(table.parts == 0).sum():,} rows."
        )
    if not 2 <= len(signals) <= MOST_SIGNALS:
        raise ValueError(" ".join([_wrong_count(signals, keys), *notices]))
    signals = _with_values([*signals, *kept], layout, notices)
    return _in_order(signals, table, keys, notices, in_time, traced=not pair)


def _screened(
    columns: Sequence[Column], keys: Keys, in_time: bool, bare: bool
) -> tuple[list[Column], list[str]]:
    """The signals, and notices of the rest. A `bare` array's columns must not shift."""
    signals = []
    left_out: dict[str, list[Hashable]] = {}
    for column in columns:
        if column in keys.marks and not bare:
            continue
        if not (reason := reason_to_leave_out(column, keys, in_time, columns)):
            signals.append(column)
        elif bare:
            raise no_signal(column.label, reason)
        else:
            left_out.setdefault(NO_SIGNALS[reason], []).append(column.label)
    return signals, [f"Left out {listed(names)}: {why}." for why, names in left_out.items()]


def _wrong_count(signals: Sequence[Column], keys: Keys) -> str:
    if signals[1:]:
        return f"the data have {len(signals):,} columns, and the limit is {MOST_SIGNALS:,}."
    found = f"only {signals[0].label!r}" if signals else "none"
    events = signals and signals[0].whole and keys.clock
    hint = " If each row is a spike, with its unit and time, give --bin-width." if events else ""
    return f"at least two signals are needed, and there is {found}.{hint}"


def _with_values(signals: list[Column], layout: Layout, notices: list[str]) -> list[Column]:
    """With NaN for every mark of no value, and no fault."""
    cleared = []
    marked: dict[float, list[Hashable]] = {}
    for column in signals:
        column.check()
        column, marks = without_marks(column, layout)
        for mark in marks:
            marked.setdefault(mark, []).append(column.label)
        cleared.append(column)
    notices += [
        f"Took {mark:.7g} in {listed(names)} for no value; if it is one, say --keep-extremes."
        for mark, names in marked.items()
    ]
    return cleared


def _in_order(
    signals: list[Column], table: Table, keys: Keys, notices: list[str], in_time: bool, traced: bool
) -> Recording:
    """Rows that are empty and rows that are absent end alike, as a jump in `steps`."""
    rows, clock = keys.rows, keys.clock
    trials = np.append(0, np.cumsum(~keys.within))
    grid = (
        on_grid(clock.times[rows], trials, clock.unit)
        if clock
        else Grid(places(trials), None, True)
    )
    if clock and in_time:
        if gaps := np.count_nonzero((np.diff(grid.steps) > 1) & keys.within):
            notices.append(f"{clock.title} shows {gaps:,} gap(s), which no lag crosses.")
        if not grid.even:
            notices.append(f"{clock.title} steps unevenly, so lags count rows and not time.")
    filled = _filled(signals, rows)
    if len(filled) < len(rows):
        notices.append(
            f"{len(rows) - len(filled):,} of {len(rows):,} rows have a missing value in every "
            f"column. They are left out{', and no lag crosses them' * in_time}."
        )
    rows, trials, steps = rows[filled], trials[filled], grid.steps[filled]
    breaks = (np.diff(trials) != 0) | ((np.diff(steps) != 1) & in_time)
    return recording_of(
        signals,
        rows,
        table.matrix,
        starts=np.append(0, np.flatnonzero(breaks) + 1),
        notices=tuple(notices),
        origins=rows if traced else np.full(len(rows), -1),
        trials=trials,
        steps=steps,
        tick=grid.tick if clock and clock.unit != "row" else None,
    )


def _filled(signals: Sequence[Column], rows: Integers) -> Integers:
    """Which of these rows have any value."""
    empty = np.arange(len(rows))
    for column in signals:
        empty = empty[np.isnan(column.values[rows[empty]])]
        if not len(empty):
            break
    return np.delete(np.arange(len(rows)), empty)
