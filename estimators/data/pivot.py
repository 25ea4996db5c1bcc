"""Long tables, which have one row for each time and signal."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from estimators.arrays import Integers
from estimators.checks import DataError, as_typed
from estimators.data import labels
from estimators.data.columns import MOST_SIGNALS, Column, Table
from estimators.data.keys import Keys, numbered
from estimators.data.layout import Layout
from estimators.data.ticks import places

_VALUE = re.compile(r"(obs )?(values?|val|reading|measurement)")


def long_columns(
    table: Table, keys: Keys, signals: Sequence[Column], layout: Layout
) -> tuple[Column, Column] | None:
    """The columns of the signal's name and of its value, if the table is long."""
    if layout.long is not None:
        first, second = labels.named(layout.long, table.labels)
        return table[first], table[second]
    given = labels.spelt_out(layout.trial, table.labels)
    marks = [c for c in keys.marks if c.label not in given and not labels.TRIAL.fullmatch(c.name)]
    marks.sort(key=lambda c: (not _names_signals(c), -len(c.distinct), c.kind != "words"))
    nested = all(_follows_from(other, marks[0]) for other in marks[1:])
    if len(signals) == 1 and marks and keys.clock and (nested or _names_signals(marks[0])):
        return marks[0], signals[0]
    values = [column for column in signals if _VALUE.fullmatch(column.name)]
    names = [*marks, *(c for c in signals if _names_signals(c) and c.whole and values)]
    if len(signals) == 1:
        names += keys.marks
    elif not values:
        names = list(filter(_names_signals, names))
    if names and signals:
        name, value = names[0].label, (values or signals)[0].label
        trial = f"; if each {name!r} is a trial, say --trial {as_typed(name)}"
        raise ValueError(
            "this looks like a long table, with one row for each time and signal; if so, say "
            f"--long {as_typed(f'{name},{value}')}{trial if signals[1:] else ''}"
        )
    return None


def pivoted(table: Table, keys: Keys, name: Column, value: Column) -> tuple[list[Column], Keys]:
    """A column for each signal, and the keys of their rows."""
    value.check()
    if not name.whole or len(name.distinct) > MOST_SIGNALS:
        limit = f"must name up to {MOST_SIGNALS:,} signals, by words or whole numbers"
        raise DataError(limit, name.label)
    marks = [column for column in keys.marks if not _follows_from(column, name)]
    rows = keys.rows[~np.isnan(name.values[keys.rows])]
    trials = Keys(rows, table.parts).marked_by(*marks).trials[rows]
    times = keys.clock.times[rows] if keys.clock else places(keys.trials[rows]).astype(float)
    _, first, row = np.unique(numbered(trials, times), return_index=True, return_inverse=True)
    signal = name.distinct.searchsorted(name.values[rows])
    _check_cells(name, row, signal, timed=keys.clock is not None)
    wide = np.full((len(name.distinct), len(first)), np.nan)
    wide[signal, row] = value.values[rows]
    names = name.texts(name.distinct)
    as_they_come = dict.fromkeys(signal[rows.argsort()].tolist())
    columns = [replace(value, label=names[k], values=wide[k]) for k in as_they_come]
    if len(np.unique(trials)) == len(first):  # they are no trials, but name the rows
        trials, marks = np.zeros_like(trials), []
    clock = keys.clock and replace(keys.clock, times=times[first])
    keys = Keys(np.arange(len(first)), trials[first], tuple(marks), clock, keys.notices)
    notice = f"Read a long table: {name.label!r} names the signals, {value.label!r} has the values."
    return columns, keys.noting(notice)


def _check_cells(name: Column, row: Integers, signal: Integers, timed: bool) -> None:
    if len(np.unique(row * len(name.distinct) + signal)) < len(row):
        raise ValueError(
            f"a signal of {name.label!r} has several values at one time; name the clock (--time), "
            "or the column that tells those rows apart (--trial)"
        )
    counts = np.bincount(signal)
    if row.max() >= 2 * counts.max() or (not timed and np.ptp(counts)):
        raise ValueError(
            f"the signals of {name.label!r} are not measured at the same times; name their clock "
            "(--time), or bring them to a common one first"
        )


def _names_signals(column: Column) -> bool:
    return bool(labels.SIGNAL.fullmatch(column.name))


def _follows_from(column: Column, name: Column) -> bool:
    """As a sensor's unit does from the sensor."""
    pairs = numbered(np.unique_inverse(name.values).inverse_indices, column.values)
    return pairs.max() + 1 == len(np.unique(name.values))
