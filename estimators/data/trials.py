"""The columns that tell trials apart, by their names and how they move."""

import numpy as np

from estimators.checks import DataError
from estimators.data import calendar, clocks, labels
from estimators.data.columns import Column, Table
from estimators.data.keys import Keys


def marked(
    table: Table, given: list[Column], free: list[Column], *, in_time: bool, long: bool
) -> Keys:
    keys = Keys(np.arange(len(table.parts)), table.parts)
    found = [column for column in free if _marks_trials(column, in_time, long)]
    found.sort(key=lambda column: np.count_nonzero(np.diff(column.values)))
    for column in (*given, *found):
        column.check()
        for row in np.flatnonzero(np.isnan(column.values) & ~table.blank_where(column.values))[:1]:
            raise DataError("marks the trials, but is empty", column.label, row)
        finer = keys.marked_by(column)
        if column in given or long or finer.trials.max() < len(keys.rows) / 2:
            keys = finer
    return keys


def _marks_trials(column: Column, in_time: bool, long: bool) -> bool:
    """By its name, and by staying put or taking turns. A "run" that is on or off is a signal."""
    entity = labels.ENTITY.fullmatch(column.name)
    if not (entity or column.kind == "words") or column.kind in ("dates", "durations"):
        return False
    values = column.values[known := ~np.isnan(column.values)]
    stretches, distinct = int(np.count_nonzero(np.diff(values))) + 1, len(column.distinct)
    if distinct > len(values) / 2 or (column.name == "epoch" and column.span[0] > 3e8):
        return False
    if labels.TRIAL.fullmatch(column.name) or (long and entity):
        on_or_off = column.name == "run" and stretches > distinct and distinct < 3
        return not on_or_off and (stretches <= len(values) / 2 or stretches > 0.9 * len(values))
    if distinct < 2 or not known.all() or calendar.names_a_part(column):
        return False
    if not (in_time or labels.IDENTIFIER.fullmatch(column.name)):
        return False  # among independent rows, a country is a variable
    in_turn = entity and np.array_equal(values[distinct:], values[:-distinct])
    return bool(in_turn or (stretches == distinct and distinct <= len(values) / 4))


def in_file_order(keys: Keys) -> Keys:
    """With no clock, a trial lasts until its mark changes, unless the marks take turns."""
    if not keys.marks:
        return keys
    return keys.grouped() if keys.within.mean() < 0.5 else keys.split(~keys.within)


def may_mark(column: Column, table: Table) -> bool:
    if not column.whole or column.fault or not 2 <= len(column.distinct) <= len(table.parts) / 2:
        return False
    lost = np.isnan(column.values) & ~table.blank_where(column.values)
    if lost.any() or labels.WEEKDAY.fullmatch(column.name):
        return False
    if clocks.is_named_time(column) or calendar.names_a_part(column):
        return False
    return names_things(column) or column.span not in calendar.CYCLES


def names_things(column: Column) -> bool:
    named = labels.ENTITY.fullmatch(column.name) or labels.SIGNAL.fullmatch(column.name)
    return bool(named) or column.kind == "words"
